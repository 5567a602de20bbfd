"""The options by which a command chooses records."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from engine.catalog.selecting import Selection


def _option(name: str, kind: Any, flag: str, text: str, metavar: str | None = None) -> inspect.Parameter:
    least = 0 if kind == int | None else None
    annotation = Annotated[kind, typer.Option(flag, help=text, metavar=metavar, min=least)]
    default = False if kind is bool else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


_OPTIONS = (
    _option("theme", list[str] | None, "--theme", "Members of a theme, a cluster or `rest`. Repeats.", "ID"),
    _option("core", bool, "--core", "With --theme: core members only."),
    _option("past_cutoff", bool, "--past-cutoff", "With --theme: go on to rank the whole collection."),
    _option(
        "match",
        str | None,
        "--match",
        'Words, "phrases", prefix*, AND, OR, NOT, NEAR/3, column:value.',
        "QUERY",
    ),
    _option("years", str | None, "--years", "Published in 1991, 1990-1995, 1990- or -1995.", "YEARS"),
    _option("journal", str | None, "--journal", "In this journal.", "NAME"),
    _option("publication_type", str | None, "--type", "Of this publication type, such as Review.", "TYPE"),
    _option("new", bool, "--new", "Only records that are marked as new."),
    _option("top", int | None, "--top", "Only the first N.", "N"),
)


def with_selection(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options in place of its parameter `selection`, which receives them as one.

    It goes below `@app.command()`. Pass the value on as `snapshot.select(**selection)`.
    """

    @wraps(command)
    def gather(**arguments: Any) -> None:
        given: Any = {option.name: arguments.pop(option.name) for option in _OPTIONS}
        chosen: Any = {
            name: value for name, value in given.items() if value is not None and value is not False
        }
        selection: Selection = chosen
        command(selection=selection, **arguments)

    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for own in inspect.signature(command, eval_str=True).parameters.values()
        for parameter in (_OPTIONS if own.name == "selection" else [own])
    ]
    vars(gather)["__signature__"] = inspect.Signature(parameters)
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather
