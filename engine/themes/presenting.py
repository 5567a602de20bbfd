"""From an index's term numbers and positions to `Theme`s, which have text, record numbers and a name."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.index.index import Index
from engine.index.sets import Sets
from engine.themes.model import Kind, Term, Theme
from engine.themes.names import Namer
from engine.themes.pool import Pool


def present(
    index: Index, ids: Sequence[str], kind: Kind, pool: Pool, members: Sets, namer: Namer
) -> Iterator[Theme]:
    """Members come best first. Only a theme that the EM made has a cutoff, and so near members."""
    used, places = np.unique(pool.terms, return_inverse=True)
    texts = np.array(index.texts(used), object)[places].tolist()
    terms = list(map(Term, texts, pool.alphas.tolist(), pool.weights.tolist()))
    numbers, salience = index.numbers[members.docs], index.salience(pool.terms)
    has_cutoff = kind in ("theme", "grown")
    namer.read_ahead(numbers[members.span(row)] for row in range(len(pool)))
    for row, theme_id in enumerate(ids):
        span, held = pool.span(row), members.span(row)
        name = namer.name(terms[span], salience[span], numbers[held], broad=not has_cutoff)
        cutoff, scores = float(pool.cutoffs[row]) if has_cutoff else None, members.scores[held]
        core = len(scores) if cutoff is None else int((scores > cutoff).sum())
        yield Theme(theme_id, kind, name, tuple(terms[span]), numbers[held], scores, core, cutoff)
