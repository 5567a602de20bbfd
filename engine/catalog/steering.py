"""Grow a theme again under a person's changes, which its recipe keeps from step to step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import Array
from engine.corpus.corpus import Corpus
from engine.errors import NotFoundError
from engine.index.index import Index
from engine.index.terms import forms_of
from engine.index.vectors import Vector
from engine.jobs import Job
from engine.settings import stored_settings
from engine.themes.grower import Steering
from engine.themes.growing.sprouting import SEED_TERMS, NoThemeError, Sprouter, Subject
from engine.themes.model import Theme
from engine.themes.presenting import present_sprout

_OPPOSITES = {"pin": "ban", "ban": "pin", "lock_in": "lock_out", "lock_out": "lock_in"}
_LISTS = (*_OPPOSITES, "documents")
_EXEMPLARS = 500


class Steerer:
    def __init__(self, records: Corpus, index: Index, theme: Theme, recipe: Mapping[str, Any]) -> None:
        self._records, self._index, self._theme = records, index, theme
        self._recipe: dict[str, Any] = {name: [] for name in _LISTS} | dict(recipe)
        self._newly_pinned: list[str] = []
        self._is_redirected = "subject" not in recipe

    def release(self, typed: str) -> None:
        number = self._records.numbers_of([typed])
        freed = {typed, *self._forms(typed), *self._records.keys(number[number >= 0])}
        if not any(freed.intersection(self._recipe[name]) for name in _LISTS):
            raise NotFoundError(f"'{typed}' is not pinned, banned or locked in this theme.")
        for name in _LISTS:
            self._recipe[name] = [each for each in self._recipe[name] if each not in freed]

    def add(self, step: str, typed: str) -> None:
        """Pin or ban a term, or lock a record in or out. It replaces the opposite step."""
        if step in ("lock_in", "lock_out"):
            added = self._records.keys([self._records.number_of(typed)])
        elif not (added := self._forms(typed)[: 1 if step == "pin" else None]):
            raise NotFoundError(f"Fewer than two records have '{typed}', so no theme can use it.")
        self._recipe[step] = list(dict.fromkeys([*self._recipe[step], *added]))
        self._recipe[_OPPOSITES[step]] = [
            each for each in self._recipe[_OPPOSITES[step]] if each not in added
        ]
        self._newly_pinned += added * (step == "pin")
        self._is_redirected |= step != "ban"

    def regrown(self, widen: int, job: Job) -> Theme:
        """Raises `NoThemeError` if no theme forms, or if it cannot take what was just pinned."""
        index, theme, recipe = self._index, self._theme, self._recipe
        locked_out = self._positions(recipe["lock_out"])
        locked_in = np.setdiff1d(self._positions([*recipe["documents"], *recipe["lock_in"]]), locked_out)
        steering = Steering(self._terms(recipe["pin"]), self._terms(recipe["ban"]), locked_in, locked_out)
        start = np.setdiff1d(np.append(index.positions(theme.members[: theme.core]), locked_in), locked_out)

        settings = stored_settings(recipe["settings"])
        settings = replace(
            settings, terms=max(settings.terms, len(theme.terms), len(steering.pinned)), focus_step=0
        )
        subject = self._subject(start, steering, settings.subject_terms)
        sprouter = Sprouter(index, settings, steering, recipe["soft"], job)
        sprout = sprouter.regrown(subject, start, recipe["stringency"], widen)
        if self._newly_pinned and set(self._newly_pinned).isdisjoint(index.texts(sprout.terms)):
            raise NoThemeError(
                f"{self._newly_pinned[0]} is no commoner in the theme than outside it, so it has no weight. "
                "Lock in some records that have it first."
            )
        steered = present_sprout(index, subject, sprout, locked_in, recipe)
        return replace(steered, id=theme.id if theme.kind == "grown" else "", name=theme.name)

    def _subject(self, members: Array, steering: Steering, count: int) -> Subject:
        index, own_terms = self._index, dict.fromkeys((term.term for term in self._theme.terms), 1e-3)
        vector = Vector.read(index, self._recipe.get("subject", own_terms))
        if self._is_redirected:
            # The members that have a pinned term show which way the person is steering.
            having = members[index.sums_over(steering.pinned, np.ones(len(steering.pinned)), members) > 0]
            exemplars = np.union1d((having if len(having) > 2 else members)[:_EXEMPLARS], steering.locked_in)
            leaning = Vector.of_documents(index, exemplars).top(count or SEED_TERMS)
            vector = vector.plus(leaning).top(2 * (SEED_TERMS + count))
        vector = vector.without(set(steering.banned.tolist()))
        return Subject(vector, vector.closeness(index))

    def _forms(self, typed: str) -> list[str]:
        return self._index.texts(forms_of(self._index, typed))

    def _terms(self, texts: Sequence[str]) -> Array:
        found = self._index.find_all(texts)
        return found[found >= 0]

    def _positions(self, ids: Sequence[str]) -> Array:
        return self._index.positions(self._records.resolve(ids))
