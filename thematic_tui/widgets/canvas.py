"""Widgets that draw their own lines, and send the terminal only those that changed."""

import time

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from thematic_tui.app import ThematicApp
from thematic_tui.colours import style
from thematic_tui.text import one_line

Line = list[Segment]
_BYTES_PER_SEGMENT = 16  # its escape codes and wide characters, roughly


def fit(text: str, width: int, right: bool = False) -> str:
    """Exactly `width` cells of the text: padded, or cut with an ellipsis."""
    spare = width - (len(text) if text.isascii() else cell_len(text))
    if spare < 0:
        return set_cell_size(text, width - 1) + "…" if width > 0 else ""
    return " " * spare + text if right else text + " " * spare


def segments(text: str | Text, width: int, console: Console, right: bool = False) -> Line:
    """Exactly `width` cells. A `str` is shown as written; a `Text` must have been cleaned already."""
    if isinstance(text, str):
        return [Segment(fit(one_line(text), width, right))]
    base = console.get_style(text.style) if text.style else None
    if not text.spans:
        return [Segment(fit(text.plain, width, right), base)]
    if not right and (spare := width - text.cell_len) >= 0:  # Rich's own fitting copies the text twice
        return [*Segment.apply_style(text.render(console), base), Segment(" " * spare, base)]
    fitted = text.copy()
    fitted.truncate(width, overflow="ellipsis")
    fitted.align("right" if right else "left", width)
    return list(Segment.apply_style(fitted.render(console), base))


class SideBySide(Widget, inherit_css=False):
    """Widgets side by side."""

    DEFAULT_CSS = "SideBySide { layout: horizontal; width: 1fr; height: 1fr; }"

    def render_lines(self, crop: Region) -> list[Strip]:
        """They cover it, so there is nothing to style."""
        return [Strip.blank(crop.width)] * crop.height


class Canvas(Widget, inherit_css=False):
    """Textual's own styles are for scrollbars and links, and parsing them would delay the first frame."""

    app: ThematicApp

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines: list[Line] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_size: Size | None = None
        self._due = False

    def draw(self, width: int, height: int) -> list[Line]:
        """Up to `height` lines, each `width` cells wide."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw again soon. Any number of calls in a row cost one drawing."""
        if self._drawn_size is not None and not self._due:
            self._due = True
            self.call_later(self._flush)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_size != self.size:
            self._draw()
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        if y not in self._strips:
            line, width = self._lines[y] if y < len(self._lines) else [], self.size.width
            strip = Strip(line or [Segment(" " * width)], width)
            for line_filter in self.app.get_line_filters():
                strip = strip.apply_filter(line_filter, self.styles.background)
            self._strips[y] = strip
        return self._strips[y]

    def _flush(self) -> None:
        pacing, now = self.app.pacing, time.monotonic()
        if wait := pacing.wait(now):
            self.set_timer(wait, self._flush)
            return
        self._due = False
        if changed := self._draw():
            width = self.size.width
            self.refresh(*(Region(0, y, width, 1) for y in changed))
            pacing.drew(sum(width + _BYTES_PER_SEGMENT * len(self._lines[y]) for y in changed), now)

    def _draw(self) -> list[int]:
        """Make the lines anew, and return which of them differ."""
        width, height = size = self.size
        before = self._lines if size == self._drawn_size else []
        lines: list[Line] = []
        if width and height:
            with self.app.reporting():
                lines = self.draw(width, height)[:height]
        self._lines = lines + [[]] * (height - len(lines))
        self._drawn_size = size
        changed = [y for y, line in enumerate(self._lines) if y >= len(before) or line != before[y]]
        for y in changed:
            self._strips.pop(y, None)
        return changed


class Pane(Canvas, can_focus=True):
    """A canvas in a frame, with a title above and a note below. The frame is heavy while it has the keys."""

    DEFAULT_CSS = "Pane { width: 1fr; height: 1fr; }"

    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.title = title
        self.aside = ""  # at the top right of the frame

    @property
    def active(self) -> bool:
        return self.is_attached and self.screen.focused is self and self.screen.is_active

    def body(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def notes(self) -> tuple[str, str]:
        """What the bottom of the frame says, on the left and on the right."""
        return "", ""

    def retitle(self, title: str) -> None:
        self.title = title
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        if width < 8 or height < 3:
            return []
        active = self.active
        frame, title = (style(f"active_{name}" if active else name) for name in ("frame", "title"))
        top, side, bottom = ("┏━┓", "┃", "┗━┛") if active else ("┌─┐", "│", "└─┘")
        edge = Segment(side, frame)
        body = self.body(width - 2, height - 2)[: height - 2]
        body += [[Segment(" " * (width - 2))]] * (height - 2 - len(body))
        left, right = self.notes()
        return [
            _rule(top, width, frame, self.title, title, self.aside),
            *([edge, *line, edge] for line in body),
            _rule(bottom, width, frame, left, style("accent" if active else "quiet"), right),
        ]

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def watch_has_focus(self, _has_focus: bool) -> None:
        """No CSS depends on the focus, so Textual's restyling is skipped."""


def _rule(glyphs: str, width: int, frame: Style, left: str, left_style: Style, right: str) -> Line:
    right = f" {right} " if right and cell_len(right) + 6 < width else ""
    room = width - 2 - cell_len(right)
    left = f" {one_line(left)} " if left else ""
    left = fit(left, min(cell_len(left), room))
    return [
        Segment(glyphs[0], frame),
        Segment(left, left_style),
        Segment(glyphs[1] * (room - cell_len(left)) + right + glyphs[2], frame),
    ]
