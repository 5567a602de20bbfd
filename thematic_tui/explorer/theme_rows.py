"""The Themes pane's rows: a level, as a tree whose clusters open to their themes."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from rich.text import Text

from engine.arrays import Array
from engine.levels.model import KMEANS
from engine.services.view import MINE
from engine.themes.model import Summary
from thematic_tui.colours import styled
from thematic_tui.explorer.row_labels import RowLabels
from thematic_tui.explorer.shelf import FOUND, Shelf
from thematic_tui.keys import with_keys
from thematic_tui.screens.review_marks import progress_cell
from thematic_tui.text import plain
from thematic_tui.widgets.charts import sparkline
from thematic_tui.widgets.rows import NEVER, Cell, Column, Rows

_EMPTY = {
    MINE: "Nothing yet. Press {explorer.seed} on a record or a term to grow a theme from it, "
    "or {explorer.seed_from} to start from any text.",
    KMEANS: "This level is made on first use. Press {table.choose} on it, under Levels.",
    FOUND: "No theme matches.",
}
_ORDERS: dict[str, Callable[[Summary], Any]] = {
    "size": lambda row: -row.size,
    "growth": lambda row: -row.growth,
    "name": lambda row: row.name.casefold(),
    "star": lambda row: not row.starred,
}


class Node(NamedTuple):
    row: Summary
    parent: int | None = None  # a position


class ThemeRows(Rows[Node]):
    """A cluster's themes are added to the values when they are first asked for."""

    values: list[Node]

    def __init__(self, shelf: Shelf, level: str, opened: set[str], labels: RowLabels) -> None:
        nodes = [Node(row) for row in shelf.rows(level)]
        super().__init__([], nodes, empty=with_keys(_EMPTY.get(level, "No themes here.")))
        self.opened = opened
        self._shelf, self._labels = shelf, labels
        self._top = range(len(nodes))
        self._children: dict[int, range] = {}
        self._reviewed = False
        self._matches = shelf.found if level == FOUND else {}

    def lay_out(self, focus: str, reviewed: bool) -> None:
        """`reviewed` adds a column of each row's progress."""
        spans = self._shelf.catalog.spans
        years = f"{spans[0][0]}–{spans[-1][1]}" if spans else ""
        self._reviewed = reviewed
        self.columns = [
            Column("name", share=3),
            Column("size", max(len(f"{len(self._shelf.project.records):,}"), 4), right=True),
            Column(years, max(len(years), len(spans), 1), needs=0 if spans else NEVER),
            Column("growth", 6, needs=90 if spans else NEVER),
            Column("screened", 9, needs=0 if reviewed else NEVER),
            Column("match", max([5, *map(len, self._matches.values())]), needs=0 if self._matches else NEVER),
            Column(f"{focus} labels", share=2, needs=60),
        ]

    @property
    def sorts(self) -> list[str]:
        return [name for name in _ORDERS if name != "growth" or self._shelf.catalog.spans]

    def identify(self, position: int) -> Hashable:
        return self.values[position].row.id

    def children(self, position: int) -> range:
        node = self.values[position]
        if position not in self._children:
            rows = self._shelf.children(node.row) if node.parent is None else []
            self._children[position] = range(len(self.values), len(self.values) + len(rows))
            self.values += [Node(row, position) for row in rows]
        return self._children[position]

    def opens(self, node: Node) -> bool:
        return node.parent is None and self._shelf.has_children(node.row)

    def find(self, theme_id: str, parent_id: str = "") -> int | None:
        """A row's position. A cluster is opened if need be, and `parent_id`'s by preference."""
        tops = {self.values[at].row.id: at for at in self._top}
        if theme_id in tops and parent_id not in tops:
            return tops[theme_id]
        holders = [at for at in self._top if theme_id in self.values[at].row.children]
        for at in [tops[parent_id], *holders] if parent_id in tops else holders:
            for child in self.children(at):
                if self.values[child].row.id == theme_id:
                    self.opened.add(self.values[at].row.id)
                    return child
        return tops.get(theme_id)

    def fetch(self, positions: list[int]) -> list[Sequence[Cell]]:
        nodes = [self.values[position] for position in positions]
        labels = self._labels.cells([node.row for node in nodes])
        return [
            [
                self._name(node),
                f"{node.row.size:,}",
                styled(sparkline(node.row.trend), "accent"),
                f"×{math.exp(node.row.growth):.1f}",
                self._progress(node.row),
                self._matches.get(node.row.id, ""),
                label,
            ]
            for node, label in zip(nodes, labels, strict=True)
        ]

    def arrange(self, text: str, sort: str, reverse: bool) -> Array:
        """A filter reads names, notes and labels, and also finds the themes of closed clusters."""
        words, labels = text.casefold().split(), {}
        if words:
            for at in self._top:
                self.children(at)
            labels = self._labels.stored([node.row for node in self.values])

        def matches(position: int) -> bool:
            row = self.values[position].row
            line = f"{row.id} {row.name} {row.note} {' '.join(labels.get(row.id, ()))}".casefold()
            return all(word in line for word in words)

        def in_order(positions: Sequence[int]) -> Sequence[int]:
            if sort:
                positions = sorted(positions, key=lambda at: _ORDERS[sort](self.values[at].row))
            return positions[::-1] if reverse else positions

        listed = []
        for at in in_order(self._top):
            opened = self.values[at].row.id in self.opened
            inside: Sequence[int]
            inside = self.children(at) if opened or words else ()
            if not words or (opened and matches(at)) or (inside := [*filter(matches, inside)]) or matches(at):
                listed += [at, *in_order(inside)]
        return np.array(listed, np.int64)

    def _name(self, node: Node) -> Text:
        row = node.row
        opener = ("▾ " if row.id in self.opened else "▸ ") if self.opens(node) else "  "
        offered = node.parent is not None and not self._shelf.is_stored(row.id)
        name = plain(f"{'  ' * (node.parent is not None)}{opener}{'or: ' * offered}")
        if row.starred:
            name.append_text(styled("★ ", "warning"))
        name.append_text(styled(row.name, "quiet") if row.hidden else plain(row.name))
        remarks = [" (hidden)" * row.hidden, " ✎" * bool(row.note)]
        if self.opens(node) and row.children:
            remarks.insert(0, f" ({len(row.children):,})")
        return name.append_text(styled("".join(remarks), "quiet"))

    def _progress(self, row: Summary) -> Cell:
        return progress_cell(self._shelf.project, self._shelf.theme(row.id).members) if self._reviewed else ""
