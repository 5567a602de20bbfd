"""Pairs of records that may be one paper, for a person to judge."""

import json
from array import array
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.corpus.joins import Pair, kept_apart
from engine.jobs import Job
from engine.records import Record
from engine.sources.matching import letters, resemblance, surname
from engine.store.log import Log

_EDGE = 16  # a title that differs a little keeps its first or its last letters
_NEIGHBOURS = 8  # within a block, so that a common title costs no more than a rare one
_STEP = 5000
_OWNER_BITS = 26  # of a sorted value. The other 37 are a hash, whose rare collisions are checked away.
_KEYED = """FROM json_each(?) AS chosen CROSS JOIN records r ON r.number = chosen.value
CROSS JOIN texts t ON t.number = r.text WHERE ? OR t.year OR t.authors || t.doi || t.pmid != ''"""
_REPEATED = "{0} IN (SELECT {0} FROM rows WHERE {0} IS NOT NULL GROUP BY 1 HAVING min(record) < max(record))"
_FIRST_SOURCE = "SELECT min(source) FROM rows WHERE record = ?"


class NearMatch(NamedTuple):
    numbers: Pair
    one: Record
    other: Record
    reason: str


def waiting(corpus: Corpus, log: Log, job: Job | None = None) -> list[Pair]:
    """The pairs that nobody has judged yet, the lower number first."""
    found = corpus.cache.arrays("near", corpus.revision, lambda: {"pairs": _find(corpus, job or Job())})
    judged = kept_apart(corpus, log)
    return [pair for pair in map(tuple, found["pairs"].tolist()) if pair not in judged]


def describe(corpus: Corpus, pair: Pair) -> NearMatch:
    one, other = map(corpus.get, pair)
    return NearMatch(pair, one, other, resemblance(one, other))


def _find(records: Corpus, job: Job) -> Array:
    pairs, found = _candidates(records, job), []
    for start in range(0, len(pairs), _STEP):
        job.report("Looking for near matches", start, len(pairs))
        part = pairs[start : start + _STEP]
        ((_, both),) = records.batches(part.ravel(), 2 * _STEP)
        for pair, one, other in zip(part.tolist(), both[::2], both[1::2], strict=True):
            if resemblance(one, other) and (
                (_cited(one) and _cited(other)) or _sources_differ(records, pair)
            ):
                found.append(pair)
    return np.array(found, np.int32).reshape(-1, 2)


def _cited(record: Record) -> bool:
    return bool(record.year or record.authors or record.doi or record.pmid)


def _sources_differ(records: Corpus, pair: list[int]) -> bool:
    """Within one file, bare texts with ids of their own are meant as two, even if they read the same."""
    return len({records.db.one(_FIRST_SOURCE, number) for number in pair}) > 1


def _suspects(records: Corpus) -> Numbers:
    """The records that could be in a pair, by the keys of their rows. That spares reading most texts."""
    tests = [_REPEATED.format("pmid")]
    if records.db.one("SELECT 1 FROM rows WHERE pmid IS NULL"):
        tests += ["citation_key IS NOT NULL", _REPEATED.format("doi"), _REPEATED.format("title_key")]
    listed = records.db.one(f"SELECT group_concat(record) FROM rows WHERE {' OR '.join(tests)}")
    return np.intersect1d(np.fromstring(listed or "", np.int32, sep=","), records.numbers)


def _candidates(records: Corpus, job: Job) -> Array:
    """Pairs that share a blocking key, and do not have differing PMIDs."""
    numbers, keyed = _suspects(records), array("q")
    pmids = np.zeros(records.capacity, np.int64)
    several = records.db.one("SELECT count(*) FROM sources WHERE NOT removed") > 1
    columns = "r.number, t.pmid, t.doi, t.title, t.year, t.authors, substr(t.abstract, 1, 80)"
    for start in range(0, len(numbers), _STEP):
        job.report("Looking for near matches", start, len(numbers))
        chosen = json.dumps(numbers[start : start + _STEP].tolist())
        for number, pmid, *fields in records.db.many(columns, _KEYED, chosen, several):
            pmids[number] = hash(pmid) if pmid else 0
            keyed.extend(
                [key >> _OWNER_BITS << _OWNER_BITS | number for key in _blocking_keys(pmid, *fields)]
            )
    values, pairs = np.frombuffer(keyed, np.int64), []
    values.sort()
    for gap in range(1, _NEIGHBOURS + 1):
        at = np.flatnonzero((values[gap:] ^ values[:-gap]) >> _OWNER_BITS == 0)
        pair = np.stack((values[at], values[at + gap]), axis=1) & (1 << _OWNER_BITS) - 1
        one, other = pmids[pair].T
        pairs.append(pair[((one == other) | (one == 0) | (other == 0)) & (pair[:, 0] != pair[:, 1])])
    return np.unique(np.concatenate(pairs), axis=0)


def _blocking_keys(
    pmid: str, doi: str, title: str, year: int | None, authors: str, opening: str
) -> list[int]:
    plain = letters(title)
    author = surname(Record(authors=(authors.partition("\n")[0],)))
    keys = (
        pmid and ("pmid", pmid),
        doi and ("doi", doi),
        plain and author and ("start", author, plain[:_EDGE]),
        plain and author and ("end", author, plain[-_EDGE:]),
        plain and year and (plain, year),
        plain and opening and (plain, letters(opening)[:40]),
    )
    return [hash(key) for key in keys if key]
