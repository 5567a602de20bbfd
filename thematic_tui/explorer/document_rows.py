"""The Documents pane's rows: a theme's members, and after them the records past its cutoff."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from rich.text import Text

from engine.arrays import Array, Numbers
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.screens.review_marks import mark
from thematic_tui.text import plain
from thematic_tui.widgets.rows import NEVER, Cell, Column, Rows

if TYPE_CHECKING:
    from engine.project import Project

_READ_AT_ONCE = 5000  # titles


class DocumentRows(Rows[int]):
    slow = True
    values: Numbers

    def __init__(self, project: Project, theme: Theme, came: Collection[int] = ()) -> None:
        """`came` holds the records that the last steering step brought."""
        soft = theme.probabilities is not None
        columns = [
            Column("", 1),
            Column("score", 5, right=True, needs=0 if theme.scores.any() else NEVER),
            Column("prob", 4, right=True, needs=0 if soft else NEVER),
            Column("is", 4, needs=NEVER if theme.cutoff is None else 0),
            Column("year", 4, needs=0 if project.records.years()[theme.members].any() else NEVER),
            Column("title"),
        ]
        super().__init__(columns, theme.members, empty="No records.")
        self.theme = theme
        self.whole = theme.cutoff is None  # there is nothing more to ask for
        self.wanted: int | None = None  # a record past the cutoff that the cursor is to return to
        self._project, self._came, self._scores = project, came, theme.scores
        self._locked = set(theme.locked.tolist())

    def extend(self, numbers: Numbers, scores: Array) -> None:
        """List, after the members, the rest of the theme's ranking of the collection."""
        past = ~np.isin(numbers, self.theme.members) & (scores > 0)
        self._scores = np.concatenate([self.theme.scores, scores[past]])
        self.values = np.concatenate([self.theme.members, numbers[past]])

    def members_among(self, positions: Array) -> Array:
        return positions[positions < len(self.theme.members)]

    def position_of(self, number: int | None) -> int | None:
        found = np.flatnonzero(self.values == number)
        return int(found[0]) if len(found) else None

    @property
    def sorts(self) -> list[str]:
        return ["year", "title"]

    def identify(self, position: int) -> Hashable:
        return int(self.values[position])

    def place(self, cursor: int, view: Array) -> str:
        members = len(self.theme.members) if len(view) == len(self.values) else len(self.members_among(view))
        if view[cursor] < len(self.theme.members):
            return f"{min(cursor + 1, members):,} of {members:,}"
        return f"{max(cursor + 1 - members, 1):,} of {len(view) - members:,} past the cutoff"

    def fetch(self, positions: list[int]) -> list[Sequence[Cell]]:
        numbers = self.values[positions]
        records, probabilities = self._project.records, self.theme.probabilities
        facts = records.headlines(numbers), self._project.reviewing.marks(numbers), records.flags(numbers)
        rows: list[Sequence[Cell]] = []
        for at, number, headline, decision, flags in zip(positions, numbers.tolist(), *facts, strict=True):
            member = at < len(self.theme.members)
            title = headline.title or f"(no title) {headline.id}"
            rows.append(
                [
                    mark(decision),
                    f"{self._scores[at]:.1f}",
                    f"{probabilities[at]:.2f}" if probabilities is not None and member else "",
                    self._standing(at, number),
                    str(headline.year or ""),
                    Text.assemble(
                        styled("+ " * (number in self._came), "good"),
                        styled(
                            "".join(f"({name}) " for name, up in flags._asdict().items() if up), "warning"
                        ),
                        plain(title) if member else styled(title, "quiet"),
                    ),
                ]
            )
        return rows

    def matching(self, text: str) -> Array:
        """The records that have every word in their text. The last word may be unfinished."""
        words = [word for word in text.replace('"', " ").split() if any(map(str.isalnum, word))]
        if not words:
            return np.arange(len(self.values))
        found = self._project.records.matching(" ".join(f'"{word}"' for word in words) + "*")
        return np.flatnonzero(np.isin(self.values, found))

    def ordered(self, positions: Array, sort: str) -> Array:
        """Members stay ahead of the records past the cutoff."""
        records, numbers = self._project.records, self.values[positions]
        if sort == "year":
            keys = -records.years()[numbers]
        else:
            parts = np.array_split(numbers, len(numbers) // _READ_AT_ONCE + 1)
            keys = np.array(
                [h.title[:24].casefold() for part in parts for h in records.headlines(part)], "U24"
            )
        return positions[np.lexsort((keys, positions >= len(self.theme.members)))]

    def _standing(self, position: int, number: int) -> Cell:
        if number in self._locked:
            return styled("lock", "marked")
        if position < self.theme.core:
            return "core"
        return styled("near", "accent") if position < len(self.theme.members) else styled("past", "quiet")
