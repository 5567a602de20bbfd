"""Many clusters side by side: against one label, against every focus, and against one focus's labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers, offsets
from engine.labels.model import Label, Use
from engine.labels.scoring import Scorer, equation_1, has_support
from engine.themes.model import Summary

Table = tuple[list[str], list[list[object]]]
MEASURES = ("share", "documents", "lift", "score")
_ROW_HEADERS = ["id", "name", "records"]


class Association(NamedTuple):
    focus: str
    label: str
    documents: int  # in the collection
    themes: list[tuple[Summary, Label]]  # those in which the label has support, by score


@dataclass(frozen=True)
class Overview:
    rows: list[Summary]
    foci: list[str]
    cells: list[list[list[str]]]  # row, focus, labels

    def table(self) -> Table:
        return [*_ROW_HEADERS, *self.foci], [
            [row.id, row.name, row.size, *map("; ".join, cells)]
            for row, cells in zip(self.rows, self.cells, strict=True)
        ]


@dataclass(frozen=True)
class HeatMap:
    """Each of `MEASURES` is an array of rows × labels."""

    focus: str
    rows: list[Summary]
    labels: list[str]
    documents: Array
    score: Array
    share: Array
    lift: Array
    supported: Array

    def table(self, measure: str = MEASURES[0]) -> Table:
        values = getattr(self, measure).round(4).tolist()
        return [*_ROW_HEADERS, *self.labels], [
            [row.id, row.name, row.size, *cells] for row, cells in zip(self.rows, values, strict=True)
        ]


class Sets:
    """The members of some clusters, end to end."""

    def __init__(self, members: Sequence[Numbers], capacity: int) -> None:
        self.sizes = np.array(list(map(len, members)), np.int64)
        self._members = np.concatenate([np.zeros(0, np.int64), *members])
        self._starts, self._capacity = offsets(self.sizes), capacity

    def count(self, numbers: Numbers) -> Array:
        """How many of these records each cluster holds."""
        chosen = np.zeros(self._capacity, bool)
        chosen[numbers] = True
        return np.diff(np.searchsorted(np.flatnonzero(chosen[self._members]), self._starts))


def associated(
    scorer: Scorer, concept: int, rows: Sequence[Summary], sets: Sets
) -> list[tuple[Summary, Label]]:
    inside, *uses = (sets.count(scorer.source.holders(concept, use)) for use in (0, *map(int, Use)))
    overall = scorer.frequency[concept]
    kept = np.flatnonzero(has_support(inside, sets.sizes, overall, scorer.total))
    score, share, lift = equation_1(inside[kept], sets.sizes[kept], overall, scorer.total)
    parts = (score, inside[kept], share, lift, *(counts[kept] for counts in uses))
    labels = map(Label, [scorer.source.name(concept)] * len(kept), *(part.tolist() for part in parts))
    return sorted(
        zip([rows[at] for at in kept.tolist()], labels, strict=True), key=lambda pair: -pair[1].score
    )


def heat_map(
    focus: str, scorer: Scorer, rows: list[Summary], sets: Sets, best: Sequence[Sequence[str]], columns: int
) -> HeatMap:
    """The columns are every row's best label, then every row's second, until there are enough."""
    chosen = list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*best)))))[:columns]
    concepts = np.array(list(map(scorer.source.find, chosen)), np.int64)
    counts = [sets.count(scorer.source.holders(concept)) for concept in concepts.tolist()]
    inside = np.array(counts, np.int64).reshape(len(chosen), len(rows)).T
    against = (sets.sizes.clip(1)[:, None], scorer.frequency[concepts], scorer.total)
    measures = (inside, *equation_1(inside, *against), has_support(inside, *against))
    # Labels in the order of the rows that they suit best put the peaks along a diagonal.
    order = np.argsort(measures[1].argmax(axis=0), kind="stable") if chosen else np.zeros(0, np.int64)
    return HeatMap(focus, rows, [chosen[at] for at in order], *(values[:, order] for values in measures))
