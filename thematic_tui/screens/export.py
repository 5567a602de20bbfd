"""Export from any screen: what, of which records, to which file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from engine.catalog.catalog import Catalog
from engine.catalog.naming import ALL
from engine.export.figures import brief_of, write_figure
from engine.export.files import new_file
from engine.export.formats import FORMATS, write
from engine.export.request import Request
from engine.figures.brief import FIGURES, Brief
from engine.jobs import Job
from engine.labels.model import GENERAL
from engine.levels.model import THEMES
from engine.project import Project
from engine.themes.model import Theme
from thematic_tui.screens.base import BaseScreen
from thematic_tui.screens.saving import ask_file
from thematic_tui.text import counted

_OF_RECORDS = ("record", "PMID")
_OF_THE_REVIEW = ("prisma", "recall")
_LONGEST_STEM = 60


def open_export(
    screen: BaseScreen[Any],
    project: Project,
    theme: Theme | None,
    catalog: Catalog,
    level: str = THEMES,
    focus: str = "",
    marked: Sequence[str] = (),
) -> None:
    """`marked` are the ids of the themes that the trends and the heat map show."""
    request = Request(project.snapshot, catalog=catalog, level=level, focus=focus)

    def with_records(then: Callable[[Request], object], *, all_first: bool = False) -> None:
        *parts, whole = _scopes(request, theme)
        scopes = [whole, *parts] if all_first else [*parts, whole]
        screen.choose(
            "Which records?", [(f"{each.name} ({len(each.records):,})", each) for each in scopes], then
        )

    def in_format(format: str) -> None:
        if FORMATS[format].unit in _OF_RECORDS:
            with_records(partial(_save, screen, format))
        else:
            _save(screen, format, request)

    def of_kind(kind: str) -> None:
        if kind in _OF_THE_REVIEW:
            is_open = bool(request.seen.others) and not request.seen.blind_at
            save_figure(screen, kind, brief_of(replace(request, team=is_open)))
        else:
            with_records(lambda scope: _ask_more(screen, kind, _brief(scope, marked)), all_first=True)

    kinds = [(kind.about, name) for name, kind in FIGURES.items()]
    options: list[tuple[str, Callable[[], object]]] = [
        (each.about, partial(in_format, name)) for name, each in FORMATS.items()
    ]
    options.append(
        (
            "A figure for a paper: the map, trends, PRISMA…",
            partial(screen.choose, "Which figure?", kinds, of_kind),
        )
    )
    screen.choose("Export", options, lambda chosen: chosen())


def save_figure(screen: BaseScreen[Any], kind: str, brief: Brief) -> None:
    def writer(path: Path, overwrite: bool, job: Job) -> str:
        warning = write_figure(kind, replace(brief, job=job), path, overwrite=overwrite)
        return f"Wrote {path.resolve()}. {warning}" if warning else f"Wrote {path.resolve()}"

    ask_file(
        screen,
        f"{_stem(brief.name or brief.catalog.corpus.folder.name)}-{kind}.svg",
        writer,
        ".svg, .pdf or .png. ",
    )


def _brief(scope: Request, marked: Sequence[str]) -> Brief:
    focus = "" if scope.focus == GENERAL else scope.focus
    return brief_of(scope, themes=marked, focus=focus, name="" if scope.numbers is None else scope.name)


def _ask_more(screen: BaseScreen[Any], kind: str, brief: Brief) -> None:
    """The map's colours, or the foci of a grid."""

    def ask(
        title: str, field: str, values: Sequence[str], then: Callable[[Brief], object], known: Brief
    ) -> None:
        def chosen(value: Any) -> None:
            then(replace(known, **{field: value}))

        screen.choose(title, [(value[:1].upper() + value[1:], value) for value in values], chosen)

    save = partial(save_figure, screen, kind)
    foci = [focus.name for focus in brief.labelling.foci()]
    foci.sort(key=lambda name: name != brief.focus)
    if kind == "map":
        ask("Colour it by", "colour", ("groups", "growth", "screening"), save, brief)
    elif kind in ("heatmap", "gap"):
        then = partial(ask, "The rows' focus", "rows", foci, save) if kind == "gap" else save
        ask("The columns' focus", "focus", foci, then, brief)
    else:
        save(brief)


def _scopes(request: Request, theme: Theme | None) -> list[Request]:
    """All the records come last."""
    seen, everything = request.seen, request.records
    scopes = {}
    if theme and theme.id != ALL:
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


def _save(screen: BaseScreen[Any], format: str, request: Request) -> None:
    def writer(path: Path, overwrite: bool, job: Job) -> str:
        with new_file(path, overwrite=overwrite) as file:
            count = write(replace(request, job=job), format, file)
        return f"Wrote {counted(count, FORMATS[format].unit)} to {path.resolve()}"

    words = request.name or f"{request.snapshot.folder.name} {'report' if format == 'html' else format}"
    ask_file(screen, _stem(words) + FORMATS[format].suffix, writer)


def _stem(words: str) -> str:
    return "-".join(re.findall(r"\w+", words.lower()))[:_LONGEST_STEM] or "export"
