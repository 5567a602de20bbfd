"""The index of blocking keys, by which a row finds the few earlier rows that it may repeat."""

import json
from array import array
from collections import Counter
from itertools import product

import numpy as np

from engine.corpus.matching.keys import IDENTIFIER_BITS, KEY_BITS, blocking_keys, partner_keys, says_little
from engine.jobs import Job
from engine.records import Record
from engine.store.database import Database

# An entry is a key with a row's number in its low bits, so the table is its own index.
_ROW_BITS = 63 - KEY_BITS
_ROW_MASK = (1 << _ROW_BITS) - 1
_NEIGHBOURS = 20  # rows for each key, so that a common title costs no more than a rare one
_STEP = 50_000
_LATEST = f"ORDER BY 1 DESC LIMIT {_NEIGHBOURS}"
_BY_IDENTIFIER = [
    f"SELECT number FROM rows WHERE pmid = ?2 AND number < ?1 {_LATEST}",
    f"SELECT number FROM rows WHERE doi = ?3 AND title_key = ?5 AND number < ?1 {_LATEST}",
    f"SELECT number FROM rows WHERE doi = ?3 AND +number < ?1 LIMIT {_NEIGHBOURS}",
    f"SELECT number FROM rows WHERE name = ?4 AND title_key = ?5 AND number < ?1 {_LATEST}",
]
_BY_KEY = f"""SELECT entry & {_ROW_MASK} FROM blocks WHERE entry >= ?{{0}} AND entry < ?{{0}} + ?1
    ORDER BY entry DESC LIMIT {_NEIGHBOURS}"""
_KNOWN = f"""FROM json_each(?) j
    WHERE EXISTS (SELECT 1 FROM blocks WHERE entry BETWEEN j.value AND j.value + {_ROW_MASK})"""


class Blocks:
    """The keys of some rows, gathered so that they can be stored in order, which is far quicker."""

    def __init__(self, stored: bytes = b"") -> None:
        self._entries = array("q", stored)

    def __bytes__(self) -> bytes:
        return self._entries.tobytes()

    def add(self, place: int, record: Record) -> None:
        for key in blocking_keys(record):
            self._entries.append(key << _ROW_BITS | place)

    def extend(self, later: "Blocks", first_place: int) -> None:
        self._entries.frombytes((np.array(later._entries, np.int64) + first_place).tobytes())

    def store(self, db: Database, first_row: int, job: Job, *, among_themselves: bool = True) -> list[int]:
        """Store the keys, with places counted from `first_row`. Returns the rows that have a rival."""
        entries = np.frombuffer(self._entries, np.int64) + first_row
        entries.sort()
        parts = [entries[start : start + _STEP] for start in range(0, len(entries), _STEP)]
        had_keys, suspects = db.one("SELECT 1 FROM blocks LIMIT 1"), set[int]()
        for part, bits in product(parts, range(IDENTIFIER_BITS + 1)):
            job.check()
            asking = part[part >> _ROW_BITS & bits == 0]  # as in `partner_keys`
            rows, wanted = asking & _ROW_MASK, (asking >> _ROW_BITS & ~IDENTIFIER_BITS | bits) << _ROW_BITS
            if among_themselves:
                shared = np.searchsorted(entries, wanted) < np.searchsorted(entries, wanted + rows)
                suspects.update(rows[shared].tolist())
            if had_keys:
                known = db.many("j.key", _KNOWN, json.dumps(wanted.tolist()))
                suspects.update(rows[[at for (at,) in known]].tolist())
        for part in parts:
            job.check()
            db.all("INSERT OR IGNORE INTO blocks SELECT value FROM json_each(?)", json.dumps(part.tolist()))
        return sorted(suspects)


def rivals(db: Database, row: int, source: int, record: Record, name: str, title_key: int) -> dict[int, int]:
    """The latest earlier rows that a row is to be compared with, and the record that each was put in."""
    values = (row, record.pmid or None, record.doi or None, name, title_key)
    starts = [partner << _ROW_BITS for key in blocking_keys(record) for partner in partner_keys(key)]
    lookups = _BY_IDENTIFIER + [_BY_KEY.format(len(values) + 1 + at) for at in range(len(starts))]
    numbers = " UNION ALL ".join(f"SELECT * FROM ({lookup})" for lookup in lookups)
    found = db.all(f"SELECT number, record, source FROM rows WHERE number IN ({numbers})", *values, *starts)
    if says_little(record):
        # What one file says twice is two things, and then no other row can be told to repeat either.
        records_in = Counter(theirs for _, theirs in {(home, theirs) for _, home, theirs in found})
        if source in records_in or max(records_in.values(), default=0) > 1:
            return {}
    return {other: home for other, home, _ in found}
