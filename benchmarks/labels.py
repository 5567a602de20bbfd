"""Labels: known themes, text matching against NLM's headings, judged samples, and the time to match."""

import csv
import shutil
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import numpy as np

from benchmarks.harness import LARGE, Bench, Row, at_least, medians, times_as_long
from engine.index.builder import build_index
from engine.labels import shipped
from engine.labels.excerpts import excerpt
from engine.labels.matching import ConceptMatcher, Pairs
from engine.labels.mentions import Reader
from engine.labels.model import SHIPPED
from engine.project import Project
from engine.records import Record
from engine.sources import read_records

VERDICTS = Path(__file__).with_name("labels_judged.csv")
# Model-labelled. A match is right if it means a medicine, a symptom or sign, or the gene or its product.
JUDGED, SAMPLE = ("Drugs", "Symptoms", "Genes"), 100


def run(bench: Bench) -> Iterator[Row]:
    yield from _known_themes(bench)
    yield from _speed(bench)


def headings(bench: Bench) -> Iterator[Row]:
    """Text matching against NLM's headings, with the MeSH hidden."""
    reader = Reader(shipped.load())
    for corpus in ("pubmed-30k", "network-analysis-473"):
        records = [record for record in read_records(bench.corpus(corpus)) if record.mesh]
        from_text = _match(
            reader, [Record(title=record.title, abstract=record.abstract) for record in records]
        )
        indexed = _match(reader, [Record(mesh=record.mesh) for record in records])
        has_abstract = np.array([bool(record.abstract) for record in records])
        for focus in SHIPPED:
            belongs = reader.foci & shipped.BITS[focus] > 0
            found, right = (
                (pairs.numbers.astype(np.int64) << 32 | pairs.concepts)[belongs[pairs.concepts]]
                for pairs in (from_text, indexed)
            )
            if len(found) < SAMPLE or len(right) < SAMPLE:
                continue
            recalled = np.isin(right, found)
            yield Row(f"{corpus}, {focus}: precision", float(np.isin(found, right).mean()), unit="")
            yield Row(f"{corpus}, {focus}: recall", float(recalled.mean()), unit="")
            with_abstract = float(recalled[has_abstract[right >> 32]].mean())
            yield Row(f"{corpus}, {focus}: recall where there is an abstract", with_abstract, unit="")


def judged(bench: Bench) -> Iterator[Row]:
    """Random matches in the text of 64,000 records that are right (model-labelled)."""
    records = [
        replace(record, id=record.id or record.pmid, mesh=(), keywords=())
        for corpus in LARGE
        for record in read_records(bench.corpus(corpus))
    ]
    reader = Reader(shipped.load())
    pairs = _match(reader, records)
    with VERDICTS.open(encoding="utf-8") as file:
        verdicts = {(row["focus"], row["record"], row["label"]): row["right"] for row in csv.DictReader(file)}
    for focus in JUDGED:
        chosen = reader.foci[pairs.concepts] & shipped.BITS[focus] > 0
        matches = [(records[at], reader.names[concept]) for at, concept in np.column_stack(pairs[:2])[chosen]]
        # Drawing by a hash keeps most of the sample, and its verdicts, when the vocabulary changes.
        matches.sort(key=lambda match: blake2b(f"{focus} {match[0].id} {match[1]}".encode()).digest())
        right = 0
        for record, label in matches[:SAMPLE]:
            verdict = verdicts.get((focus, record.id, label))
            right += verdict == "1"
            if verdict is None:
                passage = next(
                    each for _, each in ConceptMatcher(reader).passages(record) if each.label == label
                )
                context = "{}«{}»{}".format(*excerpt(record, passage))
                print(
                    f"Not judged, so counted as wrong: {focus}|{record.id}|{label}|{context}", file=sys.stderr
                )
        yield Row(f"{focus}: right of {SAMPLE}", right, unit="", target=at_least(90))


def _match(reader: Reader, records: list[Record]) -> Pairs:
    matcher, numbers = ConceptMatcher(reader), np.arange(len(records))
    return Pairs.joined(
        matcher.match(numbers[at : at + 2000], records[at : at + 2000]) for at in numbers[::2000]
    )


def _known_themes(bench: Bench) -> Iterator[Row]:
    project = Project.open(bench.project("aids-1545"))
    for subject, drug in (
        ("pneumocystis", "Pentamidine"),
        ("pneumocystis", "Trimethoprim"),
        ("cytomegalovirus", "Ganciclovir"),
    ):
        theme = project.searching.themes(subject)[0][0]
        drugs = [label.label for label in project.labelling.theme_labels(theme.id, "Drugs")]
        place = f"number {drugs.index(drug) + 1}" if drug in drugs else "absent"
        yield Row(
            f"aids-1545: {drug} is a drug of “{theme.name}” ({place})",
            drug in drugs,
            unit="",
            target=at_least(1),
        )
    with_azt = project.records.search("AZT")[0]
    counted = project.labelling.records_with("Drugs", "Zidovudine", with_azt)
    work = f"aids-1545: share of the {len(with_azt)} records with AZT that count as zidovudine"
    yield Row(work, len(counted) / len(with_azt), unit="", target=at_least(0.95))


def _speed(bench: Bench) -> Iterator[Row]:
    path = bench.copy(bench.project(*LARGE))

    def match() -> float:
        shutil.rmtree(path / "cache", ignore_errors=True)
        labelling, started = Project.open(path).labelling, time.perf_counter()
        labelling.prepare()
        return time.perf_counter() - started

    def index() -> float:
        records, started = Project.open(path).records, time.perf_counter()
        build_index(records.batches())
        return time.perf_counter() - started

    work = "64,000 records: matching all foci, with loading the vocabulary and storing the result"
    yield Row(work, *medians(match, index, repeat=3), "indexing, in memory", target=times_as_long(1))
