"""The `review` commands that read or write a file."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from engine.export.formats import Request
from engine.review.decisions import ABSTRACT, parse_stage
from thematic_tui.cli.common import open_project, print_json, print_table, progress_job, say
from thematic_tui.cli.export import (
    FileArgument,
    ForceOption,
    OutputOption,
    ReviewerOption,
    chosen_file,
    deliver,
)
from thematic_tui.cli.options import JsonOption, ProjectOption

app = typer.Typer()
_SHOWN = 5


@app.command()
def export(
    file: FileArgument = None,
    output: OutputOption = None,
    team: Annotated[
        bool, typer.Option("--team", "--all", help="Every reviewer's, and the settlements.")
    ] = False,
    reviewer: ReviewerOption = None,
    force: ForceOption = False,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write your decisions, notes and tags as CSV, which `review import` reads."""
    request, target = Request(open_project(path), reviewer=reviewer, team=team), chosen_file(file, output)
    if target or not as_json:
        ending = target.suffix.lower() if target else ""
        # Asked for by name, the decided records go out whole, with the decisions on them.
        if whole := {".ris": "ris", ".nbib": "medline", ".jsonl": "jsonl"}.get(ending):
            request.numbers = request.reviewing.spoken_of(team=team)
        deliver(request, whole or "decisions", target, force)
    if as_json:
        from engine.export.tables import decisions

        headers, rows = decisions(request)
        print_json([dict(zip(headers, row, strict=True)) for row in rows])


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="An export of Thematic, ASReview or Rayyan.")],
    reviewer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose they are. By default the file's names, or yours."),
    ] = None,
    stage: Annotated[
        str, typer.Option(help="Where the file does not say: abstract or full-text.")
    ] = ABSTRACT,
    column: Annotated[str | None, typer.Option(help="The column of decisions, in any other table.")] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let the file overrule decisions made here.")
    ] = False,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add the decisions in a file to the project's records. Exits 3 if some found no record."""
    from engine.services.reviewing_files import import_decisions

    reviewing = open_project(path).reviewing.as_reviewer(reviewer)
    report = import_decisions(
        reviewing, file, reviewer=reviewer, stage=parse_stage(stage), column=column, replace=replace
    )
    if as_json:
        print_json(asdict(report))
    by = f" for {', '.join(report.reviewers)}" * bool(report.reviewers)
    say(f"Read {report.read:,} decisions: {report.added:,} added{by}, {report.unchanged:,} already here.")
    if report.kept:
        say(f"{report.kept:,} differ from decisions made here, which stay. --replace takes the file's.")
    if report.unmatched:
        places = ", ".join(report.unmatched[:_SHOWN]) + ", …" * (len(report.unmatched) > _SHOWN)
        say(f"{len(report.unmatched):,} rows match no single record ({places}).")
    for rejection in report.rejected[:_SHOWN]:
        say(f"Rejected: {rejection}")
    if report.unmatched or report.rejected:
        raise typer.Exit(3)


@app.command()
def simulate(
    file: Annotated[Path, typer.Argument(help="Records, with a column of labels.")],
    labels: Annotated[str, typer.Option(metavar="COLUMN", help="1 for an include and 0 for an exclude.")],
    start: Annotated[
        str,
        typer.Option(
            metavar="ID,ID", help="Records to begin with. By default, the first include and exclude."
        ),
    ] = "",
    path: Annotated[Path | None, typer.Option("--project", "-p", hidden=True)] = None,
    as_json: JsonOption = False,
) -> None:
    """Replay a finished review through the learning queue, and say how much work it would have saved."""
    from engine.services.reviewing_replay import simulate as replay

    with progress_job() as job:
        run = replay(file, labels, [name.strip() for name in start.split(",") if name.strip()], job)
    total, includes = len(run.order), int(run.found[-1])
    if as_json:
        print_json({"wss95": run.work_saved(), "order": run.order, "records": total, "includes": includes})
        return
    print(f"{total:,} records, {includes:,} includes. Work saved at 95% recall: {run.work_saved():.3f}")
    steps = [(recall, run.read_until(recall)) for recall in (0.5, 0.8, 0.9, 0.95, 1)]
    print_table(("recall", "read", "share"), ((f"{r:.0%}", read, f"{read / total:.0%}") for r, read in steps))
