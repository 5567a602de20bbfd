"""Weighted terms."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first
from engine.index.index import Index


class Vector(NamedTuple):
    terms: Array = np.zeros(0, np.int64)
    values: Array = np.zeros(0)

    @classmethod
    def read(cls, index: Index, values: Mapping[str, float]) -> Vector:
        """From terms as they are stored. Those that the index lacks are left out."""
        terms = index.find_all(values)
        return cls(terms[terms >= 0], np.array(list(values.values()), float)[terms >= 0]).summed()

    def written(self, index: Index) -> dict[str, float]:
        return dict(zip(index.texts(self.terms), self.values.tolist(), strict=True))

    def top(self, count: int) -> Vector:
        """The heaviest terms, at length one."""
        kept = best_first(self.values, count)
        kept = kept[self.values[kept] > 0]
        values = self.values[kept].astype(np.float64)
        return Vector(self.terms[kept], values / max(np.sqrt((values**2).sum()), 1e-30))

    def times(self, factors: Array | float) -> Vector:
        return Vector(self.terms, self.values * factors)

    def plus(self, other: Vector) -> Vector:
        return Vector(*map(np.concatenate, zip(self, other, strict=True))).summed()

    def without(self, terms: Array) -> Vector:
        kept = ~np.isin(self.terms, terms)
        return Vector(self.terms[kept], self.values[kept])

    def summed(self) -> Vector:
        """With each term once."""
        terms, places = np.unique(self.terms.astype(np.int64), return_inverse=True)
        return Vector(terms, np.bincount(places, self.values, len(terms)).astype(np.float64))
