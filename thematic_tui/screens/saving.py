"""Saving the table that a screen shows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.export.files import AlreadyExistsError, new_file
from engine.export.spreadsheet import write_table
from thematic_tui.screens.base import BaseScreen


def save_table(
    screen: BaseScreen[Any], table: tuple[Sequence[str], Sequence[Sequence[object]]], suggested: str
) -> None:
    """Ask for a file's name, and before replacing one."""

    def save(name: str, overwrite: bool = False) -> None:
        try:
            with new_file(name.strip(), overwrite=overwrite) as file:
                write_table(file, *table)
        except AlreadyExistsError:
            options = [("Keep that file", False), ("Replace it", True)]
            screen.choose(f"{name} exists", options, lambda yes: save(name, True) if yes else None)
        else:
            screen.say(f"Saved {Path(name.strip()).expanduser().resolve()}")

    screen.ask("Save as CSV", save, value=suggested)
