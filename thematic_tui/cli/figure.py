"""The `figure` command."""

from pathlib import Path
from typing import Annotated

import typer

from engine.export.figures import brief_of, write_figure
from engine.export.request import Request
from engine.figures.brief import COLUMN_MM, FIGURES, PAGE_MM, figure_kind
from engine.review.decisions import Code
from engine.review.seen import Seen
from thematic_tui.cli.common import catalog_in, print_json, progress_job, say
from thematic_tui.cli.export import DecisionOption, StageOption, TagOption, narrow
from thematic_tui.cli.options import (
    Commands,
    ForceOption,
    JsonOption,
    Opened,
    ReviewerOption,
    TeamOption,
    WithinOption,
)
from thematic_tui.cli.selection import Chosen

app = Commands()


@app.command()
def figure(
    project: Opened,
    selection: Chosen,
    kind: Annotated[str, typer.Argument(help=f"{', '.join(FIGURES)}.")],
    file: Annotated[Path, typer.Argument(help="The file to write: .svg, .pdf or .png.")],
    focus: Annotated[
        str, typer.Option("--focus", "-f", metavar="NAME", help="For heatmap and gap: the columns' focus.")
    ] = "",
    rows: Annotated[str, typer.Option(metavar="NAME", help="For gap: the rows' focus.")] = "",
    level: Annotated[
        str | None, typer.Option(help="For trends and heatmap: the level, if not the Overview.")
    ] = None,
    colour: Annotated[
        str, typer.Option("--colour", "--color", help="For map: groups, growth, screening, or any label.")
    ] = "groups",
    width: Annotated[
        float | None,
        typer.Option(
            metavar="MM", help=f"In millimetres. A column is about {COLUMN_MM}, and a page {PAGE_MM}."
        ),
    ] = None,
    decision: DecisionOption = None,
    stage: StageOption = None,
    tag: TagOption = None,
    reviewer: ReviewerOption = None,
    team: TeamOption = False,
    within: WithinOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Draw a figure for a paper, from all the records or the chosen ones."""
    kind = figure_kind(kind)
    request = Request(
        project.snapshot, catalog=catalog_in(project, within), focus=focus, reviewer=reviewer, team=team
    )
    narrow(request, selection, decision, stage, tag)
    with progress_job() as request.job:
        themes = selection.get("theme") or ()
        brief = brief_of(request, themes=themes, level=level, rows=rows, colour=colour, width=width)
        warning = write_figure(kind, brief, file, overwrite=force)
    say(f"Wrote {file}. {warning}".strip())
    if kind in ("prisma", "recall") and _hides_votes(request.seen):
        say(f"It shows only what {request.seen.reviewer} may see. --team draws the whole team's.")
    if as_json:
        print_json({"path": str(file), "figure": kind, "records": len(request.records)})


def _hides_votes(seen: Seen) -> bool:
    return any(
        (codes == Code.WITHHELD).any() for stage in seen.stages.values() for codes in stage.votes.values()
    )
