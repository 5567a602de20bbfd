"""The map, the chart and the card."""

from functools import partial

from engine.catalog.places import is_laid_out, places_of
from engine.levels.model import THEMES
from thematic_tui.explorer.effects import Action, Open, Outcome, Run
from thematic_tui.explorer.shelf import is_stored
from thematic_tui.explorer.state import Place, State


def toggle_map(state: State) -> Outcome:
    if state.shows_map:
        return state.but(mapped=False)
    if is_laid_out(catalog := state.shelf.catalog):
        return _on_map(state)
    return Run(
        "Laying out the map", lambda _, job: places_of(catalog, job), lambda now, _: _on_map(now), "map"
    )


def _on_map(state: State) -> State:
    """On the theme under the cursor, or on the first that a group holds."""
    if state.place.level != THEMES:
        theme = state.shown
        theme_id = (
            theme.children[0]
            if theme and theme.kind in ("group", "cluster") and theme.children
            else state.theme_id
        )
        state = state.jumped(Place(THEMES, (theme_id,)))
    return state.but(mapped=True, reading=False).in_pane("themes")


def chart(state: State) -> Run:
    from engine.export.figures import brief_of
    from engine.export.request import Request
    from engine.figures.calendar import calendar_of
    from thematic_tui.screens.chart import ChartScreen
    from thematic_tui.screens.export import save_figure

    shelf = state.shelf
    themes = [shelf.theme(each) for each in state.marked_themes if shelf.has(each)] or [state.theme]
    ids = [theme.id for theme in themes]
    brief = brief_of(Request(shelf.snapshot, shelf.within, catalog=shelf.catalog), themes=ids)
    export = partial(save_figure, kind="trends", brief=brief) if all(map(is_stored, ids)) else None
    return Run(
        "Reading the dates",
        lambda *_: calendar_of(shelf.corpus, brief.records),
        lambda _, calendar: Open(ChartScreen(calendar, themes, export)),
        "pictures",
        replace=True,
    )


def card(state: State) -> Run:
    from thematic_tui.screens.card import CardScreen, card_of

    shelf, theme = state.shelf, state.theme

    def read(now: State, number: int) -> State:
        return now.but(behind=None).at(state.place._replace(record=number)).in_pane("reader")

    return Run(
        "Making the card",
        lambda _, job: card_of(shelf.labelling, shelf.described(theme), shelf.summary(theme.id), job),
        lambda _, made: Open(CardScreen(made), read),
        "pictures",
        replace=True,
    )


ACTIONS: dict[str, Action] = {"map": toggle_map, "trend": chart, "card": card}
