"""Excluding an off-topic theme without reading it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.arrays import Numbers
from engine.review.decisions import ABSTRACT, EXCLUDE, Code
from engine.themes.model import Theme

if TYPE_CHECKING:
    from engine.services.reviewing import Reviewing


class Taken(NamedTuple):
    numbers: Numbers
    decided: int  # spared
    starred: int  # spared

    def __str__(self) -> str:
        spared = f"{self.decided:,} decided and {self.starred:,} in starred themes"
        return f"{len(self.numbers):,} records (sparing {spared})"


class Bulk:
    def __init__(self, reviewing: Reviewing) -> None:
        self._reviewing = reviewing

    def core(self, theme: Theme) -> Numbers:
        """A cluster has no cutoff of its own, so its core is what lies in the core of one of its themes."""
        core = theme.members[: theme.core]
        cores = [self.core(self._reviewing.project.catalog.theme(child)) for child in theme.children]
        return core[np.isin(core, np.concatenate(cores))] if cores else core

    def preview(self, theme: Theme, *, near: bool = False) -> Taken:
        """What excluding a theme would take: its core, but for the decided and those in a starred theme."""
        members = theme.members if near else self.core(theme)
        catalog = self._reviewing.project.catalog
        starred = [
            each.theme(theme_id).members
            for each in (catalog, *catalog.selections())
            for key, edit in each.view.edits.by_key.items()
            if edit.starred and (theme_id := each.view.id_of(key))
        ]
        undecided = members[self._reviewing.marks(members) == Code.NONE]
        taken = undecided[~np.isin(undecided, np.concatenate([undecided[:0], *starred]))]
        return Taken(taken, len(members) - len(undecided), len(undecided) - len(taken))

    def exclude(self, theme: Theme, *, near: bool = False) -> Taken:
        """One step to undo. It never overrules a decision, even one that a merge brings in later."""
        taken, reviewing = self.preview(theme, near=near), self._reviewing
        if len(taken.numbers):
            entry = reviewing.entry(ABSTRACT, taken.numbers, EXCLUDE, reason=theme.name, bulk=True)
            reviewing.log([entry], f"exclude in bulk: {len(taken.numbers):,} records of {theme.name}")
        return taken
