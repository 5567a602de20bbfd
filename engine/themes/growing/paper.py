"""A theme as the paper grows it: from a seed's nearest neighbours, with any terms, and then focused."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index.index import DAMPED, Index
from engine.index.neighbours import Neighbours
from engine.index.scoring import closeness_to
from engine.index.sets import Sets
from engine.index.terms import terms_in
from engine.records import Record
from engine.themes.focusing import focus
from engine.themes.grower import Grower
from engine.themes.growing.likeness import rows_of
from engine.themes.growing.sprouting import NoThemeError, Sprout, Sprouter, failure
from engine.themes.growing.subjects import SHORT_TEXT, nearest
from engine.themes.growing.vectors import Vector

_SEED_TERMS = 40
_LEAST_STRESS = 0.05


def seed_of(index: Index, docs: Array, text: str = "", concepts: Sequence[Array] = ()) -> Vector:
    """The paper has only single documents for seeds. Any other is the terms that it dwells on."""
    starts, terms, counts, _ = rows_of(index, docs)
    values = DAMPED[counts] * (1 / index.lengths[docs].clip(1e-9))[row_of_each(starts)]
    seed = _stressed(index, Vector(terms, values).summed())
    if text:
        is_short = len(text.split(maxsplit=SHORT_TEXT)) <= SHORT_TEXT
        terms, counts = terms_in(index, Record(title=text) if is_short else Record(abstract=text))
        seed = seed.plus(_stressed(index, Vector(terms, DAMPED[counts])))
    for concept in concepts:
        seed = seed.plus(Vector(concept, index.rarity[concept] + 1e-3).top(_SEED_TERMS))
    return seed.top(2 * _SEED_TERMS)


def closeness(index: Index, seed: Vector) -> Array:
    return closeness_to(index, seed.terms, seed.values)


def grown(sprouter: Sprouter, related: Array) -> Sprout:
    index, settings, seeds = sprouter.index, sprouter.settings, sprouter.steering.locked_in
    if len(seeds) == 1:
        finder = Neighbours(index, None if settings.boilerplate else index.boilerplate)
        closest = finder.of(seeds, settings.neighbours).docs
    else:
        closest = nearest(related, settings.neighbours)
    return _run(sprouter, np.union1d(closest, seeds), settings.grow_stringencies)


def regrown(sprouter: Sprouter, members: Array, stringency: int, widen: int) -> Sprout:
    """A theme from its own members. To widen or narrow it, the stringency moves until its size does."""
    if not widen:
        return _run(sprouter, members, [stringency])
    for each in range(stringency - widen, 0 if widen > 0 else sprouter.settings.terms, -np.sign(widen)):
        with suppress(NoThemeError):
            sprout = _run(sprouter, members, [each])
            if (len(sprout.members) - len(members)) * widen > 0:
                return sprout
    raise NoThemeError(f"No {'wider' if widen > 0 else 'narrower'} theme forms on this subject.")


def _run(sprouter: Sprouter, docs: Array, stringencies: Sequence[int]) -> Sprout:
    """At the first stringency that gives a theme."""
    settings, steering, start = sprouter.settings, sprouter.steering, Sets.of([docs])
    grower = Grower(sprouter.index, settings, steering)
    for each in stringencies:
        runs = focus(grower, start, each) if settings.focus_step else grower.grow(start, settings.terms, each)
        for sprout in sprouter.sprouts(grower, runs):
            return sprouter.finished(sprout, steering._replace(allowed=grower.allowed()), keep_size=False)
    raise failure(runs)


def _stressed(index: Index, vector: Vector) -> Vector:
    stress = index.stress[vector.terms].astype(np.float32) + _LEAST_STRESS
    return vector.times(index.rarity[vector.terms]).times(stress).top(_SEED_TERMS)
