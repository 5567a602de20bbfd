"""The options that every command has."""

from pathlib import Path
from typing import Annotated

import typer

ProjectOption = Annotated[
    Path | None,
    typer.Option("--project", "-p", help="The project folder. Optional where there is only one."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
WithinOption = Annotated[
    str | None, typer.Option("--in", metavar="S1", help="An analysed selection, in place of the collection.")
]
