"""Replay a finished review through the learning queue, to see how much reading it would have saved."""

from collections.abc import Sequence
from functools import cache
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.corpus.matching.keys import record_name
from engine.errors import InputError, ThematicError
from engine.index.builder import build_index
from engine.jobs import Job
from engine.records import Record
from engine.review.decisions import INCLUDE, parse_decision
from engine.review.exchange import plain_name
from engine.review.finding import LooseReading
from engine.review.queue import Queue, scattered
from engine.review.stopping import first_stop
from engine.sources.findings import Row

_LEAST_BATCH, _BATCH_SHARE = 5, 0.025  # records screened between two trainings
_INDEX_BATCH = 2000


class Simulation(NamedTuple):
    order: list[str]  # every record's id, as screened
    found: Array  # includes, after each

    def read_until(self, recall: float) -> int:
        return int(np.searchsorted(self.found, ceil(recall * self.found[-1] - 1e-9))) + 1

    def stop(self) -> int:
        """How many records had been screened when the stopping test passed, or all of them."""
        return first_stop(np.diff(self.found, prepend=0).astype(bool))

    def work_saved(self, recall: float = 0.95) -> float:
        """Cohen's WSS: the share left unread on reaching this recall, less what chance would leave."""
        return 1 - self.read_until(recall) / len(self.order) - (1 - recall)


def screen(records: Sequence[Record], included: Array, start: Sequence[int], job: Job) -> Array:
    """The positions of the records in the order screened. Only those screened show their labels."""
    numbers = np.arange(len(records), dtype=np.int32)
    starts = range(0, len(records), _INDEX_BATCH)
    batches = [(numbers[at : at + _INDEX_BATCH], records[at : at + _INDEX_BATCH]) for at in starts]
    pool = scattered(numbers)  # a file may be sorted by its labels, so its order must not break ties
    queue = Queue(pool, lambda rows: [records[row] for row in rows], cache(lambda: build_index(batches)))
    seen = np.array(start, np.int32)
    while len(seen) < len(records):
        job.report("Screening", len(seen), len(records))
        order = queue.order(seen, included[seen]) if included[seen].any() else pool
        batch = max(_LEAST_BATCH, int(_BATCH_SHARE * len(seen)))
        seen = np.concatenate([seen, order[~np.isin(order, seen)][:batch]])
    return seen


def simulate(path: Path, labels: str, start: Sequence[str] = (), job: Job | None = None) -> Simulation:
    """`labels` is the column that marks the includes. By default the first include and exclude begin."""
    reading = LooseReading(path)
    # A row with a label and no text was screened like any other. One with nothing at all is no record.
    rows = [row for row in reading if row.record != Record()]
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
    return [record.pmid or record_name(record) for record in records]


def _position(path: Path, records: Sequence[Record], ids: list[str], name: str) -> int:
    if name in ids:
        return ids.index(name)
    for at, record in enumerate(records):
        if name.lower() in (record.id.lower(), record.doi, record.extra.get("accession", "").lower()):
            return at
    raise InputError(str(path), f"no record has the id, PMID or DOI '{name}'.")
