"""The `review` commands for reports: their files, and their studies."""

from pathlib import Path
from typing import Annotated

import typer

from engine.errors import ThematicError
from engine.review import full_texts
from engine.review.decisions import counted
from thematic_tui.cli.common import print_json, say
from thematic_tui.cli.options import AsReviewer, Commands, JsonOption
from thematic_tui.cli.review.common import numbers_of, report, seen_in
from thematic_tui.text import one_line

app = Commands()


@app.command()
def attach(
    project: AsReviewer,
    record: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    file: Annotated[Path | None, typer.Argument(help="It is copied into the project.")] = None,
    folder: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Match its files to records by their names."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the record's file off.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Attach a full text, or a folder of them. With an id alone, print the record's link and file."""
    now = project.snapshot
    if bool(record) == bool(folder):
        raise ThematicError("Give a record's id, or else --folder.")
    if folder:
        files, unmatched = full_texts.match_folder(now.seen, folder)
        if files:
            project.apply(full_texts.attach(now.review, files))
        attached = dict(zip(now.corpus.ids(list(files)), map(str, files.values()), strict=True))
        report(
            f"Attached {counted(len(files), 'file')}.",
            as_json,
            attached=attached,
            unmatched=[*map(str, unmatched)],
        )
        for each in unmatched:
            say(f"No single record fits {each}.")
        raise typer.Exit(3 if unmatched else 0)
    number = now.corpus.number_of(record or "")
    if file or remove:
        project.apply(full_texts.attach(now.review, {number: None if remove else file}))
    link, stored = full_texts.link_to(now.corpus.get(number)), full_texts.attached(seen_in(project), number)
    if as_json:
        print_json({"link": link or None, "file": stored and str(stored)})
    elif not link and not stored:
        say("It has no DOI, PMID, address or attached file.")
    else:
        for place in filter(None, (link, stored)):
            print(one_line(str(place)))


@app.command()
def link(
    project: AsReviewer,
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    name: Annotated[
        str | None, typer.Option(help="The study's name. By default, the first report's.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Make each a study of its own again.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Link several reports as one study."""
    now = project.snapshot
    numbers = numbers_of(now.corpus, ids)
    event = (
        full_texts.unlink(now.review, numbers)
        if remove
        else full_texts.link(now.review, now.reviewer, numbers, name)
    )
    project.apply(event)
    report(event.says, as_json)
