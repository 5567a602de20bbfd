"""From files or a project to the explorer, importing and building as needed. It needs no parser."""

import gc
import os
import shlex
import sys
from contextlib import suppress
from importlib import import_module
from itertools import chain, count
from pathlib import Path

from engine.errors import CancelledError, InputError, ProjectError, ThematicError
from engine.project import Project
from engine.store.folder import SUFFIX, is_project
from thematic_tui.cli.common import (
    count_near_matches,
    open_project,
    progress_job,
    project_path,
    projects_here,
    say,
)
from thematic_tui.naming import name_for_files, new_or_open

_INCOMPLETE_IMPORT = 3


def launch(paths: list[Path], project: Path | None = None) -> None:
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
    if paths:
        _import_and_open(paths, project)
    else:
        _open(open_project(project), [])


def _require_terminal(paths: list[Path]) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        named = shlex.join(map(str, paths)) or "FILE"
        build = "" if paths and is_project(paths[0]) else f"`thematic build {named}`, then "
        raise ThematicError(
            f"the explorer needs a terminal (over SSH: ssh -t). Without one, use {build}`thematic themes`, "
            "`thematic show ID` and `thematic documents`; `thematic --help` lists the rest."
        )


def _folder_for(paths: list[Path]) -> Path:
    """The project that has these files already, or one that they may be added to, or a new one."""
    home = Path() if os.access(Path(), os.W_OK) else _own_folder()
    changed = None
    for folder in filter(is_project, sorted(home.glob(f"*{SUFFIX}"))):
        with suppress(ProjectError):  # another project's trouble
            state = _status(Project.open(folder, read_only=True), paths)
            if state == "same":
                return folder
            changed = changed or (folder if state == "changed" else None)
    if changed and _wants_to_add(changed):
        return changed
    stem = name_for_files(paths)
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(path for name in names if not (path := home / f"{name}{SUFFIX}").exists())


def _status(project: Project, paths: list[Path]) -> str:
    from engine.corpus.importing import status

    return status(project.snapshot.corpus, paths)


def _own_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("thematic", False, ensure_exists=True)


def _wants_to_add(folder: Path) -> bool:
    say(f"{folder} has some of these files, or earlier versions of them.")
    while True:
        try:
            answer = input("Add them to it (a), or make a new project (n)? [a] ").strip().lower() or "a"
        except EOFError:
            raise CancelledError from None
        if answer[:1] in ("a", "n"):
            return answer[0] == "a"


def _import_and_open(paths: list[Path], named: Path | None) -> None:
    folder, report = project_path(named) if named else _folder_for(paths), None
    with new_or_open(folder) as project:
        if _status(project, paths) != "same":
            with progress_job() as job:
                report = project.add(*paths, job=job)
    lines = report.lines() if report else []
    for line in lines:
        say(line)
    near = count_near_matches(project) if report else 0
    _open(project, lines if report and report.warnings() else [], near)
    if report and not report.complete:
        raise SystemExit(_INCOMPLETE_IMPORT)


def _open(project: Project, greeting: list[str], near_matches: int = 0) -> None:
    if not project.snapshot.catalog.built and not project.folder.read_only:
        greeting += _build(project)

    gc.disable()  # starting makes no garbage; `run` turns it on again
    _import_asyncio()
    from thematic_tui.explorer.screen import Explorer
    from thematic_tui.terminal import run

    run(Explorer(project, greeting, near_matches))


def _import_asyncio() -> None:
    """Without TLS, which is optional there. The screen never uses it, and would wait for it to load."""
    if "ssl" not in sys.modules:
        sys.modules["ssl"] = None  # type: ignore[assignment]
        try:
            import_module("asyncio")
        finally:
            del sys.modules["ssl"]


def _build(project: Project) -> list[str]:
    """Build, and return what to say if that gave no themes. The records can be read all the same."""
    try:
        with progress_job() as job:
            project.build(job=job)
    except CancelledError:
        if not project.snapshot.catalog.built:
            raise
    except ThematicError as error:
        return [str(error)]
    return []
