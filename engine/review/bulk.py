"""Excluding an off-topic theme without reading it."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Numbers
from engine.catalog.catalog import Catalog
from engine.review.deciding import judgements
from engine.review.decisions import ABSTRACT, EXCLUDE, Code, counted
from engine.review.events import Said
from engine.review.review import Review
from engine.review.seen import Seen
from engine.themes.model import Theme


class Taken(NamedTuple):
    numbers: Numbers
    decided: int  # spared
    starred: int  # spared

    def __str__(self) -> str:
        spared = f"{self.decided:,} decided and {self.starred:,} in starred themes"
        return f"{counted(len(self.numbers), 'record')} (sparing {spared})"


def core_of(catalog: Catalog, theme: Theme) -> Numbers:
    """A cluster has no cutoff of its own, so its core is what lies in the core of one of its themes."""
    core = theme.members[: theme.core]
    if theme.cutoff is not None or not theme.children:
        return core
    return core[np.isin(core, np.concatenate([core_of(catalog, catalog.theme(id)) for id in theme.children]))]


def taken(seen: Seen, catalog: Catalog, theme: Theme, *, near: bool = False) -> Taken:
    """What excluding a theme would take: its core, but for the decided and those in a starred theme."""
    members = theme.members if near else core_of(catalog, theme)
    starred = [each.members for each in catalog.starred()]
    undecided = members[seen.codes()[members] == Code.NONE]
    numbers = undecided[~np.isin(undecided, np.concatenate([undecided[:0], *starred]))]
    return Taken(numbers, len(members) - len(undecided), len(undecided) - len(numbers))


def exclude(review: Review, reviewer: str, numbers: Numbers, name: str) -> Said:
    """It never overrules a decision, even one that a merge brings in later."""
    said = judgements(review, reviewer, ABSTRACT, numbers, EXCLUDE, reason=name, bulk=True)
    return Said.of(said, f"exclude in bulk: {counted(len(numbers), 'record')} of {name}")
