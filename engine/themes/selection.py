"""Put themes in order of importance, pass over those that repeat another, and nest the rest."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index.sets import Sets
from engine.themes.found import NO_PARENT
from engine.themes.pool import Pool
from engine.themes.rows import Rows

_READ = 100_000  # records, for overlaps. They lie in the order of a hash, so the first are a random sample
_ALREADY_PLACED = 0.54  # the log of what a record loses in worth with each earlier theme that has it
_FOR_SIZE = 1.7  # the power of its members that a theme counts for. Broad subjects are never tight
_LEADING, _FOR_SUPPORT = 10, 0.83  # terms, and the power of their alpha that a theme counts for
_LEAST_SUPPORT = 0.1  # short texts may share nothing but their subject
_REPEATS = 0.42  # the Jaccard coefficient at which two themes are one
_ALL, _PART_REPEATS = 0.9, 0.6  # a theme that lies all in another is a sub-theme, unless it is most of it
_WITHIN = 0.53  # of a sub-theme's members that its parent has, beyond those that it would have by chance
VAST = 1 / 3  # of the records. Too much would lie under a larger theme, unless it had to hold nearly all
_BROADER = 1.5  # a parent's size over its sub-theme's


class Overlaps(NamedTuple):
    shared: Rows  # themes × themes: the members that both have
    sizes: Array
    records: int

    @classmethod
    def of(cls, members: Sets, records: int) -> "Overlaps":
        records = min(records, _READ)
        read = Rows.holding(members.where(members.docs < records))
        return cls(read.times_sparse(read.transposed(records), len(members)), read.lengths.clip(1), records)

    def among(self, rows: Array) -> "Overlaps":
        place, shared = np.full(len(self.sizes), -1), self.shared.take(rows)
        place[rows] = np.arange(len(rows))
        shared = shared._replace(columns=place[shared.columns])
        return Overlaps(shared.where(shared.columns >= 0), self.sizes[rows], self.records)


def support(pool: Pool) -> Array:
    """How much each theme has in common besides its first term: the alpha of the next, for each record."""
    ranks = np.arange(len(pool.terms)) - pool.starts[row_of_each(pool.starts)]
    alphas = pool.sums(pool.alphas * ((ranks > 0) & (ranks < _LEADING)))
    return (alphas / pool.sizes.clip(1)).clip(_LEAST_SUPPORT) ** _FOR_SUPPORT


def select(overlaps: Overlaps, worth: Array, members: Array, count: int, *, nested: bool = True) -> Array:
    """At most `count` rows, most important first. A theme whose `members` are worth 0 is left out."""
    (starts, others, shared), sizes = overlaps.shared, overlaps.sizes
    own, other = sizes[row_of_each(starts)], sizes[others]
    is_part = nested & (shared >= _ALL * np.minimum(own, other))
    repeats = shared >= np.where(is_part, _PART_REPEATS, _REPEATS) * (own + other - shared)
    losses = np.where(repeats, np.inf, _ALREADY_PLACED * shared / sizes[others])
    with np.errstate(divide="ignore"):
        gains = np.log(worth * members**_FOR_SIZE)
    chosen: list[int] = []
    while len(chosen) < min(count, len(gains)) and gains[best := int(gains.argmax())] > -np.inf:
        chosen.append(best)
        span = slice(starts[best], starts[best + 1])
        gains[others[span]] -= losses[span]
        gains[best] = -np.inf
    return np.array(chosen, np.int64)


def parents_of(overlaps: Overlaps, is_method: Array, words: Array) -> Array:
    """The theme that each lies under. `words` has a row for each theme's name.

    Of those that hold it, that is one whose name is part of its own, and otherwise the narrowest.
    """
    (starts, others, shared), sizes = overlaps.shared, overlaps.sizes
    rows = row_of_each(starts)
    by_chance = sizes[others] / overlaps.records
    holds = (shared / sizes[rows] - by_chance >= _WITHIN * (1 - by_chance)) & (
        (by_chance <= VAST) | (shared >= _ALL * sizes[rows])
    )
    holds &= sizes[others] >= _BROADER * sizes[rows]
    holds &= is_method[rows] == is_method[others]
    rows, others, shared = rows[holds], others[holds], shared[holds]
    is_in_name = (words[others][:, :, None] == words[rows][:, None, :]).any(axis=2) | (words[others] == 0)
    is_in_name = is_in_name.all(axis=1)
    fit = (shared / sizes[rows]) ** 3 / sizes[others] ** 0.5
    order = np.lexsort((others, -fit, ~is_in_name, rows))
    order = order[(is_in_name | ~is_method[rows])[order]]  # a meta-analysis of trials is no kind of trial
    children, first = np.unique(rows[order], return_index=True)
    parents = np.full(len(sizes), NO_PARENT)
    parents[children] = others[order[first]]
    return parents


def are_scattered(overlaps: Overlaps, first: int) -> Array:
    """Which of the themes after the `first` have their members in those, and yet lie under none of them."""
    (starts, others, shared), sizes = overlaps.shared, overlaps.sizes
    rows, shared = row_of_each(starts)[others < first], shared[others < first]
    is_scattered = np.bincount(rows, shared, len(sizes)) >= sizes
    is_scattered[rows[shared >= _WITHIN * sizes[rows]]] = False
    return is_scattered[first:]
