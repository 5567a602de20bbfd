"""Many sets of documents, with a score for each document, as flat arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array, gather_rows, offsets, row_of_each

if TYPE_CHECKING:
    from scipy import sparse


@dataclass(frozen=True)
class Sets:
    starts: Array  # set i has the places starts[i]:starts[i + 1] of the arrays below
    docs: Array  # positions in an index
    scores: Array

    @classmethod
    def of(cls, sets: Sequence[Array]) -> Sets:
        docs = np.concatenate([np.zeros(0, np.int32), *sets], dtype=np.int32, casting="unsafe")
        return cls(offsets(np.array([len(docs) for docs in sets], np.int64)), docs, np.zeros(len(docs)))

    @classmethod
    def joined(cls, parts: Sequence[Sets]) -> Sets:
        if len(parts) == 1:
            return parts[0]
        parts = [cls.of([]), *parts]
        docs, scores = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("docs", "scores")
        )
        return cls(offsets(np.concatenate([part.lengths for part in parts])), docs, scores)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def rows(self) -> Array:
        """The set of each entry."""
        return row_of_each(self.starts)

    def span(self, row: int) -> slice:
        return slice(self.starts[row], self.starts[row + 1])

    def take(self, rows: Array) -> Sets:
        starts, docs = gather_rows(self.starts, self.docs, rows)
        return Sets(starts, docs, gather_rows(self.starts, self.scores, rows)[1])

    def where(self, kept: Array) -> Sets:
        starts = offsets(np.bincount(self.rows[kept], minlength=len(self)))
        return Sets(starts, self.docs[kept], self.scores[kept])

    def union(self, other: Sets) -> Sets:
        """Each set with its partner in `other`."""
        return _distinct(np.append(self.rows, other.rows), np.append(self.docs, other.docs), len(self))

    def unions(self, groups: Sequence[Sequence[int]]) -> Sets:
        """For each group of rows, one set."""
        parts = self.take(np.fromiter(chain.from_iterable(groups), np.int64))
        owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        return _distinct(owners[parts.rows], parts.docs, len(groups))

    def best_first(self) -> Sets:
        order = np.lexsort((self.docs, -self.scores, self.rows))
        return Sets(self.starts, self.docs[order], self.scores[order])

    def matrix(self, width: int, values: Array | None = None) -> sparse.csr_array:
        """Sets × documents, holding ones or these values."""
        from scipy import sparse

        values = np.ones(len(self.docs), np.float32) if values is None else values
        parts = (values, self.docs, self.starts.astype(np.int32))
        return sparse.csr_array(parts, shape=(len(self), width), copy=True)


def _distinct(rows: Array, docs: Array, count: int) -> Sets:
    """Sets that ascend and have no scores, from pairs of a row and a document."""
    pairs = np.sort(rows.astype(np.int64) << 32 | docs)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return Sets(
        offsets(np.bincount(pairs >> 32, minlength=count)), pairs.astype(np.int32), np.zeros(len(pairs))
    )
