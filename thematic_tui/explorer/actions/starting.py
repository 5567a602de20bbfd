"""Opening the explorer where it was left, and what it says first."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from engine.errors import ThematicError
from engine.jobs import Job
from engine.labels.model import GENERAL
from thematic_tui import naming
from thematic_tui.explorer.actions.building import remarks
from thematic_tui.explorer.actions.handing_on import screening
from thematic_tui.explorer.effects import Outcome, Run, Say
from thematic_tui.explorer.shelf import Shelf
from thematic_tui.explorer.state import TERMS, Place, State

_MEMO = "explorer"


def memo(state: State) -> dict[str, Any]:
    """What the next start returns to."""
    return {
        **state.place._asdict(),
        "focus": state.focus,
        "view": state.term_view,
        "opened": sorted(state.opened),
    }


def recalled(shelf: Shelf) -> State:
    saved = shelf.project.work.recall(_MEMO) or {}
    place = Place(
        saved.get("level", ""), tuple(saved.get("path", ())), saved.get("record"), saved.get("pane", "themes")
    )
    focus = saved["focus"] if saved.get("focus") in shelf.foci else GENERAL
    state = State(
        shelf,
        place,
        opened=frozenset(saved.get("opened", ())),
        focus=focus,
        term_view=saved.get("view", TERMS),
    )
    return state.in_pane(place.pane)


def remember(place: dict[str, Any], leaving: bool) -> Run:
    def write(state: State, _job: Job) -> None:
        with suppress(ThematicError):  # on a full disk, the place is the least of it
            state.project.work.remember(_MEMO, place)

    return Run("", write, lane="place", replace=True, saves=leaving)


def greet(state: State, greeting: Sequence[str], near_matches: int) -> Outcome:
    outcome: list[Outcome] = [remarks("Before you start", greeting, near_matches)]
    if not state.shelf.has_themes:
        cause = "The records are too few or too unlike" if state.shelf.catalog.built else "Nothing is built"
        outcome.append(Say(f"{cause}, so there are no themes. The records can still be read and searched."))
    if interrupted := state.project.reviewing.resume():
        outcome.append(screening(state, interrupted))
    return outcome


def warm(_state: State) -> Run:
    """Load the kernels while the person looks around, so that the first seed need not wait."""

    def load(state: State, _job: Job) -> None:
        naming.remember(state.project.folder.path)
        with suppress(ThematicError, OSError):
            state.project.growing.warm()

    return Run("", load, lane="warming")
