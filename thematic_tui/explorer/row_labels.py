"""Labels and terms for what is on show. Those that are not stored are worked out in the background."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from engine.jobs import Job
from engine.labels.model import GENERAL, NO_SUPPORT, Label
from engine.themes.model import Summary, Theme
from thematic_tui.colours import styled
from thematic_tui.widgets.rows import Cell

if TYPE_CHECKING:
    from thematic_tui.explorer.panes import Panes

T = TypeVar("T")
_LISTED, _IN_A_ROW = 100, 5
_AT_ONCE = 5000  # records that can be labelled between two keys


class RowLabels:
    def __init__(self, panes: Panes) -> None:
        self._panes, self._project = panes, panes.project
        self._known: dict[Hashable, Any] = {}  # None while it is being worked out

    @property
    def reviewed(self) -> bool:
        reviewing = self._project.reviewing
        return bool(reviewing.ledger.reviewers() and reviewing.progress(self._project.records.numbers())[0])

    def forget(self) -> None:
        self._known = {}

    def cells(self, rows: list[Summary]) -> list[Cell]:
        panes = self._panes
        if not self.ready():
            return [_cell(None)] * len(rows)
        names: dict[str, list[str] | None] = {**self.stored(rows)}
        for row in rows:
            if row.id not in names:
                labels = self.of(panes.shelf.theme(row.id))
                names[row.id] = None if labels is None else [label.label for label in labels[:_IN_A_ROW]]
        return [_cell(names[row.id]) for row in rows]

    def stored(self, rows: list[Summary]) -> dict[str, list[str]]:
        """By id, the labels of those rows that need no working out."""
        ids = [row.id for row in rows if self._is_built(row)] if self.ready() else []
        found = (
            self._project.labelling.row_labels(ids, self._panes.focus_name, self._panes.catalog)
            if ids
            else []
        )
        return dict(zip(ids, found, strict=True))

    def of(self, theme: Theme) -> list[Label] | None:
        labelling, focus, catalog = self._project.labelling, self._panes.focus_name, self._panes.catalog
        if not self.ready():
            return None
        if focus == GENERAL and len(theme.members) == len(self._project.records):
            return []  # no word sets the collection apart from itself
        if focus != GENERAL and len(theme.members) <= _AT_ONCE:
            return labelling.labels(theme.members, focus, _LISTED, catalog)
        return self._later(
            (theme.id, focus), lambda _: labelling.labels(theme.members, focus, _LISTED, catalog)
        )

    def described(self, theme: Theme) -> Theme | None:
        """The theme with its terms."""
        if theme.terms or theme.kind != "selection" or len(theme.members) in (0, len(self._project.records)):
            return theme
        describe = self._project.indexing.describe
        return self._later(
            theme.id, lambda _: replace(theme, terms=describe(theme.members, theme.name).terms)
        )

    def ready(self) -> bool:
        """Whether the focus has been matched. If not, that is begun."""
        labelling = self._project.labelling
        if labelling.is_ready(self._panes.focus_name):
            return True
        self._later(
            "matching", lambda job: labelling.summarise(job, self._panes.catalog), "Matching the foci"
        )
        return False

    def _is_built(self, theme: Summary) -> bool:
        return theme.kind != "selection" and self._panes.shelf.is_stored(theme.id) and theme.id[0] != "M"

    def _later(self, key: Hashable, work: Callable[[Job], T], name: str = "") -> T | None:
        known, panes = self._known, self._panes

        def arrived(result: T) -> None:
            known[key] = result
            panes.themes.reload()
            if not len(panes.terms.rows.values):
                panes.show_terms()

        if key not in known:
            known[key] = None
            panes.run_job(name, work, arrived, lane="labels", quiet=not name)
        return known[key]


def _cell(names: list[str] | None) -> Cell:
    if names is None:
        return styled("…", "quiet")
    return " · ".join(names) or styled(NO_SUPPORT, "quiet")
