"""Every action, by its name in the table of keys."""

from functools import partial

from thematic_tui.explorer.actions import (
    building,
    curating,
    finding,
    handing_on,
    labelling,
    moving,
    picturing,
    seeding,
    steering,
)
from thematic_tui.explorer.effects import Action
from thematic_tui.explorer.state import State

ACTIONS: dict[str, Action] = {
    name: action
    for module in (building, curating, finding, handing_on, labelling, moving, picturing, seeding, steering)
    for name, action in module.ACTIONS.items()
} | {
    # These have no key of their own.
    "choose in levels": building.open_level,
    "choose in themes": moving.open_theme,
    "choose in terms": labelling.open_entry,
    "choose in documents": partial(State.in_pane, pane="reader"),
    "kmeans": building.kmeans,
    "back": moving.back,
    "next_pane": partial(moving.turn_pane, step=1),
    "previous_pane": partial(moving.turn_pane, step=-1),
}
