"""The Themes pane: a level, as a tree whose rows open to the themes that they hold."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from engine.arrays import Array
from engine.catalog.naming import MINE
from engine.labels.model import GENERAL, NO_SUPPORT
from engine.levels.model import KMEANS, THEMES
from engine.themes.model import Summary
from thematic_tui.colours import styled
from thematic_tui.explorer.messages import LabelsWanted, Message, Send, ThemePointed
from thematic_tui.explorer.panes.base import ListPane
from thematic_tui.explorer.panes.levels import TITLES
from thematic_tui.explorer.shelf import FOUND, Shelf, is_stored
from thematic_tui.explorer.state import State
from thematic_tui.keys import with_keys
from thematic_tui.screens.review.marks import progress_cell
from thematic_tui.text import plain
from thematic_tui.widgets.charts import sparkline
from thematic_tui.widgets.rows import NEVER, Cell, ListColumn, ListRows

_EMPTY = {
    MINE: "Nothing yet. Press {explorer.seed} on a record or a term to grow a theme from it, "
    "or {explorer.seed_from} to start from any text.",
    KMEANS: "This level is made on first use. Press {table.choose} on it, under Levels.",
    FOUND: "No theme matches.",
}
_STEERING = (
    "Steer: {explorer.widen} wider · {explorer.narrow} narrower · "
    "{explorer.pin} {explorer.ban} pin, ban · {explorer.lock_in} {explorer.lock_out} lock in, out"
)
_ORDERS: dict[str, Callable[[Summary], Any]] = {
    "size": lambda row: -row.size,
    "growth": lambda row: math.inf if row.growth is None else -row.growth,
    "name": lambda row: row.name.casefold(),
    "star": lambda row: not row.starred,
}
_LABELS_IN_A_ROW = 5
_LEAST_FOR_LABELS = 16  # cells; fewer hold no whole label
_ROOM_FOR_BOTH = 90  # cells; in fewer, the years give way to a chosen focus's labels
_AROUND_A_NAME = 8  # cells for the opener and the count
_LEAST_FOR_NAMES = 44  # cells, so that the names of most themes inside a group are whole too


class Node(NamedTuple):
    row: Summary
    path: tuple[str, ...]  # the ids of the rows that hold it, and then its own


class ThemeRows(ListRows[Node]):
    """A row's themes are added to the values when they are first asked for."""

    values: list[Node]

    def __init__(self, shelf: Shelf, level: str) -> None:
        nodes = [Node(row, (row.id,)) for row in shelf.rows(level)]
        super().__init__([], nodes, empty=with_keys(_EMPTY.get(level, "No themes here.")))
        self.top = range(len(nodes))
        self.opened: frozenset[str] = frozenset()
        self.worked_out: Mapping[str, list[str]] = {}  # the labels of the rows that have none stored
        self._shelf, self._focus, self._ready = shelf, GENERAL, False
        self._children: dict[int, range] = {}
        self._matches = shelf.found if level == FOUND else {}
        self._has_all = level == THEMES  # sub-themes are among the top rows too
        self._grows = bool(shelf.catalog.timeline.periods)
        self._longest = max((cell_len(node.row.name) for node in nodes), default=0)

    def lay_out(self, focus: str, ready: bool) -> None:
        self._focus, self._ready = focus, ready
        self._lines: list[str] = []  # what a filter reads, by position, once one has been typed
        spans = self._shelf.catalog.timeline.spans if any(node.row.shares for node in self.values) else []
        years = f"{spans[0][0]}–{spans[-1][1]}" if spans else ""
        for_years = 0 if focus == GENERAL else _ROOM_FOR_BOTH
        self.columns = [
            ListColumn("name", share=3),
            ListColumn("size", len(f"{max([1000, *(node.row.size for node in self.values)]):,}"), right=True),
            ListColumn(years, max(len(years), len(spans), 1), needs=for_years if spans else NEVER),
            ListColumn("growth", 6, needs=for_years if self._grows else NEVER),
            ListColumn("abstracts", 9, needs=0 if self._shelf.reviewed else NEVER),
            ListColumn(
                "match", max([5, *map(len, self._matches.values())]), needs=0 if self._matches else NEVER
            ),
            ListColumn(f"{focus} labels", share=2, needs=60),
        ]

    def widths(self, width: int) -> list[int]:
        """Names get what they need and labels the rest, though a chosen focus keeps its share."""
        name, *fixed, labels = super().widths(width)
        if not labels:
            return [name, *fixed, labels]
        spare = name + labels - max(self._longest + _AROUND_A_NAME, _LEAST_FOR_NAMES)
        if self._focus != GENERAL:
            spare = max(spare, labels)
        if spare < _LEAST_FOR_LABELS:
            return [name + labels + 1, *fixed, 0]
        return [name + labels - spare, *fixed, spare]

    @property
    def sorts(self) -> list[str]:
        return [name for name in _ORDERS if name != "growth" or self._grows]

    def identify(self, position: int) -> Hashable:
        return self.values[position].row.id

    def children(self, position: int) -> range:
        if position not in self._children:
            holder, first = self.values[position], len(self.values)
            self.values += [Node(row, (*holder.path, row.id)) for row in self._shelf.children(holder.row)]
            self._children[position] = range(first, len(self.values))
        return self._children[position]

    def find(self, path: Sequence[str]) -> int | None:
        """The position at the end of a path or, failing that, the least deep one with its last id."""
        found, among = None, self.top
        for theme_id in path:
            among = among if found is None else self.children(found)
            if (found := next((at for at in among if self.identify(at) == theme_id), None)) is None:
                return next((at for at in self._all() if self.identify(at) == path[-1]), None)
        return found

    def fetch(self, positions: list[int]) -> list[Sequence[Cell]]:
        nodes = [self.values[position] for position in positions]
        labels, shelf = self._labels(nodes), self._shelf
        return [
            [
                self._name(node),
                f"{node.row.size:,}",
                styled(sparkline(node.row.shares), "accent"),
                "" if node.row.growth is None else f"×{math.exp(node.row.growth):.1f}",
                progress_cell(shelf.snapshot.seen, shelf.theme(node.row.id).members)
                if shelf.reviewed
                else "",
                self._matches.get(node.row.id, ""),
                _labels_cell(labels.get(node.row.id)),
            ]
            for node in nodes
        ]

    def arrange(self, text: str, sort: str, reverse: bool) -> Array:
        """A filter reads names, notes and labels, and also finds the themes of closed rows."""
        found = self.matching(text) if text.strip() else np.arange(len(self.top))
        if not (sort or reverse or self.opened) and found.max(initial=0) < len(self.top):
            return found
        hits = set(found.tolist())
        paths = [self.values[at].path for at in hits if at not in self.top]
        leading_to_hits = {path[:depth] for path in paths for depth in range(1, len(path))}

        def listed(positions: Sequence[int], filtered: bool) -> Iterator[int]:
            if filtered:
                positions = [at for at in positions if at in hits or self.values[at].path in leading_to_hits]
            if sort:
                positions = sorted(positions, key=lambda at: _ORDERS[sort](self.values[at].row))
            for at in positions[::-1] if reverse else positions:
                yield at
                row, path = self.values[at]
                if row.id in self.opened and (not filtered or at in hits):
                    yield from listed(self.children(at), False)
                elif filtered and path in leading_to_hits:
                    yield from listed(self.children(at), True)

        return np.fromiter(listed(self.top, bool(text.strip())), np.int64)

    def matching(self, text: str) -> Array:
        if not self._lines:
            nodes = [self.values[at] for at in (self.top if self._has_all else self._all())]
            labels = self._labels(nodes)
            self._lines = [
                f"{row.id} {row.name} {row.note} {' '.join(labels.get(row.id, ()))}".casefold()
                for row, _ in nodes
            ]
        positions: Sequence[int] = range(len(self._lines))
        for word in text.casefold().split():
            positions = [at for at in positions if word in self._lines[at]]
        return np.array(positions, np.int64)

    @cached_property
    def unlabelled(self) -> list[str]:
        """The ids of the rows that have no stored labels."""
        tops = [self.values[at].row for at in self.top]
        ids = [each for row in tops for each in (row.id, *self._shelf.child_ids(row))]
        return list(filterfalse(self._shelf.catalog.is_built, ids))

    def _all(self) -> Iterator[int]:
        """Every position, each row's themes after it."""
        for at, _ in enumerate(self.values):  # the list grows meanwhile
            yield at
            self.children(at)

    def _labels(self, nodes: list[Node]) -> Mapping[str, list[str]]:
        if not self._ready:
            return {}
        ids = [node.row.id for node in nodes if self._shelf.catalog.is_built(node.row.id)]
        stored = self._shelf.labelling.row_labels(ids, self._focus) if ids else []
        return {**self.worked_out, **dict(zip(ids, stored, strict=True))}

    def _name(self, node: Node) -> Text:
        row, depth = node.row, len(node.path) - 1
        opener = "  "
        if self._shelf.child_ids(row):
            opener = "▾ " if row.id in self.opened else "▸ "
        return Text.assemble(
            "  " * depth + opener,
            "or: " if depth and not is_stored(row.id) else "",
            styled("★ ", "warning") if row.starred else "",
            styled(f"{row.name} (hidden)", "quiet") if row.hidden else plain(row.name),
            styled(f" ({len(row.children):,})", "quiet") if row.children else "",
            styled(" ✎", "quiet") if row.note else "",
        )


