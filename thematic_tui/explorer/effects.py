"""What an action can ask of the screen, besides showing a new state.

An action is a function of the state. Where it goes on later, `then` is given the state of that moment.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.text import Text
from textual.screen import Screen

from engine.jobs import Job
from thematic_tui.explorer.state import State
from thematic_tui.screens.base import BaseScreen

WRITING = "writing"  # the lane in which seeds, steering, edits and undo keep their order


class Say(NamedTuple):
    text: str
    error: bool = False


class Tell(NamedTuple):
    title: str
    lines: Sequence[Text]
    commands: Sequence[str] = ()  # those whose keys the text names


class Ask(NamedTuple):
    title: str
    then: Callable[[State, str], Outcome]
    hint: str = ""
    value: str = ""
    may_be_empty: bool = False  # otherwise an empty answer backs out


class Choose(NamedTuple):
    title: str
    options: Sequence[tuple[str, Action]]
    hint: str = ""


class Open(NamedTuple):
    """Show another screen. `then` gets its result, unless that is None."""

    screen: Screen[Any]
    then: Callable[[State, Any], Outcome] | None = None


class Explore(NamedTuple):
    """Open an explorer on an analysed selection."""

    selection_id: str


class Lend(NamedTuple):
    """Let a dialog of several steps open its boxes over the screen."""

    use: Callable[[BaseScreen[Any]], object]


class Turn(NamedTuple):
    """Step through the documents, in the order that their pane lists them."""

    step: int


class Leave:
    """Close this explorer."""


class Run(NamedTuple):
    """Work in a thread, from the state at its start. The options are those of the app's `run_job`.

    `then` gets a state over the project as the work left it. Work without a name is quiet, and only reads.
    """

    name: str
    work: Callable[[State, Job], Any]
    then: Callable[[State, Any], Outcome] | None = None
    lane: str = WRITING
    replace: bool = False
    saves: bool = False


Effect = Say | Tell | Ask | Choose | Open | Explore | Lend | Turn | Leave | Run
Outcome = State | Effect | Sequence["Outcome"] | None
Action = Callable[[State], Outcome]


def named(*actions: Action) -> dict[str, Action]:
    return {action.__name__: action for action in actions}
