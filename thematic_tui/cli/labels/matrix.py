"""`matrix`: the overview at a glance and the heat map."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import ThematicError
from engine.labels.matrices import HeatMap, Table
from engine.labels.model import NO_SUPPORT
from engine.levels.model import OVERVIEW
from thematic_tui.cli.common import print_json, say
from thematic_tui.cli.labels.opening import labelling_of
from thematic_tui.cli.options import Commands, JsonOption, Opened, WithinOption
from thematic_tui.text import one_line

app = Commands()


class Measure(StrEnum):
    SHARE = "share"
    DOCUMENTS = "documents"
    LIFT = "lift"
    SCORE = "score"


@app.command()
def matrix(
    focus: Annotated[
        str | None,
        typer.Option("--focus", "-f", metavar="NAME", help="A heat map against this focus's labels."),
    ] = None,
    level: Annotated[str, typer.Option(metavar="NAME", help="overview, 1 to 6, k-means or mine.")] = OVERVIEW,
    rows: Annotated[
        str | None, typer.Option(metavar="NAME", help="A column or a focus, in place of the clusters.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Labels in a cell (3), or in the heat map (20).")
    ] = None,
    measure: Annotated[Measure, typer.Option(help="What a cell of the heat map holds.")] = Measure.SHARE,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write CSV to this file.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    within: WithinOption = None,
    *,
    project: Opened,
    as_json: JsonOption = False,
) -> None:
    """Print the clusters against every focus, or a heat map of them against one focus's labels."""
    from engine.export.files import new_file
    from engine.export.spreadsheet import write_table

    if rows and not focus:
        raise ThematicError("--rows is one side of a heat map. Give the other with --focus.")
    labelling = labelling_of(project, within, focus, level)
    heat = labelling.heat_map(focus, level, top or 20, rows) if focus else None
    table = heat.table(measure) if heat else labelling.overview(level, None, top or 3).table()
    if rows and not table[1]:
        raise ThematicError(f"No record has any label under {labelling.focus(rows).name}.")
    if not table[1]:
        raise ThematicError(
            f"The level '{level}' has no clusters yet. `thematic levels` lists those that do."
        )
    if heat and not heat.labels:
        say(f"In every cluster, {NO_SUPPORT} under {heat.focus}.")
    if output:
        with new_file(output, overwrite=force) as file:
            write_table(file, *table)
        say(f"Wrote {len(table[1]):,} rows to {output}.")
    elif as_json:
        print_json({"columns": table[0], "rows": table[1]})
    elif as_csv:
        write_table(sys.stdout, table[0], ([_safe(cell) for cell in row] for row in table[1]))
    elif heat:
        _print_heat_map(heat, measure)
    else:
        _print_overview(table)


def _safe(cell: object) -> object:
    return one_line(cell) if isinstance(cell, str) else cell


def _print_overview(table: Table) -> None:
    """A block for each cluster, since a line with every focus would fit no terminal."""
    headers, rows = table
    width = max(map(len, headers))
    for theme_id, name, size, *cells in rows:
        print(one_line(f"{theme_id}  {name}  ({size:,})"))
        for focus, cell in zip(headers[3:], cells, strict=True):
            if cell:
                print(one_line(f"  {focus:<{width}}  {cell}"))
        print("" if any(cells) else f"  {NO_SUPPORT}\n")


def _print_heat_map(heat: HeatMap, measure: str) -> None:
    from thematic_tui.heat import heat_lines, legend

    if heat.labels:
        print("\n".join(heat_lines(heat, measure)))
        say(legend(heat, measure))
