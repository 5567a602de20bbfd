"""The command line. Only the module of the command asked for is imported, to keep start-up short."""

import os
import sys
from importlib import import_module

import typer

from thematic_tui.cli.failures import failures_as_messages

# Each module has a Typer `app` that holds these commands.
_MODULES = {
    "explore": ("explore", "demo"),
    "records": ("import", "fetch", "sources", "duplicates"),
    "build": ("build", "analyse"),
    "builds": ("builds",),
    "browse": ("levels", "themes", "show", "documents"),
    "grow": ("grow", "steer"),
    "curate": ("edit", "merge", "undo", "redo", "why", "senses", "query"),
    "labels": ("labels", "focus", "matrix"),
    "review": ("review", "backup"),
    "export": ("export",),
}
_ROOT_OPTIONS = ("--help", "--install-completion", "--show-completion")


def create_app(command: str | None = None) -> typer.Typer:
    app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def thematic() -> None:
        """Explore the themes in a collection of documents.

        `thematic FILE...` imports, builds and opens the explorer. `thematic demo` does it on sample data.
        """

    for module, commands in _MODULES.items():
        if command is None or command in commands:
            app.add_typer(import_module(f"{__name__}.{module}").app)
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    first = arguments[0] if arguments else ""
    if first in _ROOT_OPTIONS or "_THEMATIC_COMPLETE" in os.environ:
        command = None
    elif any(first in commands for commands in _MODULES.values()):
        command = first
    else:
        command, arguments = "explore", ["explore", *arguments]
    with failures_as_messages():
        create_app(command)(arguments, prog_name="thematic")
