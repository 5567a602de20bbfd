"""Pairs of records that may be one paper, for a person to judge."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array
from engine.jobs import Job
from engine.records import Record
from engine.sources.matching import letters, resemblance, surname
from engine.store.cache import cached

if TYPE_CHECKING:
    from engine.store.records import RecordStore

_EDGE = 16  # a title that differs a little keeps its first or its last letters
_NEIGHBOURS = 8  # within a block, so that a common title costs no more than a rare one
_STEP = 5000
_KEYED = """FROM json_each(?) AS chosen CROSS JOIN records r ON r.number = chosen.value
CROSS JOIN texts t ON t.number = r.text WHERE ? OR t.year OR t.authors || t.doi || t.pmid != ''"""
_FIRST_SOURCE = "SELECT min(source) FROM rows WHERE record = ?"


def near_pairs(records: RecordStore, job: Job) -> Array:
    """An (n, 2) array of record numbers, the lower first."""
    return cached(records.folder, "near", records.revision, lambda: {"pairs": _find(records, job)})["pairs"]


def _find(records: RecordStore, job: Job) -> Array:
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


def _sources_differ(records: RecordStore, pair: list[int]) -> bool:
    """Within one file, bare texts with ids of their own are meant as two, even if they read the same."""
    return len({records.db.one(_FIRST_SOURCE, number) for number in pair}) > 1


def _candidates(records: RecordStore, job: Job) -> Array:
    """Pairs that share a blocking key, and do not have differing PMIDs."""
    numbers, parts = records.numbers(), [np.zeros((0, 3), np.int64)]
    several = records.db.one("SELECT count(*) FROM sources WHERE NOT removed") > 1
    columns = "r.number, t.title, t.year, t.authors, t.pmid, t.doi, substr(t.abstract, 1, 80)"
    for start in range(0, len(numbers), _STEP):
        job.report("Looking for near matches", start, len(numbers))
        rows = records.db.many(columns, _KEYED, json.dumps(numbers[start : start + _STEP].tolist()), several)
        keyed = [(key, row[0], hash(row[4])) for row in rows for key in _blocking_keys(*row[1:])]
        parts.append(np.array(keyed, np.int64).reshape(-1, 3))
    keys, owners, pmids = np.concatenate(parts).T
    order = np.argsort(keys, kind="stable")
    keys, owners, pmids, none = keys[order], owners[order], pmids[order], hash("")
    pairs = []
    for gap in range(1, _NEIGHBOURS + 1):
        low = np.flatnonzero(keys[gap:] == keys[:-gap])
        low = low[(pmids[low] == pmids[low + gap]) | (pmids[low] == none) | (pmids[low + gap] == none)]
        pairs.append(np.stack((owners[low], owners[low + gap]), axis=1))
    return np.unique(np.concatenate(pairs), axis=0)


def _blocking_keys(
    title: str, year: int | None, authors: str, pmid: str, doi: str, opening: str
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
