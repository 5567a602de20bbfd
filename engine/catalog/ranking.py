"""The whole collection in the order of a theme."""

import numpy as np

from engine.arrays import Array, Numbers, best_first
from engine.corpus.corpus import Corpus
from engine.index import current
from engine.settings import stored_settings
from engine.themes.model import Theme


def ranking(corpus: Corpus, theme: Theme) -> tuple[Numbers, Array]:
    """All records, with their scores by equation 3.13. The members come first, in their own order.

    The others come by their relatedness to a grown theme's subject, or else by the score itself.
    """
    scores = current.scores(corpus, theme.terms)
    others = np.setdiff1d(corpus.numbers, theme.members, assume_unique=True)
    related = _relatedness(corpus, theme) if "subject" in theme.recipe else scores
    others = others[best_first(related[others])]
    scores = scores if theme.terms else related
    return np.append(theme.members, others), np.append(theme.scores, scores[others])


def _relatedness(corpus: Corpus, theme: Theme) -> Array:
    from engine.themes.growing import paper
    from engine.themes.growing.subjects import Subject, relatedness

    index = current.index_of(corpus, paper=not stored_settings(theme.recipe["settings"]).subject_terms)
    subject = Subject.read(index, theme.recipe)
    keys = [key for name in ("documents", "lock_in", "lock_out") for key in theme.recipe.get(name, ())]
    placed = index.positions(corpus.resolve(keys))
    related = (
        paper.closeness(index, subject.vector) if index.is_paper else relatedness(index, subject, placed)
    )
    by_number = np.zeros(corpus.capacity)
    by_number[index.numbers[index.live]] = related[index.live]
    return by_number
