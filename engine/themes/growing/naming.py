"""A grown theme's name: its subject, and what sets it apart if it is only a part of that."""

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.notation import Kind
from engine.themes.growing.concepts import are_methods
from engine.themes.growing.likeness import PROMINENT, rows_of
from engine.themes.growing.sprouting import Sprout
from engine.themes.names import capitalised, salience

_MOST_PARTS = 3
_SMALL_PART = 0.15  # of the documents that have the subject
_MOST_MEMBERS, _NOUN = 0.5, 0.4  # that must have a further term; of its uses, that end a run of words


def name_of(index: Index, anchors: Array, sprout: Sprout, seeds: Array, typed: str = "") -> str:
    if 1 < len(anchors) == len(typed.split()) <= _MOST_PARTS:  # each typed word is an anchor: "kidney stones"
        return capitalised(" ".join(typed.replace('"', " ").split()))
    parts = anchors.tolist()[:_MOST_PARTS]
    if not parts or (len(parts) == 1 and len(sprout.members) < _SMALL_PART * index.frequency[parts[0]]):
        held, counts = index.count(sprout.members)
        terms = sprout.terms[np.isin(sprout.terms, held)]
        shares = counts[np.searchsorted(held, terms)] / len(sprout.members)
        words = index.words[parts]
        is_new = ~np.isin(index.words[terms], words[words != 0]).any(axis=1)
        is_noun = (index.closed[terms] >= _NOUN) & (index.kinds[terms] != Kind.HEADING)
        fits = is_new & is_noun & ~are_methods(index, terms) & (shares >= _MOST_MEMBERS)
        if parts and len(seeds):  # what sets it apart must be what the seed is about, and not chance
            _, stated, _, marks = rows_of(index, seeds)
            fits &= np.isin(terms, stated[marks & PROMINENT > 0])
        if fits.any() or not parts:
            parts.append(int(terms[(salience(index, terms, shares) * (fits + 1e-3)).argmax()]))
    return capitalised(", ".join(text.partition("!")[0] for text in index.written(parts)))
