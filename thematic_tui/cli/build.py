"""`build` and `analyse`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from engine.catalog import history
from engine.catalog.selecting import name_of
from engine.corpus.importing import status
from engine.errors import CancelledError, ThematicError
from engine.project import Project
from engine.settings import MOST_THEMES, Settings
from thematic_tui.cli.builds import changes_in_brief
from thematic_tui.cli.common import (
    count_near_matches,
    open_project,
    print_json,
    progress_job,
    project_path,
    say,
    say_near_matches,
)
from thematic_tui.cli.options import Commands, JsonOption, ProjectOption
from thematic_tui.cli.selection import Chosen
from thematic_tui.cli.settings import PresetOption, SetOption, chosen_settings
from thematic_tui.naming import name_for_files, new_or_open

app = Commands()

ThemesOption = Annotated[
    int | None,
    typer.Option(
        "--themes", min=1, max=MOST_THEMES, metavar="N", help="How many. Otherwise the data decides."
    ),
]
IgnoreOption = Annotated[
    list[str] | None,
    typer.Option(
        "--ignore", metavar="WORDS", help="From now on, these form no theme and reach no name. Repeats."
    ),
]
UnignoreOption = Annotated[
    list[str] | None, typer.Option("--unignore", metavar="WORDS", help="Stop ignoring these. Repeats.")
]


@app.command()
def build(
    files: Annotated[list[Path] | None, typer.Argument(help="Files to import first.", readable=False)] = None,
    project: ProjectOption = None,
    preset: PresetOption = "default",
    themes: ThemesOption = None,
    ignore: IgnoreOption = None,
    unignore: UnignoreOption = None,
    changes: SetOption = None,
    threads: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: every core allowed.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="URL", help="Spread the work over a Dask cluster.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the themes. Ctrl+C keeps those of a long build so far, and the same command resumes it."""
    settings, imported = chosen_settings(preset, changes, themes), None
    if files:
        with new_or_open(project_path(project, name_for_files(files))) as opened, progress_job() as job:
            if status(opened.snapshot.corpus, files) != "same":
                imported = opened.add(*files, job=job, threads=threads, scheduler=scheduler)
        for line in imported.lines() if imported else ():
            say(line)
        say_near_matches(count_near_matches(opened) if imported else 0)
    else:
        opened = open_project(project)
    settings = _ignoring(opened, settings, ignore or [], unignore or [])
    try:
        with progress_job() as job:
            report = opened.build(settings, threads=threads, scheduler=scheduler, job=job)
    except CancelledError:
        raise ThematicError(_after_stopping(opened)) from None
    _conclude(report, themes, as_json)
    if opened.snapshot.catalog.since:
        say(changes_in_brief(history.changes(opened.snapshot.catalog)))
    if imported and not imported.complete:
        raise typer.Exit(3)


@app.command()
def analyse(
    selection: Chosen,
    project: ProjectOption = None,
    preset: PresetOption = "default",
    themes: ThemesOption = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the themes of some records, as a collection of their own."""
    opened, settings = open_project(project), chosen_settings(preset, changes, themes)
    settings = _ignoring(opened, settings, [], [])
    if not selection:
        raise ThematicError("Choose the records to analyse, with --theme, --match, --years or the like.")
    whole = opened.snapshot.catalog
    ids, name = whole.corpus.ids(opened.snapshot.select(**selection)), name_of(whole, **selection)
    with progress_job() as job:
        catalog = whole.selection(opened.analyse(ids, name, settings, job))
    _conclude({"id": catalog.id, "name": catalog.name} | catalog.report, themes, as_json)
    say(f"Stored as {catalog.id}. `thematic themes --in {catalog.id}` lists them.")


def _ignoring(project: Project, settings: Settings, more: list[str], fewer: list[str]) -> Settings:
    """The settings with the words that the project ignores, which outlive a build."""
    given = [*project.snapshot.catalog.settings.get("ignored", ()), *settings.ignored, *more]
    words = {" ".join(word.lower().split()): word for word in given}
    for word in fewer:
        if words.pop(" ".join(word.lower().split()), None) is None:
            raise ThematicError(
                f"'{word}' is not ignored. Ignored now: {', '.join(words.values()) or 'nothing'}."
            )
    if words:
        say(f"Ignoring: {', '.join(words.values())}.")
    return settings.changed({"ignored": list(words.values())})


def _conclude(report: dict[str, Any], wanted: int | None, as_json: bool) -> None:
    if as_json:
        print_json(report)
    else:
        print(f"Records: {report['documents']:,}. Terms: {report['terms']:,}. Themes: {report['themes']:,}.")
    if not report["themes"]:
        say(f"No theme formed. {report['why_no_themes']} The records can still be read.")
    elif wanted and report["themes"] < wanted:
        say(f"The records hold only {report['themes']:,} different themes.")


def _after_stopping(project: Project) -> str:
    partial = [build for build in history.builds(project.snapshot.catalog)[:1] if build.partial]
    if not partial:
        return "Stopped. The project's themes are as they were."
    kept = (
        "can be browsed"
        if partial[0].current
        else f"are kept as build {partial[0].number} (see `thematic builds`)"
    )
    return f"Stopped. The {partial[0].themes:,} themes so far {kept}. The same command resumes the build."
