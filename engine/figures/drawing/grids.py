"""The heat map and the gap map."""

from math import cos, radians, sin

import numpy as np
from matplotlib.axes import Axes

from engine.figures.brief import Brief
from engine.figures.drawing.lettering import LINE, SMALL, SMALL_LINE, shortened, width_of, wrapped
from engine.figures.drawing.palette import DISTINCT, FAINT, INK, QUIET
from engine.figures.drawing.sheet import MARGIN, Sheet, note_of
from engine.figures.grids import Grid, gap_grid, heat_grid

_NAMES_SHARE = 0.36  # of the width, at most, for the rows' names
_HEADING_LENGTH, _SLANT = 125.0, 60  # in points, and in degrees
_HEAT_CELL, _GAP_CELL, _WIDEST_CELL = 17.0, 21.0, 40.0
_HEAT_ROW = 13.0
_MOST_ROWS, _MOST_GAP_ROWS = 32, 20  # what a page takes
_TITLE = LINE + MARGIN
_SCALE, _SCALE_WIDTH = 34.0, 120.0
_DARK = 0.55  # of the scale: on a darker cell, the number is white


def draw_heat_map(brief: Brief, width: float) -> Sheet:
    grid = heat_grid(brief, _MOST_ROWS, _columns_in(width, _HEAT_CELL))
    percents = 100 * grid.counts / grid.sizes.clip(1)[:, None]
    more = (
        f"The first {len(grid.rows)} rows of {len(grid.rows) + grid.left_out:,} are shown."
        if grid.left_out
        else ""
    )
    note = note_of(brief, width, "Each row's records are in brackets. A blank is under 0.5%.", more)
    caption = f"{grid.down} against the labels of {grid.across} that most set them apart."
    sheet, axes, foot = _framed(grid, width, _HEAT_ROW, _SCALE, note, caption)
    edges = (np.arange(count + 1) - 0.5 for count in percents.shape[::-1])
    highest = max(percents.max(), 1)
    mesh = axes.pcolormesh(
        *edges, percents, cmap="Blues", vmin=0, vmax=highest, edgecolors="white", linewidth=0.5
    )
    for (row, column), percent in np.ndenumerate(percents):
        if percent >= 0.5:
            colour = "white" if percent > _DARK * highest else INK
            axes.text(
                column,
                row,
                str(int(percent + 0.5)),
                size=SMALL,
                ha="center",
                va="center_baseline",
                color=colour,
            )
    scale = sheet.colorbar(
        mesh,
        sheet.axes_at(width - _SCALE_WIDTH - 3 * MARGIN, foot + 2 * MARGIN, _SCALE_WIDTH, 6),
        orientation="horizontal",
    )
    scale.outline.set_linewidth(0.4)
    if scale.solids:
        scale.solids.set(rasterized=False, edgecolor="face")
    sheet.write(
        width - _SCALE_WIDTH - 5 * MARGIN, foot + 1.6 * MARGIN, ["% of the row's records"], SMALL, ha="right"
    )
    return sheet


def draw_gap_map(brief: Brief, width: float) -> Sheet:
    grid = gap_grid(brief, _MOST_GAP_ROWS, _columns_in(width, _GAP_CELL))
    meaning = "A circle's area and number are the records that have both labels; a dash is a gap, with none."
    note = note_of(brief, width, meaning, "Each row's records are in brackets.")
    caption = f"The commonest labels of {grid.down} against those of {grid.across}."
    sheet, axes, _ = _framed(grid, width, _GAP_CELL, MARGIN, note, caption)
    rows, columns = np.nonzero(grid.counts)
    areas = (_GAP_CELL - 1.5) ** 2 * grid.counts[rows, columns] / max(grid.counts.max(), 1)
    axes.scatter(columns, rows, areas, DISTINCT[4], alpha=0.55, linewidths=0)
    axes.hlines(np.arange(len(grid.rows) + 1) - 0.5, *axes.get_xlim(), FAINT, linewidth=0.4, clip_on=False)
    axes.vlines(np.arange(len(grid.columns) + 1) - 0.5, *axes.get_ylim(), FAINT, linewidth=0.4, clip_on=False)
    for (row, column), count in np.ndenumerate(grid.counts):
        text, colour = _brief_count(int(count)), INK if count else QUIET
        axes.text(column, row, text, size=SMALL, ha="center", va="center_baseline", color=colour)
    return sheet


def _brief_count(count: int) -> str:
    """In four characters, which a cell has room for."""
    if count >= 999_500:
        return f"{count / 1e6:.1f}M"
    return f"{count / 1000:.0f}k" if count >= 10_000 else str(count or "–")


def _overhang() -> float:
    return _HEADING_LENGTH * cos(radians(_SLANT))


def _columns_in(width: float, cell: float) -> int:
    return int((width * (1 - _NAMES_SHARE) - _TITLE - _overhang() / 2 - 3 * MARGIN) // cell)


def _framed(
    grid: Grid, width: float, row_height: float, below: float, note: list[str], caption: str
) -> tuple[Sheet, Axes, float]:
    """A sheet with the names of the rows and columns, the axes of the cells, and where those end."""
    names = [
        _row_name(name, int(size), width * _NAMES_SHARE)
        for name, size in zip(grid.rows, grid.sizes, strict=True)
    ]
    left = _TITLE + max(width_of(line, SMALL) for lines in names for line in lines) + 3 * MARGIN
    cell = min((width - left - _overhang() / 2) / len(grid.columns), _WIDEST_CELL)
    # A slanted heading near the right edge has less room before it.
    rooms = (
        (width - MARGIN - left - (at + 0.5) * cell) / cos(radians(_SLANT)) for at in range(len(grid.columns))
    )
    headings = [
        shortened(name, min(_HEADING_LENGTH, room), SMALL)
        for name, room in zip(grid.columns, rooms, strict=True)
    ]
    top = _TITLE + max(width_of(heading, SMALL) for heading in headings) * sin(radians(_SLANT)) + 4 * MARGIN
    height = len(names) * max(row_height, max(map(len, names)) * SMALL_LINE)
    sheet = Sheet(width, top + height + below + len(note) * SMALL_LINE + 2 * MARGIN, caption)
    axes = sheet.axes_at(left, top, cell * len(headings), height)
    axes.xaxis.tick_top()
    axes.set_xticks(
        range(len(headings)), headings, rotation=_SLANT, ha="left", va="center", rotation_mode="anchor"
    )
    axes.set_yticks(range(len(names)), ["\n".join(lines) for lines in names], linespacing=1.0)
    axes.set(xlim=(-0.5, len(headings) - 0.5), ylim=(len(names) - 0.5, -0.5), frame_on=False)
    axes.tick_params(length=2, color=QUIET)
    axes.tick_params(axis="x", pad=4)
    sheet.write(left, MARGIN, [shortened(grid.across, (width - left) * 0.8)], weight="bold")
    title = shortened(grid.down, (top + height) * 0.8)
    middle = top + min(height / 2, height - width_of(title, bold=True) / 2)
    sheet.write_upright(MARGIN + LINE / 2, middle, title)
    sheet.write_note(note)
    return sheet, axes, top + height


def _row_name(name: str, size: int, width: float) -> list[str]:
    """In two lines, with its records at the end, which are never cut."""
    count = f" ({size:,})"
    *first, last = wrapped(name, width, SMALL, most=2)
    if not first and width_of(last + count, SMALL) > width:
        return [last, count.strip()]
    return [*first, shortened(last, width - width_of(count, SMALL), SMALL) + count]
