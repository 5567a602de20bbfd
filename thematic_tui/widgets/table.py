"""The one list widget: virtual, with a filter, sorting and marks."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events

from engine.arrays import Array
from engine.jobs import Job
from thematic_tui.colours import style
from thematic_tui.keys import bindings
from thematic_tui.widgets.canvas import Line, Pane, segments
from thematic_tui.widgets.rows import Cell, ListColumn, ListRows

Listener = Callable[[Any], object]
_CACHED_ROWS = 500
_UNDERLINE = Style(underline=True)  # all that the cursor leaves of a row's own styles
_NEXT_KEY_SECONDS = 0.25


class Table(Pane):
    """`on_move` hears the value under the cursor (None in an empty list), and `on_choose` that of Enter."""

    BINDINGS = bindings("table")

    def __init__(
        self,
        title: str = "",
        rows: ListRows[Any] | None = None,
        *,
        on_move: Listener | None = None,
        on_choose: Listener | None = None,
        markable: bool = False,
        id: str | None = None,
    ) -> None:
        super().__init__(title, id=id)
        self.rows: ListRows[Any] = rows or ListRows([ListColumn("")], [], empty="")
        self.view: Array = self.rows.arrange("", "", False)  # the positions on show, in order
        self.cursor = 0  # an index into the view
        self.marks: dict[Hashable, Any] = {}
        self.filter = ""
        self.typing = False
        self.sort = ""
        self.reverse = False
        self.note = ""
        self._moved, self._chosen = on_move, on_choose
        self._markable = markable
        self._top = 0
        self._cells: dict[int, Line] = {}  # by position, at the width `_cells_width`
        self._cells_width = 0

    @property
    def position(self) -> int | None:
        return int(self.view[self.cursor]) if len(self.view) else None

    @property
    def current(self) -> Any:
        return None if self.position is None else self.rows.values[self.position]

    @property
    def picked(self) -> list[Any]:
        """The marked values, or else the one under the cursor."""
        return list(self.marks.values()) or ([] if self.position is None else [self.current])

    def show(self, rows: ListRows[Any], *, keep: bool = False, at: int | None = None) -> None:
        """List other rows, with the cursor on position `at`. With `keep`, the filter and cursor stay.

        The order stays if the new rows have it too. `on_move` is not called.
        """
        self.rows = rows
        self._cells.clear()
        if self.sort not in rows.sorts:
            self.sort = ""
        if not keep:
            self.filter, self.typing, self.cursor, self._top = "", False, 0, 0
        self._arrange(at, announce=False)

    def reload(self) -> None:
        """Fetch the rows on show again, since their cells have changed."""
        self._cells.clear()
        self.redraw()

    def rearrange(self, at: int | None = None) -> None:
        """Ask the rows again what to list. The cursor goes to position `at`, or stays on its row."""
        self._cells.clear()
        self._arrange(self.position if at is None else at)

    def move_to(self, index: int) -> None:
        index = max(min(index, len(self.view) - 1), 0)
        if index != self.cursor:
            self.cursor = index
            self.redraw()
            if self._moved:
                self._moved(self.current)
            self.changed()

    def changed(self) -> None:
        """For subclasses: the person has changed the cursor, the marks or the filter."""

    def point_at(self, position: int) -> None:
        """Put the cursor on a row, dropping a filter that hides it. `on_move` is not called."""
        if position in self.view:
            self._adopt(self.view, position, announce=False)
        else:
            self.show(self.rows, at=position)

    def clear_marks(self) -> None:
        self.marks.clear()
        self.redraw()

    def step_back(self) -> bool:
        """Drop the filter, or else the marks. False when there was neither."""
        if self.filter or self.typing:
            self.filter, self.typing = "", False
            self.rearrange()
        elif self.marks:
            self.clear_marks()
        else:
            return False
        self.changed()
        return True

    def take_key(self, event: events.Key) -> bool:
        """Use a key for the filter that is being typed. The app offers each key here first."""
        if not self.typing:
            return False
        if event.key == "enter":
            self.typing = False
            self.redraw()
        elif event.key in ("backspace", "ctrl+u"):
            self._set_filter(self.filter[:-1] if event.key == "backspace" else "")
        elif event.is_printable and event.character:
            self._set_filter(self.filter + event.character)
        else:
            return False
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"mark": self._markable, "choose": self._chosen is not None}.get(action, True)

    def action_down(self) -> None:
        self.move_to(self.cursor + 1)

    def action_up(self) -> None:
        self.move_to(self.cursor - 1)

    def action_page_down(self) -> None:
        self._top += self._page
        self.move_to(self.cursor + self._page)

    def action_page_up(self) -> None:
        self._top -= self._page
        self.move_to(self.cursor - self._page)

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(len(self.view))

    def action_choose(self) -> None:
        if self._chosen and self.position is not None:
            self._chosen(self.current)

    def action_filter(self) -> None:
        self.typing = True
        self.redraw()

    def action_sort(self) -> None:
        orders = ["", *self.rows.sorts]
        self._sort_by(orders[(orders.index(self.sort) + 1) % len(orders)], False)

    def action_reverse(self) -> None:
        self._sort_by(self.sort, not self.reverse)

    def action_mark(self) -> None:
        if self.position is not None:
            name = self.rows.identify(self.position)
            if name in self.marks:
                del self.marks[name]
            else:
                self.marks[name] = self.current
            self.redraw()
            self.changed()
            self.action_down()

    def on_blur(self) -> None:
        self.typing = False

    def on_paste(self, event: events.Paste) -> None:
        if self.typing:
            event.stop()
            self._set_filter(self.filter + " ".join(event.text.split()))

    def on_click(self, event: events.Click) -> None:
        row = event.y - 1 - self._has_header
        with self.app.reporting():
            if 0 <= row < min(self._page, len(self.view) - self._top):
                self.move_to(self._top + row)
                if event.chain == 2:
                    self.action_choose()
            elif event.y == 1 and self._has_header:
                widths = self.rows.widths(self.size.width - 2)
                ends = np.cumsum([width and width + 1 for width in widths])
                title = self.rows.columns[min(int(np.searchsorted(ends, event.x)), len(ends) - 1)].title
                if title in self.rows.sorts:
                    self._sort_by(title, title == self.sort and not self.reverse)

    def on_mouse_scroll_down(self) -> None:
        with self.app.reporting():
            self.move_to(self.cursor + 3)

    def on_mouse_scroll_up(self) -> None:
        with self.app.reporting():
            self.move_to(self.cursor - 3)

    def notes(self) -> tuple[str, str]:
        parts = [
            f"/{self.filter}_" if self.typing else self.filter and f"/{self.filter}",
            f"by {self.sort}" if self.sort else "",
            "reversed" if self.reverse else "",
            f"{len(self.marks):,} marked" if self.marks else "",
        ]
        place = self.rows.place(self.cursor, self.view) if len(self.view) else ""
        return " · ".join(filter(None, parts)) or self.note, place

    def body(self, width: int, height: int) -> list[Line]:
        if not len(self.view):
            message = Text("Nothing matches." if self.filter else self.rows.empty, style("quiet"))
            wrapped = message.wrap(self.app.console, width - 1)
            return [[Segment(" "), *segments(line, width - 1, self.app.console)] for line in wrapped]
        page = self._page
        if not self._top <= self.cursor < self._top + page:
            # Half a page at a time: scrolling by one row would send every row at each step.
            self._top = self.cursor - page // 2
        self._top = max(min(self._top, len(self.view) - page), 0)
        positions = self.view[self._top : self._top + page].tolist()
        widths = self.rows.widths(width)
        self._fetch(positions, widths, width)
        lines = [self._row(at, index == self.cursor) for index, at in enumerate(positions, self._top)]
        if self._has_header:
            titles = self._lay_out([column.title for column in self.rows.columns], widths, width)
            lines.insert(0, [Segment(" " + "".join(part.text for part in titles), style("quiet"))])
        return lines

    @property
    def _has_header(self) -> bool:
        return any(column.title for column in self.rows.columns)

    @property
    def _page(self) -> int:
        return max(self.size.height - 2 - self._has_header, 1)

    def _fetch(self, positions: list[int], widths: list[int], width: int) -> None:
        if width != self._cells_width or len(self._cells) > _CACHED_ROWS:
            self._cells.clear()
            self._cells_width = width
        if missing := [position for position in positions if position not in self._cells]:
            for position, cells in zip(missing, self.rows.fetch(missing), strict=True):
                self._cells[position] = self._lay_out(cells, widths, width)

    def _lay_out(self, cells: Sequence[Cell], widths: list[int], width: int) -> Line:
        """A row without its first cell of the screen, which is the cursor's."""
        line: Line = []
        for cell, column, cell_width in zip(cells, self.rows.columns, widths, strict=True):
            if cell_width:
                line += [Segment(" "), *segments(cell, cell_width, self.app.console, column.right)]
        return list(Segment.simplify(Segment.adjust_line_length(line[1:], width - 1)))

    def _row(self, position: int, under_cursor: bool) -> Line:
        line = self._cells[position]
        marked = bool(self.marks) and self.rows.identify(position) in self.marks
        if not (under_cursor or marked):
            return [Segment(" "), *line]
        name = "marked" if not under_cursor else "cursor" if self.active else "resting_cursor"
        whole = style(name)
        parts = [
            Segment(part.text, whole + _UNDERLINE if part.style and part.style.underline else whole)
            for part in line
        ]
        return list(Segment.simplify([Segment("●" if marked else "›", whole), *parts]))

    def _set_filter(self, text: str) -> None:
        self.filter, self.cursor = text, 0
        self._arrange(None)
        self.changed()

    def _sort_by(self, sort: str, reverse: bool) -> None:
        self.sort, self.reverse, self.cursor = sort, reverse, 0
        self._arrange(None)
        self.changed()

    def _arrange(self, at: int | None, announce: bool = True) -> None:
        rows, asked = self.rows, (self.filter, self.sort, self.reverse)

        def adopt(view: Array) -> None:
            self._adopt(view, at, announce)
            self.changed()

        def arrange(job: Job) -> Array:
            if 0 < len(asked[0]) < 3:
                # So short a start matches nearly everything, which is slow, and the next key is on its way.
                job.pause(_NEXT_KEY_SECONDS)
            return rows.arrange(*asked)

        lane = f"table {id(self)}"
        if rows.slow and (self.filter or self.sort):
            if not announce:
                self._adopt(rows.arrange("", "", False), at, announce)
            self.app.run_job("Filtering", arrange, adopt, lane=lane, quiet=True, replace=True)
            self.redraw()
        else:
            if self.is_attached:
                self.app.jobs.drop(lane)
            self._adopt(rows.arrange(*asked), at, announce)

    def _adopt(self, view: Array, at: int | None, announce: bool) -> None:
        self.view = view
        found = np.flatnonzero(view == at) if at is not None else view[:0]
        self.cursor = int(found[0]) if len(found) else max(min(self.cursor, len(view) - 1), 0)
        self.redraw()
        if announce and self._moved:
            self._moved(self.current)
