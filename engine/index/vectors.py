"""A subject as weighted terms: made from documents or from text, and compared with every document."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first, gather_rows
from engine.index.index import DAMPED, Index
from engine.index.scoring import closeness_to
from engine.index.terms import terms_in
from engine.records import Record

_LEAST_STRESS = 0.05
_TITLE_WORDS = 25  # a text this short is taken as a title


class Vector(NamedTuple):
    terms: Array
    values: Array

    @classmethod
    def of_documents(cls, index: Index, docs: Array, shares: Array | None = None) -> Vector:
        """Their centroid, leaning to the terms that authors dwell on."""
        starts, terms = gather_rows(index.doc_starts, index.doc_terms, docs)
        counts = gather_rows(index.doc_starts, index.doc_counts, docs)[1]
        shares = (1 if shares is None else shares) / index.lengths[docs].clip(1e-9)
        return cls(terms, DAMPED[counts] * np.repeat(shares, np.diff(starts))).summed()._stressed(index)

    @classmethod
    def of_text(cls, index: Index, text: str) -> Vector:
        is_short = len(text.split(maxsplit=_TITLE_WORDS)) <= _TITLE_WORDS
        terms, counts = terms_in(index, Record(title=text) if is_short else Record(abstract=text))
        return cls(terms, DAMPED[counts])._stressed(index)

    @classmethod
    def read(cls, index: Index, values: Mapping[str, float]) -> Vector:
        """From terms in the paper's notation. Those that the index lacks are left out."""
        terms = index.find_all(values)
        return cls(terms[terms >= 0], np.array(list(values.values()), float)[terms >= 0])

    def written(self, index: Index) -> dict[str, float]:
        return dict(zip(index.texts(self.terms), self.values.tolist(), strict=True))

    def top(self, count: int) -> Vector:
        """The heaviest terms, at length one."""
        kept = best_first(self.values, count)
        kept = kept[self.values[kept] > 0]
        values = self.values[kept].astype(np.float64)
        return Vector(self.terms[kept], values / max(np.sqrt((values**2).sum()), 1e-30))

    def plus(self, other: Vector) -> Vector:
        return Vector(*map(np.concatenate, zip(self, other, strict=True))).summed()

    def without(self, terms: Container[int]) -> Vector:
        kept = np.array([term not in terms for term in self.terms.tolist()], bool)
        return Vector(self.terms[kept], self.values[kept])

    def closeness(self, index: Index) -> Array:
        """Of every document, by position."""
        return closeness_to(index, self.terms, self.values)

    def summed(self) -> Vector:
        terms, places = np.unique(self.terms.astype(np.int64), return_inverse=True)
        return Vector(terms, np.bincount(places, self.values, len(terms)))

    def _stressed(self, index: Index) -> Vector:
        stress = index.stress[self.terms].astype(np.float32) + _LEAST_STRESS
        return Vector(self.terms, self.values * index.rarity[self.terms] * stress)
