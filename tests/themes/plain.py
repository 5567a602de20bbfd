"""The paper's method in plain NumPy, straight from its equations. The kernels are held to this."""

from typing import NamedTuple

import numpy as np


class Plain(NamedTuple):
    members: np.ndarray
    terms: np.ndarray
    alphas: np.ndarray
    weights: np.ndarray


def neighbours(occurs, seed, count):
    """The cosine of every document with the seed, and the least that is among the `count` best."""
    idf = np.log((1 + len(occurs)) / (1 + occurs.sum(axis=0))) + 1
    vectors = occurs * idf
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    cosines = vectors @ vectors[seed]
    return cosines, np.sort(cosines)[-min(count, len(cosines))]


def m_step(occurs, members, size, least_share=0.0, banned=(), pinned=()):
    n, n_s, n_t = len(occurs), len(members), occurs.sum(axis=0)
    n_st = np.minimum(occurs[members].sum(axis=0), np.minimum(n_t, n_s) - 1)
    p, q, r = n_st / n_s, (n_t - n_st) / (n - n_s), n_t / n
    with np.errstate(divide="ignore", invalid="ignore"):
        alpha = (
            n_st * np.log(p / r)
            + (n_s - n_st) * np.log((1 - p) / (1 - r))
            + (n_t - n_st) * np.log(q / r)
            + (n - n_t - n_s + n_st) * np.log((1 - q) / (1 - r))
        )
        weight = np.log(p * (1 - q) / (q * (1 - p)))
    every = np.arange(len(n_t))
    is_pinned = np.isin(every, pinned)
    admitted = np.flatnonzero((p > q) & (is_pinned | (n_st >= least_share * n_t) & ~np.isin(every, banned)))
    chosen = admitted[np.lexsort((-alpha[admitted].round(9), ~is_pinned[admitted]))][:size]
    chosen = chosen[np.lexsort((chosen, -alpha[chosen].round(9)))]
    return Plain(members, chosen, alpha[chosen], weight[chosen])


def e_step(occurs, theme, stringency, locked_in=(), locked_out=()):
    above = occurs[:, theme.terms] @ theme.weights > stringency * theme.weights.mean() + 1e-7
    above[list(locked_in)], above[list(locked_out)] = True, False
    return np.flatnonzero(above)


def converge(occurs, members, size, stringency, locks=((), ()), **rules):
    """The themes of the cycle that V ends in, which is one theme but for a few seeds; or none."""
    path = []
    while 1 < len(members) < len(occurs):
        for place, earlier in enumerate(path):
            if np.array_equal(earlier.members, members):
                return path[place:]
        path.append(m_step(occurs, members, size, **rules))
        if len(path[-1].terms) < stringency:
            break
        members = e_step(occurs, path[-1], stringency, *locks)
    return []


def dice(first, second):
    shared = first.alphas[np.isin(first.terms, second.terms)].sum()
    shared += second.alphas[np.isin(second.terms, first.terms)].sum()
    return shared / (first.alphas.sum() + second.alphas.sum())


def focus(occurs, theme, stringency, most_terms):
    """None if the path meets a cycle, where the end depends on a hash."""
    while len(theme.terms) + 5 <= most_terms:
        larger = converge(occurs, theme.members, len(theme.terms) + 5, stringency)
        if len(larger) > 1:
            return None
        if not larger or dice(theme, larger[0]) <= 0.9 or len(larger[0].terms) == len(theme.terms):
            break
        if larger[0].alphas[:10].mean() < theme.alphas[:10].mean() - 1e-9:
            break
        theme = larger[0]
    return theme
