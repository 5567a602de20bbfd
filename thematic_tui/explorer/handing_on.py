"""The ways out of the explorer: reviewing, exporting and copying."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from engine.levels.model import THEMES
from engine.themes.model import Theme
from thematic_tui.explorer.panes import Panes
from thematic_tui.explorer.status import counted

if TYPE_CHECKING:
    from engine.themes.pubmed import PubMedQuery


class HandingOn(Panes):
    def action_review(self) -> None:
        chosen = self.chosen_records()
        at = self.record if self.pane in (self.documents, self.reader) else None
        self.review(chosen, at if at is not None and at in chosen.members else None)

    def review(self, theme: Theme, at: int | None = None) -> None:
        from thematic_tui.screens.review import ReviewScreen

        self.open(ReviewScreen(self.project, theme, self.focus_name, at=at), lambda _: self.reload())

    def action_export(self) -> None:
        from thematic_tui.screens.export import open_export

        level = self.level if any(level.name == self.level for level in self.catalog.levels()) else THEMES
        open_export(self, self.project, self.chosen_records(), self.catalog, level, self.focus_name)

    def action_duplicates(self) -> None:
        from thematic_tui.screens.duplicates import DuplicatesScreen

        self.app.push_screen(DuplicatesScreen(self.project), lambda _: self.reload())

    def action_copy(self) -> None:
        records, chosen, number = self.project.records, self.chosen_records(), self.record
        record = records.get(number)
        terms = (self.labels.described(self.theme) or self.theme).terms
        texts: dict[str, tuple[str, Callable[[], str]]] = {
            "This record's id": ("id", lambda: record.id),
            "This record's title and abstract": (
                "record",
                lambda: f"{record.title}\n\n{record.abstract}".strip(),
            ),
            f"The ids of {counted(len(chosen.members), 'record')}": (
                "ids",
                lambda: "\n".join(records.ids(chosen.members)),
            ),
            "The theme's terms, with alpha and weight": (
                "terms",
                lambda: "\n".join(f"{term.alpha:10.2f} {term.weight:6.2f}  {term.term}" for term in terms),
            ),
        }

        def copy(title: str) -> None:
            if title in texts:
                self._copy_text(title, texts[title][1](), texts[title][0])
            else:
                self.action_pubmed_query()

        self.choose("Copy", [(title, title) for title in (*texts, "The theme as a PubMed query")], copy)

    def action_pubmed_query(self) -> None:
        theme = self.labels.described(self.theme) or self.theme

        def show(made: PubMedQuery) -> None:
            remark = f"Finds {made.found:,} here: precision {made.precision:.0%}, recall {made.recall:.0%}"
            self._copy_text(f"PubMed query for {theme.name}", made.query, "query", remark)

        self.run_job(
            "Making a query", lambda _: self.project.searching.pubmed_query(theme), show, lane="search"
        )

    def _copy_text(self, title: str, text: str, stem: str, remark: str = "") -> None:
        from thematic_tui.screens.copy import CopyScreen

        self.open(CopyScreen(title, text, f"{stem}.txt", remark))
