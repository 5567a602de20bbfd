"""The `review` commands that read or write a file of decisions."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import ThematicError
from engine.review import tables
from engine.review.decisions import counted
from engine.review.exchange import SETTLED
from thematic_tui.cli.common import print_json, print_table, progress_job, say
from thematic_tui.cli.options import (
    AsReviewer,
    Commands,
    FileArgument,
    ForceOption,
    JsonOption,
    OutputOption,
    ProjectOption,
    as_reviewer,
)
from thematic_tui.cli.review.common import seen_in

app = Commands()
_SHOWN = 5
_WHOLE_RECORDS = {".ris": "ris", ".nbib": "medline", ".jsonl": "jsonl"}


@app.command()
def export(
    project: AsReviewer,
    file: FileArgument = None,
    output: OutputOption = None,
    team: Annotated[
        bool, typer.Option("--team", "--all", help="Every reviewer's, and the settlements.")
    ] = False,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write your decisions, notes and tags as CSV, which `review import` reads."""
    from engine.export.request import Request
    from thematic_tui.cli.export import chosen_file, deliver

    target = chosen_file(file, output)
    seen = seen_in(project, team)
    if target or not as_json:
        # Asked for by name, the decided records go out whole, with the decisions on them.
        whole = _WHOLE_RECORDS.get(target.suffix.lower()) if target else None
        request = Request(project.snapshot, seen.spoken_of() if whole else None, team=team)
        deliver(request, whole or "decisions", target, force)
    if as_json:
        headers, rows = tables.decisions(seen)
        print_json([dict(zip(headers, row, strict=True)) for row in rows])


@app.command("import")
def import_(
    files: Annotated[
        list[Path], typer.Argument(help="From Thematic, ASReview, Rayyan, Covidence or EndNote.")
    ],
    decision: Annotated[str | None, typer.Option(help="The decision on every record in the files.")] = None,
    reviewer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose they are. By default the file's names, or yours."),
    ] = None,
    settled: Annotated[
        bool, typer.Option("--settled", help="They are the team's, and need no more votes.")
    ] = False,
    stage: Annotated[
        str | None, typer.Option(help="Where the file does not say: abstract or full-text.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The column of decisions, in any other table.")] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let the file overrule decisions made here.")
    ] = False,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add the decisions in files to the project's records. Exits 3 if some found no record."""
    from engine.review.importing import NoDecisionsError, import_decisions

    project = as_reviewer(reviewer, path)
    try:
        event, report = import_decisions(
            project.snapshot.review,
            project.reviewer,
            files,
            reviewer=SETTLED if settled else reviewer,
            stage=stage,
            column=column,
            decision=decision,
            replace=replace,
        )
    except NoDecisionsError as error:
        remedy = "Name the column that holds them with --column, or give all one with --decision."
        raise ThematicError(f"{error} {remedy}") from None
    if event:
        project.apply(event)
    if as_json:
        print_json(asdict(report))
    by = f" for {', '.join(report.reviewers)}" if report.reviewers else ""
    read = counted(report.read, "decision")
    say(f"Read {read}: {report.added:,} added{by}, {report.unchanged:,} already here.")
    if report.added and project.reviewer not in report.reviewers and seen_in(project).withheld:
        say("You are blind to them. --team counts them, and `thematic review as NAME` says that one is you.")
    if report.kept:
        say(f"{report.kept:,} differ from decisions made here, which stay. --replace takes the file's.")
    if report.unmatched:
        places = report.unmatched if len(report.unmatched) <= _SHOWN else [*report.unmatched[:_SHOWN], "…"]
        rows = counted(len(report.unmatched), "row matches", "rows match")
        say(f"{rows} no single record ({', '.join(places)}).")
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
    from engine.review.simulation import simulate as replay

    with progress_job() as job:
        run = replay(file, labels, [name.strip() for name in start.split(",") if name.strip()], job)
    total, includes, stop = len(run.order), int(run.found[-1]), run.stop()
    if as_json:
        print_json(
            {
                "wss95": run.work_saved(),
                "order": run.order,
                "records": total,
                "includes": includes,
                "stop": stop,
            }
        )
        return
    print(f"{total:,} records, {includes:,} includes. Work saved at 95% recall: {run.work_saved():.3f}")
    steps = [(recall, run.read_until(recall)) for recall in (0.5, 0.8, 0.9, 0.95, 1)]
    print_table(("recall", "read", "share"), ((f"{r:.0%}", read, f"{read / total:.0%}") for r, read in steps))
    print(
        f"The stopping test ends it after {stop:,} records, with {run.found[stop - 1] / includes:.1%} recall."
    )
