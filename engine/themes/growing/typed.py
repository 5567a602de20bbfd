"""Concepts that a person typed, and the documents that have them together."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.notation import Kind
from engine.themes.growing.concepts import holders
from engine.themes.growing.subjects import Subject, nearest

QUESTION = 3  # concepts, or more
_LEAST_STRESS = 0.22  # below it, a word says little of what is asked
_MOST_OF_TEXT = 0.55  # of a text's weight. A document with so much of it is what was asked for
_IN_NAME = 0.7  # of the documents, that must have a concept for it to name them


class Typed:
    def __init__(self, index: Index, concepts: Sequence[Array], related: Array, least: float) -> None:
        """A document must be `related`, and have at least the `least` share of the concepts' weight."""
        self._names = _names(index, concepts)
        self._masks = np.array([holders(index, concept) & (related > 0) for concept in concepts])
        rarities = np.log((1 + len(index)) / (1 + self._masks.sum(axis=1))) + 1
        weights = rarities * (index.stress[self._names] + _LEAST_STRESS)
        shares = np.round(weights / weights.sum() @ self._masks, 6)
        self._shares, self.weightiest = np.where(shares >= least, shares, 0), concepts[weights.argmax()]

    @classmethod
    def asked(cls, index: Index, seed: Subject, related: Array) -> "Typed":
        """A question also has words that no record stresses, such as "affect", or that most records have."""
        if seed.is_quoted:
            return cls(index, seed.asked, related, 1)
        names = _names(index, seed.asked)
        tells = (index.stress[names] >= _LEAST_STRESS) & (index.frequency[names] <= len(index) / 2)
        telling = list(compress(seed.asked, tells)) if len(names) >= QUESTION else []
        return cls(index, telling or seed.asked, related, _MOST_OF_TEXT)

    def documents(self, wanted: int) -> Array:
        """Those with all the concepts or, if they are fewer than `wanted`, with as much as so many have."""
        best = nearest(self._shares, wanted)
        return np.flatnonzero(self._shares >= self._shares[best[-1]]) if len(best) else best

    def names_in(self, docs: Array) -> Array:
        """A term for each concept that most of these documents have."""
        return self._names[self._masks[:, docs].mean(axis=1) >= _IN_NAME]


def _names(index: Index, concepts: Sequence[Array]) -> Array:
    """Each concept's commonest term of running text."""
    orders = (np.lexsort((-index.frequency[each], index.kinds[each] == Kind.HEADING)) for each in concepts)
    return np.array([each[order[0]] for each, order in zip(concepts, orders, strict=True)], np.int64)
