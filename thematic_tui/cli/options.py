"""The options that commands share, and the values that are made of them."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from engine.project import Project
from thematic_tui.cli.common import open_project, project_path

ProjectOption = Annotated[
    Path | None,
    typer.Option("--project", "-p", help="The project folder. Optional where there is only one."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
WithinOption = Annotated[
    str | None, typer.Option("--in", metavar="S1", help="An analysed selection, in place of the collection.")
]
FileArgument = Annotated[Path | None, typer.Argument(help="The file to write. Without one, standard output.")]
OutputOption = Annotated[Path | None, typer.Option("--output", "-o", help="The file, as an option.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]
ReviewerOption = Annotated[
    str | None, typer.Option("--reviewer", metavar="NAME", help="The reviewer, if it is not you.")
]
TeamOption = Annotated[
    bool, typer.Option("--team", help="The team's decisions, even on records that you are blind to.")
]


class MadeBy(NamedTuple):
    """Annotates a command's parameter. The command gets this function's options, and receives its result."""

    function: Callable[..., Any]


class Commands(typer.Typer):
    """Commands whose parameters may be `MadeBy` a function."""

    def command(self, *names: Any, **options: Any) -> Callable[[Any], Any]:
        register = super().command(*names, **options)
        return lambda function: register(_with_options(function))


def _with_options(command: Callable[..., None]) -> Callable[..., None]:
    own = inspect.signature(command, eval_str=True).parameters
    makers = {
        name: mark.function
        for name, parameter in own.items()
        for mark in getattr(parameter.annotation, "__metadata__", ())
        if isinstance(mark, MadeBy)
    }
    added = {name: inspect.signature(make).parameters for name, make in makers.items()}

    @wraps(command)
    def run(**given: Any) -> None:
        made = {name: make(*map(given.pop, added[name])) for name, make in makers.items()}
        command(**made, **given)

    listed = [each for name, each in own.items() if name not in makers]
    listed += [each for parameters in added.values() for each in parameters.values()]
    listed.sort(key=lambda each: (each.name == "as_json", each.name == "path"))  # last in every help
    vars(run)["__signature__"] = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in listed])
    run.__annotations__ = {each.name: each.annotation for each in listed}
    return run


def _opened(path: ProjectOption = None) -> Project:
    return open_project(path)


def as_reviewer(reviewer: ReviewerOption = None, path: ProjectOption = None) -> Project:
    return Project.open(project_path(path), reviewer=reviewer)


Opened = Annotated[Project, MadeBy(_opened)]
AsReviewer = Annotated[Project, MadeBy(as_reviewer)]
