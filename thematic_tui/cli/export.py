"""The `export` command."""

import io
import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from engine.catalog.selecting import Selection, name_of
from engine.errors import ThematicError
from engine.export.files import new_file
from engine.export.formats import FORMATS, format_for, write
from engine.export.request import Request
from engine.levels.model import THEMES
from thematic_tui.cli.common import print_json, progress_job, say
from thematic_tui.cli.options import (
    Commands,
    FileArgument,
    ForceOption,
    JsonOption,
    Opened,
    OutputOption,
    ReviewerOption,
    TeamOption,
    WithinOption,
)
from thematic_tui.cli.selection import Chosen
from thematic_tui.text import clean, counted

app = Commands()
_NO_DECISIONS = ("terms", "years", "labels", "mentions", "searches", "html", "graphml", "vosviewer")

DecisionOption = Annotated[
    list[str] | None,
    typer.Option(help="Only include, maybe, exclude, duplicate, undecided or conflict. Repeats."),
]
StageOption = Annotated[
    str | None, typer.Option(help="With --decision: abstract or full-text. Else the later.")
]
TagOption = Annotated[str | None, typer.Option(help="Only records that you gave this tag.")]


@app.command()
def export(
    project: Opened,
    selection: Chosen,
    file: FileArgument = None,
    output: OutputOption = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format", "-f", help=f"{', '.join(FORMATS)}. By default the file's ending tells, else ris."
        ),
    ] = None,
    decision: DecisionOption = None,
    stage: StageOption = None,
    tag: TagOption = None,
    reviewer: ReviewerOption = None,
    team: TeamOption = False,
    level: Annotated[str, typer.Option(help="For tables and the report: the level to list.")] = THEMES,
    focus: Annotated[str, typer.Option(help="For the format `labels`: the focus.")] = "",
    within: WithinOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write records, a table, the themes as a network, or the HTML report."""
    target = chosen_file(file, output)
    if as_json and not target:
        raise ThematicError("--json reports on a file that was written. For the records, use --format jsonl.")
    name = format_for(target, format or (None if target else "ris"))
    now = project.snapshot
    catalog = now.catalog.selection(within) if within else None
    request = Request(now, catalog=catalog, level=level, focus=focus, reviewer=reviewer, team=team)
    narrow(request, selection, decision, stage, tag)
    count = deliver(request, name, target, force)
    if as_json:
        print_json({"path": str(target), "format": name, "written": count})


def narrow(
    request: Request, selection: Selection, decision: list[str] | None, stage: str | None, tag: str | None
) -> None:
    """To the records that the options choose."""
    catalog, within = request.snapshot.catalog, request.themes
    if selection or decision or tag:
        uncut = selection.copy()
        top = uncut.pop("top", None)
        numbers = request.snapshot.select(**uncut)
        numbers = numbers[np.isin(numbers, within.records)] if within.id else numbers
        request.numbers = request.seen.having(numbers, decision or (), stage, tag)[:top]
        named = [name_of(catalog, **selection)] if selection else []
        request.name = ", ".join([*named, *(decision or ()), *([f"#{tag}"] if tag else ())])
    elif within.id:
        request.numbers, request.name = within.records, within.name


def chosen_file(file: Path | None, output: Path | None) -> Path | None:
    if file and output:
        raise ThematicError("Name the file once: as an argument, or with --output.")
    return None if str(file or output) == "-" else file or output


def deliver(request: Request, format: str, target: Path | None, force: bool) -> int:
    unit = FORMATS[format].unit
    if target:
        with progress_job() as request.job, new_file(target, overwrite=force) as file:
            count = write(request, format, file)
        say(f"Wrote {counted(count, unit)} to {target}.")
    elif format == "xlsx" and sys.stdout.isatty():
        raise ThematicError("A workbook cannot be shown on a terminal. Name a file.")
    else:
        stream = _Cleaned if sys.stdout.isatty() else io.TextIOWrapper
        out = stream(sys.stdout.buffer, encoding="utf-8", errors="replace", newline="")
        try:
            count = write(request, format, out)
        finally:
            out.detach()
    if unit == "PMID" and count < len(request.records):
        say(f"{len(request.records) - count:,} of the {len(request.records):,} records have no PMID.")
    if not request.team and (others := request.seen.others) and format not in _NO_DECISIONS:
        say(f"Left out: the decisions of {', '.join(others)}. --team or --reviewer NAME exports them.")
    return count


class _Cleaned(io.TextIOWrapper):
    def write(self, text: str) -> int:
        return super().write(clean(text))
