"""`edit`, `merge`, `undo` and `redo` change themes."""

from typing import Annotated, Any

import typer

from engine.catalog import curating
from engine.errors import ThematicError
from engine.project import Project
from thematic_tui.cli import printing
from thematic_tui.cli.common import print_json, say
from thematic_tui.cli.options import Commands, JsonOption, Opened

app = Commands()


@app.command()
def edit(
    project: Opened,
    theme_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Without it, list all edits.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="A new name. An empty one brings back the first.")] = None,
    note: Annotated[str | None, typer.Option(help="A note. An empty one clears it.")] = None,
    starred: Annotated[
        bool | None, typer.Option("--star/--unstar", help="Mark it as one that matters.")
    ] = None,
    hidden: Annotated[bool | None, typer.Option("--hide/--unhide", help="Leave it out of lists.")] = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Remove a grown theme, or split a merged one.")
    ] = False,
    gone: Annotated[
        str | None, typer.Option("--from", metavar="ID", help="Take over the edits of a theme that is gone.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Rename, annotate, star, hide or delete a theme. `thematic undo` takes it back."""
    given = {"name": name, "note": note, "starred": starred, "hidden": hidden}
    fields: dict[str, Any] = {field: value for field, value in given.items() if value is not None}
    if theme_id is None:
        if fields or delete or gone:
            raise ThematicError("Name the theme to edit, as in `thematic edit T1 --star`.")
        return _list_edits(project, as_json)
    theme = project.snapshot.catalog.theme(theme_id)
    if not (fields or delete or gone):
        raise ThematicError("Say what to change: --name, --note, --star, --hide, --delete or --from.")
    if delete:
        project.delete(theme_id)
        say(f"Deleted {theme.id}. `thematic undo` brings it back.")
        return print_json({"deleted": theme.id}) if as_json else None
    if gone:
        project.move_edits(gone, theme_id)
    project.edit(theme_id, **fields)
    _print_row(project, theme.id, as_json)


@app.command()
def merge(
    project: Opened,
    theme_ids: Annotated[list[str], typer.Argument(metavar="ID ID...", help="Two or more themes.")],
    name: Annotated[str | None, typer.Option(help="By default it is named from its records.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Merge themes into one, which stands in their place and in My themes."""
    _print_row(project, project.merge_themes(theme_ids, name), as_json)


@app.command()
def undo(project: Opened, as_json: JsonOption = False) -> None:
    """Take back your latest edit, merge, grown theme, steering step, join or split."""
    _print_step("undo", "undone", project.undo(), as_json)


@app.command()
def redo(project: Opened, as_json: JsonOption = False) -> None:
    """Put back what `thematic undo` took back."""
    _print_step("redo", "redone", project.redo(), as_json)


def _print_row(project: Project, theme_id: str, as_json: bool) -> None:
    catalog = project.snapshot.catalog
    if as_json:
        print_json(printing.theme_json(catalog, catalog.theme(theme_id)))
    else:
        row = catalog.summary(theme_id)
        printing.print_summaries([row], {"note": [row.note]})


def _print_step(verb: str, done: str, step: str | None, as_json: bool) -> None:
    if as_json:
        print_json({done: step})
    else:
        say(f"{done.capitalize()}: {step}." if step else f"There is nothing to {verb}.")


def _list_edits(project: Project, as_json: bool) -> None:
    rows = [
        {"id": theme_id, "name": name, "starred": edit.starred, "hidden": edit.hidden}
        | {"gone": gone, "note": edit.note}
        for theme_id, name, edit, gone in curating.edited(project.snapshot.catalog)
    ]
    if as_json:
        return print_json(rows)
    if not rows:
        return say("No theme has been edited.")
    cells = {name: [row[name] for row in rows] for name in rows[0]}
    flags = {name: ["yes" if cell else "" for cell in cells[name]] for name in ("starred", "hidden", "gone")}
    printing.print_columns({**cells, **flags})
    if any(cells["gone"]):
        say("Edits return when their theme does. `thematic edit ID --from GONE` moves them to another.")
