"""`levels`, `themes` and `show`."""

from enum import StrEnum
from typing import Annotated

import typer

from engine.catalog.catalog import Catalog
from engine.catalog.naming import MINE, in_order, level_name
from engine.errors import ThematicError
from engine.levels.model import KMEANS, THEMES
from engine.project import Project
from engine.themes.model import Summary
from thematic_tui.cli import printing
from thematic_tui.cli.common import catalog_in, print_json, print_table, progress_job, say
from thematic_tui.cli.options import Commands, JsonOption, Opened, WithinOption

app = Commands()


class Order(StrEnum):
    IMPORTANCE = "importance"
    SIZE = "size"
    GROWTH = "growth"


@app.command()
def levels(project: Opened, within: WithinOption = None, as_json: JsonOption = False) -> None:
    """List the levels: how many clusters each has, and the most themes in one."""
    catalog = catalog_in(project, within)
    catalog.require_built()
    rows = catalog.levels()
    if as_json:
        print_json([row._asdict() for row in rows])
    else:
        print_table(("level", "Dice", "clusters", "largest"), rows)


@app.command()
def themes(
    project: Opened,
    top: Annotated[int | None, typer.Option(min=0, metavar="N", help="Only the first N.")] = None,
    level: Annotated[
        str | None, typer.Option(metavar="NAME", help="overview, 1 to 6, k-means or mine.")
    ] = None,
    match: Annotated[
        str | None,
        typer.Option(metavar="QUERY", help='Their terms: words, "phrases", prefix*, AND, OR, NOT.'),
    ] = None,
    sort: Annotated[Order, typer.Option(case_sensitive=False, help="Highest first.")] = Order.IMPORTANCE,
    focus: Annotated[str | None, typer.Option(metavar="NAME", help="Add each row's labels.")] = None,
    k: Annotated[int | None, typer.Option("--k", min=2, help="Clusters in the k-means level.")] = None,
    starred: Annotated[bool, typer.Option("--starred", help="Only starred ones.")] = False,
    hidden: Annotated[bool, typer.Option("--hidden", help="Hidden ones too.")] = False,
    within: WithinOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the themes, or a level's clusters, most important first."""
    catalog = catalog_in(project, within)
    level = level_name(level) if level is not None else KMEANS if k else None
    if k and level != KMEANS:
        raise ThematicError("--k goes with --level k-means.")
    if level == KMEANS:
        _find_kmeans(project, catalog, k)
        catalog = catalog_in(project, within)
    if match is None:
        if level != MINE:
            catalog.require_built()
        needed = top if sort == Order.IMPORTANCE and not starred else None
        rows, scores = catalog.summaries(level or THEMES, hidden=hidden, top=needed), {}
    else:
        from engine.catalog import searching

        found = searching.themes(catalog, match, level, hidden=hidden)
        for note in searching.notes(catalog, match, level):
            say(note)
        rows, scores = [row for row, _ in found], {row.id: score for row, score in found}
    if sort == Order.GROWTH and not catalog.timeline.periods:
        raise ThematicError("Growth cannot be measured: too few of the records differ in year.")
    rows = in_order([row for row in rows if row.starred or not starred], sort)[:top]
    more: dict[str, list[object]] = {"score": [scores[row.id] for row in rows]} if scores else {}
    if focus is not None:
        labels = project.snapshot.labelling(catalog).row_labels([row.id for row in rows], focus)
        more["labels"] = [each if as_json else " · ".join(each) or "–" for each in labels]
    if as_json:
        listed = printing.themes_json(catalog, [(catalog.theme(row.id), row) for row in rows])
        print_json([each | {name: more[name][at] for name in more} for at, each in enumerate(listed)])
    else:
        printing.print_summaries(rows, more)
    if top != 0:
        _explain_list(catalog, rows, level, filtered=match is not None or starred, quiet=as_json)


@app.command()
def show(
    project: Opened,
    theme_id: Annotated[str, typer.Argument(metavar="ID", help="A theme, a cluster, `rest`, or a record.")],
    raw: Annotated[bool, typer.Option("--raw", help="Every term, in the paper's notation.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show a theme or cluster: its terms' alphas and weights, and its first records. Or show a record."""
    catalog = project.snapshot.catalog
    try:
        theme = catalog.theme(theme_id)
    except ThematicError:
        if (number := int(catalog.corpus.numbers_of([theme_id])[0])) < 0:
            raise
        return printing.print_record(catalog, number, as_json=as_json)
    if as_json:
        print_json(printing.theme_json(catalog, theme))
    else:
        printing.print_theme(catalog, theme, raw=raw)


def _find_kmeans(project: Project, catalog: Catalog, k: int | None) -> None:
    catalog.require_built()
    stored = [level.clusters for level in catalog.levels() if level.name == KMEANS]
    if not stored or k not in (None, stored[0]):
        with progress_job() as job:
            project.kmeans(k, within=catalog.id, job=job)


def _explain_list(
    catalog: Catalog, rows: list[Summary], level: str | None, filtered: bool, quiet: bool
) -> None:
    if catalog.partial and level != MINE:
        say("These themes are partial: the build was stopped. `thematic build` carries on.")
    if not rows and filtered:
        say("No theme matches.")
    elif not rows and level == MINE:
        say("My themes is empty. `thematic grow` and `thematic merge` add to it.")
    elif not rows and catalog.summaries(level or THEMES, hidden=True):
        say("All of them are hidden. --hidden lists them.")
    elif not rows:
        cause = catalog.report.get("why_no_themes") or "No theme formed."
        say(f"{cause} `thematic documents` lists the records.")
    elif not (quiet or filtered or level) and (rest := catalog.rest()) and rest.size:
        say(f"In no theme: {rest.size:,} of {len(catalog.records):,} records (`thematic show {rest.id}`).")
