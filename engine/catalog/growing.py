"""Grow a theme from any seed, and steer it. Nothing is saved here."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import count, islice
from typing import Any

import numpy as np

from engine.arrays import Array, Numbers
from engine.catalog import seeds
from engine.catalog.catalog import Catalog
from engine.catalog.steering import Steerer
from engine.catalog.thesaurus import MESH
from engine.errors import ThematicError
from engine.index.current import index_of
from engine.index.index import Index
from engine.jobs import Job
from engine.settings import stored_settings
from engine.themes.describing import describe
from engine.themes.grower import Steering
from engine.themes.growing import paper, subjects
from engine.themes.growing.anchors import FEWEST, Anchor, Anchors
from engine.themes.growing.naming import name_of
from engine.themes.growing.recipe import Growth, Recipe
from engine.themes.growing.sprouting import NoThemeError, Sprouter
from engine.themes.model import Theme

LONGEST_TEXT = 1_000_000  # characters
_MOST_THEMES, _ANCHORS_TRIED = 3, 8
_SAME_THEME = 0.5  # the share of the smaller one's members that another theme has too
_NAMED_FROM = 60  # the closest members, of a theme that is grown as the paper does
_NO_TERM = "No theme forms: the seed shares no term with the records."
_TOO_FEW = "No theme forms: too few records are on the seed's subject. These are its nearest neighbours."
_DOUBTFUL = "No theme forms: no other record is clearly on the seed's subject. This is its nearest neighbour."
_NONE = "No theme forms: no other record has any of the seed's terms."


def warm(catalog: Catalog) -> None:
    """Load the index and the kernels, so that the first theme grows as quickly as any."""
    if ids := catalog.corpus.ids(catalog.corpus.numbers[:_MOST_THEMES]):
        grow(catalog, Recipe(documents=tuple(ids), text="warm"))


def grow(catalog: Catalog, recipe: Recipe, job: Job | None = None, within: Numbers | None = None) -> Growth:
    """`within` is the background, if that is not all records."""
    corpus, job = catalog.corpus, job or Job()
    settings = recipe.settings.changed(
        {"ignored": recipe.settings.ignored or catalog.settings.get("ignored", ())}
    )
    if not (recipe.documents or recipe.text.strip() or any(map(str.strip, recipe.terms))):
        raise ThematicError("A theme needs a seed: a record, some text or a term.")
    if len(recipe.text) > LONGEST_TEXT:
        raise ThematicError(f"A seed's text can have at most {LONGEST_TEXT:,} characters.")
    numbers = np.array(list(dict.fromkeys(map(corpus.number_of, recipe.documents))), np.int32)
    index = _background(catalog, not settings.subject_terms, within, numbers, job)
    concepts = {term: seeds.concepts(index, term) for term in recipe.terms}
    pins = [concept for found in concepts.values() for concept in found]
    pinned = np.array([found[0] for found in pins], np.int64)
    stored = {
        "documents": corpus.keys(numbers),
        "text": recipe.text,
        "terms": list(recipe.terms),
        "soft": recipe.soft,
        "pin": index.texts(pinned),
        "settings": asdict(settings),
        "within": _selection_of(catalog, within),
    }
    sprouter = Sprouter(
        index, settings, Steering(pinned, locked_in=index.positions(numbers)), recipe.soft, job
    )
    growth = (_as_in_paper if index.is_paper else _on_subject)(catalog, sprouter, pins, stored)
    missing = ", ".join(f"'{term}'" for term, found in concepts.items() if not found)
    reason = f"{growth.reason} Fewer than two records have {missing}.".strip() if missing else growth.reason
    themes = [_named_apart(catalog, theme) for theme in growth.themes] if growth.formed else growth.themes
    return Growth(growth.formed, reason, themes, tuple(seeds.notes(index, [recipe.text, *recipe.terms])))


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

    Terms are as typed or as stored, and records are ids. `release` frees either.
    """
    job = job or Job()
    if theme.cutoff is None:
        raise ThematicError(
            f"{theme.id or theme.name} is not a theme, so it cannot be steered. Grow one from it."
        )
    recipe = theme.recipe or _recipe_of_built(catalog, theme)
    is_paper = not stored_settings(recipe["settings"]).subject_terms
    index = _background(catalog, is_paper, _records_of(catalog, recipe["within"]), theme.members, job)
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


