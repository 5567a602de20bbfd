"""Grow a theme again under a person's changes, which its recipe keeps from step to step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import Array, best_first
from engine.catalog import seeds
from engine.catalog.thesaurus import MESH
from engine.corpus.corpus import Corpus
from engine.errors import NotFoundError
from engine.index.index import Index
from engine.jobs import Job
from engine.settings import stored_settings
from engine.themes.grower import Steering
from engine.themes.growing import paper, subjects
from engine.themes.growing.anchors import FEWEST, Anchor, Anchors
from engine.themes.growing.concepts import covered_by, found_in, holders, with_forms
from engine.themes.growing.naming import name_of
from engine.themes.growing.sprouting import NoThemeError, Sprouter
from engine.themes.growing.vectors import Vector
from engine.themes.model import EITHER, Theme

_OPPOSITES = {"pin": "ban", "ban": "pin", "lock_in": "lock_out", "lock_out": "lock_in"}
_TERM_LISTS, _RECORD_LISTS = ("pin", "ban"), ("documents", "lock_in", "lock_out")
_EXEMPLARS = 200  # of a built theme's members, that stand for its seed
_STEP = 1.5  # how many times as many records a wider theme has
_LEADING_TERMS = 2  # they stand for the subject of a theme that was stored without one
_ALL_MEMBERS = 0.9  # a pin on a term that so many of the members have moves nothing


class Steerer:
    def __init__(self, corpus: Corpus, index: Index, theme: Theme, recipe: Mapping[str, Any]) -> None:
        self._corpus, self._index, self._theme = corpus, index, theme
        self._recipe: dict[str, Any] = {name: [] for name in (*_TERM_LISTS, *_RECORD_LISTS)} | dict(recipe)
        self._new_pins: list[Array] = []
        self._released_terms, self._has_new_ban = False, False
        self._released_docs = np.zeros(0, np.int64)

    def release(self, typed: str) -> None:
        number = int(self._corpus.numbers_of([typed])[0])
        dropped = sum(self._drop_record(name, number) for name in _RECORD_LISTS) if number >= 0 else 0
        if dropped:
            self._released_docs = np.append(self._released_docs, self._index.positions(np.array([number])))
        elif sum(self._drop_terms(name, seeds.concepts(self._index, typed)) for name in _TERM_LISTS):
            self._released_terms = True
        else:
            raise NotFoundError(f"'{typed}' is not pinned, banned or locked in this theme.")

    def add(self, step: str, typed: str) -> None:
        """Pin or ban a concept, or lock a record in or out. It replaces the opposite step."""
        if step in _RECORD_LISTS:
            number = self._corpus.number_of(typed)
            self._drop_record(_OPPOSITES[step], number)
            added = self._corpus.keys([number])
        elif concepts := seeds.concepts(self._index, typed):
            self._drop_terms(_OPPOSITES[step], concepts)
            added = self._index.texts(
                np.concatenate([each[:1] if step == "pin" else each for each in concepts])
            )
            self._new_pins += concepts if step == "pin" else []
            self._has_new_ban |= step == "ban"
        else:
            raise NotFoundError(f"Fewer than two records have '{typed}', so no theme can use it.")
        self._recipe[step] = list(dict.fromkeys([*self._recipe[step], *added]))

    def regrown(self, widen: int, job: Job) -> Theme:
        """Raises `NoThemeError` if no theme forms, or if it cannot take what was just pinned."""
        index, theme, recipe = self._index, self._theme, self._recipe
        locked_out = self._positions(recipe["lock_out"])
        locked_in = np.setdiff1d(self._positions([*recipe["documents"], *recipe["lock_in"]]), locked_out)
        pinned = found_in(index, recipe["pin"])
        banned = np.setdiff1d(covered_by(index, found_in(index, recipe["ban"])), pinned)
        settings = stored_settings(recipe["settings"])
        settings = replace(settings, terms=max(settings.terms, len(theme.terms), len(pinned)), focus_step=0)
        sprouter = Sprouter(
            index, settings, Steering(pinned, banned, locked_in, locked_out), recipe["soft"], job
        )
        members = index.positions(theme.members)
        steered = (self._as_in_paper if index.is_paper else self._on_subject)(sprouter, members, widen)
        for concept in self._new_pins:
            if not np.isin(concept, found_in(index, (term.term for term in steered.terms))).any():
                raise NoThemeError(
                    f"{index.written(concept[:1])[0]} is no commoner in the theme than outside it, "
                    "so it has no weight. Lock in some records that have it first."
                )
        return replace(steered, id=theme.id if theme.kind == "grown" else "")

    def _on_subject(self, sprouter: Sprouter, members: Array, widen: int) -> Theme:
        """A theme moves if it loses its subject, or is pinned to another. Other steps keep it in place."""
        index, theme, steering = self._index, self._theme, sprouter.steering
        placed = np.union1d(steering.locked_in, steering.locked_out)
        exemplars = self._exemplars(members, steering)
        pins = [concept for text in self._recipe["pin"] for concept in seeds.concepts(index, text)]
        seed = seeds.subject(index, exemplars, self._recipe["text"], pins, steering.banned)
        subject = subjects.with_context(index, seed, placed, sprouter.settings.subject_terms, steering.banned)
        related = subjects.relatedness(index, subject, placed)

        names = [subject.partition(EITHER)[0] for subject in theme.subject]
        named = found_in(index, names or [term.term for term in theme.terms[:_LEADING_TERMS]])
        anchor = Anchor(np.setdiff1d(named if theme.subject else named[:0], steering.banned), members)
        has_moved = self._released_terms or (self._has_new_ban and np.isin(named, steering.banned).any())
        has_moved |= any(holders(index, concept)[members].mean() < _ALL_MEMBERS for concept in self._new_pins)
        if has_moved:
            anchor = self._moved(sprouter, seed, exemplars, related, anchor.terms)
        docs = self._resized(np.setdiff1d(anchor.docs, placed), related, widen)
        sprout = sprouter.among(docs, anchor.terms)
        if widen > 0 and not has_moved:  # a wider theme loses no member, though one may leave its core
            sprout = sprout._replace(near=np.setdiff1d(np.intersect1d(members, docs), sprout.members))
        if widen and not has_moved and (len(sprout.members) + len(sprout.near) - len(members)) * widen <= 0:
            raise NoThemeError(f"No {'wider' if widen > 0 else 'narrower'} theme forms on this subject.")
        steered = sprouter.theme(sprout, related, self._recipe | subject.written(index))
        name = name_of(index, anchor.terms, sprout, steering.locked_in) if has_moved else theme.name
        return replace(steered, name=name, subject=tuple(index.texts(anchor.terms)))

    def _exemplars(self, members: Array, steering: Steering) -> Array:
        """The seed records. A built theme has none, so its best members at the first step stand for them."""
        recipe = self._recipe
        if not (recipe["documents"] or recipe["text"] or recipe["terms"] or "exemplars" in recipe):
            recipe["exemplars"] = self._corpus.keys(self._index.numbers[members[:_EXEMPLARS]])
        stand_ins = np.setdiff1d(self._positions(recipe.get("exemplars", [])), steering.locked_out)
        return np.union1d(stand_ins, steering.locked_in)

    def _moved(
        self, sprouter: Sprouter, seed: subjects.Subject, exemplars: Array, related: Array, earlier: Array
    ) -> Anchor:
        """A new pin keeps as much of the `earlier` anchor as enough records have beside it."""
        barred = sprouter.barred.copy()
        barred[sprouter.steering.banned] = True
        anchors = Anchors(self._index, seed, exemplars, related, barred, MESH)
        earlier = earlier[~np.isin(earlier, np.concatenate([earlier[:0], *seed.pinned]))]
        for count in range(len(earlier) if self._new_pins and not self._released_terms else 0, 0, -1):
            kept = [with_forms(self._index, term[None]) for term in earlier[:count]]
            if anchor := anchors.with_all([*kept, *seed.pinned]):
                return anchor
        if anchor := next(iter(anchors), None):
            return anchor
        if seed.pinned:
            raise NoThemeError("No theme forms: too few other records have what is pinned.")
        if anchor := next(anchors.alternatives(), None):
            return anchor
        raise NoThemeError("No theme forms: too few records are on what is left of the seed.")

    def _resized(self, docs: Array, related: Array, widen: int) -> Array:
        """A record that is released is a member again only if it is as closely related as one that is."""
        released, docs = self._released_docs, np.setdiff1d(docs, self._released_docs)
        docs = np.append(docs, released[related[released] >= related[docs].min(initial=np.inf)])
        size = max(round(len(docs) * _STEP**widen), FEWEST) if widen else len(docs)
        if size <= len(docs):
            return docs[best_first(related[docs], size)]
        outside = related.copy()
        outside[docs] = 0
        return np.append(docs, subjects.nearest(outside, min(size - len(docs), len(related))))

    def _as_in_paper(self, sprouter: Sprouter, members: Array, widen: int) -> Theme:
        index, steering, recipe = self._index, sprouter.steering, self._recipe
        if widen and recipe["soft"]:
            raise NoThemeError("The soft EM has no stringency, so its themes cannot be widened or narrowed.")
        start = np.setdiff1d(np.append(members[: self._theme.core], steering.locked_in), steering.locked_out)
        seed = Vector.read(index, recipe["subject"]) if "subject" in recipe else paper.seed_of(index, start)
        seed = seed.without(steering.banned)
        sprout = paper.regrown(sprouter, start, recipe["stringency"], widen)
        steered = sprouter.theme(
            sprout, paper.closeness(index, seed), recipe | {"subject": seed.written(index)}
        )
        return replace(steered, name=self._theme.name)

    def _drop_record(self, name: str, number: int) -> int:
        return self._drop(name, self._corpus.resolve(self._recipe[name]) == number)

    def _drop_terms(self, name: str, concepts: Sequence[Array]) -> int:
        terms = [term for concept in concepts for term in concept]
        return self._drop(name, np.isin(self._index.find_all(self._recipe[name]), terms))

    def _drop(self, name: str, dropped: Array) -> int:
        """Returns how many went."""
        self._recipe[name] = [
            each for each, goes in zip(self._recipe[name], dropped, strict=True) if not goes
        ]
        return int(dropped.sum())

    def _positions(self, keys: Sequence[str]) -> Array:
        return self._index.positions(self._corpus.resolve(keys))
