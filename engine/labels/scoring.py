"""Equation 1 of Eikvil, Jenssen and Holden, and the support that a label needs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.arrays import Array, Numbers, best_first, offsets, row_of_each
from engine.labels.general import Words
from engine.labels.model import Label, Use
from engine.labels.occurrences import Occurrences

Source: TypeAlias = Occurrences | Words
_MEMBERS_AT_ONCE = 20_000


def equation_1(
    inside: Array, size: Array | int, overall: Array | int, total: int
) -> tuple[Array, Array, Array]:
    """The score, p(w|cl) and p(w|cl) / p(w) of concepts that `inside` of `size` records have."""
    share = inside / size
    lift = share / (overall / total)
    return share * lift, share, lift


def has_support(inside: Array, size: Array | int, overall: Array | int, total: int) -> Array:
    """Equation 1 alone would let one stray mention of a rare concept label a small cluster."""
    least = np.maximum(2 + (np.asarray(size) >= 10), np.sqrt(size) / 3)
    return (inside >= least) & (inside * np.float64(total) >= overall * np.float64(size))


class Scorer(NamedTuple):
    """Labels of one focus, against one collection."""

    source: Source
    frequency: Array  # of each concept in the collection
    total: int

    @classmethod
    def within(cls, source: Source, numbers: Numbers) -> "Scorer":
        """Against these records alone."""
        frequency = np.zeros(len(source.frequency), np.int32)
        concepts, counts = source.count(numbers)
        frequency[concepts] = counts
        return cls(source, frequency, len(numbers))

    def labels(self, numbers: Numbers, top: int) -> list[Label]:
        concepts, counts = self._candidates(numbers, top)
        shown = self.source.named(concepts, counts, top)
        concepts, counts = concepts[list(shown)], counts[list(shown)]
        score, share, lift = equation_1(counts, len(numbers), self.frequency[concepts], self.total)
        uses = self.source.count_uses(numbers, concepts, [use.value for use in Use])
        return list(
            map(Label, shown.values(), *(part.tolist() for part in (score, counts, share, lift, *uses)))
        )

    def names(self, numbers: Numbers, top: int) -> list[str]:
        return list(self.source.named(*self._candidates(numbers, top), top).values())

    def names_of_each(self, sets: Sequence[Numbers], top: int) -> Iterator[list[str]]:
        """`names` for each of many sets, several times as fast, at the price of importing SciPy."""
        from scipy import sparse

        ones = np.ones(len(self.source.concepts), np.uint8)
        starts = self.source.starts.astype(np.int32, copy=False)
        has = sparse.csr_array((ones, self.source.concepts, starts), (len(starts) - 1, len(self.frequency)))
        useful = np.flatnonzero(self.source.may_label(np.arange(len(self.frequency))) & (self.frequency > 1))
        has = has[:, useful]
        has.data = has.data.astype(np.int32)
        sizes = np.array(list(map(len, sets)), np.int64)
        parts = np.flatnonzero(np.diff(offsets(sizes)[:-1] // _MEMBERS_AT_ONCE, prepend=-1, append=-1))
        for first, last in pairwise(parts.tolist()):
            rows = [self.source.rows(numbers) for numbers in sets[first:last]]
            members = np.concatenate(rows, dtype=np.int32)
            layout = (
                np.ones(len(members), np.int32),
                members,
                offsets(np.array([*map(len, rows)])).astype(np.int32),
            )
            inside = sparse.csr_array(layout, (len(rows), has.shape[0])) @ has
            repeated = np.flatnonzero(inside.data > 1)
            owners = row_of_each(np.searchsorted(repeated, inside.indptr))
            concepts, counts = useful[inside.indices[repeated]], inside.data[repeated]
            kept, scores = self._supported(concepts, counts, sizes[first:last][owners])
            concepts, counts = concepts[kept], counts[kept]
            ends = np.searchsorted(owners[kept], np.arange(len(rows) + 1)).tolist()
            for begin, end in pairwise(ends):
                if begin == end:
                    yield []
                    continue
                best = begin + self._best(concepts[begin:end], scores[begin:end], top)
                yield list(self.source.named(concepts[best], counts[best], top).values())

    def _candidates(self, numbers: Numbers, top: int) -> tuple[Array, Array]:
        concepts, counts = self.source.count(numbers)
        kept, scores = self._supported(concepts, counts, len(numbers))
        useful = self.source.may_label(concepts[kept])
        kept = kept[useful][self._best(concepts[kept][useful], scores[useful], top)]
        return concepts[kept], counts[kept]

    def _supported(self, concepts: Array, counts: Array, sizes: Array | int) -> tuple[Array, Array]:
        """The places of the concepts that have support, and their scores."""
        overall = self.frequency[concepts]
        kept = np.flatnonzero(has_support(counts, sizes, overall, self.total) & (overall > 0))
        sizes = sizes if isinstance(sizes, int) else sizes[kept]
        return kept, equation_1(counts[kept], sizes, overall[kept], self.total)[0]

    def _best(self, concepts: Array, scores: Array, top: int) -> Array:
        """Best first. A tie goes to the lower concept."""
        wanted = top * self.source.candidates_per_label
        if len(scores) <= 200:
            return np.lexsort((concepts, -scores))[:wanted]
        contenders = np.flatnonzero(scores >= scores[best_first(scores, wanted)].min(initial=np.inf))
        return contenders[np.lexsort((concepts[contenders], -scores[contenders]))[:wanted]]
