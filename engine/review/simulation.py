"""Replay a finished review through the learning queue, to see how much reading it would have saved."""

from collections.abc import Sequence
from functools import cache
from math import ceil
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.builder import build_index
from engine.jobs import Job
from engine.records import Record
from engine.review.queue import Queue, scattered
from engine.review.stopping import first_stop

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
    queue = Queue(
        pool, lambda rows: [records[row] for row in rows], cache(lambda: build_index(batches, paper=True))
    )
    seen = np.array(start, np.int32)
    while len(seen) < len(records):
        job.report("Screening", len(seen), len(records))
        order = queue.order(seen, included[seen]) if included[seen].any() else pool
        batch = max(_LEAST_BATCH, int(_BATCH_SHARE * len(seen)))
        seen = np.concatenate([seen, order[~np.isin(order, seen)][:batch]])
    return seen
