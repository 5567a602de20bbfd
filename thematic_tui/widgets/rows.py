"""What a table lists. The table asks only for the rows on show."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from rich.text import Text

from engine.arrays import Array

T = TypeVar("T")
NEVER = 1 << 16  # a column that `needs` this width is left out
Cell = str | Text  # a str is cleaned and shown as written


class ListColumn(NamedTuple):
    title: str
    width: int = 0  # 0: a share of whatever the fixed columns leave
    right: bool = False  # numbers, which also sort largest first
    key: Callable[[Any], Any] | None = None  # of a row's value; the column sorts if it has one
    share: int = 1
    needs: int = 0  # left out of a table narrower than this


class ListRows(Generic[T]):
    """Values, and how to show each. For a long list, override `fetch`, `matching` and `ordered`.

    A *position* is an index into `values`.
    """

    slow = False  # filter and sort in a thread

    def __init__(
        self,
        columns: Sequence[ListColumn],
        values: Sequence[T] | Array,
        cells: Callable[[T], Sequence[Cell]] = lambda value: [str(value)],
        *,
        empty: str = "Nothing here.",
    ) -> None:
        self.columns = columns
        self.values = values
        self.cells = cells
        self.empty = empty

    @property
    def sorts(self) -> list[str]:
        """The orders on offer besides the given one."""
        return [column.title for column in self.columns if column.key]

    def identify(self, position: int) -> Hashable:
        """What keeps a mark or the cursor on its row when the table is given new rows."""
        return position

    def place(self, cursor: int, view: Array) -> str:
        return f"{cursor + 1:,} of {len(view):,}"

    def widths(self, width: int) -> list[int]:
        return column_widths(self.columns, width)

    def fetch(self, positions: list[int]) -> list[Sequence[Cell]]:
        return [self.cells(self.values[position]) for position in positions]

    def matching(self, text: str) -> Array:
        """The positions of the rows that hold every word of the text."""
        words = text.casefold().split()
        lines = (" ".join(map(str, row)).casefold() for row in self.fetch(list(range(len(self.values)))))
        return np.flatnonzero([all(word in line for word in words) for line in lines])

    def ordered(self, positions: Array, sort: str) -> Array:
        column = next(column for column in self.columns if column.title == sort)
        key = column.key
        assert key is not None
        listed = sorted(positions.tolist(), key=lambda at: key(self.values[at]), reverse=column.right)
        return np.array(listed, np.int64)

    def arrange(self, text: str, sort: str, reverse: bool) -> Array:
        """The positions to show, in order."""
        positions = self.matching(text) if text.strip() else np.arange(len(self.values))
        if sort:
            positions = self.ordered(positions, sort)
        return positions[::-1] if reverse else positions


def column_widths(columns: Sequence[ListColumn], width: int) -> list[int]:
    """Each column's width, with one cell before it; 0 for those left out."""
    shown = [width >= column.needs for column in columns]
    kept = [column for column, show in zip(columns, shown, strict=True) if show]
    spare = max(width - sum(column.width + 1 for column in kept), 0)
    shares = sum(column.share for column in kept if not column.width)
    widths = []
    for column, show in zip(columns, shown, strict=True):
        if show and not column.width:
            widths.append(spare * column.share // shares)
            spare, shares = spare - widths[-1], shares - column.share
        else:
            widths.append(column.width if show else 0)
    return widths
