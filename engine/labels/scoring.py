"""Equation 1 of Eikvil, Jenssen and Holden, and the support that a label needs."""

from typing import NamedTuple, TypeAlias

import numpy as np

from engine.arrays import Array, Numbers, best_first
from engine.corpus.columns import Column
from engine.labels.general import Terms, distinct
from engine.labels.model import DOUBTED, Label, Use

Concepts: TypeAlias = Column | Terms
_MOST_DOUBTED = 1 / 3  # of the records that have a label
_TERMS_PER_LABEL = 5  # most repeat a better one


def equation_1(
    inside: Array, size: Array | int, overall: Array | int, total: int
) -> tuple[Array, Array, Array]:
    """The score, p(w|cl) and p(w|cl) / p(w) of concepts that `inside` of `size` records have."""
    share = inside / size
    lift = share / (overall / total)
    return share * lift, share, lift


def best(concepts: Concepts, values: Array, counts: Array, scores: Array, top: int) -> dict[int, str]:
    """The place and name of each of the first values by score. A tie goes to the earlier."""
    is_terms = isinstance(concepts, Terms)
    places = best_first(scores, top * _TERMS_PER_LABEL if is_terms else top)
    names = concepts.names_of(values[places])
    shown = distinct(names, counts[places], top) if is_terms else range(len(names))
    return {int(places[at]): names[at] for at in shown}


class Scorer(NamedTuple):
    """Labels of one focus, against one collection."""

    concepts: Concepts
    frequency: Array  # of each concept in the collection
    total: int
    margin: float = 0  # standard deviations by which a label's count must exceed what chance would give

    @classmethod
    def within(cls, concepts: Concepts, numbers: Numbers, margin: float) -> "Scorer":
        """Against these records alone."""
        frequency = np.zeros(len(concepts.frequency), np.int32)
        values, counts = concepts.count(numbers)
        frequency[values] = counts
        return cls(concepts, frequency, len(numbers), margin)

    def has_support(self, inside: Array, size: Array | int, overall: Array | int) -> Array:
        """Equation 1 alone would let one stray mention of a rare concept label a small cluster."""
        least, total = np.maximum(2 + (np.asarray(size) >= 10), np.sqrt(size) / 3), max(self.total, 1)
        expected = overall * np.float64(size) / total
        variance = expected * (1 - overall / total) * np.maximum(1 - size / total, 0)
        return (inside >= least) & (inside >= expected + self.margin * np.sqrt(variance))

    def labels(self, numbers: Numbers, top: int, by_count: bool = False) -> list[Label]:
        names, values, counts = self._best(numbers, top, by_count)
        score, share, lift = equation_1(
            counts, max(len(numbers), 1), self.frequency[values], max(self.total, 1)
        )
        uses = []
        for use in Use:
            tally = dict(
                zip(*(part.tolist() for part in self.concepts.count(numbers, use.value)), strict=True)
            )
            uses.append([tally.get(value, 0) for value in values.tolist()])
        return list(map(Label, names, *(part.tolist() for part in (score, counts, share, lift)), *uses))

    def names(self, numbers: Numbers, top: int) -> list[str]:
        return self._best(numbers, top, False)[0]

    def _best(self, numbers: Numbers, top: int, by_count: bool) -> tuple[list[str], Array, Array]:
        """Nothing can stand out in the whole of a collection, so there the commonest come first."""
        values, counts = self.concepts.count(numbers)
        overall, kept = self.frequency[values], self.frequency[values] > 0
        by_count = by_count or (len(numbers) == self.total and bool((counts == overall).all()))
        if not by_count:
            kept &= self.has_support(counts, len(numbers), overall)
            doubted, doubts = self.concepts.count(numbers, DOUBTED)
            places = np.searchsorted(values, doubted)
            kept[places] &= doubts <= _MOST_DOUBTED * counts[places]
        values, counts = values[kept], counts[kept]
        scores = counts if by_count else counts * counts / overall[kept]
        shown = best(self.concepts, values, counts, scores, top)
        return list(shown.values()), values[list(shown)], counts[list(shown)]
