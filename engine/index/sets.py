"""Many sets of documents, with a score for each document, as flat arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Array, gather_rows, offsets, row_of_each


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
        places = np.flatnonzero(kept)
        return Sets(np.searchsorted(places, self.starts), self.docs[places], self.scores[places])

    def unions(self, groups: Sequence[Array]) -> Sets:
        """For each group of rows, one set that ascends and has no scores."""
        unions = []
        for rows in groups:
            docs = np.sort(np.concatenate([self.docs[self.span(row)] for row in rows]))
            unions.append(docs[np.diff(docs, prepend=-1) > 0])
        return Sets.of(unions)
