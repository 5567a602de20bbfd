"""From an index's term numbers and positions to `Theme`s, which have text, record numbers and a name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import Array, best_first
from engine.index.index import Index
from engine.index.sets import Sets
from engine.settings import DEFAULT
from engine.themes.grower import Grower
from engine.themes.growing.sprouting import Sprout, Subject
from engine.themes.model import Kind, Term, Theme, terms_of
from engine.themes.names import Namer
from engine.themes.pool import Pool

LOCKED_FIRST = 1000.0  # more than any closeness
_NAMED_FROM, _ASKED_FOR = 60, 100.0  # a grown theme's closest members; the salience of a seed term


def present(
    index: Index, ids: Sequence[str], kind: Kind, pool: Pool, members: Sets, namer: Namer
) -> Iterator[Theme]:
    """Members come best first. Only a theme that the EM made has a cutoff, and so near members."""
    used, places = np.unique(pool.terms, return_inverse=True)
    texts = np.array(index.texts(used), object)[places].tolist()
    terms = list(map(Term, texts, pool.alphas.tolist(), pool.weights.tolist(), pool.shares.tolist()))
    numbers, shares = index.numbers[members.docs], pool.shares
    salience = index.salience(pool.terms, shares)
    has_cutoff = kind in ("theme", "grown")
    cores = members.where(members.scores > pool.cutoffs[members.rows]) if has_cutoff else members
    named_from = [index.numbers[cores.docs[cores.span(row)]] for row in range(len(pool))]
    namer.read_ahead(named_from)
    for row, theme_id in enumerate(ids):
        span, held = pool.span(row), members.span(row)
        name = namer.name(terms[span], salience[span], shares[span], named_from[row], broad=not has_cutoff)
        cutoff, scores = float(pool.cutoffs[row]) if has_cutoff else None, members.scores[held]
        core = len(named_from[row])
        yield Theme(theme_id, kind, name, tuple(terms[span]), numbers[held], scores, core, cutoff)


def present_sprout(
    index: Index, subject: Subject, sprout: Sprout, locked: Array, recipe: dict[str, Any]
) -> Theme:
    """A grown theme, as yet with no name. Its members come by closeness to its subject, locked ones first."""
    order = subject.closeness[sprout.members]
    order[np.searchsorted(sprout.members, locked)] += LOCKED_FIRST
    docs = sprout.members[best_first(order)]
    return Theme(
        id="",
        kind="grown",
        name="",
        terms=terms_of(index, sprout.terms, sprout.alphas, sprout.weights),
        members=index.numbers[docs],
        scores=index.sums_over(sprout.terms, sprout.weights, docs),
        core=len(docs),
        cutoff=sprout.cutoff,
        locked=np.sort(index.numbers[locked]),
        probabilities=None if sprout.probabilities is None else sprout.probabilities[docs],
        recipe=recipe | {"stringency": sprout.stringency, "subject": subject.vector.written(index)},
    )


def named(index: Index, theme: Theme, namer: Namer) -> Theme:
    """A grown theme's own terms are confined to its subject, and hold too few phrases for a good name."""
    sets = Sets.of([index.positions(theme.members[:_NAMED_FROM])])
    pool = Grower(index, DEFAULT).describe(sets, DEFAULT.terms)
    asked_for = tuple(term for term in theme.terms if term.term in theme.recipe["pin"])
    terms = asked_for + terms_of(index, pool.terms, pool.alphas, pool.weights)
    salience = np.append(np.full(len(asked_for), _ASKED_FOR), index.salience(pool.terms, pool.shares))
    shares = np.append(np.ones(len(asked_for)), pool.shares)
    return replace(theme, name=namer.name(terms, salience, shares, theme.members))
