"""Searching the records and the themes, and selecting by year or by decision."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.text import Text

from engine.errors import NotFoundError, ThematicError
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.explorer.panes import Panes
from thematic_tui.explorer.shelf import FOUND, selection
from thematic_tui.explorer.status import counted
from thematic_tui.keys import key_for, with_keys
from thematic_tui.widgets.charts import bar

if TYPE_CHECKING:
    from engine.services.searching import Selection

_FILTER = re.compile(r'(?:^|\s)(years?|journal|type):("[^"]*"?|\S+)', re.IGNORECASE)
_SYNTAX = 'Words, "a phrase", prefix*, AND, OR, NOT and brackets.'
_BAR = 40


def parse_search(text: str) -> Selection:
    """A query, less any `year:`, `journal:` and `type:` filters in it."""
    from engine.services.searching import year_range

    filters = {name.lower().rstrip("s"): value.strip('"') for name, value in _FILTER.findall(text)}
    return {
        "match": _FILTER.sub(" ", text).strip() or None,
        "years": year_range(filters["year"]) if "year" in filters else None,
        "journal": filters.get("journal"),
        "publication_type": filters.get("type"),
    }


class Finding(Panes):
    _last_search = ""
    _last_theme_search = ""

    def action_find_records(self) -> None:
        hint = f'{_SYNTAX}\nFilters: year:1990-1995 journal:"Lancet" type:review\nOr one PMID, DOI or id.'
        self.ask_for_text("Find records", self._find_records, value=self._last_search, hint=hint)

    def action_find_themes(self) -> None:
        hint = f"{_SYNTAX}\nThemes are ranked by the alpha of the terms that match."
        self.ask_for_text(
            "Find themes by their terms", self._find_themes, value=self._last_theme_search, hint=hint
        )

    def action_themes_with(self) -> None:
        entry = self.terms.current if self.pane is self.terms else None
        if entry and entry.label:
            self._themes_for_label(entry.text, self.focus_name)
        elif entry and entry.terms:
            self._senses(entry.text)
        else:
            hint = "A drug, disease, gene or other label, by any of its names; or any term."
            self.ask_for_text(
                "Which themes go with…", lambda text: self._themes_for_label(text, None), hint=hint
            )

    def action_years(self) -> None:
        from engine.services.searching import year_range

        chosen = self.chosen_records()

        def select(text: str) -> None:
            first, last = year_range(text)
            years = self.project.records.years()[chosen.members]
            kept = (years >= first) & (years <= last)
            self._select(selection(f"{chosen.name}, {text}", chosen.members[kept], chosen.scores[kept]))

        self.ask_for_text(
            f"Years of {chosen.name}",
            select,
            hint="1991, 1990-1995, 1990- or -1995.",
        )

    def action_trend(self) -> None:
        theme, years = self.theme, self.project.records.years()
        own = Counter(years[theme.members].tolist())
        everything = np.bincount(
            years[self.catalog.records if self.catalog.id else self.project.records.numbers()]
        )
        if not (dated := sorted(filter(None, own))):
            raise ThematicError("These records have no years.")
        most = max(own[year] for year in dated)
        lines = [styled("year  records  of the year's", "quiet")]
        for year in range(dated[0], dated[-1] + 1):
            if year < len(everything) and everything[year]:
                figures = f"{year}  {own[year]:>7,}  {own[year] / everything[year]:>13.1%}  "
                lines.append(Text.assemble(figures, styled(bar(own[year] / most, _BAR), "accent")))
        self.tell(theme.name, Text("\n").join(lines))

    def _select(self, theme: Theme) -> None:
        if not len(theme.members):
            raise ThematicError(f"No record matches: {theme.name}")
        self.jump_to_selection(theme)
        self.say(f"{counted(len(theme.members), 'record')}. {key_for('screen.back')} goes back.")

    def _find_records(self, text: str) -> None:
        project, within = self.project, self.catalog.records if self.catalog.id else None
        self._last_search = text

        def find(_job: object) -> Theme:
            numbers, scores = project.searching.ranked(**parse_search(text))
            named = project.records.numbers_of([text])
            if named[0] >= 0 and named[0] not in numbers:
                numbers, scores = np.append(named, numbers), np.append(scores.max(initial=0), scores)
            kept = slice(None) if within is None else np.isin(numbers, within)
            found = selection(f"Search: {text}", numbers[kept], scores[kept])
            return replace(found, recipe={"match": _FILTER.sub(" ", text)})

        self.run_job("Searching", find, self._select, lane="search", replace=True)

    def _find_themes(self, text: str) -> None:
        self._last_theme_search = text

        def find() -> dict[str, str]:
            found = self.project.searching.themes(text, catalog=self.catalog, hidden=self.shelf.show_hidden)
            return {row.id: f"{score:.2f}" for row, score in found}

        self._list_found(f"Themes matching {text}", find)

    def _themes_for_label(self, text: str, focus: str | None) -> None:
        def find(_job: object) -> Any:
            try:
                return self.project.labelling.themes_for(text, focus, catalog=self.catalog)
            except NotFoundError:
                return None

        def show(found: Any) -> None:
            if found is None:
                self._senses(text)
                return
            facts = {
                row.id: f"{label.documents:,} ({label.share:.0%}) ×{label.lift:.0f}"
                for row, label in found.themes
            }
            self._show_found(f"Themes that go with {found.label}", facts)
            self.choose_focus(found.focus)
            self.say(
                with_keys("Match: the theme's records that have it, and the lift. {screen.back} goes back.")
            )

        self.run_job("Searching", find, show, lane="search", replace=True)

    def _senses(self, term: str) -> None:
        def find() -> dict[str, str]:
            return {
                sense.theme.id: f"alpha {sense.alpha:,.0f}" for sense in self.project.searching.senses(term)
            }

        self._list_found(f"Themes with the term {term}", find)

    def _list_found(self, title: str, find: Any) -> None:
        self.run_job(
            "Searching",
            lambda _: find(),
            lambda found: self._show_found(title, found),
            lane="search",
            replace=True,
        )

    def _show_found(self, title: str, found: dict[str, str]) -> None:
        if not found:
            raise ThematicError(f"There are no {title[0].lower()}{title[1:]}.")
        self.shelf.found_title, self.shelf.found = title, found
        self.jump(FOUND)
        self.say(f"{counted(len(found), 'theme')}. {key_for('screen.back')} goes back.")
