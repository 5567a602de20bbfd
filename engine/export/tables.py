"""Decisions and themes as tables: headers, and a list of rows."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from engine.errors import ThematicError
from engine.labels.model import GENERAL
from engine.review.decisions import TEAM, Verdict
from engine.review.exchange import SETTLED
from engine.themes.model import Summary, Theme

if TYPE_CHECKING:
    from engine.export.formats import Request

Table: TypeAlias = tuple[list[str], list[list[object]]]
_NAMED = ["id", "name", "records"]
_TERMS_IN_A_CELL, _LABEL_COLUMNS = 10, 100


def chosen_themes(request: Request, level: str | None = None) -> list[tuple[Summary, Theme]]:
    """The level's rows. Of a selection, those that hold any of it, by how much they hold."""
    catalog = request.themes
    rows = catalog.summaries(level or request.level)
    if not rows:
        catalog.require_built()
    themes = [(row, catalog.theme(row.id)) for row in rows]
    if request.numbers is None:
        return themes
    selected = np.zeros(request.project.records.capacity, bool)
    selected[request.numbers] = True
    held = {row.id: int(selected[theme.members].sum()) for row, theme in themes}
    return sorted((pair for pair in themes if held[pair[0].id]), key=lambda pair: -held[pair[0].id])


def decisions(request: Request) -> Table:
    """A row for each record, reviewer and stage. The tags are headed `labels`, as readers index `tags`."""
    reviewing, records = request.reviewing, request.project.records
    ledger = reviewing.ledger
    rows: list[list[object]] = []
    names = [*ledger.reviewers(), TEAM] if request.team else [reviewing.reviewer]
    spoken = reviewing.spoken_of(team=request.team)
    for numbers, batch in records.batches(request.records[np.isin(request.records, spoken)]):
        for number, record in zip(numbers.tolist(), batch, strict=True):
            # A row with no text at all would not be read back.
            cited = [record.id, record.pmid, record.doi, record.title or record.abstract[:80], record.year]
            for name in names:
                said = ledger.remarks(name, number)
                for stage, verdict in (said.verdicts or ({"": Verdict()} if said else {})).items():
                    when = datetime.fromtimestamp(verdict.time, UTC).isoformat() if verdict.time else ""
                    decided = [stage, verdict.decision, verdict.reason, "yes" * verdict.bulk, when]
                    rows.append([*cited, name or SETTLED, *decided, "; ".join(said.tags), said.note])
    headers = "id pmid doi title year reviewer stage decision reason bulk decided_at labels note"
    return headers.split(), rows


def themes(request: Request) -> Table:
    from engine.themes.spellings import fold

    reviewing = request.reviewing
    return [*_NAMED, "core", "growth", "decided", "included", "starred", "themes", "terms", "note"], [
        [
            *(row.id, row.name, row.size, row.core, round(float(np.exp(row.growth)), 2)),
            *reviewing.progress(theme.members),
            *("yes" * row.starred, "; ".join(row.children)),
            "; ".join(concept.label for concept in fold(theme.terms)[:_TERMS_IN_A_CELL]),
            row.note,
        ]
        for row, theme in chosen_themes(request)
    ]


def terms(request: Request) -> Table:
    return ["id", "name", "term", "alpha", "weight"], [
        [row.id, row.name, term.term, round(float(term.alpha), 2), round(float(term.weight), 2)]
        for row, theme in chosen_themes(request)
        for term in theme.terms
    ]


def years(request: Request) -> Table:
    """Records in each year. Of a selection, only its own are counted."""
    dated, numbers = request.project.records.years(), request.records
    known = np.unique(dated[numbers])
    if not known.any():
        raise ThematicError("None of these records has a year.")
    selected = np.zeros(len(dated), bool)
    selected[numbers] = True
    rows: list[list[object]] = []
    for row, theme in chosen_themes(request):
        members = theme.members[selected[theme.members]]
        counts = np.bincount(np.searchsorted(known, dated[members]), minlength=len(known))
        rows.append([row.id, row.name, len(members), *counts.tolist()])
    return [*_NAMED, *(str(year or "no year") for year in known.tolist())], rows


def labels(request: Request) -> Table:
    """How many of each theme's records have each of the focus's leading labels."""
    rows, labelling = [row for row, _ in chosen_themes(request)], request.project.labelling
    heat_map = labelling.heat_map(request.focus or GENERAL, rows, _LABEL_COLUMNS, request.themes)
    return heat_map.table("documents")


TABLES: dict[str, Callable[[Request], Table]] = {
    table.__name__: table for table in (decisions, themes, terms, years, labels)
}
