"""`labels`, `matrix` and `focus`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import ThematicError
from engine.labels.comparisons import HeatMap, Table
from engine.labels.model import GENERAL, NO_SUPPORT, Label
from engine.levels.model import OVERVIEW, THEMES
from engine.project import Project
from engine.services.catalog import Catalog
from thematic_tui.cli.common import (
    JsonOption,
    ProjectOption,
    open_project,
    print_json,
    print_table,
    progress_job,
    say,
)
from thematic_tui.text import one_line

app = typer.Typer()
foci = typer.Typer(
    no_args_is_help=True, help="List, add, remove and update the vocabularies that give labels."
)
app.add_typer(foci, name="focus")

WithinOption = Annotated[
    str | None, typer.Option("--in", metavar="S1", help="An analysed selection, in place of the collection.")
]
_MEASURES = ("score", "records", "share", "lift")
_USES = ("therapy", "adverse")


class Measure(StrEnum):
    SHARE = "share"
    DOCUMENTS = "documents"
    LIFT = "lift"
    SCORE = "score"


@app.command()
def labels(
    theme_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="A theme, a cluster, `rest` or `all`.")
    ] = None,
    focus: Annotated[
        str | None, typer.Option("--focus", "-f", metavar="NAME", help="General, if none.")
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="With an ID, the passages behind this label. Without, its themes."),
    ] = None,
    level: Annotated[
        str, typer.Option(metavar="NAME", help="The level whose themes --label lists.")
    ] = THEMES,
    top: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The first N. 20 labels by default.")
    ] = None,
    within: WithinOption = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a theme's labels, the passages behind one, or the themes that go with one."""
    if theme_id is None and label is None:
        raise ThematicError("Give a theme's id, or --label to ask which themes go with a label.")
    project = _matched(open_project(path), focus if label else focus or GENERAL)
    catalog = project.catalog.owner(theme_id) if theme_id and not within else _catalog(project, within)
    if theme_id and label:
        _print_passages(project, catalog, theme_id, *project.labelling.find(label, focus), top, as_json)
    elif label:
        _print_themes(project, catalog, label, focus, level, top, as_json)
    elif theme_id:
        found = project.labelling.theme_labels(
            theme_id, focus or GENERAL, 20 if top is None else top, catalog
        )
        if as_json:
            print_json([each._asdict() for each in found])
        elif found:
            _print_labels(("label",), [((each.label,), each) for each in found])
        if not found and top != 0:
            say(f"{theme_id}: {NO_SUPPORT} under {project.labelling.focus(focus or GENERAL).name}.")


@app.command()
def matrix(
    focus: Annotated[
        str | None,
        typer.Option("--focus", "-f", metavar="NAME", help="A heat map against this focus's labels."),
    ] = None,
    level: Annotated[str, typer.Option(metavar="NAME", help="overview, 1 to 6, k-means or mine.")] = OVERVIEW,
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Labels in a cell (3), or in the heat map (20).")
    ] = None,
    measure: Annotated[Measure, typer.Option(help="What a cell of the heat map holds.")] = Measure.SHARE,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write CSV to this file.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    within: WithinOption = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the clusters against every focus, or a heat map of them against one focus's labels."""
    from engine.export.files import new_file
    from engine.export.spreadsheet import write_table

    project = _matched(open_project(path), focus)
    catalog, labelling = _catalog(project, within), project.labelling
    heat = labelling.heat_map(focus, level, top or 20, catalog) if focus else None
    table = heat.table(measure) if heat else labelling.overview(level, None, top or 3, catalog).table()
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


@foci.command("list")
def list_foci(path: ProjectOption = None, as_json: JsonOption = False) -> None:
    """List the foci, with how many of their labels occur, and in how many records."""
    project = _matched(open_project(path), None)
    labelling = project.labelling
    rows = [
        (focus.name, focus.kind, *(labelling.coverage(focus.name) if focus.name != GENERAL else (None, None)))
        + (focus.source,)
        for focus in labelling.foci()
    ]
    headers = ("name", "kind", "labels", "records", "source")
    if as_json:
        print_json([dict(zip(headers, row, strict=True)) for row in rows])
    else:
        print_table(headers, rows)


