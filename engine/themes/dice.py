"""Equation 5.1 between all themes of a pool, and the classes that it makes of them."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from engine.arrays import Array, row_of_each
from engine.themes.pool import Pool


def dice_rows(pool: Pool) -> Iterator[tuple[int, sparse.csr_array]]:
    """The themes × themes table of Dice coefficients, in bands, each with its first row."""
    width = int(pool.terms.max(initial=0)) + 1
    alphas, present = pool.matrix(pool.alphas, width), pool.matrix(np.ones(len(pool.terms)), width)
    left, right = sparse.hstack([alphas, present], "csr"), sparse.hstack([present, alphas], "csr").T.tocsr()
    totals = pool.sums(pool.alphas)
    band = max(1, 4_000_000 // max(len(pool), 1))
    for first in range(0, len(pool), band):
        shared = left[first : first + band] @ right
        shared.data /= totals[first + row_of_each(shared.indptr)] + totals[shared.indices]
        yield first, shared


def dice_table(pool: Pool) -> Array:
    return np.vstack([np.zeros((0, len(pool))), *(band.toarray() for _, band in dice_rows(pool))])


def single_link(pool: Pool, thresholds: tuple[float, ...]) -> list[Array]:
    """Equation 6.2: for each threshold, the class of each theme."""
    from scipy.sparse.csgraph import connected_components

    bands = [sparse.csr_array((0, len(pool)))]
    for _, band in dice_rows(pool):
        band.data[band.data < min(thresholds)] = 0
        band.eliminate_zeros()
        bands.append(band)
    links = sparse.vstack(bands, "csr")
    return [connected_components(links >= max(each, 1e-12), directed=False)[1] for each in thresholds]


def largest_of_each_class(pool: Pool, threshold: float) -> Array:
    """Equation 6.1: from each class the theme with most terms, then most documents. Largest first."""
    (classes,) = single_link(pool, (threshold,))
    order = np.lexsort((-pool.sizes, -pool.lengths))
    kept = order[np.unique(classes[order], return_index=True)[1]]
    return kept[np.lexsort((kept, -pool.sizes[kept]))]
