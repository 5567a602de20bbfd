"""Export from any screen: which records, in what format, to which file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.catalog.catalog import Catalog
from engine.export.files import AlreadyExistsError, new_file
from engine.export.formats import FORMATS, write
from engine.export.request import Request
from engine.jobs import Job
from engine.levels.model import THEMES
from engine.project import Project
from engine.themes.model import Theme
from thematic_tui.screens.base import BaseScreen
from thematic_tui.text import counted

_OF_RECORDS = ("record", "PMID")


def open_export(
    screen: BaseScreen[Any],
    project: Project,
    theme: Theme | None,
    catalog: Catalog,
    level: str = THEMES,
    focus: str = "",
    marked: Sequence[str] = (),
) -> None:
    request = Request(project.snapshot, catalog=catalog, level=level, focus=focus)

    def chosen(format: str) -> None:
        if FORMATS[format].unit in _OF_RECORDS:
            scopes = [(f"{s.name} ({len(s.records):,})", s) for s in _scopes(request, theme)]
            screen.choose("Which records?", scopes, lambda scope: _ask_file(screen, scope, format))
        else:
            _ask_file(screen, request, format)

    screen.choose("Export", [(format.about, name) for name, format in FORMATS.items()], chosen)


def _scopes(request: Request, theme: Theme | None) -> list[Request]:
    seen, everything = request.seen, request.records
    scopes = {}
    if theme and theme.id != "all":
        scopes[theme.name] = theme.members
        if theme.core < len(theme.members):
            scopes[f"{theme.name}: core"] = theme.members[: theme.core]
        scopes[f"{theme.name}: my includes"] = seen.having(theme.members, ["include"])
    scopes["My includes"] = included = seen.includes()
    if len(kept := seen.having(everything, ["include", "maybe"])) > len(included):
        scopes["My includes and maybes"] = kept
    requests = [
        replace(request, name=name, numbers=numbers) for name, numbers in scopes.items() if len(numbers)
    ]
    if seen.others and not seen.blind_at:
        team = replace(request, name="The team's includes", team=True)
        requests.append(replace(team, numbers=team.seen.includes()))
    return [*requests, replace(request, name="All records")]


def _ask_file(screen: BaseScreen[Any], request: Request, format: str) -> None:
    words = request.name or f"{request.snapshot.folder.name} {'report' if format == 'html' else format}"
    stem = "-".join(re.findall(r"\w+", words.lower()))[:60] or "export"

    def named(text: str) -> None:
        if text:
            _write(screen, request, format, Path(text).expanduser(), overwrite=False)

    screen.ask("File to write", named, value=stem + FORMATS[format].suffix, hint=f"In {Path.cwd()}")


def _write(screen: BaseScreen[Any], request: Request, format: str, path: Path, *, overwrite: bool) -> None:
    def work(job: Job) -> int | None:
        try:
            with new_file(path, overwrite=overwrite) as file:
                return write(replace(request, job=job), format, file)
        except AlreadyExistsError:
            return None

    def answered(replacing: bool) -> None:
        if replacing:
            _write(screen, request, format, path, overwrite=True)
        else:
            _ask_file(screen, request, format)

    def done(count: int | None) -> None:
        if count is None:
            screen.choose(f"{path} exists", [("Choose another name", False), ("Replace it", True)], answered)
        else:
            screen.say(f"Wrote {counted(count, FORMATS[format].unit)} to {path.resolve()}")

    screen.run_job("Export", work, done, lane="export")
