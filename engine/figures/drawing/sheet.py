"""A figure of a journal's width, which is laid out in points from its top left corner."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform

from engine.figures.brief import Brief
from engine.figures.drawing.lettering import (
    BOLD_WIDTH,
    LINE,
    SIZE,
    SMALL,
    SMALL_LINE,
    families,
    is_drawable,
    shortened,
    width_of,
    wrapped,
)
from engine.figures.drawing.palette import INK, QUIET

POINTS_PER_INCH, POINTS_PER_MM = 72, 72 / 25.4
MARGIN = 4.0
_PRINT_DPI, _SCREEN_DPI = 600, 144
_STYLE = {
    "text.parse_math": False,  # or "$5 to $10" would be set as a formula
    "text.hinting": "none",  # so that text in a PNG is as wide as it was measured
    "font.size": SIZE,
    "text.color": INK,
    "xtick.labelsize": SMALL,
    "ytick.labelsize": SMALL,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "thematic",  # the same figure gives the same file
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "savefig.dpi": _PRINT_DPI,
}
_KEY_WIDTH, _KEY_GAP = 16.0, 8.0  # of a legend's symbol, and after its text
_NARROWEST_ENTRY = 150.0  # a legend's longer texts are wrapped, rather than have fewer columns


class LegendEntry(NamedTuple):
    """Of a legend."""

    text: str
    look: dict[str, Any]  # as `Line2D` takes it


@contextmanager
def house_style() -> Iterator[None]:
    """Whatever the person's own matplotlibrc says. `Sheet.missing_characters` stands in for the warning."""
    with (
        matplotlib.style.context(["default", {**_STYLE, "font.family": families()}]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


class Sheet(Figure):
    """`caption` says what it shows."""

    def __init__(self, width: float, height: float, caption: str = "") -> None:
        super().__init__(figsize=(width / POINTS_PER_INCH, height / POINTS_PER_INCH), dpi=_SCREEN_DPI)
        self.width, self.height, self.caption = width, height, caption

    @property
    def in_points(self) -> Transform:
        return Affine2D().scale(1 / self.width, -1 / self.height).translate(0, 1) + self.transFigure

    def axes_at(self, left: float, top: float, width: float, height: float) -> Axes:
        bottom = self.height - top - height
        return self.add_axes(
            (left / self.width, bottom / self.height, width / self.width, height / self.height)
        )

    def write(self, x: float, top: float, lines: Sequence[str], size: float = SIZE, **look: Any) -> None:
        for count, line in enumerate(lines):
            baseline = top + size * (0.95 + count * LINE / SIZE)
            self.text(x, baseline, line, size=size, transform=self.in_points, **look)

    def write_upright(self, x: float, middle: float, text: str, size: float = SIZE) -> None:
        """A heading that reads from the bottom up."""
        self.text(
            x,
            middle,
            text,
            size=size,
            rotation=90,
            ha="center",
            va="center",
            weight="bold",
            transform=self.in_points,
        )

    def write_note(self, lines: Sequence[str]) -> None:
        """At the foot."""
        self.write(MARGIN, self.height - MARGIN - len(lines) * SMALL_LINE, lines, SMALL, color=QUIET)

    def mark(self, xs: Sequence[float], ys: Sequence[float], **look: Any) -> None:
        self.add_artist(Line2D(xs, ys, transform=self.in_points, **look))

    def missing_characters(self) -> str:
        """Those that no installed font has. An SVG leaves them to its viewer; PDF and PNG show boxes."""
        used = {character for text in self.findobj(Text) for character in text.get_text()}
        return "".join(sorted(character for character in used if not is_drawable(character)))

    def draw(self, renderer: Any) -> None:
        with house_style():
            super().draw(renderer)

    def savefig(self, fname: Any, **options: Any) -> None:
        with house_style():
            super().savefig(fname, **options)

    def as_bytes(self, format: str) -> bytes:
        """With no date in it."""
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
        self.savefig(content := io.BytesIO(), format=format, metadata=undated)
        return content.getvalue()

    def _repr_png_(self) -> bytes:
        """For notebooks, which show a figure by themselves only if pyplot made it."""
        self.savefig(content := io.BytesIO(), format="png", dpi=_SCREEN_DPI)
        return content.getvalue()


class Legend:
    """Entries in as many columns as fit. Its height is known before there is a sheet to put it on."""

    def __init__(self, title: str, entries: Sequence[LegendEntry], width: float) -> None:
        self._title, self._entries = shortened(title, width / BOLD_WIDTH, SMALL), entries
        widest = (
            max((width_of(entry.text, SMALL) for entry in entries), default=0) + _KEY_WIDTH + _KEY_GAP + 1
        )
        columns = max(int(width // min(widest, _NARROWEST_ENTRY)), 1)
        self._step, self._down = min(width / columns, widest), -(-len(entries) // columns)
        self._lines = [
            wrapped(entry.text, self._step - _KEY_WIDTH - _KEY_GAP, SMALL, most=2) for entry in entries
        ]
        self._places, top = list[tuple[float, float]](), LINE + 1 if title else 0.0
        self.height = top
        for count, lines in enumerate(self._lines):
            column, row = divmod(count, self._down)
            y = top if row == 0 else self._places[-1][1] + len(self._lines[count - 1]) * SMALL_LINE + 1.5
            self._places.append((column * self._step, y))
            self.height = max(self.height, y + len(lines) * SMALL_LINE + 1.5)

    def put(self, sheet: Sheet, left: float, top: float) -> None:
        if self._title:
            sheet.write(left, top, [self._title], SMALL, weight="bold")
        for entry, lines, (x, y) in zip(self._entries, self._lines, self._places, strict=True):
            middle, xs = top + y + SMALL * 0.6, [left + x, left + x + 6, left + x + 12]
            sheet.mark(xs, [middle] * 3, markevery=[1], **entry.look)
            sheet.write(left + x + _KEY_WIDTH, top + y, lines, SMALL)


def note_of(brief: Brief, width: float, *sentences: str) -> list[str]:
    """The lines at a figure's foot, which end with the records that it is of."""
    chosen = f" ({shortened(brief.name, 300, SMALL)})" if brief.name else ""
    count = len(brief.records)
    source = f"From {count:,} record{'' if count == 1 else 's'}{chosen}."
    return wrapped(" ".join([*filter(None, sentences), source]), width - 2 * MARGIN, SMALL)
