"""The report's themes, as a tree that folds open."""

from math import exp
from typing import NamedTuple

from engine.catalog.chosen import themes_among
from engine.export.request import Request
from engine.records import Record
from engine.themes.model import Summary, Term, Theme
from engine.themes.spellings import fold

_TERMS, _RECORDS = 8, 5


class ReportCard(NamedTuple):
    row: Summary
    theme: Theme
    growth: float | None  # as a factor
    terms: list[Term]
    records: list[Record]
    decided: int
    included: int
    children: list["ReportCard"]


def cards(request: Request, chosen: list[tuple[Summary, Theme]]) -> list[ReportCard]:
    """Those of the chosen that lie under no other of them, each with what lies under it."""
    catalog, seen, known = request.themes, request.seen, {row.id: (row, theme) for row, theme in chosen}
    shown: set[str] = set()

    def card(row: Summary, theme: Theme) -> ReportCard:
        request.job.report("Writing the report", min(len(shown), len(chosen)), len(chosen))
        shown.add(row.id)
        below = themes_among(catalog, catalog.children(row.id), request.numbers)
        batches = catalog.corpus.batches(theme.members[:_RECORDS])
        return ReportCard(
            row,
            theme,
            None if row.growth is None else exp(row.growth),
            [concept.terms[0] for concept in fold(theme.terms)[:_TERMS]],
            [record for _, records in batches for record in records],
            *seen.progress(theme.members),
            [card(*known.get(child.id, (child, part))) for child, part in below],
        )

    tops = [card(row, theme) for row, theme in chosen if row.parent not in known]
    return tops + [card(row, theme) for row, theme in chosen if row.id not in shown]
