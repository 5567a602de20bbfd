"""Equation 5.1 between all themes of a pool, and the classes that it makes of them."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Array, renumbered, row_of_each
from engine.parallel import in_threads
from engine.themes.pool import Pool
from engine.themes.rows import Rows

_IN_A_BAND = 1_000_000  # coefficients


def dice_rows(pool: Pool, least: float = 0, threads: int = 1) -> Iterator[Rows]:
    """The themes × themes table of Dice coefficients, in bands of rows."""
    # A term has two columns, so that a pair of themes gets the alpha that each gives it.
    distinct, terms = renumbered(pool.terms)
    columns, ones = (2 * terms[:, None] + (0, 1)).ravel(), np.ones(len(terms))
    left, right = (
        Rows.of(2 * pool.starts, columns, np.column_stack(pair).ravel(), np.float64)
        for pair in ((pool.alphas, ones), (ones, pool.alphas))
    )
    right, totals = right.transposed(2 * len(distinct)), pool.sums(pool.alphas)
    band = max(1, _IN_A_BAND // max(len(pool), 1))

    def rows_from(first: int) -> Rows:
        some = left.take(np.arange(first, min(first + band, len(pool))))
        starts, others, shared = some.times_sparse(right, len(pool))
        found = Rows(starts, others, shared / (totals[first + row_of_each(starts)] + totals[others]))
        return found.where(found.values >= least) if least else found

    return in_threads(rows_from, range(0, len(pool), band), threads)


def dice_table(pool: Pool) -> Array:
    return np.vstack([np.zeros((0, len(pool))), *(band.dense(len(pool)) for band in dice_rows(pool))])


def single_link(pool: Pool, thresholds: tuple[float, ...], threads: int = 1) -> list[Array]:
    """Equation 6.2: for each threshold, the class of each theme."""
    links, first = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))], 0
    for band in dice_rows(pool, min(thresholds), threads):
        links.append((first + row_of_each(band.starts), band.columns, band.values))
        first += band.height
    ones, others, values = map(np.concatenate, zip(*links, strict=True))
    are_linked = (values >= max(each, 1e-12) for each in thresholds)
    return [_components(len(pool), ones[kept], others[kept]) for kept in are_linked]


def _components(count: int, ones: Array, others: Array) -> Array:
    """Numbered in the order of their first items. Importing SciPy's would take longer than this does."""
    roots = np.arange(count)
    while (apart := ones != others).any():
        ones, others = ones[apart], others[apart]
        np.minimum.at(roots, np.maximum(ones, others), np.minimum(ones, others))
        while (roots[roots] != roots).any():
            roots = roots[roots]
        ones, others = roots[ones], roots[others]
    return np.unique(roots, return_inverse=True)[1]


def largest_of_each_class(pool: Pool, threshold: float, threads: int = 1) -> Array:
    """Equation 6.1: from each class the theme with most terms, then most documents. Largest first."""
    (classes,) = single_link(pool, (threshold,), threads)
    order = np.lexsort((-pool.sizes, -pool.lengths))
    kept = order[np.unique(classes[order], return_index=True)[1]]
    return kept[np.lexsort((kept, -pool.sizes[kept]))]
