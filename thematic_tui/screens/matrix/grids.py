"""Tables with a cursor that also moves across: the overview's and the heat map's."""

from collections.abc import Callable, Sequence
from itertools import chain
from textwrap import wrap

import numpy as np
from rich.segment import Segment
from textual import events

from engine.labels.matrices import HeatMap, Overview
from engine.labels.model import NO_SUPPORT
from engine.themes.model import Summary
from thematic_tui import heat
from thematic_tui.colours import style
from thematic_tui.text import one_line
from thematic_tui.widgets.canvas import Line, fit
from thematic_tui.widgets.rows import ListColumn, ListRows
from thematic_tui.widgets.table import Listener, Table

_NARROWEST_CELL = 17
_LAST_TITLE = 12  # columns of the screen that it has to its right


class GridPane(Table):
    """Its values are places in `clusters`. It filters by name, and by the labels that a row shows."""

    def __init__(self, *, on_move: Listener, on_choose: Listener) -> None:
        super().__init__(on_move=on_move, on_choose=on_choose)
        self.clusters: Sequence[Summary] = []
        self.columns: Sequence[str] = []
        self.column = 0
        self._left = 0

    def fill(
        self,
        clusters: Sequence[Summary],
        columns: Sequence[str],
        words: Callable[[int], str],
        *more_sorts: ListColumn,
    ) -> None:
        sorts = [
            ListColumn("size", right=True, key=lambda row: clusters[row].size),
            ListColumn("name", key=lambda row: clusters[row].name.casefold()),
        ]
        self.clusters, self.columns = clusters, columns
        self.column = min(self.column, max(len(columns) - 1, 0))
        rows = ListRows(
            [*more_sorts, *sorts],
            range(len(clusters)),
            lambda row: [clusters[row].name, words(row)],
            empty="This level has no clusters.",
        )
        self.show(rows, keep=True, at=self.position)

    def move_across(self, column: int) -> None:
        self.column = max(min(column, len(self.columns) - 1), 0)
        self.redraw()
        if self._moved:
            self._moved(self.current)

    def layout_for(self, width: int) -> tuple[int, int, int]:
        """The width of the names, the width of a cell, and how many cells fit."""
        raise NotImplementedError

    def titles(self, columns: range, left: int, cell: int, width: int) -> list[Line]:
        raise NotImplementedError

    def cell(self, row: int, column: int, line: int, width: int, chosen: bool) -> Line:
        raise NotImplementedError

    @property
    def title_lines(self) -> int:
        return 1

    @property
    def lines_per_row(self) -> int:
        return 1

    def body(self, width: int, height: int) -> list[Line]:
        if not len(self.view):
            return super().body(width, height)
        names, cell, across = self.layout_for(width)
        self._top = _scrolled(self._top, self.cursor, self._page, len(self.view))
        self._left = _scrolled(self._left, self.column, across, len(self.columns))
        columns = range(len(self.columns))[self._left : self._left + across]
        before, after = "◂ " if columns.start else "", " ▸" if columns.stop < len(self.columns) else ""
        self.aside = f"{before}column {self.column + 1} of {len(self.columns)}{after}" if columns else ""
        lines = self.titles(columns, names, cell, width)
        for index, row in enumerate(self.view[self._top : self._top + self._page].tolist(), self._top):
            is_current = index == self.cursor
            for line, name in enumerate(self._name_lines(self.clusters[row], names - 1)):
                head = Segment(
                    f"{'›' if is_current and not line else ' '}{name}",
                    style("cursor") if is_current else None,
                )
                cells = (self.cell(row, at, line, cell, is_current and at == self.column) for at in columns)
                lines.append([head, *chain.from_iterable(cells)])
        return [Segment.adjust_line_length(line, width) for line in lines]

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()  # a table's own handler would count its rows differently
        names, cell, _ = self.layout_for(self.size.width - 2)
        with self.app.reporting():
            if event.x > names:
                self.move_across(self._left + (event.x - 1 - names) // cell)
            if event.y > self.title_lines:
                self.move_to(self._top + (event.y - 1 - self.title_lines) // self.lines_per_row)
                if event.chain == 2:
                    self.action_choose()

    def _name_lines(self, cluster: Summary, width: int) -> list[str]:
        """The name, wrapped over the row's lines, with the size at the end of the last."""
        size, rest = f" {cluster.size:,} ", one_line(cluster.name)
        lines = []
        for _ in range(self.lines_per_row - 1):
            first = next(iter(wrap(rest, width - 1)), "")
            lines.append(fit(first, width))
            rest = "  " + rest[len(first) :].strip()
        return [*lines, fit(rest, width - len(size)) + size]

    @property
    def _page(self) -> int:
        return max((self.size.height - 2 - self.title_lines) // self.lines_per_row, 1)


class OverviewGrid(GridPane):
    overview = Overview([], [], [])

    def set(self, overview: Overview) -> None:
        self.overview = overview
        self.fill(overview.rows, overview.foci, lambda row: " ".join(map(" ".join, overview.cells[row])))

    @property
    def labels(self) -> list[str]:
        """Those of the cell under the cursor."""
        return self.overview.cells[self.current][self.column] if self.columns else []

    @property
    def lines_per_row(self) -> int:
        return 3 if self.size.height - 3 >= 3 * len(self.clusters) else 2

    def layout_for(self, width: int) -> tuple[int, int, int]:
        names = max(min(width // 3, 32), 12)
        across = max(min((width - names) // _NARROWEST_CELL, len(self.columns)), 1)
        return names, max((width - names) // across, 2), across

    def titles(self, columns: range, left: int, cell: int, width: int) -> list[Line]:
        looks = {self.column: style("active_title")}
        titles = (
            Segment(fit(f" {one_line(self.columns[at])}", cell), looks.get(at, style("title")))
            for at in columns
        )
        return [[Segment(" " * left), *titles]]

    def cell(self, row: int, column: int, line: int, width: int, chosen: bool) -> Line:
        labels = self.overview.cells[row][column]
        text = labels[line] if line < len(labels) else "" if line else "–"
        look = style("cursor") if chosen else style("quiet") if line or not labels else None
        return [Segment("│", style("frame")), Segment(fit(one_line(text), width - 1), look)]


class HeatGrid(GridPane):
    map: HeatMap | None = None

    def set(self, heat_map: HeatMap, measure: str) -> None:
        self.map, self._shades = heat_map, heat.shades(heat_map, measure)
        values = getattr(heat_map, measure)
        self.note = heat.legend(heat_map, measure) if heat_map.labels else ""
        self.fill(
            heat_map.rows,
            heat_map.labels,
            lambda row: " ".join(heat_map.labels[at] for at in np.flatnonzero(heat_map.supported[row])),
            ListColumn(
                "this label", right=True, key=lambda row: values[row, self.column : self.column + 1].sum()
            ),
        )

    def layout_for(self, width: int) -> tuple[int, int, int]:
        names = max(min(width * 2 // 5, 42), 12)
        # Two titles share a line, and they leave most of the height to the rows.
        most = 2 * max(self.size.height // 4, self.size.height - 2 - len(self.clusters))
        return names, heat.CELL, max(min((width - names - _LAST_TITLE) // heat.CELL, most), 1)

    @property
    def title_lines(self) -> int:
        return max(heat.title_lines(min(self.layout_for(self.size.width - 2)[2], len(self.columns))), 1)

    def titles(self, columns: range, left: int, cell: int, width: int) -> list[Line]:
        if not self.columns:
            return [[Segment(f" In every row, {NO_SUPPORT}.", style("quiet"))]]
        chosen = self.column - columns.start
        return [
            [Segment(text, style("key") if at == chosen else None) for at, text in line]
            for line in heat.titles(self.columns[columns.start : columns.stop], left, width)
        ]

    def cell(self, row: int, column: int, line: int, width: int, chosen: bool) -> Line:
        # Reverse video would turn the darkest shade into the lightest, so brackets show the cursor.
        shade = heat.SHADES[self._shades[row, column]]
        if chosen:
            return [
                Segment(" [", style("key")),
                Segment(shade[1], style("accent")),
                Segment("]", style("key")),
            ]
        return [Segment(f" {shade}", style("accent"))]


def _scrolled(first: int, cursor: int, shown: int, count: int) -> int:
    """Half a page at a time, since scrolling by one would send the whole screen at each step."""
    if not first <= cursor < first + shown:
        first = cursor - shown // 2
    return max(min(first, count - shown), 0)
