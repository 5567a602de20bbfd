"""Labels: annotated mentions, the senses of the first labels, comparisons, and the time to match."""

import csv
import gzip
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np

from benchmarks.harness import (
    LARGE,
    Bench,
    Row,
    Skipped,
    at_least,
    at_most,
    check,
    medians,
    process,
    thematic,
    times_as_long,
)
from engine.catalog.comparing import compare
from engine.catalog.labelling import Labelling
from engine.corpus.columns import having
from engine.index.current import index_of
from engine.labels import matches
from engine.labels.excerpts import excerpt
from engine.labels.model import SHIPPED
from engine.project import Project

# Model-labelled, by the criteria in `senses`.
VERDICTS = Path(__file__).with_name("labels_judged.csv")
_TARGETS = {
    "cdr-1000": {"disease": 0.82, "chemical": 0.90},
    "ncbi-disease-693": {"disease": 0.78},
    "gnormplus-432": {"gene": 0.72},
}
_THEMES, _PASSAGES, _SHUFFLES = 40, 5, 100


def run(bench: Bench) -> Iterator[Row]:
    """Matching against indexing, each from an empty cache, in a process that has loaded neither."""
    for corpora in ("abstracts-15k",), LARGE:
        path = bench.copy(bench.project(*corpora))

        def timed(work: str, path: Path = path) -> Callable[[], float]:
            return lambda: float(process([sys.executable, "-m", "benchmarks.labels", work, path]).output)

        work = f"{' and '.join(corpora)}: matching, with loading the vocabulary and storing the result"
        yield Row(
            work, *medians(timed("match"), timed("index"), repeat=3), "indexing", target=times_as_long(1)
        )


def mentions(bench: Bench) -> Iterator[Row]:
    """F1 on the third of each annotated set that nothing was learnt from."""
    if not (bench.data / "mentions").is_dir():
        raise Skipped(f"{bench.data} has no mentions")
    for name, targets in _TARGETS.items():
        project, corpus, found = (
            bench.new_path(),
            bench.new_path(f"{name}.csv.gz"),
            bench.new_path("found.csv"),
        )
        with gzip.open(bench.data / "mentions" / corpus.name, "rt", encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        with gzip.open(corpus, "wt", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *(row for row in rows if _is_unseen(row[0]))])
        with gzip.open(bench.data / "mentions" / f"{name}.concepts.json.gz", "rt") as file:
            marked = {
                kind: {id: each for id, each in by_id.items() if _is_unseen(id)}
                for kind, by_id in json.load(file).items()
            }
        corpus.with_name(f"{name}.concepts.json.gz").write_bytes(gzip.compress(json.dumps(marked).encode()))
        thematic("import", corpus, "-p", project)
        thematic("export", found, "--format", "mentions", "-p", project)
        figures = process([sys.executable, bench.data / "tools" / "score_mentions.py", corpus, found]).json
        for kind, target in targets.items():
            work = f"{name}, {kind}s: F1 (P {figures[kind]['precision']}, R {figures[kind]['recall']})"
            yield Row(work, figures[kind]["f1"], unit="", target=at_least(target))


def senses(bench: Bench) -> Iterator[Row]:
    """The first label of each Overview group and of 40 random themes, under every shipped vocabulary.

    Five of a label's records are drawn, and the first passage of each is read. A passage is right if its
    words there mean that concept or a case of it, in the focus's sense: a medicine for Drugs, the gene or
    its product for Genes, a part of a living body for Anatomy. A metaphor, a verb, another expansion of an
    abbreviation or a piece of an unrelated name is wrong. A label is right if at least four fifths of its
    passages are.
    """
    labelling = Project.open(bench.project("modern-10k")).snapshot.labelling()
    with VERDICTS.open(encoding="utf-8") as file:
        verdicts = list(csv.DictReader(file))
    right = sum(_is_right(row["records"].split(), row["wrong"].split()) for row in verdicts) / len(verdicts)
    yield Row(
        f"Right sense, of the {len(verdicts)} labels that were judged", right, unit="", target=at_least(0.97)
    )

    # A verdict is of a passage, so it holds wherever another build draws that passage again.
    is_wrong = {
        (row["focus"], row["label"], id): id in row["wrong"].split()
        for row in verdicts
        for id in row["records"].split()
    }
    drawn, covered = list(first_labels(labelling)), []
    for focus, label, ids, passages in drawn:
        if all((focus, label, id) in is_wrong for id in ids):
            covered.append(_is_right(ids, [id for id in ids if is_wrong[focus, label, id]]))
        else:
            print(f"Not judged: {focus}|{label}|{' '.join(ids)}|{'|'.join(passages)}", file=sys.stderr)
    work = (
        f"Right sense in this build, of the {len(covered)} of its {len(drawn)} labels that the verdicts cover"
    )
    yield Row(work, sum(covered) / max(len(covered), 1), unit="")


