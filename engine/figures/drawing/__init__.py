"""The figures, drawn with matplotlib."""

from engine.errors import ThematicError
from engine.figures.brief import COLUMN_MM, FIGURES, WIDEST_MM, Brief, NothingToDrawError, figure_kind
from engine.figures.drawing import grids, map, prisma, recall, trends
from engine.figures.drawing.sheet import POINTS_PER_MM, Sheet, house_style

__all__ = ["Sheet", "draw"]
_DRAWINGS = {
    "map": map.draw,
    "trends": trends.draw,
    "heatmap": grids.draw_heat_map,
    "gap": grids.draw_gap_map,
    "prisma": prisma.draw,
    "recall": recall.draw,
}
_NARROWEST_MM = COLUMN_MM - 5  # some journals' column


def draw(kind: str, brief: Brief) -> Sheet:
    kind = figure_kind(kind)
    width = FIGURES[kind].width if brief.width is None else brief.width
    if not _NARROWEST_MM <= width <= WIDEST_MM:
        raise ThematicError(f"A figure can be from {_NARROWEST_MM} to {WIDEST_MM} mm wide.")
    if not len(brief.records):
        raise NothingToDrawError("There are no records to draw.")
    with house_style():
        return _DRAWINGS[kind](brief, width * POINTS_PER_MM)
