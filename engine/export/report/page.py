"""What the report's templates are given. The review is read only as the request may see it."""

from datetime import date
from importlib.metadata import PackageNotFoundError, version
from platform import python_version
from typing import Any, TextIO
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from engine.export.report.cards import ReportCard, cards
from engine.export.report.pictures import pictures
from engine.export.request import Request
from engine.export.tables import chosen_themes
from engine.figures.text import harmless
from engine.levels.model import OVERVIEW
from engine.review import tables
from engine.review.methods import methods
from engine.review.prisma import prisma
from engine.review.searches import searches
from engine.themes.trends import Timeline

_FOCI, _LABELS, _OVERVIEW_ROWS = 6, 3, 40  # what fits across a page, in a cell, and down a few pages
_LEAST_LABELLED = 0.2  # the share of the rows that a focus must label to earn a column
_LIBRARIES = {"NumPy": "numpy", "SciPy": "scipy", "Numba": "numba", "scikit-learn": "scikit-learn"}


def write_report(request: Request, file: TextIO) -> int:
    catalog, corpus = request.themes, request.snapshot.corpus
    chosen = chosen_themes(request) if catalog.built else []
    themes = cards(request, chosen)
    page = _environment().get_template("page.html.jinja")
    text = page.render(
        catalog=catalog,
        selection=request.name,
        selected=None if request.numbers is None else len(request.numbers),
        records=len(corpus),
        today=date.today().isoformat(),
        count=len(chosen),
        cards=themes,
        spans=catalog.timeline.spans
        if request.numbers is None
        else Timeline(corpus.years[request.numbers]).spans,
        overview=_overview(request, themes) if themes else None,
        figures=pictures(request, of_themes=bool(themes), of_review=bool(request.seen.reviewers)),
        review=_review(request),
        flow=prisma(request.seen).whole,
        searches=searches(request.seen),
        version=_version("thematic"),
        libraries={"Python": python_version()} | {name: _version(key) for name, key in _LIBRARIES.items()},
    )
    file.write(harmless(text))
    return len(chosen)


def address(doi: str, pmid: str) -> str:
    """A record's own page, or "" if it has none."""
    if doi.startswith("10."):
        return f"https://doi.org/{quote(doi)}"
    return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/" if pmid.isdecimal() else ""


def _review(request: Request) -> dict[str, Any] | None:
    seen = request.seen
    if not seen.reviewers:
        return None
    return {
        "methods": methods(seen),
        "studies": tables.included_studies(seen, request.numbers),
        "charted": list(seen.charted()),
        "exclusions": tables.full_text_exclusions(seen, request.numbers),
    }


def _overview(request: Request, themes: list[ReportCard]) -> dict[str, Any] | None:
    """The Overview's groups, or else the first themes, against the foci that label most of them."""
    groups = chosen_themes(request, OVERVIEW) or [(card.row, card.theme) for card in themes[:_OVERVIEW_ROWS]]
    labelling, columns = request.snapshot.labelling(request.themes), dict[str, list[list[str]]]()
    labelling.prepare(request.job)
    for focus in labelling.foci():
        if focus.kind not in ("field", "column", "review") and len(columns) < _FOCI:
            cells = [labelling.labels(theme.members, focus.name, _LABELS) for _, theme in groups]
            if sum(map(bool, cells)) >= _LEAST_LABELLED * len(groups):
                columns[focus.name] = [[label.label for label in cell] for cell in cells]
    return {"rows": [row for row, _ in groups], "columns": columns} if columns else None


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "(version unknown)"


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["n"] = "{:,}".format
    environment.globals |= {"address": address, "zip": zip}
    return environment
