"""A heat map in characters, which reads the same without colour."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len, set_cell_size

from engine.arrays import Array
from engine.labels.comparisons import HeatMap
from thematic_tui.text import one_line

CELL = 4  # columns of the screen for each label
TITLE_LINES = 4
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
    return (heat.documents > 0) * (1 + darkness * heat.supported)


def staggered(labels: Sequence[str], width: int) -> list[list[tuple[int | None, str]]]:
    """Column titles dealt onto a few lines, as pieces of text: titles, with their columns, and gaps."""
    lines: list[list[tuple[int | None, str]]] = []
    for line in range(TITLE_LINES):
        lines.append([(None, " " * (line * CELL))])
        for column in range(line, len(labels), TITLE_LINES):
            is_last = column + TITLE_LINES >= len(labels)
            room = width - column * CELL if is_last else TITLE_LINES * CELL - 1
            title = _cut(f"┌{one_line(labels[column])}", room)
            lines[-1] += [(column, title), (None, " " * (TITLE_LINES * CELL - cell_len(title)))]
    return lines


def heat_lines(heat: HeatMap, measure: str, name_width: int = 36) -> list[str]:
    """The whole map, to print."""
    titles = staggered(heat.labels, CELL * (len(heat.labels) + TITLE_LINES))
    lines = [" " * (name_width + 1) + "".join(text for _, text in line) for line in titles]
    id_width = max(len(row.id) for row in heat.rows)
    for row, cells in zip(heat.rows, shades(heat, measure).tolist(), strict=True):
        name = set_cell_size(_cut(one_line(f"{row.id:<{id_width}} {row.name}"), name_width), name_width)
        lines.append(" ".join([name, *map(SHADES.__getitem__, cells)]))
    return [line.rstrip() for line in lines]


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
