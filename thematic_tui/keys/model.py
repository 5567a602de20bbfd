"""One row of the table of keys."""

import re
from functools import cache
from typing import NamedTuple


class Key(NamedTuple):
    scope: str  # the screen or widget that it works in
    action: str  # runs that scope's `action_...` method; it may have arguments, as in "pane(1)"
    keys: str  # Textual's names, with commas between: "j,down", "?", "ctrl+p"
    label: str  # a word or two, for the key line
    help: str  # a sentence without its full stop, for the help and the palette
    shown: bool = False  # on the key line, where there is room
    group: str = ""  # the heading that it stands under in the help

    @property
    def name(self) -> str:
        return _name_of(self.action)

    @property
    def id(self) -> str:
        """Its name in the settings file: "explorer.seed", "explorer.pane_1"."""
        return f"{self.scope}.{self.name}"


@cache
def _name_of(action: str) -> str:
    return "_".join(re.findall(r"[A-Za-z0-9]+", action))
