"""Equation 5.1 between all themes of a pool, and the classes that it makes of them."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Array, row_of_each
from engine.parallel import in_threads
from engine.themes.pool import Pool
from engine.themes.rows import Rows

_IN_A_BAND = 1_000_000  # coefficients


def dice_rows(pool: Pool, least: float = 0, threads: int = 1) -> Iterator[Rows]:
    """The themes × themes table of Dice coefficients, in bands of rows."""
    # A term has two columns, so that a pair of themes gets the alpha that each gives it.
    distinct, terms = np.unique(pool.terms, return_inverse=True)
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
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    bands = [sparse.csr_array((0, len(pool)))]
    for starts, others, values in dice_rows(pool, min(thresholds), threads):
        bands.append(sparse.csr_array((values, others, starts), shape=(len(starts) - 1, len(pool))))
    links = sparse.vstack(bands, "csr")
    return [connected_components(links >= max(each, 1e-12), directed=False)[1] for each in thresholds]


def largest_of_each_class(pool: Pool, threshold: float, threads: int = 1) -> Array:
    """Equation 6.1: from each class the theme with most terms, then most documents. Largest first."""
    (classes,) = single_link(pool, (threshold,), threads)
    order = np.lexsort((-pool.sizes, -pool.lengths))
    kept = order[np.unique(classes[order], return_index=True)[1]]
    return kept[np.lexsort((kept, -pool.sizes[kept]))]
