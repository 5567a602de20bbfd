"""The ways out of the explorer: reviewing, exporting and copying."""

from collections.abc import Callable

from engine.levels.model import THEMES
from engine.themes.model import Theme
from thematic_tui.explorer.effects import Action, Choose, Lend, Open, named
from thematic_tui.explorer.state import State
from thematic_tui.text import counted


def review(state: State) -> Open:
    chosen, (*_, record, pane) = state.chosen_records(), state.place
    on_one = pane in ("documents", "reader") and record in chosen.members
    return screening(state, chosen, record if on_one else None)


def screen_all(state: State) -> Open:
    return screening(state, state.shelf.theme(state.shelf.all_id))


def screening(state: State, theme: Theme, at: int | None = None) -> Open:
    from thematic_tui.screens.review.screen import ReviewScreen

    return Open(ReviewScreen(state.project, theme, state.focus, at=at))


def export(state: State) -> Lend:
    from thematic_tui.screens.export import open_export

    catalog, chosen = state.shelf.catalog, state.chosen_records()
    level = state.place.level if state.place.level in state.shelf.levels else THEMES
    marked = [each for each in state.marked_themes if catalog.has(each)]
    return Lend(
        lambda screen: open_export(screen, state.project, chosen, catalog, level, state.focus, marked)
    )


def duplicates(state: State) -> Open:
    from thematic_tui.screens.duplicates import DuplicatesScreen

    return Open(DuplicatesScreen(state.project))


def copy(state: State) -> Choose:
    records, members, terms = state.shelf.corpus, state.chosen_records().members, state.theme.terms
    record = records.get(state.record)

    def option(title: str, stem: str, text: Callable[[], str]) -> tuple[str, Action]:
        return title, lambda _: _copying(title, text(), stem)

    options = [
        option("This record's id", "id", lambda: record.id),
        option("This record's title and abstract", "record", f"{record.title}\n\n{record.abstract}".strip),
        option(
            f"The ids of {counted(len(members), 'record')}", "ids", lambda: "\n".join(records.ids(members))
        ),
        option(
            "The theme's terms, with alpha and weight",
            "terms",
            lambda: "\n".join(f"{term.alpha:10.2f} {term.weight:6.2f}  {term.term}" for term in terms),
        ),
        ("A search strategy that finds these records", pubmed_query),
    ]
    return Choose("Copy", options)


def pubmed_query(state: State) -> Open:
    from thematic_tui.screens.strategy import StrategyScreen

    chosen = state.chosen_records()
    return Open(StrategyScreen(state.shelf.corpus, chosen.name, chosen.members))


def _copying(title: str, text: str, stem: str) -> Open:
    from thematic_tui.screens.copy import CopyScreen

    return Open(CopyScreen(title, text, f"{stem}.txt"))


ACTIONS = named(review, screen_all, export, duplicates, copy, pubmed_query)
