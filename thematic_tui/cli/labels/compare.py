"""`compare`: what differs between two sets of records."""

from typing import Annotated

import numpy as np
import typer

from thematic_tui.cli.common import catalog_in, print_json, print_table, progress_job, say
from thematic_tui.cli.options import Commands, JsonOption, Opened, WithinOption

app = Commands()


@app.command()
def compare(
    first: Annotated[
        str, typer.Argument(metavar="FIRST", help="A theme's id, or a query such as country:Japan.")
    ],
    second: Annotated[
        str | None, typer.Argument(metavar="[SECOND]", help="Likewise. By default, all other records.")
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, metavar="N", help="The first N of each kind, for each set.")
    ] = 10,
    within: WithinOption = None,
    *,
    project: Opened,
    as_json: JsonOption = False,
) -> None:
    """Print the themes, terms and labels in which two sets of records differ by more than chance."""
    from engine.catalog import comparing

    labelling = project.snapshot.labelling(catalog_in(project, within))
    name, numbers = comparing.chosen(labelling, first)
    if second:
        other_name, others = comparing.chosen(labelling, second)
    else:
        other_name, others = "the others", np.setdiff1d(labelling.records, numbers)
    with progress_job() as job:
        comparison = comparing.compare(labelling, numbers, others, top, job)
    say(comparison.heading(name, other_name))
    if as_json:
        headers, rows = comparison.table()
        print_json([dict(zip(headers, row, strict=True)) for row in rows])
    elif not comparison.differences:
        say(comparing.NO_DIFFERENCE)
    else:
        names = (name, other_name)
        print_table(
            ("kind", "name", "more in", name, "%", other_name, "%", "p"),
            (
                (
                    each.kind,
                    f"{each.id} {each.name}".strip(),
                    names[comparison.side(each)],
                    each.first,
                    round(100 * comparison.shares(each)[0]),
                    each.second,
                    round(100 * comparison.shares(each)[1]),
                    f"{each.chance:.0e}",
                )
                for each in comparison.differences
            ),
        )
