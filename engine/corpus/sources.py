"""The imports that a project's records came from."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.store.database import Database


class Source(NamedTuple):
    number: int
    name: str
    time: float
    removed: bool
    report: dict[str, Any]  # as `Report.as_json` gave it
    digest: str  # of the file, if there was one
    key: str  # the same in every copy of the project
    first_row: int
    row_count: int
    origin: str

    @property
    def query(self) -> str:
        """What PubMed was asked, if it was fetched."""
        return self.report.get("query", "")

    @property
    def rows(self) -> range:
        return range(self.first_row, self.first_row + self.row_count)


class SourceRows(NamedTuple):
    """One entry for each row of the standing sources."""

    sources: Array
    records: Numbers
    repeated: Array  # the same search had brought its record before


def read_sources(db: Database) -> tuple[Source, ...]:
    columns = "number, name, time, removed, report, digest, key, first_row, row_count, origin"
    return tuple(
        Source(number, name, time, bool(removed), json.loads(report), *rest)
        for number, name, time, removed, report, *rest in db.all(
            f"SELECT {columns} FROM sources ORDER BY number"
        )
    )


def read_rows(db: Database, sources: Sequence[Source], roots: Numbers) -> SourceRows:
    records, repeated = [np.zeros(0, np.int32)], [np.zeros(0, bool)]
    for place, source in enumerate(sources):
        sql = "SELECT group_concat(record) FROM rows WHERE number >= ? AND number < ?"
        homes = np.fromstring(db.one(sql, source.rows.start, source.rows.stop) or "", np.int32, sep=",")
        own = roots[homes.clip(max=len(roots) - 1)]
        again = np.zeros(len(own), bool)
        for earlier, theirs in zip(sources[:place], records[1:], strict=True):
            if source.key == earlier.key or source.name == earlier.name:
                known = np.isin(own, theirs)
                # Vendors give every export one name, so a name alone does not show that it is one search.
                if source.query or 2 * known.sum() > max(len(theirs), len(own) / 2):
                    again |= known
        records.append(own)
        repeated.append(again)
    numbers = np.repeat([source.number for source in sources], [source.row_count for source in sources])
    return SourceRows(numbers.astype(np.int32), np.concatenate(records), np.concatenate(repeated))