@foci.command()
def add(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME] [FILE]", help="A word list, a CSV of concepts and synonyms, or an OBO file."
        ),
    ] = None,
    mesh: Annotated[
        list[str] | None,
        typer.Option(metavar="BRANCH", help="A MeSH tree number or heading. It may be repeated."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The name, which is otherwise the file's or the branch's.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace your focus of that name.")] = False,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a focus of your own. It is stored with the project."""
    given = list(arguments or ())
    file = Path(given.pop()) if given and (not mesh or len(given) == 2) else None
    if len(given) > (name is None) or not (file or mesh):
        raise ThematicError("Use `focus add NAME FILE`, or `focus add NAME --mesh BRANCH`.")
    if name is None:
        name = (
            given[0] if given else file.name.lstrip(".").partition(".")[0] if file else ", ".join(mesh or ())
        )
    project = open_project(path)
    focus, concepts = project.labelling.add_focus(name, file, mesh=mesh or (), replace=force)
    met = _matched(project, focus.name).labelling.coverage(focus.name)
    if as_json:
        print_json({"name": focus.name, "concepts": concepts, **met._asdict()})
    if met.labels:
        say(
            f"Added {focus.name}. Concepts: {concepts:,}. Found: {met.labels:,}. Records with any: {met.records:,}."
        )
    else:
        say(f"Added {focus.name}, but it matches nothing: no record has any of its concepts ({concepts:,}).")


@foci.command()
def remove(name: Annotated[str, typer.Argument(metavar="NAME")], path: ProjectOption = None) -> None:
    """Remove a focus that you added."""
    say(f"Removed {open_project(path).labelling.remove_focus(name).name}.")


@foci.command()
def update(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]", help="NLM's descYYYY.xml or .gz, or its address. By default, NLM's latest."
        ),
    ] = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Bring the project's MeSH foci up to NLM's current edition."""
    project = open_project(path)
    with progress_job() as job:
        edition, descriptors, new = project.labelling.update_mesh(source, job)
        project.labelling.summarise(job)
    if as_json:
        print_json({"edition": edition, "descriptors": descriptors, "new": new})
    say(f"The project now uses {edition}. Descriptors read: {descriptors:,}. New: {new:,}.")


def _matched(project: Project, focus: str | None) -> Project:
    if not project.labelling.is_ready(focus):
        with progress_job() as job:
            project.labelling.summarise(job)
    return project


def _catalog(project: Project, within: str | None) -> Catalog:
    return project.catalog.selection(within) if within else project.catalog


def _safe(cell: object) -> object:
    return one_line(cell) if isinstance(cell, str) else cell


def _print_labels(headers: tuple[str, ...], rows: list[tuple[tuple[object, ...], Label]]) -> None:
    """The counts of MeSH qualifiers get columns only where there are any."""
    uses = _USES if any(label.therapy or label.adverse for _, label in rows) else ()
    print_table(
        (*headers, *_MEASURES, *uses),
        ((*first, *label[1 : 1 + len(_MEASURES) + len(uses)]) for first, label in rows),
    )


def _print_themes(
    project: Project,
    catalog: Catalog,
    label: str,
    focus: str | None,
    level: str,
    top: int | None,
    as_json: bool,
) -> None:
    found = project.labelling.themes_for(label, focus, level, catalog)
    themes = found.themes[:top]
    verdict = "" if found.themes else " It has support in no theme."
    say(f"{found.label} ({found.focus}). Records that have it: {found.documents:,}.{verdict}")
    if as_json:
        print_json(
            [{"id": row.id, "name": row.name, "size": row.size, **each._asdict()} for row, each in themes]
        )
    elif themes:
        _print_labels(("id", "name", "size"), [((row.id, row.name, row.size), each) for row, each in themes])


def _print_passages(
    project: Project, catalog: Catalog, theme_id: str, focus: str, label: str, top: int | None, as_json: bool
) -> None:
    from engine.labels.excerpts import excerpt

    numbers = project.labelling.records_with(focus, label, catalog.theme(theme_id).members)
    say(f"{label} ({focus}). Records of {theme_id} that have it: {len(numbers):,}.")
    rows = []
    for number in numbers[:top].tolist():
        record = project.records.get(number)
        for passage in project.labelling.passages(number, focus, label)[:1]:
            rows.append((record.id, record.year, passage.field, "{}«{}»{}".format(*excerpt(record, passage))))
    headers = ("id", "year", "field", "passage")
    if as_json:
        print_json([dict(zip(headers, row, strict=True)) for row in rows])
    elif rows:
        print_table(headers, rows)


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
    from thematic_tui.heat import LEGENDS, heat_lines

    if heat.labels:
        print("\n".join(heat_lines(heat, measure)))
        say(LEGENDS[measure])
