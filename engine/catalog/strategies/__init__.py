"""A search strategy for PubMed or Ovid that finds some records, and others like them."""

from collections.abc import Iterable
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.catalog.strategies.blocks import chosen_blocks
from engine.catalog.strategies.entries import SearchEntry, entries_of
from engine.catalog.strategies.evidence import Evidence
from engine.catalog.strategies.writing import SYNTAXES
from engine.catalog.thesaurus import MESH
from engine.corpus.corpus import Corpus
from engine.corpus.query.finding import find
from engine.corpus.query.parsing import parse
from engine.corpus.query.tree import Filter, Indexed, ParsedQuery, Query, Text
from engine.errors import ThematicError
from engine.index.current import index_of
from engine.index.index import Index
from engine.jobs import Job
from engine.settings import DEFAULT
from engine.themes.growing import subjects
from engine.themes.growing.anchors import Anchors
from engine.themes.lexicon import barred_terms

RECALL = 0.95
_FEWEST_WANTED = 8
_MOST_WANTED, _MOST_OTHERS = 2000, 20_000  # records on which blocks are compared


class Block(NamedTuple):
    text: str
    found: int  # records of this collection that satisfy it alone


class Strategy(NamedTuple):
    query: str
    blocks: list[Block]
    found: int  # records of this collection that satisfy it
    right: int  # those of them that were wanted
    members: int  # the wanted records
    missed: Numbers

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.members, 1)


def strategy(
    corpus: Corpus, numbers: Numbers, recall: float = RECALL, syntax: str = "pubmed", job: Job | None = None
) -> Strategy:
    """`recall` is the share to find, of these records and of further ones like them."""
    job, numbers = job or Job(), np.unique(numbers)
    if syntax.lower() not in SYNTAXES:
        raise ThematicError(f"There is no syntax '{syntax}'. The syntaxes are {' and '.join(SYNTAXES)}.")
    if not 0 < recall <= 1:
        raise ThematicError("The recall must be above 0% and at most 100%.")
    if not len(numbers):
        raise ThematicError("A search strategy needs some records to find.")

    def matching(query: Query) -> Numbers:
        return find(corpus, ParsedQuery(query, ()), ranked=False, job=job).numbers

    index = index_of(corpus, job)
    wanted = (
        _with_relatives(index, numbers) if len(numbers) < _FEWEST_WANTED else _spread(numbers, _MOST_WANTED)
    )
    sample = np.append(
        wanted, _spread(np.setdiff1d(corpus.numbers, np.append(wanted, numbers)), _MOST_OTHERS)
    )

    @cache
    def holders(query: Query) -> Array:
        return np.isin(sample, matching(query), kind="table")

    def any_of(queries: Iterable[Query]) -> Array:
        return reduce(np.logical_or, map(holders, queries), np.zeros(len(sample), bool))

    entries, rows = [], []
    types = {kind for (listed,) in corpus.select("t.types", wanted) for kind in listed.split("\n")}
    offered = entries_of(index, index.positions(wanted), sorted(types))
    for done, entry in enumerate(offered):
        job.report("Counting terms", done, len(offered))
        # Keywords are not relied on, since those of a file may be index terms that PubMed lacks.
        in_text = [Text(text, ("title", "abstract")) for text in entry.texts]
        indexed = [_indexed(entry)] if entry.heading else []
        rows.append((any_of([*in_text, *indexed]), any_of(Text(text, ("title",)) for text in entry.texts)))
        # Names that no record uses would only make it longer. One stays, for records not yet indexed.
        entries.append(
            entry._replace(
                texts=tuple(text.text for text in in_text if holders(text).any()) or entry.texts[:1]
            )
        )
    held, titled = np.array(rows, bool).reshape(-1, 2, len(sample)).transpose(1, 0, 2)
    evidence = Evidence(held, titled, len(wanted), [entry.facets for entry in offered])
    if not (entries and (chosen := chosen_blocks(evidence, recall, job))):
        raise ThematicError(
            "These records share no term that sets them apart, so there is nothing to search for."
        )

    write, joiner = SYNTAXES[syntax.lower()]
    texts = [write([entries[entry] for entry in block]) for block in chosen]
    hits = [matching(parse(text, MESH).query) for text in texts]
    found = reduce(np.intersect1d, hits)
    missed = np.setdiff1d(numbers, found)
    blocks = [Block(text, len(each)) for text, each in zip(texts, hits, strict=True)]
    return Strategy(joiner.join(texts), blocks, len(found), len(numbers) - len(missed), len(numbers), missed)


def _with_relatives(index: Index, numbers: Numbers) -> Numbers:
    """A few papers share much by chance, so the closest records on their subject are wanted too."""
    seeds, none = index.positions(numbers), np.zeros(0, np.int64)
    seed = subjects.of_documents(index, seeds, none)
    related = subjects.relatedness(
        index, subjects.with_context(index, seed, seeds, DEFAULT.subject_terms, none), seeds
    )
    anchors = Anchors(index, seed, seeds, related, barred_terms(index, DEFAULT), MESH)
    anchor = next(iter(anchors), None)
    relatives = anchor.docs if anchor else anchors.neighbours()[0]
    return np.append(numbers, index.numbers[relatives[: _FEWEST_WANTED - len(numbers)]])


def _indexed(entry: SearchEntry) -> Query:
    return (
        Filter("type", entry.heading)
        if entry.is_type
        else Indexed((entry.heading, *MESH.narrower(entry.heading)))
    )


def _spread(numbers: Numbers, most: int) -> Numbers:
    return numbers[:: len(numbers) // most + 1]
