"""`focus list`, `add`, `remove` and `update`."""

from pathlib import Path
from typing import Annotated

import typer

from engine.errors import ThematicError
from engine.labels.foci import LONGEST_NAME, FocusExistsError, add_focus, remove_focus, update_mesh
from thematic_tui.cli.common import print_json, print_table, progress_job, say
from thematic_tui.cli.labels.opening import labelling_of
from thematic_tui.cli.options import Commands, JsonOption, Opened

focus_app = Commands(
    no_args_is_help=True, help="List, add, remove and update the vocabularies that give labels."
)
app = Commands()
app.add_typer(focus_app, name="focus")


@focus_app.command("list")
def list_foci(project: Opened, as_json: JsonOption = False) -> None:
    """List the foci, with how many of their labels occur, and in how many records."""
    labelling = labelling_of(project, None, None)
    offered = labelling.foci()
    rows = [
        (name, kind, *(labelling.coverage(name) or (None, None)), source)
        for name, kind, source in labelling.all_foci()
        if kind != "column" or (name, kind, source) in offered
    ]
    headers = ("name", "kind", "labels", "records", "source")
    if as_json:
        print_json([dict(zip(headers, row, strict=True)) for row in rows])
    else:
        print_table(headers, rows)


@focus_app.command()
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
    *,
    project: Opened,
    as_json: JsonOption = False,
) -> None:
    """Add a focus of your own. It is stored with the project."""
    name, file = _name_and_file(list(arguments or ()), name, mesh or [])
    try:
        name, concepts = add_focus(project.snapshot.folder, name, file, mesh or (), replace=force)
    except FocusExistsError as error:
        raise ThematicError(f"{error} Replace it with --force.") from error
    met = labelling_of(project, None, name).coverage(name)
    assert met is not None
    if as_json:
        print_json({"name": name, "concepts": concepts, **met._asdict()})
    if met.labels:
        found = f"{met.labels:,} of its concepts ({concepts:,})"
        say(f"Added {name}. The records have {found}. Records with any: {met.records:,}.")
    else:
        say(f"Added {name}, but it matches nothing: no record has any of its concepts ({concepts:,}).")


@focus_app.command()
def remove(name: Annotated[str, typer.Argument(metavar="NAME")], project: Opened) -> None:
    """Remove a focus that you added."""
    say(f"Removed {remove_focus(project.snapshot.folder, name)}.")


@focus_app.command()
def update(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]", help="NLM's descYYYY.xml or .gz, or its address. By default, NLM's latest."
        ),
    ] = None,
    *,
    project: Opened,
    as_json: JsonOption = False,
) -> None:
    """Bring the project's MeSH foci up to NLM's current edition."""
    with progress_job() as job:
        edition, descriptors, new = update_mesh(project.snapshot.folder, source, job)
        project.snapshot.labelling().prepare(job)
    if as_json:
        print_json({"edition": edition, "descriptors": descriptors, "new": new})
    say(f"The project now uses {edition}. Descriptors read: {descriptors:,}. New: {new:,}.")


def _name_and_file(arguments: list[str], name: str | None, mesh: list[str]) -> tuple[str, Path | None]:
    if len(arguments) == 2 and Path(arguments[0]).is_file() and not Path(arguments[1]).exists():
        arguments.reverse()
    file = Path(arguments.pop()) if arguments and (not mesh or len(arguments) == 2) else None
    names = arguments if name is None else [*arguments, name]
    if len(names) > 1 or not (file or mesh):
        raise ThematicError("Use `focus add NAME FILE`, or `focus add NAME --mesh BRANCH`.")
    unnamed = file.name.lstrip(".").partition(".")[0] if file else mesh[0][:LONGEST_NAME]
    return (*names, unnamed)[0], file
