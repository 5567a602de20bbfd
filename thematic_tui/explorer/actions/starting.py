"""Opening the explorer where it was left, and what it says first."""

from collections.abc import Sequence
from contextlib import suppress

from engine.errors import ThematicError
from engine.jobs import Job
from engine.labels.model import GENERAL
from engine.review.decisions import screening_place
from thematic_tui import naming
from thematic_tui.explorer.effects import Outcome, Run, Say, Tell
from thematic_tui.explorer.shelf import Shelf
from thematic_tui.explorer.state import TERMS, Place, State
from thematic_tui.keys import key_for
from thematic_tui.text import counted, plain

_MEMO = "explorer"


def recalled(shelf: Shelf) -> State:
    saved = shelf.project.recall(_MEMO) or {}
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


def remember(state: State) -> None:
    """What the next start returns to."""
    memo = {**state.place._asdict(), "path": [*state.place.path], "opened": sorted(state.opened)}
    if (memo := memo | {"focus": state.focus, "view": state.term_view}) != state.project.recall(_MEMO):
        state.project.remember(_MEMO, memo)


def keep_up(_state: State, on_show: bool = True) -> Run:
    """Note the place, for a process that is killed outright, and take in what other processes have done."""

    def look(state: State, _job: Job) -> None:
        remember(state)
        state.project.refresh()

    def show(state: State, _: None) -> Outcome:
        shown, latest = state.shelf.snapshot, state.project.snapshot
        return (
            None if latest.catalog is shown.catalog and latest.review is shown.review else state.refreshed()
        )

    return Run("", look, show if on_show else None, "keeping up", replace=True)


def remarks(title: str, lines: Sequence[str], near_matches: int) -> Tell | None:
    """What an import has to say, if anything."""
    if near_matches:
        shown = f"{key_for('explorer.duplicates')} shows them side by side, to join or keep apart."
        lines = [*lines, f"{counted(near_matches, 'pair')} of records may be duplicates. {shown}"]
    return Tell(title, list(map(plain, lines)), ["explorer.duplicates"]) if lines else None


def greet(state: State, greeting: Sequence[str], near_matches: int) -> Outcome:
    catalog, snapshot = state.shelf.catalog, state.shelf.snapshot
    outcome: list[Outcome] = [remarks("Before you start", greeting, near_matches)]
    if not state.shelf.has_themes:
        cause = (
            catalog.report.get("why_no_themes", "No theme forms.") if catalog.built else "Nothing is built."
        )
        outcome.append(Say(f"{cause} The records can still be read, searched and screened."))
    if snapshot.log.places.get(screening_place(snapshot.reviewer)):
        from engine.review.sitting import interrupted
        from thematic_tui.explorer.actions.handing_on import screening

        if sitting := interrupted(snapshot.seen, catalog, snapshot.log.places):
            outcome.append(screening(state, sitting))
    return outcome


def warm(_state: State) -> Run:
    """Load the kernels while the person looks around, so that the first seed need not wait."""

    def load(state: State, _job: Job) -> None:
        from engine.catalog import growing

        naming.remember(state.project.folder.path)
        with suppress(ThematicError, OSError):
            growing.warm(state.shelf.catalog)

    return Run("", load, lane="warming")
