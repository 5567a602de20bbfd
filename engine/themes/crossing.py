"""Sub-themes where two subjects meet: "COVID-19 and mental health"."""

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index.sets import Sets
from engine.themes.emphasis import TITLED
from engine.themes.pool import Pool
from engine.themes.selection import Overlaps

_BROAD = 4  # times the fewest members of a crossing: a theme this large is worth opening
_OWN_THEME = 0.4  # where this share of a theme lies in a broader one, it is that crossing already
_IN_TITLES = 0.3  # of a crossing's records, that must have both subjects in the title
_LEADING = 3  # terms of a table, with its name
_MOST_OF_A_THEME = 30


def crossings(overlaps: Overlaps, words: Array, may_cross: Array, fewest: int) -> tuple[Array, Array]:
    """Pairs of a broad theme and another that has many of its members. `words` has a row for each name."""
    shared, sizes = overlaps.shared, overlaps.sizes
    broad, other, both = row_of_each(shared.starts), shared.columns, shared.values
    kept = (both >= fewest) & (sizes[broad] >= _BROAD * fewest) & may_cross[broad] & may_cross[other]
    kept &= (sizes[broad] > sizes[other]) & (both < _OWN_THEME * sizes[other])
    broad, other, both = broad[kept], other[kept], both[kept]
    same_word = (words[broad][:, :, None] == words[other][:, None, :]) & (words[other][:, None, :] != 0)
    order = np.lexsort((other, -both, broad))
    order = order[~same_word.any(axis=(1, 2))[order]]
    rank = np.arange(len(order)) - np.searchsorted(broad[order], broad[order])
    return broad[order[rank < _MOST_OF_A_THEME]], other[order[rank < _MOST_OF_A_THEME]]


def go_together(pool: Pool, names: Array, one: Array, other: Array) -> Array:
    """Which pairs of themes lead each other's tables, as "kidney" and "renal" do, and so narrow nothing."""
    leading = pool.terms[np.minimum(pool.starts[:-1, None] + np.arange(_LEADING), pool.starts[1:, None] - 1)]
    return (leading[one] == names[other, None]).any(axis=1) | (leading[other] == names[one, None]).any(axis=1)


def crossed(one: Sets, other: Sets) -> Sets:
    """The records that are in both of each pair of sets, each with the lower of its two scores."""
    ours, theirs = (sets.rows.astype(np.int64) << 32 | sets.docs for sets in (one, other))
    _, here, there = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    scores = np.zeros(len(one.docs))
    scores[here] = np.minimum(one.scores[here], other.scores[there])
    return Sets(one.starts, one.docs, scores).where(scores > 0)


def is_a_subject(emphases: Sets, members: Array) -> Array:
    """Whether authors write of the two together, and do not just use both words."""
    return np.bincount(emphases.rows, emphases.scores == TITLED, len(emphases)) >= _IN_TITLES * members
