"""Themes and their names on a grid of cells, with none on top of another."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from rich.cells import cell_len

from engine.arrays import Array
from engine.figures.atlas import spread_out
from engine.figures.text import first_clauses
from thematic_tui.text import one_line
from thematic_tui.widgets.canvas import fit

CELL_HEIGHT = 2  # in a cell's widths
_CELLS_FOR_A_MARK = 9  # any denser, and the marks are a texture
_EVENNESS = 0.6  # cells are scarce, so room counts for more than true distances
_NAMED_SHARE = 0.42  # of the cells
_HANDY_NAME, _LONGEST_NAME = 24, 34  # cells: past the first, clauses are dropped; past the second, letters
_CLEARANCE = 2  # blank cells beyond a name, so that it is plain which mark it belongs to
# How many columns a mark may give way: for its name, on a crowded map, and on one that holds all.
_FOR_A_NAME, _NEAR, _FAR = 4, 3, 12

Cell = tuple[int, int]  # column and line


class Name(NamedTuple):
    line: int
    column: int
    text: str

    @property
    def end(self) -> int:
        return self.column + cell_len(self.text)


class Plot:
    """Themes are known by their places in `names`, which has the most important first."""

    def __init__(self, points: Array, names: Sequence[str], width: int, height: int) -> None:
        self.width, self.height = width, height
        self._text_of = cache(lambda theme: _cut(names[theme], min(_LONGEST_NAME, width // 2 - 2)))
        self.cells: dict[int, Cell] = {}
        self.names: dict[int, Name] = {}
        self._taken = [bytearray(width) for _ in range(height)]
        unit = spread_out(points, _EVENNESS)
        # North is up, as in the figure.
        exact = (unit * (1, -1) + (0, 1)) * (max(width - 3, 0), height - 1) + (min(width - 1, 1), 0)
        self._wanted: list[Cell] = list(map(tuple, exact.round().astype(int).tolist()))
        most, budget = max(width * height // _CELLS_FOR_A_MARK, 1), width * height * _NAMED_SHARE
        for theme in range(len(names)):
            if len(self.cells) == most:
                break
            wanted = self._wanted[theme]
            nearby = self._free_near(wanted, _FOR_A_NAME) if budget > 0 else ()
            named = (
                (cell, name)
                for cell in nearby
                for name in self._names_beside(theme, cell)
                if self._has_room(name)
            )
            free = self._free_near(wanted, _FAR if len(names) <= most else _NEAR)
            cell, name = next(named, None) or (next(free, None), None)
            if cell:
                self.cells[theme] = cell
                self._take(cell[1], cell[0], cell[0] + 1)
            if name:
                self.names[theme] = name
                self._take(name.line, name.column - _CLEARANCE, name.end + _CLEARANCE)
                budget -= cell_len(name.text) + _CLEARANCE

    def cell_of(self, theme: int) -> Cell:
        """Also of one that there was no room for."""
        return self.cells.get(theme) or self._wanted[theme]

    def name_of(self, theme: int) -> Name | None:
        """Its own, or else one that may lie over others."""
        return self.names.get(theme) or next(self._names_beside(theme, self.cell_of(theme)), None)

    def toward(self, theme: int, right: int, down: int) -> int | None:
        """The nearest theme that way. Straying sideways counts double."""
        column, line = self.cell_of(theme)

        def costs() -> Iterator[tuple[int, int]]:
            for other, (x, y) in self.cells.items():
                dx, dy = x - column, (y - line) * CELL_HEIGHT
                if (along := dx * right + dy * down) > 0:
                    yield along + 2 * abs(dx * down + dy * right), other

        return min(costs(), default=(0, None))[1]

    def at(self, column: int, line: int) -> int:
        """The theme whose name is there, or else whose mark is nearest."""
        for theme, name in self.names.items():
            if name.line == line and name.column <= column < name.end:
                return theme
        gaps = (
            (abs(x - column) + CELL_HEIGHT * abs(y - line), theme) for theme, (x, y) in self.cells.items()
        )
        return min(gaps)[1]

    def _free_near(self, cell: Cell, reach: int) -> Iterator[Cell]:
        for dx, dy in _offsets(reach):
            column, line = cell[0] + dx, cell[1] + dy
            is_inside = 0 <= column < self.width and 0 <= line < self.height
            if is_inside and not any(self._taken[line][max(column - 1, 0) : column + 2]):
                yield column, line

    def _names_beside(self, theme: int, cell: Cell) -> Iterator[Name]:
        """On the right of a mark in that cell, or the left, where the frame allows."""
        (column, line), text = cell, self._text_of(theme)
        for first in column + 2, column - 1 - cell_len(text):
            if text and first >= 0 and first + cell_len(text) <= self.width:
                yield Name(line, first, text)

    def _has_room(self, name: Name) -> bool:
        return not any(
            self._taken[name.line][max(name.column - _CLEARANCE - 1, 0) : name.end + _CLEARANCE + 1]
        )

    def _take(self, line: int, first: int, end: int) -> None:
        first, end = max(first, 0), min(end, self.width)
        self._taken[line][first:end] = b"\1" * (end - first)


def _cut(name: str, longest: int) -> str:
    text = first_clauses(one_line(name), lambda text: cell_len(text) <= min(longest, _HANDY_NAME))
    return fit(text, min(cell_len(text), max(longest, 0)))


@cache
def _offsets(reach: int) -> list[Cell]:
    """Nearest first."""
    lines = range(-(reach // CELL_HEIGHT), reach // CELL_HEIGHT + 1)
    cells = [(dx, dy) for dx in range(-reach, reach + 1) for dy in lines]
    return sorted(cells, key=lambda cell: cell[0] ** 2 + (cell[1] * CELL_HEIGHT) ** 2)
