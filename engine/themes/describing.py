"""Any set of records as a theme, with NumPy alone."""

import numpy as np

from engine.arrays import Numbers, best_first
from engine.index.index import Index
from engine.settings import DEFAULT, SUMMARY_TERMS, Settings
from engine.themes.lexicon import barred_terms
from engine.themes.model import Term, Theme
from engine.themes.names import TERMS_READ, Namer, Reader, salience
from engine.themes.statistics import NESTED, best_terms, once_each


def describe(
    index: Index, numbers: Numbers, read: Reader, name: str | None = None, settings: Settings = DEFAULT
) -> Theme:
    """One M step over these records, and a name unless one is given."""
    positions = np.unique(index.positions(numbers))
    held, counts = index.count(positions if 1 < len(positions) < len(index) else positions[:0])
    is_usable = ~barred_terms(index, settings)[held]
    held, counts = held[is_usable], counts[is_usable]
    table = best_terms(counts, index.frequency[held], len(positions), len(index), NESTED * SUMMARY_TERMS)
    kept = np.arange(len(table[0])) if index.is_paper else once_each(index.words[held[table[0]]], table[1])
    places, alphas, weights = (column[kept[:SUMMARY_TERMS]] for column in table)
    shares = counts[places] / max(len(positions), 1)
    terms = tuple(map(Term, index.texts(held[places]), alphas.tolist(), weights.tolist(), shares.tolist()))
    scores = index.sums_over(held[places], weights, positions)
    order = best_first(scores)
    members = index.numbers[positions[order]]
    if name is None:
        best = best_first(alphas * salience(index, held[places], shares), TERMS_READ).tolist()
        name = Namer(read).name(
            [terms[place] for place in best], int(members[0]) if len(members) else None, broad=True
        )
    return Theme("", "selection", name, terms, members, scores[order], len(members))
