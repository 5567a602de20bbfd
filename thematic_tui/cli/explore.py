"""Bare `thematic`, `thematic FILE...` and `thematic demo`: import and build as needed, then explore."""

from __future__ import annotations

import os
import shlex
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.errors import CancelledError, InputError, ThematicError
from engine.project import Project
from engine.store.folder import SUFFIX, is_project
from thematic_tui.cli.common import ProjectOption, progress_job, project_path, projects_here, say

if TYPE_CHECKING:
    from engine.sources.report import Report

app = typer.Typer()
_INCOMPLETE_IMPORT = 3


@app.command()
def explore(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE... or PROJECT]", show_default=False)
    ] = None,
    project: ProjectOption = None,
) -> None:
    """Import these files, find their themes and open the explorer. `explore` may be left out."""
    paths = files or []
    for path in paths:
        if not path.exists() and not is_project(project_path(path)) and str(path) != "-":
            raise InputError(str(path), "there is no such file, project or command. See `thematic --help`.")
    _require_terminal(paths)
    if not paths and project is None and len(projects_here()) != 1 and not is_project(Path()):
        from thematic_tui.screens.start import StartScreen
        from thematic_tui.terminal import run

        if not (paths := run(StartScreen())):
            return
    if len(paths) == 1 and is_project(project_path(paths[0])):
        project, paths = paths[0], []
    _open(Project.open(project_path(project)) if not paths else _project_for(paths, project), paths)


@app.command()
def demo(project: ProjectOption = None) -> None:
    """Explore about 2,000 fictional HIV/AIDS records."""
    from sample_data import SAMPLE

    _require_terminal([SAMPLE])
    _open(_project_for([SAMPLE], project), [SAMPLE])


def _require_terminal(paths: list[Path]) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        named = shlex.join(map(str, paths)) or "FILE"
        build = "" if paths and is_project(paths[0]) else f"`thematic build {named}`, then "
        raise ThematicError(
            f"the explorer needs a terminal (over SSH: ssh -t). Without one, use {build}`thematic themes`, "
            "`thematic show ID` and `thematic documents`; `thematic --help` lists the rest."
        )


def _project_for(paths: list[Path], named: Path | None) -> Project:
    """The project that has these files already, or one that they may be added to, or a new one."""
    if named is not None:
        return Project.open(project_path(named), create=True)
    home = Path() if os.access(Path(), os.W_OK) else _own_folder()
    known = [Project.open(path) for path in sorted(home.glob(f"*{SUFFIX}")) if is_project(path)]
    states = [project.importing.status(paths) for project in known]
    if "same" in states:
        return known[states.index("same")]
    if "changed" in states and _wants_to_add(older := known[states.index("changed")]):
        return older
    stem = paths[0].resolve().name.lstrip(".").partition(".")[0] or "records"
    names = (home / f"{stem}{f'-{number}' * (number > 1)}{SUFFIX}" for number in count(1))
    return Project.open(next(name for name in names if not name.exists()), create=True)


def _own_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("thematic", False, ensure_exists=True)


def _wants_to_add(project: Project) -> bool:
    say(f"{project.folder.path} has some of these files, or earlier versions of them.")
    while True:
        answer = typer.prompt("Add them to it (a), or make a new project (n)?", "a", err=True).strip().lower()
        if answer[:1] in ("a", "n"):
            return answer[0] == "a"


def _open(project: Project, paths: list[Path]) -> None:
    report = _import(project, paths) if paths and project.importing.status(paths) != "same" else None
    notice = report.lines() if report and report.warnings() else []
    notice += _build(project) if not project.catalog.built and not project.folder.read_only else []

    from thematic_tui.explorer.screen import Explorer
    from thematic_tui.terminal import run

    explorer = Explorer(project)
    explorer.greeting = notice
    run(explorer)
    if report and not report.complete:
        raise typer.Exit(_INCOMPLETE_IMPORT)


def _import(project: Project, paths: list[Path]) -> Report:
    try:
        with progress_job() as job:
            report = project.importing.add(paths, job)
    except ThematicError:
        if not project.importing.sources(removed=True) and not project.work.revision:
            import shutil

            shutil.rmtree(project.folder.path, ignore_errors=True)  # it was made for these files alone
        raise
    for line in report.lines():
        say(line)
    return report


def _build(project: Project) -> list[str]:
    """Build, and return what to say if that gave no themes. The records can be read all the same."""
    try:
        with progress_job() as job:
            project.building.build(job=job)
    except CancelledError:
        project.catalog.refresh()
        if not project.catalog.built:
            raise
    except ThematicError as error:
        return [str(error)]
    return []
