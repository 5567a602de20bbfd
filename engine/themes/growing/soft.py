"""The soft EM of equations 3.12 to 3.17, in which a document belongs to a theme with a probability."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first
from engine.index.index import Index
from engine.themes import statistics
from engine.themes.grower import Steering

_MOST_ROUNDS, _SETTLED = 100, 1e-6


class SoftTheme(NamedTuple):
    terms: Array  # by alpha
    alphas: Array
    weights: Array
    cutoff: float  # the score at which the probability is one half
    probabilities: Array  # of every document


def soft_em(
    index: Index,
    start: Array,
    size: int,
    steering: Steering,
    keep_size: bool,
    on_round: Callable[[int, int], None],
) -> SoftTheme | None:
    """From these documents. Priors are the paper's 0.5, or with `keep_size` what keeps as many members."""
    from scipy import sparse

    offered = np.append(np.asarray(steering.allowed), steering.pinned).astype(np.int64)
    starts, docs = index.postings(offered)[:2]
    holds = sparse.csr_array((np.ones(len(docs)), docs, starts), shape=(len(offered), len(index)))
    n, n_t, is_pinned = len(index), index.frequency[offered], np.isin(offered, steering.pinned)
    pz, before = np.zeros(n), np.inf
    pz[start] = 1
    for _ in range(_MOST_ROUNDS):
        n_s, n_st = pz.sum(), holds @ pz  # equation 3.17
        if not 1 < n_s < n - 1:
            return None
        chosen, alphas, weights = statistics.best_terms(n_st, n_t, n_s, n, size, is_pinned)
        if not len(chosen):
            return None
        inside = statistics.capped(n_st[chosen], n_t[chosen], n_s)
        c = float(statistics.constant(inside, n_t[chosen], n_s, n).sum())
        scores = weights @ holds[chosen]
        # Equation 3.12 prints the wrong sign on C: the log-odds are score + C, plus those of the prior.
        even = max(-c, scores[best_first(scores, len(start) + 1)[-2:]].mean()) if keep_size else -c
        pz = 1 / (1 + np.exp((even - scores).clip(max=500)))
        pz[steering.locked_in], pz[steering.locked_out] = 1, 0
        on_round(len(chosen), int((pz > 0.5).sum()))
        if abs(c - before) < _SETTLED:
            break
        before = c
    return SoftTheme(offered[chosen], alphas, weights, float(even), pz)
