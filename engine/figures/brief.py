"""What to draw."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.arrays import Numbers
from engine.catalog.catalog import Catalog
from engine.catalog.chosen import themes_among
from engine.catalog.labelling import Labelling
from engine.errors import NotFoundError, ThematicError
from engine.jobs import Job
from engine.levels.model import OVERVIEW, THEMES
from engine.review.seen import Seen
from engine.themes.model import Summary, Theme

COLUMN_MM, PAGE_MM = 85, 175  # most journals' single column, and their two columns together
WIDEST_MM = 600
FILE_FORMATS = ("svg", "pdf", "png")


class FigureKind(NamedTuple):
    about: str
    width: int  # in millimetres, unless another is asked for


FIGURES = {
    "map": FigureKind("The map of the themes", PAGE_MM),
    "trends": FigureKind("Themes over time", COLUMN_MM),
    "heatmap": FigureKind("A heat map of themes against a focus", PAGE_MM),
    "gap": FigureKind("A gap map of one focus against another", PAGE_MM),
    "prisma": FigureKind("The PRISMA 2020 flow diagram", PAGE_MM),
    "recall": FigureKind("The recall curve", COLUMN_MM),
}


class NothingToDrawError(ThematicError):
    """The records lack what a figure shows, such as dates or decisions."""


@dataclass(frozen=True)
class Brief:
    catalog: Catalog
    seen: Seen
    numbers: Numbers | None = None  # None is all of them
    name: str = ""  # of that selection
    themes: Sequence[str] = ()  # the ids of the lines of the trends, or the rows of the heat map
    level: str | None = None  # whose themes stand in for those
    focus: str = ""
    rows: str = ""  # the gap map's other focus
    colour: str = ""  # what the map's colours show: see `shading`
    width: float | None = None  # in millimetres
    job: Job = field(default_factory=Job)

    @property
    def records(self) -> Numbers:
        return self.catalog.corpus.numbers if self.numbers is None else self.numbers

    @property
    def labelling(self) -> Labelling:
        """Decisions and tags are foci too: the team's, if those were asked for."""
        return Labelling(self.catalog, self.seen.columns)

    def chosen_themes(self) -> list[tuple[Summary, Theme]]:
        """The level's, or those named, or else the Overview's, as they are among the chosen records."""
        catalog = self.catalog
        if self.level:
            rows = catalog.summaries(self.level)
        elif self.themes:
            rows = list(map(catalog.summary, dict.fromkeys(self.themes)))
        else:
            groups = catalog.summaries(OVERVIEW)
            rows = groups if len(groups) > 1 else [row for row in catalog.summaries(THEMES) if not row.parent]
        if not rows:
            catalog.require_built()
        if not (chosen := themes_among(catalog, rows, self.numbers)):
            raise NothingToDrawError("No theme holds any of these records.")
        return chosen


def figure_kind(text: str) -> str:
    name = "".join(filter(str.isalpha, text.lower()))
    if name not in FIGURES:
        raise NotFoundError(f"There is no figure '{text}'. The figures are {', '.join(FIGURES)}.")
    return name
