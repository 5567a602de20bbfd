"""`explore` and `demo`."""

from pathlib import Path
from typing import Annotated

import typer

from thematic_tui.cli.launch import launch
from thematic_tui.cli.options import ProjectOption

app = typer.Typer()


@app.command()
def explore(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE... or PROJECT]", show_default=False)
    ] = None,
    project: ProjectOption = None,
) -> None:
    """Import these files, find their themes and open the explorer. `explore` may be left out."""
    launch(files or [], project)


@app.command()
def demo(project: ProjectOption = None) -> None:
    """Explore about 2,000 fictional HIV/AIDS records."""
    from sample_data import SAMPLE

    launch([SAMPLE], project)
