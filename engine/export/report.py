"""One self-contained HTML page: the themes, their labels, the PRISMA counts and the methods."""

from __future__ import annotations

import re
from datetime import date
from importlib.metadata import PackageNotFoundError, version
from platform import python_version
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from engine.arrays import Array
from engine.export.tables import chosen_themes
from engine.labels.model import FIELDS
from engine.levels.model import OVERVIEW
from engine.review.decisions import STAGES
from engine.review.stopping import pace
from engine.themes.model import Summary, Theme
from engine.themes.spellings import fold

if TYPE_CHECKING:
    from engine.export.formats import Request

_TERMS, _TITLES, _FOCI, _OVERVIEW_ROWS, _CURVE_POINTS = 10, 3, 6, 40, 200
_LIBRARIES = {"NumPy": "numpy", "SciPy": "scipy", "Numba": "numba", "scikit-learn": "scikit-learn"}
# HTML escaping leaves these alone: controls, and marks that would reverse the text around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def write_report(request: Request, file: TextIO) -> int:
    project, catalog, reviewing = request.project, request.themes, request.reviewing
    chosen = chosen_themes(request) if catalog.built else []
    themes: list[dict[str, Any]] = []
    for row, theme in chosen:
        request.job.report("Writing the report", len(themes), len(chosen))
        themes.append(_theme(request, row, theme))
    found, sample = reviewing.tracking.curve(), reviewing.tracking.sample()
    page = _environment().get_template("report.html.jinja")
    text = page.render(
        title=catalog.name,
        selection=request.name,
        selected=None if request.numbers is None else len(request.numbers),
        records=len(project.records),
        today=date.today().isoformat(),
        catalog=catalog,
        themes=themes,
        overview=_overview(request, [row for row, _ in chosen]) if chosen else None,
        flow=reviewing.tracking.flow(),
        sources=project.importing.sources(),
        reviewer=reviewing.reviewer,
        team=reviewing.team,
        queued=reviewing.ledger.queued(),
        stages=STAGES,
        curve=_curve(found),
        pace=pace(found),
        sample=sample and sample.statement(),
        version=_version("thematic"),
        libraries={"Python": python_version()} | {name: _version(key) for name, key in _LIBRARIES.items()},
    )
    file.write(_UNSAFE.sub("\ufffd", text))
    return len(themes)


def _theme(request: Request, row: Summary, theme: Theme) -> dict[str, Any]:
    decided, included = request.reviewing.progress(theme.members)
    return {
        "row": row,
        "concepts": fold(theme.terms)[:_TERMS],
        "headlines": request.project.records.headlines(theme.members[:_TITLES]),
        "decided": decided,
        "included": included,
    }


def _overview(request: Request, rows: list[Summary]) -> Any:
    """The Overview's groups, or else the first themes, against the foci that label most of them."""
    labelling = request.project.labelling
    labelling.prepare(request.job)
    groups = [row for row, _ in chosen_themes(request, OVERVIEW)] or rows[:_OVERVIEW_ROWS]
    foci = [focus.name for focus in labelling.foci() if focus.name not in FIELDS]
    whole = labelling.overview(groups, foci, catalog=request.themes)
    labelled = {name: sum(bool(cells[at]) for cells in whole.cells) for at, name in enumerate(whole.foci)}
    kept = [name for name in foci if labelled[name] * 5 >= len(groups)][:_FOCI]
    return labelling.overview(groups, kept, catalog=request.themes) if kept else None


def _curve(found: Array) -> dict[str, Any] | None:
    """The recall curve's points, in a box of 100 by 100."""
    if not len(found) or not found[-1]:
        return None
    at = np.unique(np.linspace(0, len(found) - 1, _CURVE_POINTS).astype(int))
    points = zip(100 * (at + 1) / len(found), 100 - 100 * found[at] / found[-1], strict=True)
    return {"points": " ".join(f"{x:.1f},{y:.1f}" for x, y in points), "read": len(found), "found": found[-1]}


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "(version unknown)"


def _environment() -> Environment:
    loader = PackageLoader("engine.export", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["n"] = "{:,}".format
    environment.filters["day"] = lambda time: date.fromtimestamp(time).isoformat()
    return environment
