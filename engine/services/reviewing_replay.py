"""A file of labelled records, replayed through the learning queue. It needs no project."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.arrays import Array
from engine.errors import InputError, ThematicError
from engine.jobs import Job
from engine.records import Record
from engine.review.decisions import INCLUDE, parse_decision
from engine.review.exchange import plain_name
from engine.review.simulation import Simulation, screen
from engine.sources.findings import Row
from engine.sources.matching import keys
from engine.sources.reading import Reading


def simulate(path: Path, labels: str, start: Sequence[str] = (), job: Job | None = None) -> Simulation:
    """`labels` is the column that says which records are includes. Without `start`, the first include and
    the first exclude begin."""
    reading = Reading(path)
    rows = list(reading)
    if unread := (*reading.findings.rejected, *reading.findings.truncated):
        raise ThematicError(f"{unread[0]} A simulation needs every record.")
    included = _labels(path, rows, labels)
    records = [row.record for row in rows]
    ids = _ids(records)
    if start:
        first = list(dict.fromkeys(_position(path, records, ids, name) for name in start))
    else:
        first = [int(side.argmax()) for side in (included, ~included) if side.any()]
    order = screen(records, included, first, job or Job())
    return Simulation([ids[at] for at in order], np.cumsum(included[order]))


def _labels(path: Path, rows: Sequence[Row], column: str) -> Array:
    """Only a column that the reader has no use for can hold labels, so they are never a feature."""
    names = list(dict.fromkeys(name for row in rows for name in row.record.extra))
    name = next((name for name in names if plain_name(name) == plain_name(column)), None)
    if name is None:
        listed = ", ".join(names[:20]) or "none"
        raise InputError(
            str(path), f"no column of labels is named '{column}'. Those that could be: {listed}."
        )
    included = np.zeros(len(rows), bool)
    for at, row in enumerate(rows):
        try:
            included[at] = parse_decision(row.record.extra.get(name, "")) == INCLUDE
        except ThematicError:
            cause = f"'{row.record.extra[name][:40]}' is not a label. Use 1 and 0, or include and exclude."
            raise InputError(str(path), cause, row.place) from None
    if not included.any():
        raise InputError(str(path), f"the column '{name}' marks no record as an include.")
    return included


def _ids(records: Sequence[Record]) -> list[str]:
    return [record.pmid or keys(record)[0] for record in records]


def _position(path: Path, records: Sequence[Record], ids: list[str], name: str) -> int:
    if name in ids:
        return ids.index(name)
    for at, record in enumerate(records):
        if name.lower() in (record.id.lower(), record.doi, record.extra.get("accession", "").lower()):
            return at
    raise InputError(str(path), f"no record has the id, PMID or DOI '{name}'.")
