"""Any set of records as a theme, with NumPy alone."""

import numpy as np

from engine.arrays import Numbers, best_first
from engine.index.index import Index
from engine.settings import SUMMARY_TERMS
from engine.themes.model import Term, Theme
from engine.themes.names import Namer, Reader
from engine.themes.statistics import best_terms


def describe(index: Index, numbers: Numbers, read: Reader, name: str | None = None) -> Theme:
    """One M step over these records, and a name unless one is given."""
    positions = np.unique(index.positions(numbers))
    held, counts = index.count(positions if 1 < len(positions) < len(index) else positions[:0])
    held, counts = held[~index.boilerplate[held]], counts[~index.boilerplate[held]]
    places, alphas, weights = best_terms(
        counts, index.frequency[held], len(positions), len(index), SUMMARY_TERMS
    )
    shares = counts[places] / max(len(positions), 1)
    terms = tuple(map(Term, index.texts(held[places]), alphas.tolist(), weights.tolist(), shares.tolist()))
    scores = index.sums_over(held[places], weights, positions)
    order = best_first(scores)
    members = index.numbers[positions[order]]
    if name is None:
        name = Namer(read).name(terms, index.salience(held[places], shares), shares, members, broad=True)
    return Theme("", "selection", name, terms, members, scores[order], len(members))
