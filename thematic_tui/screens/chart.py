"""Themes over time, each in a row of bars over one axis."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any

import numpy as np
from rich.text import Text
from textual.app import ComposeResult

from engine.arrays import Array
from engine.figures.calendar import Calendar
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.keys import bindings
from thematic_tui.screens.base import BaseScreen
from thematic_tui.text import counted, one_line
from thematic_tui.widgets.canvas import Line, Pane, fit, segments

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_SCALE, _AXIS = 9, 2  # columns on the left, and lines below
_TALLEST, _WIDEST_BAR = 12, 8
_COLOURS = 6


class Bars(Pane):
    def __init__(self, calendar: Calendar, themes: Sequence[Theme]) -> None:
        super().__init__()
        self.calendar, self.names = calendar, [theme.name for theme in themes]
        self.counts = [calendar.counts(theme.members) for theme in themes]
        self.shares = [calendar.shares(theme.members) for theme in themes]
        self.period, self.top, self.by_share = int(np.sum(self.counts, axis=0).argmax()), 0, False
        self._shown = len(themes)

    def draw(self, width: int, height: int) -> list[Line]:
        measure = "Share of all records" if self.by_share else "Records"
        self.title = f"{measure}, by {self.calendar.unit}"
        return super().draw(width, height)

    def body(self, width: int, height: int) -> list[Line]:
        room, count = max(width - _SCALE - 1, 1), len(self.calendar.starts)
        step = min(max(room // count, 1), _WIDEST_BAR)
        first = min(max(self.period - room // 2, 0), max(count - room, 0))
        periods = range(first, min(first + room, count))
        self._shown = min(len(self.names), max((height - _AXIS) // 2, 1))
        self.top = min(max(self.top, 0), len(self.names) - self._shown)
        tall = min(max((height - _AXIS) // self._shown - 1, 1), _TALLEST)
        lines = []
        for theme in range(self.top, self.top + self._shown):
            lines += [self._heading(theme, width), *self._bars(theme, periods, step, tall)]
        return [segments(line, width, self.app.console) for line in (*lines, *self._axis(periods, step))]

    def notes(self) -> tuple[str, str]:
        notes = ["Each row has its own scale"] if len(self.names) > 1 else []
        if self.by_share and np.isnan(self.shares[0]).any():
            notes.append("· is too few to tell")
        place = f"{self.top + 1}–{self.top + self._shown} of {len(self.names)}"
        return ". ".join(notes), place if self._shown < len(self.names) else ""

    def _heading(self, theme: int, width: int) -> Text:
        share = self.shares[theme][self.period]
        figures = counted(int(self.counts[theme][self.period]), "record")
        figures = (
            f"  {self.calendar.name(self.period)}: {figures}{'' if np.isnan(share) else f', {share:.1%}'} "
        )
        name = one_line(self.names[theme])
        return Text.assemble(" ", styled(fit(name, max(width - 1 - len(figures), 1)), "heading"), figures)

    def _bars(self, theme: int, periods: range, step: int, tall: int) -> list[Text]:
        values: Array = (self.shares if self.by_share else self.counts)[theme]
        highest = float(np.nan_to_num(values).max())
        top = f"{highest:.1%}" if self.by_share else f"{highest:,.0f}"
        thick, lines = max(step - 1, 1), []
        for level in reversed(range(tall)):
            line = styled(f"{top:>{_SCALE - 2}} ┤" if level == tall - 1 else f"{'│':>{_SCALE}}", "quiet")
            line = Text.assemble(line)
            for period in periods:
                if np.isnan(values[period]):
                    cell, colour = "·" if level == 0 else " ", "quiet"
                else:
                    eighths = ceil(8 * tall * values[period] / (highest or 1)) - 8 * level
                    cell, colour = _EIGHTHS[min(max(eighths, 0), 8)] * thick, f"map_{theme % _COLOURS + 1}"
                line.append(styled(cell.ljust(step), "heading" if period == self.period else colour))
            lines.append(line)
        return lines

    def _axis(self, periods: range, step: int) -> list[Text]:
        rule, dates = ["─"] * (len(periods) * step), ""
        length = len(self.calendar.start_name(0)) + 2
        for period in self.calendar.ticks(max(len(self.calendar.starts) * step // length, 1)):
            column = (period - periods.start) * step
            if period in periods and len(dates) <= column <= self.size.width - _SCALE - length:
                rule[column] = "┬"
                dates = f"{dates:<{column}}{self.calendar.start_name(period)} "
        at, thick = (self.period - periods.start) * step, max(step - 1, 1)
        before, after = f"{'└':>{_SCALE}}{''.join(rule[:at])}", "".join(rule[at + thick :])
        pointer = styled("▲".center(thick, "━"), "key")
        return [
            Text.assemble(styled(before, "quiet"), pointer, styled(after, "quiet")),
            Text(" " * _SCALE + dates),
        ]


class ChartScreen(BaseScreen[None]):
    BINDINGS = bindings("chart")
    HELP = """
    # The chart
    Each row is a theme's records in each period, up to the number at its top left. As a share of all the
    records of a period, they show whether a theme grows faster than the collection. Periods are months where
    the dates span few years. To compare themes, mark them in the list or on the map first.
    """

    def __init__(
        self,
        calendar: Calendar,
        themes: Sequence[Theme],
        export: Callable[[BaseScreen[Any]], object] | None = None,
    ) -> None:
        super().__init__()
        self.bars, self._export = Bars(calendar, themes), export

    def body(self) -> ComposeResult:
        self._move(0)
        yield self.bars

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "export" or self._export is not None

    def action_earlier(self) -> None:
        self._move(-1)

    def action_later(self) -> None:
        self._move(1)

    def action_down(self) -> None:
        self.bars.top += 1
        self.bars.redraw()

    def action_up(self) -> None:
        self.bars.top -= 1
        self.bars.redraw()

    def action_measure(self) -> None:
        self.bars.by_share = not self.bars.by_share
        self.bars.redraw()

    def action_export(self) -> None:
        if self._export:
            self._export(self)

    def _move(self, step: int) -> None:
        bars, calendar = self.bars, self.bars.calendar
        bars.period = min(max(bars.period + step, 0), len(calendar.starts) - 1)
        bars.redraw()
        total = counted(int(calendar.totals[bars.period]), "record")
        self.set_status(f"{calendar.name(bars.period)}: {total} in all. {calendar.omission}")