def _on_subject(catalog: Catalog, sprouter: Sprouter, pins: list[Array], stored: dict[str, Any]) -> Growth:
    index, settings, docs = sprouter.index, sprouter.settings, sprouter.steering.locked_in
    seed = seeds.subject(index, docs, stored["text"], pins, sprouter.steering.banned)
    subject = subjects.with_context(index, seed, docs, settings.subject_terms, sprouter.steering.banned)
    sprouter.report()
    related = subjects.relatedness(index, subject, docs)
    sprouter.report()
    anchors = Anchors(index, seed, docs, related, sprouter.barred, MESH)
    themes, reason, stored = list[Theme](), "", stored | subject.written(index)
    for anchor in _distinct(islice(anchors, _ANCHORS_TRIED)):
        try:
            sprout = sprouter.among(anchor.docs, anchor.terms)
            if 0 < len(docs) < FEWEST and len(sprout.members) <= FEWEST:
                raise NoThemeError(_TOO_FEW)
        except NoThemeError as failure:
            if themes:
                continue
            reason = str(failure)
            break
        named = {
            "name": name_of(index, anchor.terms, sprout, docs, "" if pins else stored["text"]),
            "subject": tuple(index.texts(anchor.terms)),
        }
        themes.append(replace(sprouter.theme(sprout, related, stored), **named))  # type: ignore[arg-type]
    if themes:
        return Growth(True, "", themes)
    neighbours, are_on_subject = anchors.neighbours()
    if not reason:
        nothing = _NONE if len(seed.vector.terms) else _NO_TERM
        reason = _TOO_FEW if are_on_subject else _DOUBTFUL if len(neighbours) else nothing
    return _no_theme(index, reason, neighbours, related, stored)


def _as_in_paper(catalog: Catalog, sprouter: Sprouter, pins: list[Array], stored: dict[str, Any]) -> Growth:
    index, docs = sprouter.index, sprouter.steering.locked_in
    seed = paper.seed_of(index, docs, stored["text"], pins)
    related, stored = paper.closeness(index, seed), stored | {"subject": seed.written(index)}
    try:
        theme = sprouter.theme(paper.grown(sprouter, related), related, stored)
    except NoThemeError as failure:
        related[docs] = 0
        neighbours = subjects.nearest(related, sprouter.settings.neighbours // 2)
        return _no_theme(index, str(failure) if len(seed.terms) else _NO_TERM, neighbours, related, stored)
    name = describe(index, theme.members[:_NAMED_FROM], catalog.corpus.batches).name
    return Growth(True, "", [replace(theme, name=name)])


def _distinct(anchors: Iterable[Anchor]) -> Iterator[Anchor]:
    taken: list[Array] = []
    for anchor in anchors:
        shared = ((np.isin(anchor.docs, docs).sum(), min(len(docs), len(anchor.docs))) for docs in taken)
        if not any(both and both >= _SAME_THEME * fewer for both, fewer in shared):
            yield anchor
            taken.append(anchor.docs)
            if len(taken) == _MOST_THEMES:
                return


def _no_theme(index: Index, reason: str, docs: Array, related: Array, recipe: dict[str, Any]) -> Growth:
    members = index.numbers[docs]
    listed = Theme(
        "", "selection", "Nearest neighbours", (), members, related[docs], len(docs), recipe=recipe
    )
    return Growth(False, reason, [listed])


def _named_apart(catalog: Catalog, theme: Theme) -> Theme:
    taken = {entry.event.theme["name"].casefold() for entry in catalog.edits.mine.values()}
    names = (f"{theme.name} ({number})" if number > 1 else theme.name for number in count(1))
    return replace(theme, name=next(name for name in names if name.casefold() not in taken))


def _recipe_of_built(catalog: Catalog, theme: Theme) -> dict[str, Any]:
    owner = catalog.owner(theme.id)
    stringency = round((theme.cutoff or 0) / np.mean([term.weight for term in theme.terms]))
    seedless = {"documents": [], "text": "", "terms": [], "soft": False}
    return seedless | {"settings": owner.settings, "within": owner.id, "stringency": stringency}


def _background(catalog: Catalog, is_paper: bool, within: Numbers | None, needed: Numbers, job: Job) -> Index:
    index = index_of(catalog.corpus, job, is_paper)
    if within is None:
        return index
    numbers = np.union1d(within, needed)
    key = index, numbers.tobytes()
    return catalog.corpus.cache.value("background", key, lambda: index.subset(index.positions(numbers)))


def _selection_of(catalog: Catalog, within: Numbers | None) -> str:
    stored = () if within is None else catalog.selections()
    return next((each.id for each in stored if np.array_equal(each.records, np.asarray(within))), "")


def _records_of(catalog: Catalog, selection_id: str) -> Numbers | None:
    stored = catalog.selections() if selection_id else ()
    return next((each.records for each in stored if each.id == selection_id), None)
