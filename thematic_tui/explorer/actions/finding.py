"""Searching the records and the themes, and selecting by year."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.errors import NotFoundError, ThematicError
from engine.jobs import Job
from engine.themes.model import Theme
from thematic_tui.explorer.effects import Ask, Outcome, Run, Say, named
from thematic_tui.explorer.shelf import FOUND, Shelf, selection
from thematic_tui.explorer.state import Place, State
from thematic_tui.keys import key_for
from thematic_tui.text import counted

_SYNTAX = 'Words, "a phrase", prefix*, AND, OR, NOT and brackets.'


class FoundThemes(NamedTuple):
    title: str
    matches: dict[str, str]  # by id, what each matched
    focus: str = ""  # that of the label that they go with
    notes: Sequence[str] = ()


def find_records(state: State) -> Ask:
    hint = (
        f"{_SYNTAX} Quotes keep synonyms out.\n"
        "Filters: year:1990-1995 type:review, or any COLUMN:VALUE.\nOr a PMID, DOI or id."
    )
    return Ask("Find records", _find_records, hint, state.last_search)


def _find_records(state: State, text: str) -> Outcome:
    def find(now: State, _job: Job) -> tuple[Theme, Sequence[str]]:
        found, within = now.shelf.snapshot.ranked(match=text), now.shelf.within
        kept = slice(None) if within is None else np.isin(found.numbers, within)
        theme = selection(f"Search: {text}", found.numbers[kept], found.scores[kept])
        return replace(theme, recipe={"match": text}), found.notes

    return state.but(last_search=text), Run(
        "Searching", find, lambda now, found: _select(now, *found), "search", replace=True
    )


def years(state: State) -> Ask:
    from engine.corpus.query.filters import year_range

    chosen = state.chosen_records()

    def select(now: State, text: str) -> Outcome:
        first, last = year_range(text)
        dates = now.shelf.corpus.years[chosen.members]
        kept = (dates >= first) & (dates <= last)
        return _select(now, selection(f"{chosen.name}, {text}", chosen.members[kept], chosen.scores[kept]))

    return Ask(f"Years of {chosen.name}", select, "1991, 1990-1995, 1990- or -1995.")


def _select(state: State, theme: Theme, notes: Sequence[str] = ()) -> Outcome:
    if not len(theme.members):
        raise ThematicError(" ".join([f"No record matches: {theme.name}.", *notes]))
    said = f"{counted(len(theme.members), 'record')}. {key_for('screen.back')} goes back."
    return state.in_selection(theme), Say(" ".join([said, *notes]))


def find_themes(state: State) -> Ask:
    def search(now: State, text: str) -> Outcome:
        return now.but(last_theme_search=text), _search(lambda shelf: _matching(shelf, text))

    hint = f"{_SYNTAX}\nThemes are ranked by the alpha of the terms that match."
    return Ask("Find themes by their terms", search, hint, state.last_theme_search)


def themes_with(state: State) -> Outcome:
    if state.entries and (entry := state.entry):
        if entry.label:
            return _search(lambda shelf: _with_label(shelf, entry.text, state.focus))
        if entry.terms:
            return _search(lambda shelf: _with_term(shelf, entry.text))
    hint = "A drug, disease, gene or other label, by any of its names; or any term."
    return Ask("Which themes go with…", lambda _, text: _search(lambda shelf: _with_label(shelf, text)), hint)


def _matching(shelf: Shelf, query: str) -> FoundThemes:
    from engine.catalog import searching

    found = searching.themes(shelf.catalog, query, hidden=shelf.show_hidden)
    return FoundThemes(
        f"Themes matching {query}",
        {row.id: f"{score:.2f}" for row, score in found},
        notes=searching.notes(shelf.catalog, query),
    )


def _with_term(shelf: Shelf, term: str) -> FoundThemes:
    from engine.catalog import searching

    senses = searching.senses(shelf.catalog, term)
    return FoundThemes(
        f"Themes with the term {term}", {each.theme.id: f"alpha {each.alpha:,.0f}" for each in senses}
    )


def _with_label(shelf: Shelf, text: str, focus: str | None = None) -> FoundThemes:
    try:
        found = shelf.labelling.themes_for(text, focus)
    except NotFoundError:
        return _with_term(shelf, text)
    matches = {
        row.id: f"{label.documents:,} ({label.share:.0%}) ×{label.lift:.0f}" for row, label in found.themes
    }
    return FoundThemes(f"Themes that go with {found.label}", matches, found.focus)


def _search(find: Callable[[Shelf], FoundThemes]) -> Run:
    def show(state: State, found: FoundThemes) -> Outcome:
        if not found.matches:
            raise ThematicError(f"There are no {found.title[0].lower()}{found.title[1:]}.")
        shelf = replace(state.shelf, found=found.matches, found_title=found.title)
        state = state.but(shelf=shelf).jumped(Place(FOUND, (next(iter(found.matches)),)))
        said = counted(len(found.matches), "theme")
        if found.focus:
            state = state.under_focus(found.focus)
            said = "Match: the theme's records that have it, and the lift"
        return state, Say(" ".join([f"{said}. {key_for('screen.back')} goes back.", *found.notes]))

    return Run("Searching", lambda state, _: find(state.shelf), show, "search", replace=True)


ACTIONS = named(find_records, find_themes, themes_with, years)