class ThemesPane(ListPane):
    rows: ThemeRows

    def __init__(self, send: Send) -> None:
        super().__init__("themes", send)

    def follow(self, state: State, before: State | None) -> None:
        shelf, (level, path, *_) = state.shelf, state.place
        same_level = before is not None and level == before.place.level
        same_rows = before is not None and same_level and shelf is before.shelf
        same_focus = before is not None and state.focus == before.focus
        rows = self.rows if same_rows else ThemeRows(shelf, level)
        if not (same_rows and same_focus):
            rows.worked_out = self.rows.worked_out if same_focus else {}
            rows.lay_out(state.focus, ready := shelf.labelling.is_ready(state.focus))
        at = self.position if same_rows and path == self._path else rows.find(path)
        opened = state.opened if at is None else state.opened.union(rows.values[at].path[:-1])
        if not same_rows or opened != rows.opened:
            rows.opened = opened
            self.show(rows, keep=same_level, at=at)
        if at is not None and at != self.position:
            self.point_at(at)
        if not (same_rows and same_focus):
            self.reload()
            self._label_the_rest(shelf, state.focus, ready)
        if self.marks and not state.marked_themes:
            self.clear_marks()
        self.label(_title(shelf, level), with_keys(self._note(shelf)))

    def pointed(self) -> Message:
        return ThemePointed(self._path, tuple(node.row.id for node in self.marks.values()))

    @property
    def _path(self) -> tuple[str, ...]:
        return self.current.path if self.current else ()

    def _label_the_rest(self, shelf: Shelf, focus: str, ready: bool) -> None:
        def names(theme_id: str) -> list[str]:
            return [
                label.label
                for label in shelf.labelling.labels(shelf.theme(theme_id).members, focus, _LABELS_IN_A_ROW)
            ]

        def arrived(labels: dict[str, list[str]]) -> None:
            if self._presented and self._presented.focus == focus:
                self.rows.worked_out = labels
                self.reload()

        if not ready:
            self.send(LabelsWanted())
        elif ids := self.rows.unlabelled:
            self.work_out(lambda: {each: names(each) for each in ids}, arrived)

    def _note(self, shelf: Shelf) -> str:
        if self.current is None:
            return ""
        row, path = self.current
        if row.kind == "grown" and len(path) == 1:
            return _STEERING
        if shelf.child_ids(row) and row.id in self.rows.opened:
            return "{table.choose} folds"
        if shelf.child_ids(row):
            return "{table.choose} shows its " + ("sub-themes" if row.kind == "theme" else "themes")
        return "{table.choose}: documents" + ("" if is_stored(row.id) else " · {explorer.keep} keeps it")


def _title(shelf: Shelf, level: str) -> str:
    if level == FOUND:
        return f"2 {shelf.found_title}"
    if level.isdigit() and level != THEMES:
        return f"2 Themes · level {level}, the {TITLES[level][2:].lower()} clusters"
    return "2 Themes" if level == THEMES else f"2 Themes · {TITLES[level]}"


def _labels_cell(names: list[str] | None) -> Cell:
    if names is None:
        return styled("…", "quiet")
    return " · ".join(names) or styled(NO_SUPPORT, "quiet")
