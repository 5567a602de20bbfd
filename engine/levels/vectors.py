"""Records as tf-idf vectors, for the levels that place each record."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from engine.arrays import Array
from engine.index.index import Index, unit_tfidf
from engine.index.sets import Sets
from engine.jobs import Job
from engine.parallel import in_threads

NOWHERE = -1
SAMPLE = 40_000  # records that groups are fitted to. They lie in the order of a hash, so the first will do


class Vectors:
    def __init__(self, index: Index, worth: Array) -> None:
        """`worth` multiplies each term's idf. A term that is worth 0 is left out."""
        self.index = index
        fewest = 2 if len(index) < 2000 else 3 * max(1, len(index) // SAMPLE)
        self._columns = np.flatnonzero((worth > 0) & (index.frequency >= fewest))
        self._worth = (index.idf * worth)[self._columns].astype(np.float32)
        self.sample = self.rows(0, min(len(index), SAMPLE))

    def rows(self, first: int, last: int) -> sparse.csr_array:
        return unit_tfidf(self.index.matrix(first, last)[:, self._columns], self._worth)

    def extended(
        self, places: Array, place: Callable[[sparse.csr_array], Array], threads: int, job: Job
    ) -> Array:
        """The places of the sample, and then of all other records. One with no words has none."""

        def place_some(first: int) -> Array:
            rows = self.rows(first, min(first + SAMPLE, len(self.index)))
            return np.where(np.diff(rows.indptr) > 0, place(rows), NOWHERE)

        parts = [np.where(np.diff(self.sample.indptr) > 0, places, NOWHERE)]
        for part in in_threads(place_some, range(SAMPLE, len(self.index), SAMPLE), threads):
            job.report("Grouping", SAMPLE * len(parts), len(self.index))
            parts.append(part)
        return np.concatenate(parts)


def homes(cores: Sets, places: Array) -> tuple[Array, Array]:
    """For each theme, the place that holds most of its core, and the share that it holds."""
    width = int(places.max(initial=0)) + 2
    votes = np.bincount(
        cores.rows.astype(np.int64) * width + places[cores.docs] + 1, minlength=len(cores) * width
    )
    votes = votes.reshape(-1, width)[:, 1:]
    return np.where(votes.any(axis=1), votes.argmax(axis=1), NOWHERE), votes.max(axis=1) / cores.lengths.clip(
        1
    )
