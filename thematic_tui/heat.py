"""A heat map in characters, which reads the same without colour."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len, set_cell_size

from engine.arrays import Array
from engine.labels.matrices import HeatMap
from thematic_tui.text import one_line

CELL = 4  # columns of the screen for each label
_STEM = 2  # where in a cell the line from its title ends
SHADES = ("   ", " · ", "░░░", "▒▒▒", "▓▓▓", "███")
_STEPS = np.array([0.005, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 50, 100, 250, 1000, 5000])
# For each measure: its lowest step, how a step is written, and what it counts.
_MEASURES = {
    "share": (0.005, lambda step: f"{100 * step:g}%", "of the row's records"),
    "documents": (2, "{:g}".format, "records"),
    "lift": (2, "{:g}×".format, "the collection's share"),
    "score": (0.02, "{:g}".format, "by equation 1"),
}


def steps(heat: HeatMap, measure: str) -> Array:
    """Where each of the four shades starts. They suit the map, since broad clusters have low shares."""
    ladder = _STEPS[np.searchsorted(_STEPS, _MEASURES[measure][0]) :]
    peaks = np.where(heat.supported, getattr(heat, measure), 0).max(axis=0, initial=0)
    darkest = max(int(np.searchsorted(ladder, np.quantile(peaks, 0.8) if len(peaks) else 0)), 4)
    return ladder[darkest - 4 : darkest]


def legend(heat: HeatMap, measure: str) -> str:
    _, written, unit = _MEASURES[measure]
    keys = (
        f"{shade[0]} {written(step)}" for shade, step in zip(SHADES[2:], steps(heat, measure), strict=True)
    )
    return f"From {' '.join(keys)} {unit}"


def shades(heat: HeatMap, measure: str) -> Array:
    """The place in `SHADES` of each cell. Where a label has no support it is a dot at most."""
    darkness = np.searchsorted(steps(heat, measure), getattr(heat, measure), side="right")
    return np.where(heat.documents > 0, 1 + np.where(heat.supported, darkness, 0), 0)


def title_lines(columns: int) -> int:
    return (columns + 1) // 2


def titles(labels: Sequence[str], left: int, width: int) -> list[list[tuple[int | None, str]]]:
    """Column titles, each with a line down to its column, as pieces of text with the column that each is for.

    The first column starts at `left`. Titles in the left half run to the left, and the others to the right,
    the outermost lowest, so that no line crosses a title.
    """
    half, lines = title_lines(len(labels)), []
    for line in range(half):
        first, last = half - 1 - line, half + line
        room = left + first * CELL + _STEM
        title = _cut(one_line(labels[first]), room - 1) + " ┐"
        pieces: list[tuple[int | None, str]] = [(None, " " * (room + 1 - cell_len(title))), (first, title)]
        for column in range(first + 1, min(last, len(labels))):
            pieces += [(None, " " * (CELL - 1)), (column, "│")]
        if last < len(labels):
            room = width - left - last * CELL - _STEM
            pieces += [(None, " " * (CELL - 1)), (last, _cut(f"┌ {one_line(labels[last])}", room))]
        lines.append(pieces)
    return lines


def heat_lines(heat: HeatMap, measure: str, name_width: int = 36) -> list[str]:
    """The whole map, to print."""
    width = 2 * name_width + CELL * len(heat.labels)
    lines = ["".join(text for _, text in line) for line in titles(heat.labels, name_width, width)]
    id_width = max(len(row.id) for row in heat.rows)
    for row, cells in zip(heat.rows, shades(heat, measure).tolist(), strict=True):
        name = _cut(one_line(f"{row.id:<{id_width}} {row.name}".lstrip()), name_width)
        lines.append(" ".join([set_cell_size(name, name_width), *map(SHADES.__getitem__, cells)]))
    return [line.rstrip() for line in lines]


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
