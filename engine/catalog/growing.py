"""Grow a theme from any seed, steer it, and rank the collection by it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import numpy as np

from engine.arrays import Array, Numbers, best_first
from engine.catalog.catalog import Catalog
from engine.catalog.steering import Steerer
from engine.corpus.corpus import Corpus
from engine.errors import ThematicError
from engine.index import current
from engine.index.index import Index
from engine.index.terms import forms_of
from engine.index.vectors import Vector
from engine.jobs import Job
from engine.themes.grower import Steering
from engine.themes.growing.recipe import Growth, Recipe
from engine.themes.growing.sprouting import SEED_TERMS, NoThemeError, Sprouter, Subject, nearest
from engine.themes.model import Theme
from engine.themes.names import Namer
from engine.themes.presenting import LOCKED_FIRST, named, present_sprout

LONGEST_TEXT = 1_000_000  # characters
_NEIGHBOURS_LISTED = 50


def warm(catalog: Catalog) -> None:
    """Load the index and the kernels, so that the first theme grows as quickly as any."""
    if ids := catalog.corpus.ids(catalog.corpus.numbers[:1]):
        grow(catalog, Recipe(documents=tuple(ids), text="warm"))


def grow(catalog: Catalog, recipe: Recipe, job: Job | None = None, within: Numbers | None = None) -> Growth:
    """Nothing is saved: `curating.save` keeps a theme. `within` is the background, if not all records."""
    records, job = catalog.corpus, job or Job()
    if not (recipe.documents or recipe.text.strip() or any(map(str.strip, recipe.terms))):
        raise ThematicError("A theme needs a seed: a record, some text or a term.")
    if len(recipe.text) > LONGEST_TEXT:
        raise ThematicError(f"A seed's text can have at most {LONGEST_TEXT:,} characters.")
    numbers = np.array(list(dict.fromkeys(map(records.number_of, recipe.documents))), np.int32)
    index = _background(catalog, within, numbers, job)
    seeds, forms = index.positions(numbers), {term: forms_of(index, term) for term in recipe.terms}
    pinned = np.array([found[0] for found in forms.values() if len(found)], np.int64)
    missing = ", ".join(f"'{term}'" for term, found in forms.items() if not len(found))
    remark = missing and f"Fewer than two records have {missing}."

    seed = Vector.of_documents(index, seeds).top(SEED_TERMS)
    if recipe.text:
        seed = seed.plus(Vector.of_text(index, recipe.text).top(SEED_TERMS))
    for found in forms.values():
        seed = seed.plus(Vector(found, index.rarity[found] + 1e-3).top(SEED_TERMS))
    seed = seed.top(2 * SEED_TERMS)
    stored = {
        "documents": records.keys(numbers),
        "text": recipe.text,
        "terms": list(recipe.terms),
        "soft": recipe.soft,
        "pin": index.texts(pinned),
        "settings": asdict(recipe.settings),
        "within": _selection_of(catalog, within),
    }
    sprouter = Sprouter(index, recipe.settings, Steering(pinned=pinned, locked_in=seeds), recipe.soft, job)
    subject = sprouter.subject(seed)
    try:
        grown = [(subject, sprouter.best(subject))]
    except NoThemeError as failure:
        reason = (
            str(failure) if len(seed.terms) else "No theme forms: the seed shares no term with the records."
        )
        return Growth(False, f"{reason} {remark}".strip(), [_neighbours(index, subject, seeds, stored)])
    if not recipe.terms:
        grown += sprouter.alternatives(seed, grown[0][1])
    namer, themes = _namer(catalog), []
    for pair in grown:
        theme = present_sprout(index, *pair, seeds, stored)
        sprouter.report()
        themes.append(named(index, theme, namer))
        sprouter.report()
    return Growth(True, remark, themes)


def steer(
    catalog: Catalog,
    theme: Theme,
    job: Job | None = None,
    widen: int = 0,
    pin: Iterable[str] = (),
    ban: Iterable[str] = (),
    lock_in: Iterable[str] = (),
    lock_out: Iterable[str] = (),
    release: Iterable[str] = (),
) -> Growth:
    """Grow the theme again, with these changes added to its earlier ones. A negative `widen` narrows it.

    Terms are as typed or in the paper's notation, and records are ids. `release` frees either.
    """
    job = job or Job()
    if theme.cutoff is None:
        raise ThematicError(
            f"{theme.id or theme.name} is not a theme, so it cannot be steered. Grow one from it."
        )
    recipe = theme.recipe or _recipe_of_built(catalog, theme)
    index = _background(catalog, _records_of(catalog, recipe["within"]), theme.members[: theme.core], job)
    steerer = Steerer(catalog.corpus, index, theme, recipe)
    for typed in release:
        steerer.release(typed)
    for step, given in ("pin", pin), ("ban", ban), ("lock_in", lock_in), ("lock_out", lock_out):
        for typed in given:
            steerer.add(step, typed)
    try:
        return Growth(True, "", [steerer.regrown(widen, job)])
    except NoThemeError as failure:
        return Growth(False, str(failure), [])


def ranking(corpus: Corpus, theme: Theme) -> tuple[Numbers, Array]:
    """All records, best first, with their scores by equation 3.13.

    A grown theme ranks by closeness to its subject, and any other by the score itself.
    """
    index, scores = current.index_of(corpus), current.scores(corpus, theme.terms)
    if "subject" in theme.recipe:
        order = Vector.read(index, theme.recipe["subject"]).closeness(index)
        order[index.positions(theme.locked)] += LOCKED_FIRST
    else:
        order = scores[index.numbers]
    others = index.numbers[best_first(order)]
    numbers = np.append(theme.members, others[~np.isin(others, theme.members)])
    return numbers, scores[numbers]


def _neighbours(index: Index, subject: Subject, seeds: Array, stored: dict[str, Any]) -> Theme:
    closest = nearest(subject.closeness, _NEIGHBOURS_LISTED + len(seeds))
    docs = closest[~np.isin(closest, seeds)]
    recipe = stored | {"subject": subject.vector.written(index)}
    members, scores = index.numbers[docs], subject.closeness[docs]
    return Theme("", "selection", "Nearest neighbours", (), members, scores, len(docs), recipe=recipe)


def _recipe_of_built(catalog: Catalog, theme: Theme) -> dict[str, Any]:
    catalog = catalog.owner(theme.id)
    stringency = round((theme.cutoff or 0) / np.mean([term.weight for term in theme.terms]))
    seeds = {"documents": [], "text": "", "terms": [], "soft": False}
    return seeds | {"settings": catalog.settings, "within": catalog.id, "stringency": stringency}


def _background(catalog: Catalog, within: Numbers | None, needed: Numbers, job: Job) -> Index:
    index = current.index_of(catalog.corpus, job)
    return index if within is None else _subset(index, np.union1d(within, needed).astype(np.int32).tobytes())


def _selection_of(catalog: Catalog, within: Numbers | None) -> str:
    stored = () if within is None else catalog.selections()
    return next((each.id for each in stored if np.array_equal(each.records, np.asarray(within))), "")


def _records_of(catalog: Catalog, selection_id: str) -> Numbers | None:
    stored = catalog.selections() if selection_id else ()
    return next((each.records for each in stored if each.id == selection_id), None)


def _namer(catalog: Catalog) -> Namer:
    mine = catalog.edits.mine.values()
    return Namer(catalog.corpus.batches, (event.event.theme["name"] for event in mine))


@lru_cache(maxsize=1)
def _subset(index: Index, numbers: bytes) -> Index:
    return index.subset(index.positions(np.frombuffer(numbers, np.int32)))
