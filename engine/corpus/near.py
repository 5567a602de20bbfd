"""Pairs of records that may be one paper, for a person to judge."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.corpus.corpus import Corpus
from engine.corpus.joins import Pair, kept_apart
from engine.corpus.matching.pairs import Mismatch, differences, resemblance
from engine.jobs import Job
from engine.records import Record
from engine.store.log import Log

_QUEUED = "FROM near CROSS JOIN rows a ON a.number = near.row CROSS JOIN rows b ON b.number = near.other"


class NearMatch(NamedTuple):
    numbers: Pair
    one: Record
    other: Record
    reason: str

    @property
    def differences(self) -> list[Mismatch]:
        return differences(self.one, self.other)

    @property
    def what_differs(self) -> str:
        return ", ".join(map(str, self.differences)) or "nothing that both have"


def waiting(corpus: Corpus, log: Log, job: Job | None = None) -> list[Pair]:
    """The pairs that nobody has judged yet, the lower number first."""
    found = corpus.cache.value("near", corpus.revision, lambda: _find(corpus, job or Job()))
    judged = kept_apart(corpus, log)
    return [pair for pair in found if pair not in judged]


def describe(corpus: Corpus, pair: Pair) -> NearMatch:
    one, other = map(corpus.get, pair)
    return NearMatch(pair, one, other, resemblance(one, other))


def _find(corpus: Corpus, job: Job) -> list[Pair]:
    """The records of the rows that imports queued, where they are still two and still look alike."""
    queued = np.array(corpus.db.many("a.record, b.record, a.text, b.text", _QUEUED), np.int64).reshape(-1, 4)
    queued = queued[(queued[:, :2] < corpus.capacity).all(axis=1)]  # the others came after this moment
    roots = corpus.roots[queued[:, :2]]
    apart = corpus.live[roots].all(axis=1) & (roots[:, 0] != roots[:, 1])
    as_compared = (corpus.texts[roots] == queued[:, 2:]).all(axis=1)
    found = _pairs(roots[apart & as_compared])
    changed = _pairs(roots[apart & ~as_compared]) - found
    for done, pair in enumerate(changed):
        job.report("Looking for near matches", done, len(changed))
        if describe(corpus, pair).reason:
            found.add(pair)
    return sorted(found)


def _pairs(numbers: Array) -> set[Pair]:
    return set(map(tuple, np.sort(numbers).tolist()))
