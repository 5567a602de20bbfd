"""The options that choose settings."""

from dataclasses import fields
from typing import Annotated

import typer

from engine.errors import ThematicError
from engine.settings import Settings, preset

PresetOption = Annotated[
    str, typer.Option("--preset", metavar="NAME", help="`default`, or `paper` for Wilbur's own.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help=f"Change a setting. Repeats. One of: {', '.join(field.name for field in fields(Settings))}.",
    ),
]


def chosen_settings(name: str, changes: list[str] | None, themes: int | None = None) -> Settings:
    values: dict[str, object] = {"themes": themes} if themes else {}
    for change in changes or ():
        setting, equals, value = change.partition("=")
        if not equals:
            raise ThematicError(f"--set takes NAME=VALUE, such as terms=40, not '{change}'.")
        values[setting] = value
    return preset(name).changed(values)
