"""Which panes are on show. A small terminal has the themes, and below them the list that was used last."""

from typing import NamedTuple

from thematic_tui.explorer.state import LISTS, State
from thematic_tui.keys import with_keys

UPPER, LOWER = ("levels", "themes", "map", "reader"), ("terms", "documents")
_ROOMY_WIDTH, _ROOMY_HEIGHT = 100, 28  # the smallest terminal that takes all four lists
_BARS, _FRAME = 3, 3  # lines above and below the panes; and of a list's frame and headings
_UNDER_THE_READER, _UNDER_A_SMALL_MAP, _LEAST_LOWER = 9, 6, 13  # lines
_NEIGHBOURS = {"themes": "levels", "map": "levels", "terms": "documents", "documents": "terms"}


class Layout(NamedTuple):
    shown: frozenset[str]
    active: str
    lower_height: int
    asides: dict[str, str]  # a frame names the list beside it that is out of sight, for a newcomer


def layout(state: State, width: int, height: int, groups: int) -> Layout:
    """The upper panes grow, within limits, until that many groups show without scrolling."""
    active, roomy = state.place.pane, width >= _ROOMY_WIDTH and height >= _ROOMY_HEIGHT
    if state.zoomed or (active == "reader" and not roomy):
        shown = {active}
    elif state.reading:
        shown = {"reader", "documents"}
    elif not roomy:
        shown = {"themes", state.lower_pane, active}
    elif state.behind and active != "terms":
        shown = {*LISTS} - {"terms"}  # passages need the whole width
    else:
        shown = {*LISTS}

    if state.shows_map and "themes" in shown:
        active = "map" if active == "themes" else active
        shown = {*shown.difference(UPPER), "map", active}

    room = height - _BARS
    if shown.isdisjoint(UPPER):
        lower = room
    elif state.reading:
        lower = _UNDER_THE_READER
    elif "map" in shown and (roomy or active == "map"):
        lower = max(_LEAST_LOWER, room // 3) if roomy else _UNDER_A_SMALL_MAP
    else:
        lower = min(room - room // 2, max(room - groups - _FRAME, _LEAST_LOWER))

    asides = {}
    for pane, neighbour in _NEIGHBOURS.items():
        if state.zoomed:
            asides[pane] = with_keys("{explorer.zoom} unzooms")
        elif neighbour not in shown and not state.reading:
            asides[pane] = f"{LISTS.index(neighbour) + 1} {neighbour.title()}"
    return Layout(frozenset(shown), active, lower, asides)
