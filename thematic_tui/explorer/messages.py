"""What the panes tell the screen.

They are delivered at once. Textual's own messages wait in queues, where the next key would overtake them.
"""

from collections.abc import Callable
from typing import NamedTuple

from engine.themes.model import Theme
from thematic_tui.explorer.entries import TermEntry


class LevelPointed(NamedTuple):
    level: str | None  # None on a row that is no level


class ThemePointed(NamedTuple):
    path: tuple[str, ...]
    marked: tuple[str, ...]


class EntryPointed(NamedTuple):
    entry: TermEntry | None
    marked: tuple[TermEntry, ...]


class RecordPointed(NamedTuple):
    record: int | None
    marked: tuple[int, ...]
    filter: str


class RowChosen(NamedTuple):
    """Enter, or a double click."""

    pane: str  # or "map"


class AnalysisChosen(NamedTuple):
    selection_id: str


class FocusChosen(NamedTuple):
    focus: str


class Described(NamedTuple):
    theme: Theme


class LabelsWanted(NamedTuple):
    """The records have not been matched against the focus."""


Pointed = LevelPointed | ThemePointed | EntryPointed | RecordPointed
Message = Pointed | RowChosen | AnalysisChosen | FocusChosen | Described | LabelsWanted
Send = Callable[[Message], None]
