"""From an index's term numbers and positions to `Theme`s, which have text, record numbers and a name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import Array, best_first, row_of_each
from engine.index.index import Index
from engine.index.sets import Sets
from engine.settings import DEFAULT
from engine.themes.found import NO_PARENT, Found
from engine.themes.grower import Grower
from engine.themes.growing.sprouting import Sprout, Subject
from engine.themes.model import Kind, Term, Theme, terms_of
from engine.themes.names import Namer, salience
from engine.themes.tallying import tally

LOCKED_FIRST = 1000.0  # more than any closeness
_NAMED_FROM, _ASKED_FOR = 60, 100.0  # a grown theme's closest members; the salience of a seed term


def present(
    index: Index, ids: Sequence[str], kind: Kind, found: Found, namer: Namer, threads: int
) -> Iterator[Theme]:
    """Only a theme that the EM made has a cutoff, and so near members."""
    pool, has_cutoff = found.pool, kind == "theme"
    members, shares = tally(index, pool, found.members, threads)
    members = members.best_first()
    used, places = np.unique(pool.terms, return_inverse=True)
    texts = np.array(index.texts(used), object)[places].tolist()
    terms = list(map(Term, texts, pool.alphas.tolist(), pool.weights.tolist(), shares.tolist()))
    numbers, cores = index.numbers[members.docs], (found.cores if has_cutoff else members).lengths.tolist()
    names = [name and namer.claim(name) for name in found.names]
    if unnamed := [row for row, name in enumerate(names) if not name]:
        is_unnamed, merits = np.isin(row_of_each(pool.starts), unnamed), np.zeros(len(terms))
        merits[is_unnamed] = salience(index, pool.terms[is_unnamed], shares[is_unnamed])
        namer.read_ahead(numbers[members.span(row)] for row in unnamed)
        for row in unnamed:
            span, held = pool.span(row), numbers[members.span(row)]
            names[row] = namer.name(terms[span], merits[span], shares[span], held, broad=not has_cutoff)
    children: list[list[str]] = [[] for _ in ids]
    for row in np.flatnonzero(found.parents != NO_PARENT).tolist():
        children[found.parents[row]].append(ids[row])
    for row, (theme_id, parent) in enumerate(zip(ids, found.parents.tolist(), strict=True)):
        held = members.span(row)
        yield Theme(
            *(theme_id, kind, names[row], tuple(terms[pool.span(row)]), numbers[held], members.scores[held]),
            core=cores[row],
            cutoff=float(pool.cutoffs[row]) if has_cutoff else None,
            children=tuple(children[row]),
            parent=None if parent == NO_PARENT else ids[parent],
            subject=found.subjects[row],
        )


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
    merits = np.append(np.full(len(asked_for), _ASKED_FOR), salience(index, pool.terms, pool.shares))
    shares = np.append(np.ones(len(asked_for)), pool.shares)
    return replace(theme, name=namer.name(terms, merits, shares, theme.members))
