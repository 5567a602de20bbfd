"""The records behind a label or a term, each with the passage that has it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from engine.labels.model import Passage
from engine.records import Record
from engine.themes.model import Theme
from thematic_tui.colours import style, styled
from thematic_tui.explorer.document_rows import DocumentRows
from thematic_tui.text import plain
from thematic_tui.widgets.rows import Cell, Column

if TYPE_CHECKING:
    from engine.project import Project

_LEAD_IN = 22  # characters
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
    content = getattr(record, passage.field)
    content = content if isinstance(content, str) else content[passage.item]
    start = passage.begin - _LEAD_IN
    start = content.find(" ", start, passage.begin) + 1 or start if start > 0 else 0
    text = plain(content[start : passage.end + 200])
    text.stylize(style("label"), passage.begin - start, passage.end - start)
    source = (
        "" if passage.field in _PREFERRED else "MeSH: " if passage.field == "mesh" else f"{passage.field}: "
    )
    return Text.assemble(styled(source + "…" * (start > 0), "quiet"), text)