def _is_right(records: Sequence[str], wrong: Sequence[str]) -> bool:
    return 5 * len(wrong) <= len(records)


def first_labels(labelling: Labelling, seed: int = 6) -> Iterator[tuple[str, str, Sequence[str], list[str]]]:
    """Focus, label, the ids of the records that were drawn, and their passages."""
    catalog, corpus = labelling.catalog, labelling.catalog.corpus
    # By a hash of its name, a theme is drawn again when others come and go.
    themes = sorted(catalog.summaries(), key=lambda row: _hash(f"{seed} {row.name}"))[:_THEMES]
    for row in *catalog.summaries("overview"), *themes:
        for focus in SHIPPED:
            for label in labelling.row_labels([row.id], focus, 1)[0]:
                numbers = labelling.records_with(focus, label, labelling.members(row.id))
                by_hash = sorted(
                    zip(corpus.ids(numbers), numbers.tolist(), strict=True), key=lambda pair: _hash(pair[0])
                )
                ids, chosen = zip(*by_hash[:_PASSAGES], strict=True)
                passages = (
                    excerpt(corpus.get(each), labelling.passages(each, focus, label)[0], 30)
                    for each in chosen
                )
                yield focus, label, ids, ["{}«{}»{}".format(*passage) for passage in passages]


def comparing(bench: Bench) -> Iterator[Row]:
    """Planted differences between countries, and none once the countries are shuffled."""
    if not (answers := bench.data / "faults" / "themes" / "short-answers.csv").exists():
        raise Skipped(f"{answers} is not here")
    thematic("build", answers, "-p", path := bench.new_path())
    labelling = Project.open(path).snapshot.labelling()
    corpus = labelling.catalog.corpus
    japan, uk = (having(corpus, "country", country) for country in ("Japan", "UK"))
    comparison = compare(labelling, japan, uk)
    for side, (country, word) in enumerate((("Japan", "wifi"), ("the UK", "noise"))):
        own = [
            each for each in comparison.differences if comparison.side(each) == side and each.kind != "truth"
        ]
        yield check(
            f"A theme or term of {country} has “{word}”", any(word in each.name.lower() for each in own)
        )
    shuffles = (np.random.default_rng(seed).permutation(corpus.numbers) for seed in range(_SHUFFLES))
    flukes = sum(
        bool(compare(labelling, each[: len(japan)], each[-len(uk) :]).differences) for each in shuffles
    )
    yield Row(f"Shuffles that show anything, of {_SHUFFLES}", flukes, unit="", target=at_most(1))


def _hash(text: str) -> bytes:
    return blake2b(text.encode()).digest()


def _is_unseen(record_id: str) -> bool:
    return _hash(record_id)[0] % 3 == 0


def _time(work: str, path: Path) -> float:
    """Starting numba is left out, since a build pays for it once, whichever comes first."""
    from engine.index.tokens import tokenize

    tokenize(["start"])
    shutil.rmtree(path / "cache", ignore_errors=True)
    corpus, started = Project.open(path).snapshot.corpus, time.perf_counter()
    (matches.prepare if work == "match" else index_of)(corpus)
    return time.perf_counter() - started


if __name__ == "__main__":
    print(_time(sys.argv[1], Path(sys.argv[2])))
