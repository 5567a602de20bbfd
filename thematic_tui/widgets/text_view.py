"""Wrapped text that scrolls."""

import re
from bisect import bisect_right
from functools import lru_cache

from rich._wrap import divide_line
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.text import Text

from thematic_tui.keys import bindings
from thematic_tui.text import counted
from thematic_tui.widgets.canvas import Line, Pane

_LONGEST_LINE = 110  # longer lines are hard to read
_MARGINS = 4  # the frame, and a space inside it on each side


@lru_cache(32)  # the paragraphs of the text on show, and of the next
def _breaks(paragraph: str, width: int) -> list[int]:
    """Where each character takes one cell, a pattern is ten times as quick as Rich, which measures words."""
    if cell_len(paragraph) != len(paragraph):
        return divide_line(paragraph, width)
    lines = re.finditer(rf"(?:.{{0,{width - 1}}}\S(?!\S)|.{{{width}}})\s*", paragraph)
    return [line.end() for line in lines if line.end() < len(paragraph)]


def _line_ends(text: str, width: int) -> list[int]:
    """Where the text breaks. Rich's own `wrap` also copies each line and its styles several times."""
    ends, start = [], 0
    for paragraph in text.split("\n"):
        ends += [start + offset for offset in _breaks(paragraph, width)]
        start += len(paragraph) + 1
        ends.append(start)
    return ends


def _lines(text: Text, ends: list[int], console: Console) -> list[Line]:
    lines: list[Line] = [[] for _ in ends]
    line = start = 0
    for words, style, _ in Segment.apply_style(text.render(console), console.get_style(text.style or "none")):
        while words:
            part, words = words[: ends[line] - start], words[ends[line] - start :]
            lines[line].append(Segment(part.rstrip("\n"), style))
            start += len(part)
            if start == ends[line]:
                line += 1
    return lines


class TextView(Pane):
    BINDINGS = bindings("text")

    def __init__(self, title: str = "", text: Text | None = None, *, id: str | None = None) -> None:
        super().__init__(title, id=id)
        self.text = text or Text()
        self.note = ""
        self._top = 0
        self._wrapped: list[Line] = []
        self._ends: list[int] = []
        self._wrapped_width = 0
        self._reveal: int | None = None

    def show(self, text: Text, *, keep: bool = False, reveal: int | None = None) -> None:
        """Show cleaned text from its top, or from where it was (`keep`), or at the offset `reveal`."""
        self.text, self._wrapped_width, self._reveal = text, 0, reveal
        self._top = self._top if keep else 0
        self.redraw()

    def wrap_ahead(self, text: Text) -> None:
        """Find where the lines of a text break, so that it is quicker to show."""
        if self._drawn_size and self._drawn_size.width > _MARGINS:
            _line_ends(text.plain, min(self._drawn_size.width - _MARGINS, _LONGEST_LINE))

    def scroll_by(self, lines: int) -> None:
        self._top = max(min(self._top + lines, len(self._wrapped) - self._page), 0)
        self.redraw()

    def action_down(self) -> None:
        self.scroll_by(1)

    def action_up(self) -> None:
        self.scroll_by(-1)

    def action_page_down(self) -> None:
        self.scroll_by(self._page - 1)

    def action_page_up(self) -> None:
        self.scroll_by(1 - self._page)

    def action_first(self) -> None:
        self.scroll_by(-self._top)

    def action_last(self) -> None:
        self.scroll_by(len(self._wrapped))

    def on_mouse_scroll_down(self) -> None:
        self.scroll_by(3)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_by(-3)

    def notes(self) -> tuple[str, str]:
        below = len(self._wrapped) - self._top - self._page
        return self.note, f"↓ {counted(below, 'more line')}" if below > 0 else ""

    def body(self, width: int, height: int) -> list[Line]:
        console, wrap_at = self.app.console, min(width - 2, _LONGEST_LINE)
        if self._wrapped_width != wrap_at:
            self._ends, self._wrapped_width = _line_ends(self.text.plain, wrap_at), wrap_at
            self._wrapped = _lines(self.text, self._ends, console)
        if self._reveal is not None:
            line = bisect_right(self._ends, self._reveal) + 1
            self._top, self._reveal = (0 if line < height - 1 else line - height // 2), None
        self._top = max(min(self._top, len(self._wrapped) - height), 0)
        shown = self._wrapped[self._top : self._top + height]
        return [[Segment(" "), *Segment.adjust_line_length(line, width - 1)] for line in shown]

    @property
    def _page(self) -> int:
        return max(self.size.height - 2, 2)
