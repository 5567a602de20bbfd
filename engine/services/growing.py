"""Grow a theme from any seed, steer it, and rank the collection by it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.arrays import Array, Numbers, best_first
from engine.errors import NotFoundError, ThematicError
from engine.index.index import Index
from engine.index.terms import forms_of
from engine.index.vectors import Vector
from engine.jobs import Job
from engine.settings import DEFAULT
from engine.themes.grower import Steering
from engine.themes.model import Theme
from engine.themes.names import Namer
from engine.themes.presenting import LOCKED_FIRST, named, present_sprout
from engine.themes.recipe import Changes, Growth, Recipe
from engine.themes.sprouting import SEED_TERMS, NoThemeError, Sprouter, Subject, nearest

if TYPE_CHECKING:
    from engine.project import Project

__all__ = ["Changes", "Growing", "Growth", "Recipe"]

LONGEST_TEXT = 1_000_000  # characters
_NEIGHBOURS_LISTED = 50
_OPPOSITES = {"pin": "ban", "ban": "pin", "lock_in": "lock_out", "lock_out": "lock_in"}


class Growing:
    def __init__(self, project: Project) -> None:
        self._project = project

    def warm(self) -> None:
        """Load the index and the kernels, so that the first theme grows as quickly as any."""
        if ids := self._project.records.ids(self._project.records.numbers()[:1]):
            self.grow(Recipe(documents=tuple(ids), text="warm"))

    def grow(self, recipe: Recipe, job: Job | None = None, within: Numbers | None = None) -> Growth:
        """Nothing is saved: `curating.save` keeps a theme. `within` is the background, if not all records."""
        records, job = self._project.records, job or Job()
        if not (recipe.documents or recipe.text.strip() or any(map(str.strip, recipe.terms))):
            raise ThematicError("A theme needs a seed: a record, some text or a term.")
        if len(recipe.text) > LONGEST_TEXT:
            raise ThematicError(f"A seed's text can have at most {LONGEST_TEXT:,} characters.")
        numbers = np.array(list(dict.fromkeys(map(records.number_of, recipe.documents))), np.int32)
        index = self._background(within, numbers, job)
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
            "documents": records.ids(numbers),
            "text": recipe.text,
            "terms": list(recipe.terms),
            "soft": recipe.soft,
            "pin": index.texts(pinned),
            "settings": asdict(recipe.settings),
            "within": self._selection_of(within),
        }
        sprouter = Sprouter(
            index, recipe.settings, Steering(pinned=pinned, locked_in=seeds), recipe.soft, job
        )
        subject = sprouter.subject(seed)
        try:
            grown = [(subject, sprouter.best(subject))]
        except NoThemeError as failure:
            reason = (
                str(failure)
                if len(seed.terms)
                else "No theme forms: the seed shares no term with the records."
            )
            return Growth(
                False, f"{reason} {remark}".strip(), [self._neighbours(index, subject, seeds, stored)]
            )
        if not recipe.terms:
            grown += sprouter.alternatives(seed, grown[0][1])
        namer = self._namer()
        themes = [named(index, present_sprout(index, *pair, seeds, stored), namer) for pair in grown]
        return Growth(True, remark, themes)

    def steer(
        self,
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
        project, job = self._project, job or Job()
        if theme.cutoff is None:
            raise ThematicError(
                f"{theme.id or theme.name} is not a theme, so it cannot be steered. Grow one from it."
            )
        stored = dict(theme.recipe) or self._recipe_of_built(theme)
        index = self._background(self._records_of(stored["within"]), theme.members[: theme.core], job)
        self._amend(
            stored, index, {"pin": pin, "ban": ban, "lock_in": lock_in, "lock_out": lock_out}, list(release)
        )

        def positions(ids: Sequence[str]) -> Array:
            return index.positions(project.records.numbers_of(ids))

        def terms(texts: Sequence[str]) -> Array:
            return (found := index.find_all(texts))[found >= 0]

        locked_out = positions(stored["lock_out"])
        locked_in = np.setdiff1d(positions([*stored["documents"], *stored["lock_in"]]), locked_out)
        steering = Steering(terms(stored["pin"]), terms(stored["ban"]), locked_in, locked_out)
        start = np.setdiff1d(np.append(index.positions(theme.members[: theme.core]), locked_in), locked_out)
        settings = DEFAULT.changed(stored["settings"])
        size = max(len(theme.terms) if settings.focus_step else settings.terms, len(steering.pinned))
        settings = replace(settings, terms=max(size, settings.terms), focus_step=0)

        vector = Vector.read(
            index, stored.get("subject") or dict.fromkeys((t.term for t in theme.terms), 1e-3)
        )
        if "subject" not in stored or lock_in or lock_out or pin:
            leaning = Vector.of_documents(index, self._exemplars(index, start, steering)).top(
                settings.subject_terms
            )
            vector = vector.plus(leaning).top(2 * (SEED_TERMS + settings.subject_terms))
        vector = vector.without(set(steering.banned.tolist()))
        subject = Subject(vector, vector.closeness(index))
        sprouter = Sprouter(index, settings, steering, stored["soft"], job)
        try:
            sprout = sprouter.regrown(subject, start, stored["stringency"], widen)
        except NoThemeError as failure:
            return Growth(False, str(failure), [])
        steered = present_sprout(index, subject, sprout, locked_in, stored)
        return Growth(
            True, "", [replace(steered, id=theme.id if theme.kind == "grown" else "", name=theme.name)]
        )

    def changes(self, before: Theme, after: Theme) -> Changes:
        return Changes.between(before, after)

    def ranking(self, theme: Theme) -> tuple[Numbers, Array]:
        """All records, best first, with their scores by equation 3.13.

        A grown theme ranks by closeness to its subject, and any other by the score itself.
        """
        indexing = self._project.indexing
        index, scores = indexing.index(), indexing.scores(theme.terms)
        if "subject" in theme.recipe:
            order = Vector.read(index, theme.recipe["subject"]).closeness(index)
            order[index.positions(theme.locked)] += LOCKED_FIRST
        else:
            order = scores[index.numbers]
        numbers = index.numbers[best_first(order)]
        return numbers, scores[numbers]

    def _neighbours(self, index: Index, subject: Subject, seeds: Array, stored: dict[str, Any]) -> Theme:
        closest = nearest(subject.closeness, _NEIGHBOURS_LISTED + len(seeds))
        docs = closest[~np.isin(closest, seeds)]
        recipe = stored | {"subject": subject.vector.written(index)}
        members, scores = index.numbers[docs], subject.closeness[docs]
        return Theme("", "selection", "Nearest neighbours", (), members, scores, len(docs), recipe=recipe)

    def _amend(
        self, stored: dict[str, Any], index: Index, steps: dict[str, Iterable[str]], release: list[str]
    ) -> None:
        """Add steps to a recipe. Each replaces its opposite."""
        records = self._project.records

        def terms(typed: str, most: int | None = None) -> list[str]:
            return index.texts(forms_of(index, typed)[:most])

        lists = (*_OPPOSITES, "documents")
        stored |= {name: stored.get(name, []) for name in lists}
        for typed in release:
            freed = {typed, *terms(typed)}
            if not any(freed.intersection(stored[name]) for name in lists):
                raise NotFoundError(f"'{typed}' is not pinned, banned or locked in this theme.")
            stored |= {name: [each for each in stored[name] if each not in freed] for name in lists}
        for name, given in steps.items():
            for typed in given:
                if name in ("pin", "ban"):
                    added = terms(typed, 1 if name == "pin" else None)
                else:
                    added = records.ids([records.number_of(typed)])
                if not added:
                    raise NotFoundError(f"Fewer than two records have '{typed}', so no theme can use it.")
                stored[name] = list(dict.fromkeys([*stored[name], *added]))
                stored[_OPPOSITES[name]] = [each for each in stored[_OPPOSITES[name]] if each not in added]

    def _exemplars(self, index: Index, members: Array, steering: Steering) -> Array:
        """The members that have a pinned term, if several do: they show which way the person is steering."""
        having = members[index.sums_over(steering.pinned, np.ones(len(steering.pinned)))[members] > 0]
        return np.union1d((having if len(having) > 2 else members)[:500], steering.locked_in)

    def _recipe_of_built(self, theme: Theme) -> dict[str, Any]:
        catalog = self._project.catalog.owner(theme.id)
        stringency = round((theme.cutoff or 0) / np.mean([term.weight for term in theme.terms]))
        seeds = {"documents": [], "text": "", "terms": [], "soft": False}
        return seeds | {"settings": catalog.settings, "within": catalog.id, "stringency": stringency}

    def _background(self, within: Numbers | None, needed: Numbers, job: Job) -> Index:
        index = self._project.indexing.index(job)
        return (
            index if within is None else _subset(index, np.union1d(within, needed).astype(np.int32).tobytes())
        )

    def _selection_of(self, within: Numbers | None) -> str:
        stored = () if within is None else self._project.catalog.selections()
        return next((each.id for each in stored if np.array_equal(each.records, np.asarray(within))), "")

    def _records_of(self, selection_id: str) -> Numbers | None:
        stored = self._project.catalog.selections() if selection_id else ()
        return next((each.records for each in stored if each.id == selection_id), None)

    def _namer(self) -> Namer:
        mine = self._project.catalog.view.edits.mine.values()
        return Namer(self._project.records.batches, (event.body["theme"]["name"] for event in mine))


@lru_cache(maxsize=1)
def _subset(index: Index, numbers: bytes) -> Index:
    return index.subset(index.positions(np.frombuffer(numbers, np.int32)))
