"""One part of the map, at one size and in one colouring, as lines of the screen."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from engine.figures.atlas import NO_GROUP, Atlas
from engine.figures.shading import Shading
from thematic_tui.colours import style
from thematic_tui.explorer.panes.map import looks
from thematic_tui.explorer.panes.map.plot import Plot
from thematic_tui.widgets.canvas import Line

_MARKED = "✓"
_LEAST_THEMES = 30  # a map of fewer top themes shows their sub-themes too


class Scope(NamedTuple):
    """What is zoomed into: a group, a theme with its sub-themes, or with neither the whole."""

    group: int | None = None
    theme: str = ""

    def themes(self, atlas: Atlas) -> list[int]:
        """Rows of the atlas, those that matter most first. A theme that is now hidden has none."""
        rows, parents = atlas.rows, {row.id: row.parent for row in atlas.rows}

        def is_under(theme_id: str | None) -> bool:
            return theme_id is not None and (theme_id == self.theme or is_under(parents.get(theme_id)))

        order = sorted(range(len(rows)), key=lambda at: (rows[at].parent in parents, -rows[at].size))
        if self.theme:
            return [at for at in order if self.theme in parents and is_under(rows[at].id)]
        if self.group is not None:
            return [at for at in order if atlas.homes[at] == self.group]
        tops = [at for at in order if rows[at].parent not in parents]
        # The largest of each group come first, so that every group has a name.
        leaders = {atlas.homes[at]: at for at in reversed(tops) if atlas.homes[at] != NO_GROUP}.values()
        return sorted(tops if len(tops) >= _LEAST_THEMES else order, key=lambda at: at not in leaders)


class _Inscription(NamedTuple):
    column: int
    text: str
    style: Style


class MapView:
    """A theme is known by its place in `themes`, which are rows of the atlas."""

    def __init__(
        self, atlas: Atlas, themes: list[int], shading: Shading | None, width: int, height: int
    ) -> None:
        self._atlas, self._themes, self._width = atlas, themes, width
        self.plot = Plot(atlas.points[themes], [atlas.rows[at].name for at in themes], width, height)
        shown = [themes[theme] for theme in self.plot.cells]
        self.looks = looks.of_shading(shading) if shading else looks.of_groups(atlas, themes, shown)
        self._on_line: dict[int, list[int]] = defaultdict(list)
        for theme, (_, line) in self.plot.cells.items():
            self._on_line[line].append(theme)
        self._resting: tuple[object, list[Line]] = (None, [])  # the lines without a cursor, and what for

    def lines(
        self, cursor: int | None, cursor_style: Style, marked: Collection[str], lit: int | None
    ) -> list[Line]:
        """With `lit`, every other group is dim: that is how a screen without colours shows them."""
        if self._resting[0] != (marked, lit):
            self._resting = (marked, lit), [self._line(line, marked, lit) for line in range(self.plot.height)]
        lines = list(self._resting[1])
        if cursor is not None:
            (column, line), name = self.plot.cell_of(cursor), self.plot.name_of(cursor)
            glyph = self._pieces(cursor, marked, None)[0].text
            if name is None:
                shown = _Inscription(column, glyph, cursor_style)
            elif name.column > column:
                shown = _Inscription(column, f"{glyph} {name.text}", cursor_style)
            else:
                shown = _Inscription(name.column, f"{name.text} {glyph}", cursor_style)
            lines[line] = self._line(line, marked, lit, shown)
        return lines

    def _line(
        self, line: int, marked: Collection[str], lit: int | None, cursor: _Inscription | None = None
    ) -> Line:
        pieces = [piece for theme in self._on_line[line] for piece in self._pieces(theme, marked, lit)]
        if cursor:
            first, end = cursor.column, cursor.column + cell_len(cursor.text)
            pieces = [
                each for each in pieces if each.column > end or each.column + cell_len(each.text) < first
            ]
            pieces.append(cursor)
        segments, reached = [], 0
        for column, text, look in sorted(pieces, key=lambda piece: piece.column):
            segments.append(Segment(" " * (column - reached)))
            segments.append(Segment(text, look))
            reached = column + cell_len(text)
        return [*segments, Segment(" " * (self._width - reached))]

    def _pieces(self, theme: int, marked: Collection[str], lit: int | None) -> list[_Inscription]:
        """Its mark, and its name if it has one."""
        at = self._themes[theme]
        glyph, colour = (_MARKED, "marked") if self._atlas.rows[at].id in marked else self.looks.marks[at]
        if lit is not None and glyph != _MARKED:
            colour = "heading" if self._atlas.homes[at] == lit else "quiet"
        pieces = [_Inscription(self.plot.cell_of(theme)[0], glyph, style(colour))]
        if name := self.plot.names.get(theme):
            pieces.append(_Inscription(name.column, name.text, style(colour)))
        return pieces
