"""What the map's colours show in place of the groups: growth, screening, or a label's share."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

from engine.arrays import Numbers
from engine.catalog.labelling import Labelling
from engine.review.decisions import ABSTRACT
from engine.review.seen import Seen
from engine.themes.model import Summary

GROUPS, GROWTH, SCREENING = "groups", "growth", "screening"
_MIDDLE = 2  # of the five steps
_DOUBLING = log(2)
_LABEL_SHARES = (0, 0.1, 0.25, 0.5)  # the top of each step but the last


class Shading(NamedTuple):
    title: str
    steps: tuple[str, ...]  # five, from the least to the most
    of_rows: list[int]  # the step of each theme
    is_diverging: bool = False  # the middle step is the neutral one, and not the first

    def stands_out(self, row: int) -> bool:
        return self.of_rows[row] != _MIDDLE if self.is_diverging else self.of_rows[row] > _MIDDLE


def by_growth(rows: Sequence[Summary]) -> Shading:
    def step(growth: float | None) -> int:
        if not growth:
            return _MIDDLE
        distance = 2 if abs(growth) >= _DOUBLING else 1
        return _MIDDLE + distance if growth > 0 else _MIDDLE - distance

    steps = ("halved", "fell", "no clear change", "rose", "doubled")
    return Shading("Share of newer records against older", steps, [step(row.growth) for row in rows], True)


def by_screening(sets: Sequence[Numbers], seen: Seen) -> Shading:
    def step(share: float) -> int:
        return bisect_right((1 / 3, 2 / 3, 1), share) + 1 if share else 0

    decided = seen.codes(ABSTRACT) != 0
    steps = ("none", "under ⅓", "under ⅔", "most", "all")
    return Shading("Abstracts screened", steps, [step(share) for share in _shares(sets, decided)])


def by_label(sets: Sequence[Numbers], labelling: Labelling, label: str, focus: str | None) -> Shading:
    focus, label = labelling.find(label, focus)
    return by_records(sets, labelling.records_with(focus, label), labelling.catalog.corpus.capacity, label)


def by_records(sets: Sequence[Numbers], holders: Numbers, capacity: int, name: str) -> Shading:
    has_it = np.zeros(capacity, bool)
    has_it[holders] = True
    steps = ("none", *(f"to {share:.0%}" for share in _LABEL_SHARES[1:]), f"over {_LABEL_SHARES[-1]:.0%}")
    found = [bisect_left(_LABEL_SHARES, share) for share in _shares(sets, has_it)]
    return Shading(f"Records with {name}", steps, found)


def _shares(sets: Sequence[Numbers], is_counted: Numbers) -> list[float]:
    return [np.count_nonzero(is_counted[members]) / max(len(members), 1) for members in sets]
