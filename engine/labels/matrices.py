"""Many clusters side by side: against one label, against every focus, and against one focus's labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers, offsets
from engine.labels.model import Label, Use
from engine.labels.scoring import Scorer, equation_1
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

    def along_diagonal(self) -> "HeatMap":
        """With the labels in the order of the rows that they suit best."""
        order = (
            np.argsort(self.score.argmax(axis=0), kind="stable")
            if self.score.size
            else np.arange(len(self.labels))
        )
        measures = (self.documents, self.score, self.share, self.lift, self.supported)
        return HeatMap(
            self.focus, self.rows, [self.labels[at] for at in order], *(each[:, order] for each in measures)
        )

    def table(self, measure: str = MEASURES[0]) -> Table:
        values = getattr(self, measure).round(4).tolist()
        return [*_ROW_HEADERS, *self.labels], [
            [row.id, row.name, row.size, *cells] for row, cells in zip(self.rows, values, strict=True)
        ]


class ClusterMembers:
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
    scorer: Scorer, concept: int, name: str, rows: Sequence[Summary], sets: ClusterMembers
) -> list[tuple[Summary, Label]]:
    inside, *uses = (sets.count(scorer.concepts.holders(concept, use)) for use in (0, *map(int, Use)))
    overall = scorer.frequency[concept]
    kept = np.flatnonzero(scorer.has_support(inside, sets.sizes, overall))
    score, share, lift = equation_1(inside[kept], sets.sizes[kept], overall, scorer.total)
    parts = (score, inside[kept], share, lift, *(counts[kept] for counts in uses))
    labels = map(Label, [name] * len(kept), *(part.tolist() for part in parts))
    return sorted(
        zip([rows[at] for at in kept.tolist()], labels, strict=True), key=lambda pair: -pair[1].score
    )


def in_turn(labels: Sequence[Sequence[str]]) -> list[str]:
    """Every row's best label, then every row's second, and so on, each once."""
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*labels)))))


def heat_map(
    focus: str, scorer: Scorer, rows: list[Summary], sets: ClusterMembers, labels: list[str]
) -> HeatMap:
    values = np.array(list(map(scorer.concepts.find, labels)), np.int64)
    counts = [sets.count(scorer.concepts.holders(value)) for value in values.tolist()]
    inside = np.array(counts, np.int64).reshape(len(labels), len(rows)).T
    against = (sets.sizes.clip(1)[:, None], scorer.frequency[values], scorer.total)
    return HeatMap(
        focus, rows, labels, inside, *equation_1(inside, *against), scorer.has_support(inside, *against[:2])
    )
