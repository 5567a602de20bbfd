"""The options by which a command chooses records."""

from typing import Annotated, Any

from typer import Option

from engine.catalog.selecting import Selection
from thematic_tui.cli.options import MadeBy

_QUERY = 'Words, "phrases", prefix*, AND, OR, NOT, NEAR/3, column:value.'


def _selection(
    theme: Annotated[
        list[str] | None, Option(metavar="ID", help="Members of a theme, a cluster or `rest`. Repeats.")
    ] = None,
    core: Annotated[bool, Option("--core", help="With --theme: core members only.")] = False,
    past_cutoff: Annotated[
        bool, Option("--past-cutoff", help="With --theme: go on to rank the whole collection.")
    ] = False,
    match: Annotated[str | None, Option(metavar="QUERY", help=_QUERY)] = None,
    years: Annotated[
        str | None, Option("--years", metavar="YEARS", help="Published in 1991, 1990-1995, 1990- or -1995.")
    ] = None,
    journal: Annotated[str | None, Option(metavar="NAME", help="In this journal.")] = None,
    publication_type: Annotated[
        str | None, Option("--type", metavar="TYPE", help="Of this publication type, such as Review.")
    ] = None,
    new: Annotated[bool, Option("--new", help="Only records that are marked as new.")] = False,
    top: Annotated[int | None, Option(metavar="N", min=0, help="Only the first N.")] = None,
) -> dict[str, Any]:
    return {name: value for name, value in locals().items() if value is not None and value is not False}


Chosen = Annotated[Selection, MadeBy(_selection)]  # to pass on as `snapshot.select(**selection)`
