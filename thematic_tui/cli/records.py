"""Commands that bring records in, and that show where they came from."""

from __future__ import annotations

import shlex
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.errors import ThematicError
from engine.project import Project
from thematic_tui.cli.common import (
    count_near_matches,
    print_json,
    print_table,
    progress_job,
    project_path,
    say,
    say_near_matches,
)
from thematic_tui.cli.options import Commands, JsonOption, Opened, ProjectOption
from thematic_tui.naming import name_for_files, name_for_query, new_or_open
from thematic_tui.text import one_line

if TYPE_CHECKING:
    from engine.corpus.fetching import Plan
    from engine.sources.report import Report

app = Commands()
INCOMPLETE = 3


def _column(field: str) -> Any:
    return typer.Option(
        f"--{field}", f"--{field}-column", metavar="COLUMN", help=f"The column or key that holds the {field}."
    )


@app.command("import")
def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(help="Files or folders in any format; - is standard input.", readable=False),
    ],
    project: ProjectOption = None,
    as_json: JsonOption = False,
    id: Annotated[str | None, _column("id")] = None,
    title: Annotated[str | None, _column("title")] = None,
    abstract: Annotated[str | None, _column("abstract")] = None,
    year: Annotated[str | None, _column("year")] = None,
    authors: Annotated[str | None, _column("authors")] = None,
    journal: Annotated[str | None, _column("journal")] = None,
    mesh: Annotated[str | None, _column("mesh")] = None,
    keywords: Annotated[str | None, _column("keywords")] = None,
    pmid: Annotated[str | None, _column("pmid")] = None,
    doi: Annotated[str | None, _column("doi")] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: every core allowed.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="URL", help="A Dask scheduler, whose workers read a file each.")
    ] = None,
) -> None:
    """Add records, and account for each. Exits 3 if some were rejected or a file is truncated."""
    from engine.sources.columns import FIELDS

    named = (id, title, abstract, year, authors, journal, mesh, keywords, pmid, doi)
    columns = {field: column for field, column in zip(FIELDS, named, strict=True) if column}
    with new_or_open(project_path(project, name_for_files(files))) as opened, progress_job() as job:
        report = opened.add(*files, columns=columns, job=job, threads=threads, scheduler=scheduler)
    _conclude(opened, report, as_json, files)


@app.command()
def fetch(
    query: Annotated[
        str | None, typer.Argument(help="A PubMed query. Without one, earlier queries run again.")
    ] = None,
    ids: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A list of PMIDs, or an export that has them.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(help="The E-utilities' address, or THEMATIC_PUBMED_URL.")
    ] = None,
    email: Annotated[str | None, typer.Option(help="Where NCBI can reach you, or NCBI_EMAIL.")] = None,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add or refresh records from PubMed. NCBI_API_KEY makes it quicker. Run it again to resume."""
    from engine.corpus.fetching import earlier_queries
    from engine.sources.report import Report

    if query is not None and ids:
        raise ThematicError("Give a query or --ids, not both.")
    name = name_for_files([ids]) if ids else None if query is None else name_for_query(query)
    with new_or_open(project_path(project, name)) as opened, progress_job() as job:
        fetching = partial(opened.fetch, url=base_url, email=email, job=job)
        if ids:
            report = fetching(pmids=ids)
        elif queries := earlier_queries(opened.snapshot.corpus) if query is None else [query]:
            report = Report.total([fetching(each, on_plan=_say_plan) for each in queries])
        else:
            raise ThematicError("Give a PubMed query, or --ids FILE.")
    _conclude(opened, report, as_json)


@app.command()
def sources(
    project: Opened,
    remove: Annotated[
        int | None, typer.Option(metavar="N", help="Take this import out. Your work stays.")
    ] = None,
    restore: Annotated[int | None, typer.Option(metavar="N", help="Put a removed import back.")] = None,
    seen: Annotated[bool, typer.Option("--seen", help="Stop marking any record as new.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List each import with its date and counts, or remove one."""
    if remove is not None:
        gone = project.remove_source(remove)
        say(f"Removed it, and the {gone:,} records that only it had. `--restore {remove}` undoes this.")
    if restore is not None:
        say(f"Restored source {restore}. Records that are back: {project.restore_source(restore):,}.")
    if seen:
        project.mark_seen()
    listed = [
        {
            "id": str(source.number),
            "name": source.name,
            "date": time.strftime("%Y-%m-%d %H:%M", time.localtime(source.time)),
        }
        | source.report
        for source in project.snapshot.corpus.sources
    ]
    if as_json:
        print_json(listed)
        return
    counts = ("read", "added", "duplicates")
    print_table(
        ("N", "Date", "Read", "Added", "Duplicates", "Rejected", "Source"),
        (
            [row["id"], row["date"], *map(row.get, counts), len(row["rejected"]), row["name"]]
            for row in listed
        ),
    )


def _say_plan(plan: Plan) -> None:
    say(f"PubMed read the query as: {plan.translation}")
    for warning in plan.warnings:
        say(warning)
    say(f"Records found: {plan.expected:,}.")


def _conclude(project: Project, report: Report, as_json: bool, files: Sequence[Path] = ()) -> None:
    near = count_near_matches(project)
    if as_json:
        print_json(report.as_json() | {"near_matches": near, "records": len(project.snapshot.corpus)})
    else:
        print(
            *report.account(),
            *map(one_line, report.mapping() if files else ()),
            f"Records in {one_line(str(project.folder.path))}: {len(project.snapshot.corpus):,}.",
            sep="\n",
        )
    for line in report.warnings():
        say(line)
    if report.can_fetch_abstracts and files:
        say(f"Run `thematic fetch --ids {shlex.quote(str(files[0]))}` to get the abstracts.")
    say_near_matches(near)
    if not report.complete:
        raise typer.Exit(INCOMPLETE)
