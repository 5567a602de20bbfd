"""`labels`, and the way in to `matrix` and `focus`."""

from typing import Annotated

import typer

from engine.errors import ThematicError
from engine.labels.model import GENERAL, NO_SUPPORT, Label
from engine.levels.model import THEMES
from engine.project import Project
from engine.services.catalog import Catalog
from thematic_tui.cli import labels_foci, labels_matrix
from thematic_tui.cli.browse import WithinOption
from thematic_tui.cli.common import print_json, print_table, say
from thematic_tui.cli.labels_common import catalog_with, open_matched
from thematic_tui.cli.options import JsonOption, ProjectOption

app = typer.Typer()
app.add_typer(labels_matrix.app)
app.add_typer(labels_foci.app, name="focus")

_MEASURES = ("score", "records", "share", "lift")
_USES = ("therapy", "adverse")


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
    project = open_matched(path, focus if label else focus or GENERAL)
    catalog = (
        project.catalog.owner(theme_id) if theme_id and not within else catalog_with(level, project, within)
    )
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
    verdict = "" if found.themes else " It stands out in no theme."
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
