"""Moving between the panes, opening and folding rows, and going back."""

from functools import partial

from engine.catalog.naming import MINE
from engine.levels.model import THEMES
from thematic_tui.explorer.effects import Action, Leave, Open, Outcome, Run, Turn, named
from thematic_tui.explorer.shelf import FOUND, SELECTIONS, is_stored
from thematic_tui.explorer.state import LISTS, Place, State


def go_to_pane(state: State, pane: str) -> State:
    return state.but(reading=False).in_pane(pane)


def turn_pane(state: State, step: int) -> State:
    ring = ("reader", "documents") if state.reading else LISTS
    return state.in_pane(ring[(ring.index(state.place.pane) + step) % len(ring)])


def zoom(state: State) -> State:
    return state.but(zoomed=not state.zoomed)


def right(state: State) -> Outcome:
    if state.reading:
        return Turn(1)
    return (
        state.but(opened=state.opened | {state.theme_id})
        if state.place.pane == "themes" and _opens(state)
        else None
    )


def left(state: State) -> Outcome:
    """Fold the row or, if it is not open, the one that holds it."""
    if state.reading:
        return Turn(-1)
    path = state.place.path
    if state.place.pane != "themes" or not path:
        return None
    if state.theme_id not in state.opened and len(path) > 1:
        state = state.at(Place(state.place.level, path[:-1]))
    return state.but(opened=state.opened - {state.theme_id})


def open_theme(state: State) -> Outcome:
    if not _opens(state):
        return state.in_pane("documents")
    return left(state) if state.theme_id in state.opened else right(state)


def back(state: State) -> Outcome:
    on_themes = state.place.pane == "themes"
    if state.reading:
        return go_to_pane(state, "documents")
    if state.zoomed:
        return zoom(state)
    if state.behind:
        return state.but(behind=None, marked_records=()).in_pane("terms")
    if state.shows_map and on_themes:
        state = state.but(mapped=False)
        if not state.history:
            return state
    if state.history and (on_themes or not is_stored(state.theme_id)):
        return state.but(history=state.history[:-1]).at(state.history[-1])
    if not on_themes:
        return state.in_pane("themes")
    return Leave() if state.shelf.scope else left(state)


def to_theme(state: State, theme_id: str, record: int | None = None) -> State:
    """Jump to a theme: in this level, unless that lists only some of the themes."""
    level = state.place.level
    if theme_id.startswith("M"):
        level = MINE
    elif level in (MINE, SELECTIONS, FOUND):
        level = THEMES
    return state.jumped(Place(level, (theme_id,), record))


def why(state: State) -> Run:
    from thematic_tui.screens.why import WhyScreen, cases

    shelf, number, theme = state.shelf, state.record, state.theme

    def go(now: State, theme_id: str) -> Outcome:
        return None if theme_id == theme.id else to_theme(now, theme_id, number)

    return Run(
        "Explaining",
        lambda *_: cases(shelf.catalog, number, shelf.described(theme)),
        lambda _, found: Open(WhyScreen(shelf.corpus.get(number), found), go),
        "why",
        replace=True,
    )


def _opens(state: State) -> bool:
    return state.shown is not None and bool(state.shelf.child_ids(state.shelf.summary(state.theme_id)))


ACTIONS: dict[str, Action] = {
    **{f"pane_{number}": partial(go_to_pane, pane=pane) for number, pane in enumerate(LISTS, 1)},
    **named(zoom, right, left, why),
}
