"""How events name records, so that every copy of a project takes them for the same paper.

A key is one or more words. The first that a copy knows decides:

    3fa94c01d2e87b65:17    row 17 of the source whose rows have that hash
    pmid:123               the record with that PMID, for a copy that has it from another export
    doi:10.1/x:-8123       the record with that DOI and that hash of its title
    id:NCT01234567         only from format 1: the record with that id, which had not been imported yet
"""

import json
import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.sources import Source
from engine.store.database import Database

AWAITED = "id"
_STEP = 20_000
_ROWS_IN_A_KEY = 2  # the first, which every true copy has, and the latest
_SERIAL_DIGITS = 6  # an id with fewer may be a mere row number
_CONTENT_ID = re.compile("r[0-9a-f]{12}")
_ROWS_OF = """FROM json_each(?) AS chosen CROSS JOIN rows w ON w.record = chosen.value"""
_BY_ALIAS = {"pmid": "pmid = ?", "doi": "doi = ? AND title_key = ?", AWAITED: "name = ?"}


def is_distinctive(record_id: str) -> bool:
    """Whether two files that use this id must mean the same thing by it, as they do not by "17"."""
    return sum(map(str.isdigit, record_id)) >= _SERIAL_DIGITS or bool(_CONTENT_ID.fullmatch(record_id))


def row_key(sources: Sequence[Source], source: int, row: int) -> str:
    own = next(each for each in sources if each.number == source)
    return f"{own.key}:{row - own.first_row}"


def keys_of(db: Database, sources: Sequence[Source], numbers: Numbers) -> list[str]:
    by_number = {source.number: source for source in sources}
    wanted = np.unique(numbers).tolist()
    rows: dict[int, list[str]] = {number: [] for number in wanted}
    aliases: dict[int, str] = {}
    for start in range(0, len(wanted), _STEP):
        columns = "w.number, w.record, w.source, w.pmid, w.doi, CAST(w.title_key AS TEXT)"
        found = db.many(columns, _ROWS_OF, json.dumps(wanted[start : start + _STEP]))
        for row, record, source, pmid, doi, title in sorted(found):
            if own := by_number.get(source):  # otherwise it came after this moment
                rows[record][_ROWS_IN_A_KEY - 1 :] = [f"{own.key}:{row - own.first_row}"]
                if pmid:
                    aliases[record] = f"pmid:{quote(pmid)}"
                elif doi:
                    aliases.setdefault(record, f"doi:{quote(doi)}:{title}")
    return [
        " ".join(filter(None, [*dict.fromkeys(rows[number]), aliases.get(number)]))
        for number in np.asarray(numbers).tolist()
    ]


def rows_of(db: Database, sources: Sequence[Source], keys: Sequence[str]) -> Array:
    """The row that each key names, or -1."""
    by_key = {source.key: source.rows for source in reversed(sources)}
    return np.array([_row_of(db, by_key, key) for key in keys], np.int64)


def homes_of(db: Database, rows: Array) -> Numbers:
    """The record that each row was put in, or -1."""
    homes = np.full(len(rows), -1, np.int32)
    tables = "FROM json_each(?) AS chosen CROSS JOIN rows w ON w.number = chosen.value"
    for start in range(0, len(rows), _STEP):
        found = db.many("chosen.key, w.record", tables, json.dumps(rows[start : start + _STEP].tolist()))
        places, records = np.array(found, np.int64).reshape(-1, 2).T
        homes[start + places] = records
    return homes


def _row_of(db: Database, by_key: dict[str, range], key: str) -> int:
    for word in key.split():
        kind, _, value = word.partition(":")
        if kind in by_key:
            return by_key[kind][int(value)]
        if kind in _BY_ALIAS and (kind != AWAITED or is_distinctive(unquote(value))):
            sql = f"SELECT min(number) FROM rows WHERE {_BY_ALIAS[kind]}"
            if (row := db.one(sql, *map(unquote, value.split(":")))) is not None:
                return row
    return -1
