"""The PRISMA 2020 flow diagram."""

from itertools import pairwise
from typing import NamedTuple

from matplotlib.patches import Polygon, Rectangle

from engine.figures.brief import Brief
from engine.figures.drawing.lettering import BOLD_WIDTH, LINE, SIZE, SMALL, SMALL_LINE, width_of, wrapped
from engine.figures.drawing.palette import INK
from engine.figures.drawing.sheet import MARGIN, Sheet, note_of
from engine.figures.flowchart import Box, Flowchart, flowchart
from engine.review.prisma import prisma

_BAND, _ACROSS, _DOWN, _PAD, _INDENT, _HEAD = 14.0, 12.0, 16.0, 4.0, 5.0, 4.0  # the last is an arrow's
_ITEM_GAP = 2.5
_NARROWEST_BOX, _ROOMY_BOX, _WIDEST_BOX = (
    82.0,
    130.0,
    180.0,
)  # the sheet widens rather than go below the first
_HEADING_FILL, _OTHER_FILL, _BAND_FILL = "#fbdf9b", "#e4e4e4", "#cfe3f3"
_IDENTIFIED, _INCLUDED, _TOTAL = 0, 4, 5  # rows; the three of screening lie between the first two

Cell = tuple[int, int]  # column and row


class _Frame(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def x(self) -> float:
        return self.left + self.width / 2

    @property
    def y(self) -> float:
        return self.top + self.height / 2


def draw(brief: Brief, width: float) -> Sheet:
    chart = flowchart(prisma(brief.seen, brief.numbers))
    first = 1 if chart.previous else 0  # the column of the databases
    boxes, columns, left = _boxes(chart, first), first + 2 * len(chart.arms), 2 * MARGIN + _BAND
    each = max((width - left - MARGIN + _ACROSS) / columns - _ACROSS, _NARROWEST_BOX)
    each = each if brief.width else min(each, _WIDEST_BOX)
    width, size = left + columns * (each + _ACROSS) - _ACROSS + MARGIN, SIZE if each > _ROOMY_BOX else SMALL
    line = size * LINE / SIZE
    lines = {cell: _lines(box, each - 2 * _PAD, size) for cell, box in boxes.items()}

    spans = [("Previous studies", 0, each)] if chart.previous else []
    spans += [(arm.heading, first + 2 * at, 2 * each + _ACROSS) for at, arm in enumerate(chart.arms)]
    headings = [wrapped(text, (span - 2 * _PAD) / BOLD_WIDTH, size) for text, _, span in spans]
    heading_height = max(map(len, headings)) * line + 2 * _PAD
    top, frames = MARGIN + heading_height + _DOWN / 2, dict[Cell, _Frame]()
    least = {_IDENTIFIED: width_of("Identification", size, True), _INCLUDED: width_of("Included", size, True)}
    for row in sorted({row for _, row in boxes}):
        heights = {cell: text[-1][1] + line + 2 * _PAD for cell, text in lines.items() if cell[1] == row}
        tallest = max(*heights.values(), least.get(row, 0) + 2 * _PAD)
        for (column, _), height in heights.items():
            height = tallest if row in least else height
            frames[column, row] = _Frame(left + column * (each + _ACROSS), top, each, height)
        top += tallest + _DOWN
    note = [] if brief.numbers is None else note_of(brief, width)
    caption = "The flow of records through the review, as a PRISMA 2020 diagram."
    sheet = Sheet(width, top - _DOWN + len(note) * (SMALL_LINE + MARGIN) + MARGIN, caption)

    for (_, column, span), text in zip(spans, headings, strict=True):
        frame = _Frame(left + column * (each + _ACROSS), MARGIN, span, heading_height)
        _fill(sheet, frame, _HEADING_FILL if column == first else _OTHER_FILL)
        sheet.write(frame.x, frame.y - len(text) * line / 2, text, size, ha="center", weight="bold")
    for cell, frame in frames.items():
        _fill(sheet, frame, "white", INK)
        for indent, down, words in lines[cell]:
            sheet.write(frame.left + _PAD + indent, frame.top + _PAD + down, [words], size)
    _put_bands(sheet, frames, size)
    _put_arrows(sheet, frames, chart, first)
    sheet.write_note(note)
    return sheet


def _boxes(chart: Flowchart, first: int) -> dict[Cell, Box]:
    boxes = {(0, _IDENTIFIED): chart.previous}
    for at, arm in enumerate(chart.arms):
        for row, step in enumerate(arm.steps):
            if step:
                boxes |= {(first + 2 * at, row): step.main, (first + 2 * at + 1, row): step.side}
    boxes |= {(first, _INCLUDED): chart.included, (first, _TOTAL): chart.total}
    return {cell: box for cell, box in boxes.items() if box}


def _lines(box: Box, width: float, size: float) -> list[tuple[float, float, str]]:
    """Each with its indent and top. Items lie a little apart, so that a wrapped count keeps to its own."""
    lines: list[tuple[float, float, str]] = []
    for count, item in enumerate(box):
        for text in wrapped(item.text, width - item.depth * _INDENT, size):
            top = len(lines) * size * LINE / SIZE + count * _ITEM_GAP
            lines.append((item.depth * _INDENT, top, text.replace("\N{NO-BREAK SPACE}", " ")))
    return lines


def _put_bands(sheet: Sheet, frames: dict[Cell, _Frame], size: float) -> None:
    bands = {"Identification": [_IDENTIFIED], "Screening": [1, 2, 3], "Included": [_INCLUDED, _TOTAL]}
    for name, rows in bands.items():
        beside = [frame for (_, row), frame in frames.items() if row in rows]
        top = min(frame.top for frame in beside)
        band = _Frame(MARGIN, top, _BAND, max(frame.bottom for frame in beside) - top)
        _fill(sheet, band, _BAND_FILL)
        sheet.write_upright(band.x + 0.5, band.y, name, size)


def _put_arrows(sheet: Sheet, frames: dict[Cell, _Frame], chart: Flowchart, first: int) -> None:
    included = frames[first, _INCLUDED]
    for column in range(first, first + 2 * len(chart.arms), 2):
        mains = [frame for cell, frame in frames.items() if cell[0] == column]
        for upper, lower in pairwise(mains):
            _arrow(sheet, (upper.x, upper.bottom), (upper.x, lower.top))
        for row in range(_INCLUDED):
            if side := frames.get((column + 1, row)):
                y = side.top + min(side.height, frames[column, row].height) / 2
                _arrow(sheet, (side.left - _ACROSS, y), (side.left, y))
        if column > first:
            last = mains[-1]
            _arrow(sheet, (last.x, last.bottom), (last.x, included.y), (included.right, included.y))
    if chart.previous:
        previous, total = frames[0, _IDENTIFIED], frames[first, _TOTAL]
        _arrow(sheet, (previous.x, previous.bottom), (previous.x, total.y), (total.left, total.y))


def _arrow(sheet: Sheet, *points: tuple[float, float]) -> None:
    """Its last stretch is level or upright."""
    (from_x, from_y), (x, y) = points[-2:]
    length = abs(x - from_x) + abs(y - from_y)
    dx, dy = (x - from_x) / length * _HEAD, (y - from_y) / length * _HEAD
    xs, ys = zip(*points[:-1], (x - dx, y - dy), strict=True)
    sheet.mark(xs, ys, color=INK, linewidth=0.7, solid_capstyle="butt")
    corners = [(x, y), (x - dx - dy / 2, y - dy - dx / 2), (x - dx + dy / 2, y - dy + dx / 2)]
    sheet.add_artist(Polygon(corners, color=INK, linewidth=0, transform=sheet.in_points))


def _fill(sheet: Sheet, frame: _Frame, colour: str, edge: str = "none") -> None:
    corner, size = (frame.left, frame.top), (frame.width, frame.height)
    sheet.add_artist(Rectangle(corner, *size, fc=colour, ec=edge, linewidth=0.7, transform=sheet.in_points))
