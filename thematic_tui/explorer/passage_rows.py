"""The records behind a label or a term, each with the passage that has it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from engine.labels.excerpts import excerpt
from engine.labels.model import Passage
from engine.records import Record
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.explorer.document_rows import DocumentRows
from thematic_tui.text import plain
from thematic_tui.widgets.rows import Cell, Column

if TYPE_CHECKING:
    from engine.project import Project

_LEAD_IN, _RUN_ON = 24, 200  # characters
_PREFERRED = ("abstract", "title")


class PassageRows(DocumentRows):
    def __init__(self, project: Project, theme: Theme, find: Callable[[int], Sequence[Passage]]) -> None:
        super().__init__(project, theme)
        self.columns = [*self.columns[:-1], Column("title", share=2), Column("passage", share=3)]
        self.whole = True
        self.find = find

    def fetch(self, positions: list[int]) -> list[Sequence[Cell]]:
        numbers = self.values[positions].tolist()
        return [
            [*cells, _in_context(self._project.records.get(number), self.find(number))]
            for cells, number in zip(super().fetch(positions), numbers, strict=True)
        ]


def _in_context(record: Record, passages: Sequence[Passage]) -> Text:
    if not passages:
        return Text()
    passage = min(passages, key=lambda passage: [*_PREFERRED, passage.field].index(passage.field))
    before, found, _ = excerpt(record, passage, _LEAD_IN)
    after = excerpt(record, passage, _RUN_ON)[2]
    source = (
        "" if passage.field in _PREFERRED else "MeSH: " if passage.field == "mesh" else f"{passage.field}: "
    )
    return Text.assemble(styled(source, "quiet"), plain(before), styled(found, "label"), plain(after))
