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
# For each measure: where each of the four shades starts, and what it counts.
_STEPS = {
    "share": ((0.02, 0.1, 0.25, 0.5), "{:.0%}", "of the row's records"),
    "documents": ((3, 10, 30, 100), "{}", "records"),
    "lift": ((1.5, 3, 10, 30), "{}×", "the collection's share"),
    "score": ((0.1, 0.5, 2, 10), "{}", "by equation 1"),
}
LEGENDS = {
    measure: "  ".join(
        f"{shade[0]} {form.format(step)}" for shade, step in zip(SHADES[2:], steps, strict=True)
    )
    + f" {unit}, or more"
    for measure, (steps, form, unit) in _STEPS.items()
}


def shades(heat: HeatMap, measure: str) -> Array:
    """The place in `SHADES` of each cell. A label without support is a dot, however high its lift."""
    steps = np.searchsorted(_STEPS[measure][0], getattr(heat, measure), side="right")
    is_stray = ~heat.supported & (measure in ("lift", "score"))
    return (heat.documents > 0) * (1 + steps * ~is_stray)


def staggered(labels: Sequence[str], width: int) -> list[list[tuple[int | None, str]]]:
    """Column titles dealt onto a few lines. Each line is its pieces, with the column of those that are titles."""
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
