"""Decisions and themes as tables: headers, and a list of rows."""

from collections.abc import Callable
from math import exp
from typing import TypeAlias

import numpy as np

from engine.catalog.chosen import themes_among
from engine.catalog.labelling import Labelling
from engine.errors import ThematicError
from engine.export.request import Request
from engine.labels.model import GENERAL
from engine.review import tables as review_tables
from engine.review.decisions import STAGES
from engine.themes.model import Summary, Theme

Table: TypeAlias = tuple[list[str], list[list[object]]]
_NAMED = ["id", "name", "records"]
_TERMS_IN_A_CELL, _LABEL_COLUMNS = 10, 100


def chosen_themes(request: Request, level: str | None = None) -> list[tuple[Summary, Theme]]:
    """The level's rows. Of a selection, those that hold any of it, cut down to it, by how much they hold."""
    catalog = request.themes
    rows = catalog.summaries(level or request.level)
    if not rows:
        catalog.require_built()
    return themes_among(catalog, rows, request.numbers)


def themes(request: Request) -> Table:
    """`decided` and `included` go by the later stage that a record has a decision at."""
    from engine.themes.spellings import fold

    seen = request.seen
    more = ["core", "growth", "decided", "included", "starred", "themes", "terms", "note", "parent"]
    more += [f"{stage}_{count}" for stage in ("abstract", "full_text") for count in ("decided", "included")]
    return [*_NAMED, *more], [
        [
            *(row.id, row.name, row.size, row.core, "" if row.growth is None else round(exp(row.growth), 2)),
            *seen.progress(theme.members, None),
            *("yes" if row.starred else "", "; ".join(row.children)),
            "; ".join(concept.label for concept in fold(theme.terms)[:_TERMS_IN_A_CELL]),
            *(row.note, row.parent or ""),
            *(count for stage in STAGES for count in seen.progress(theme.members, stage)),
        ]
        for row, theme in chosen_themes(request)
    ]


def terms(request: Request) -> Table:
    return ["id", "name", "term", "alpha", "weight", "text", "share"], [
        [
            *(row.id, row.name, term.term, round(float(term.alpha), 2), round(float(term.weight), 2)),
            *(term.text, round(float(term.share), 3) or ""),
        ]
        for row, theme in chosen_themes(request)
        for term in theme.terms
    ]


def years(request: Request) -> Table:
    """Records in each year."""
    dated = request.snapshot.corpus.years
    known = np.unique(dated[request.records])
    if not known.any():
        raise ThematicError("None of these records has a year.")
    rows: list[list[object]] = []
    for row, theme in chosen_themes(request):
        counts = np.bincount(np.searchsorted(known, dated[theme.members]), minlength=len(known))
        rows.append([row.id, row.name, row.size, *counts.tolist()])
    return [*_NAMED, *(str(year or "no year") for year in known.tolist())], rows


def labels(request: Request) -> Table:
    """How many of each theme's records have each of the focus's leading labels."""
    rows, labelling = (
        [row for row, _ in chosen_themes(request)],
        Labelling(request.themes, request.seen.columns),
    )
    heat_map = labelling.heat_map(request.focus or GENERAL, rows, _LABEL_COLUMNS, within=request.numbers)
    return heat_map.table("documents")


def mentions(request: Request) -> Table:
    numbers = request.snapshot.corpus.numbers if request.numbers is None else request.numbers
    headers, rows = request.snapshot.labelling().mentions(numbers, request.focus, request.job)
    return headers, list(map(list, rows))


def _of_review(table: Callable[..., Table]) -> Callable[[Request], Table]:
    return lambda request: table(request.seen, request.numbers)


TABLES: dict[str, Callable[[Request], Table]] = {
    "themes": themes,
    "terms": terms,
    "years": years,
    "labels": labels,
    "mentions": mentions,
    "decisions": _of_review(review_tables.decisions),
    "studies": _of_review(review_tables.included_studies),
    "exclusions": _of_review(review_tables.full_text_exclusions),
    "searches": _of_review(review_tables.searches),
}
