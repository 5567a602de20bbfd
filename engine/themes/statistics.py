"""The M step's equations, written once for both NumPy arrays and the compiled kernels.

N documents; n_s of them in the theme; a term is in n_t documents, n_st of them in the theme.
"""

from typing import Any

import numpy as np

from engine.arrays import Array, best_first

# Weights lie on a grid, so that their sums are exact in any order: a score can land right on the cutoff.
FIXED_POINT = 1 << 24

# The E step takes terms as independent, so of two terms that lie one within the other only one is kept.
NESTED = 3  # terms that are rated for each place in U
AS_PHRASE = 1.4  # a pair of words stands for either word, unless that has this many times its alpha


def alpha(x_ln_x: Any, n_st: Any, n_t: Any, n_s: Any, n: Any) -> Any:
    """Equation 3.16, with all four logarithms taken against r = n_t / N.

    Multiplied out, it is a signed sum of x ln x over the cells and margins of the term's 2 × 2 table,
    so whole counts need only look-ups in a table.
    """
    cells = x_ln_x[n_st] + x_ln_x[n_s - n_st] + x_ln_x[n_t - n_st] + x_ln_x[n - n_t - n_s + n_st]
    return cells - (x_ln_x[n_t] + x_ln_x[n - n_t]) - (x_ln_x[n_s] + x_ln_x[n - n_s] - x_ln_x[n])


def weight(n_st: Any, n_t: Any, n_s: Any, n: Any) -> Any:
    """A term's weight in equation 3.13: ln(p(1 - q) / (q(1 - p)))."""
    return np.log(n_st / (n_s - n_st) * ((n - n_s - n_t + n_st) / (n_t - n_st)))


def on_grid(weights: Array) -> Array:
    return np.floor(weights * FIXED_POINT + 0.5) / FIXED_POINT


def capped(n_st: Any, n_t: Any, n_s: Any) -> Any:
    """n_st, lowered where need be so that no cell of the table is empty."""
    return np.minimum(n_st, np.minimum(n_t, n_s) - 1)


def is_admissible(n_st: Any, n_t: Any, n_s: Any, n: Any) -> Any:
    """p > q. Alpha is also large for a term that is unusually absent."""
    return n_st * n > n_t * n_s


def constant(n_st: Array, n_t: Array, n_s: Any, n: int) -> Array:
    """Each term's part of C in equation 3.13: ln((1 - p) / (1 - q))."""
    return np.log((1 - n_st / n_s) / (1 - (n_t - n_st) / (n - n_s)))


class XLnX:
    """x ln x, indexed like the kernels' table but for any counts, fractional ones included."""

    def __getitem__(self, x: Any) -> Any:
        return x * np.log(np.maximum(x, 1e-300))


def best_terms(
    n_st: Array, n_t: Array, n_s: float, n: int, count: int, pinned: Array | None = None
) -> tuple[Array, Array, Array]:
    """One M step over arrays of counts: the places of the `count` best terms, their alphas and weights."""
    n_t = n_t.astype(np.int64)
    n_st = capped(n_st, n_t, n_s)
    admitted = np.flatnonzero(is_admissible(n_st, n_t, n_s, n))
    alphas = alpha(XLnX(), n_st[admitted], n_t[admitted], n_s, n)
    order = best_first(alphas if pinned is None else np.where(pinned[admitted], np.inf, alphas), count)
    order = order[best_first(alphas[order])]
    chosen = admitted[order]
    return chosen, alphas[order], on_grid(weight(n_st[chosen], n_t[chosen], n_s, n))


def once_each(words: Array, alphas: Array) -> Array:
    """The places, ascending, of the terms that are left when none may lie within a better one.

    `words` has a row of ids for each term.
    """
    sets = [set(row) - {0} for row in words.tolist()]
    bonuses = AS_PHRASE ** np.append([0, 0], np.cumsum(1 / np.arange(1, words.shape[1])))
    kept: list[int] = []
    for place in best_first(alphas * bonuses[np.count_nonzero(words, axis=1)]).tolist():
        if not any(sets[place] <= sets[other] or sets[other] <= sets[place] for other in kept):
            kept.append(place)
    return np.sort(np.array(kept, np.int64))
