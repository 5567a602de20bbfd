"""Records as tf-idf vectors, for the levels that place each record."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Array
from engine.index.compiled import kernel, places
from engine.index.index import DAMPED, Index
from engine.index.sets import Sets
from engine.jobs import Job
from engine.parallel import in_threads
from engine.themes.rows import Rows

NOWHERE = -1
SAMPLE = 40_000  # records that groups are fitted to. They lie in the order of a hash, so the first will do


class Vectors:
    def __init__(self, index: Index, worth: Array) -> None:
        """`worth` multiplies each term's idf. A term that is worth 0 is left out."""
        self.index = index
        fewest = 2 if len(index) < 2000 else 3 * max(1, len(index) // SAMPLE)
        is_used = (worth > 0) & (index.frequency >= fewest)
        self.width = int(is_used.sum())
        self._columns: Array = (np.cumsum(is_used) - is_used).astype(np.uint32)
        self._worth: Array = (index.idf * worth * is_used).astype(np.float32)
        self.sample: Rows = self.rows(0)

    def rows(self, first: int) -> Rows:
        """As many as a sample has, each of length 1."""
        index, starts = self.index, self.index.doc_starts[first : first + SAMPLE + 1]
        room = starts[-1] - starts[0] + 1
        out = Rows(np.zeros(len(starts), np.int64), np.empty(room, np.uint32), np.empty(room, np.float32))
        _weigh((starts, index.doc_terms, index.doc_counts), DAMPED, self._columns, self._worth, out)
        return Rows(out.starts, out.columns[: out.starts[-1]], out.values[: out.starts[-1]])

    def extended(self, groups: Array, place: Callable[[Rows], Array], threads: int, job: Job) -> Array:
        """The groups of the sample, and then of all other records. One with no words has none."""

        def place_some(first: int) -> Array:
            rows = self.rows(first)
            return np.where(rows.lengths > 0, place(rows), NOWHERE)

        parts = [np.where(self.sample.lengths > 0, groups, NOWHERE)]
        for part in in_threads(place_some, range(SAMPLE, len(self.index), SAMPLE), threads):
            job.report("Grouping", SAMPLE * len(parts), len(self.index))
            parts.append(part)
        return np.concatenate(parts)


@kernel
def _weigh(
    documents: tuple[Array, Array, Array], damped: Array, columns: Array, worth: Array, out: Rows
) -> None:
    starts, terms, counts = documents
    for row in range(len(starts) - 1):
        kept, squares = out.starts[row], 1e-18
        for at in places(starts, row):
            value = damped[counts[at]] * worth[terms[at]]
            out.columns[np.uint64(kept)], out.values[np.uint64(kept)] = columns[terms[at]], value
            kept, squares = kept + (value > 0), squares + value * value
        out.starts[row + 1], scale = kept, np.float32(1 / np.sqrt(squares))
        for at in places(out.starts, row):
            out.values[at] *= scale


def homes(themes: Sets, groups: Array) -> tuple[Array, Array]:
    """For each theme, the group that holds most of its records, and the share that it holds."""
    width = int(groups.max(initial=0)) + 2
    cells = themes.rows.astype(np.int64) * width + groups[themes.docs] + 1
    votes = np.bincount(cells, minlength=len(themes) * width).reshape(-1, width)[:, 1:]
    home = np.where(votes.any(axis=1), votes.argmax(axis=1), NOWHERE)
    return home, votes.max(axis=1) / themes.lengths.clip(1)
