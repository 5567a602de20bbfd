"""Many themes of one index as flat arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from engine.arrays import Array, gather_rows, offsets, row_of_each
from engine.index.index import Index
from engine.index.scoring import Queries
from engine.themes import statistics


@dataclass(frozen=True)
class Pool:
    sizes: Array  # per theme, n_s
    stringencies: Array
    starts: Array  # theme i has the places starts[i]:starts[i + 1] of the arrays below
    terms: Array  # U, by alpha
    inside: Array  # n_st
    alphas: Array
    weights: Array

    @classmethod
    def of(
        cls, index: Index, sizes: Array, stringencies: Array, starts: Array, terms: Array, inside: Array
    ) -> Pool:
        n_t, n_s = index.frequency[terms].astype(np.int64), sizes[row_of_each(starts)]
        counts = (inside.astype(np.int64), n_t, n_s, len(index))
        weights = statistics.on_grid(statistics.weight(*counts))
        return cls(
            sizes, stringencies, starts, terms, inside, statistics.alpha(statistics.XLnX(), *counts), weights
        )

    @classmethod
    def joined(cls, pools: Sequence[Pool]) -> Pool:
        if len(pools) == 1:
            return pools[0]
        whole = np.zeros(0, np.int32)
        pools = [cls(whole, whole, offsets(whole), whole, whole, np.zeros(0), np.zeros(0)), *pools]
        parts = {name: np.concatenate([getattr(pool, name) for pool in pools]) for name in pools[0].arrays()}
        return cls(**parts | {"starts": offsets(np.concatenate([pool.lengths for pool in pools]))})

    def __len__(self) -> int:
        return len(self.sizes)

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def span(self, row: int) -> slice:
        return slice(self.starts[row], self.starts[row + 1])

    def take(self, rows: Array) -> Pool:
        starts, places = gather_rows(self.starts, np.arange(len(self.terms)), rows)
        per_term = (self.terms, self.inside, self.alphas, self.weights)
        return Pool(self.sizes[rows], self.stringencies[rows], starts, *(part[places] for part in per_term))

    def where(self, kept: Array) -> Pool:
        """With only these of its terms."""
        per_term = (self.terms, self.inside, self.alphas, self.weights)
        return Pool(
            self.sizes, self.stringencies, offsets(kept)[self.starts], *(part[kept] for part in per_term)
        )

    def by_alpha(self) -> Pool:
        order = np.lexsort((-self.alphas, row_of_each(self.starts)))
        per_term = (self.terms, self.inside, self.alphas, self.weights)
        return Pool(self.sizes, self.stringencies, self.starts, *(part[order] for part in per_term))

    @cached_property
    def lengths(self) -> Array:
        """n_U."""
        return np.diff(self.starts)

    @cached_property
    def cutoffs(self) -> Array:
        """Equation 4.2, rounded down to the grid of the weights."""
        total = (self.sums(self.weights) * statistics.FIXED_POINT).astype(np.int64)
        return self.stringencies * total // self.lengths.clip(1) / statistics.FIXED_POINT

    @property
    def shares(self) -> Array:
        """p: for each term, the share of its theme's documents that have it."""
        return self.inside / self.sizes[row_of_each(self.starts)]

    @property
    def queries(self) -> Queries:
        """For equation 3.13."""
        return Queries(self.starts, self.terms, self.weights)

    def sums(self, values: Array) -> Array:
        """For each theme, the sum of these values over its terms."""
        return np.bincount(row_of_each(self.starts), values, len(self))
