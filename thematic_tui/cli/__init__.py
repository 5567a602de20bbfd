"""The command line. Only the module of the command asked for is imported, to keep start-up short."""

import atexit
import gc
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from thematic_tui.cli.failures import failures_as_messages

if TYPE_CHECKING:
    import typer

# Each module has a Typer `app` that holds these commands.
_MODULES = {
    "explore": ("explore", "demo"),
    "records": ("import", "fetch", "sources"),
    "duplicates": ("duplicates",),
    "build": ("build", "analyse"),
    "builds": ("builds",),
    "browse": ("levels", "themes", "show"),
    "documents": ("documents",),
    "grow": ("grow", "steer"),
    "curate": ("edit", "merge", "undo", "redo"),
    "explain": ("why", "senses"),
    "strategy": ("query",),
    "labels.listing": ("labels",),
    "labels.matrix": ("matrix",),
    "labels.compare": ("compare",),
    "labels.foci": ("focus",),
    "review": ("review", "backup"),
    "export": ("export",),
    "figure": ("figure",),
}
_ROOT_OPTIONS = ("--help", "-h", "--version", "--install-completion", "--show-completion")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"thematic {version('thematic')}")
        raise SystemExit


def create_app(command: str | None = None) -> "typer.Typer":
    import typer

    app = typer.Typer(
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback()
    def thematic(
        version: Annotated[
            bool, typer.Option("--version", help="Print the version.", callback=_print_version)
        ] = False,
    ) -> None:
        """Explore the themes in a collection of documents.

        `thematic FILE...` imports, builds and opens the explorer. `thematic demo` does it on sample data.
        """

    for module, commands in _MODULES.items():
        if command is None or command in commands:
            app.add_typer(import_module(f"{__name__}.{module}").app)
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        # Imports and builds make many objects and no garbage. Searching them is a fifth of a short command.
        gc.set_threshold(2_000_000 if arguments[:1] == ["build"] else 100_000, 100)
        atexit.register(gc.freeze)
        # Our own threads share out the work. BLAS would start one for each core, only to spin.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Huge pages gain us nothing, and a virtual machine can take five times as long to supply them.
        os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    elif arguments[:1] in (["-p"], ["--project"]):
        # Options belong to commands, but people put this one first.
        arguments = [*arguments[2:], *arguments[:2]]
    first = arguments[0] if arguments else ""
    with failures_as_messages():
        if first in _ROOT_OPTIONS or "_THEMATIC_COMPLETE" in os.environ:
            create_app()(arguments, prog_name="thematic")
        elif any(first in commands for commands in _MODULES.values()):
            create_app(first)(arguments, prog_name="thematic")
        elif any(argument.startswith("-") for argument in arguments):
            create_app("explore")(["explore", *arguments], prog_name="thematic")
        else:
            # There is nothing to parse, and the parser is a sixth of the time to the first frame.
            import_module(f"{__name__}.launch").launch(list(map(Path, arguments)))


# Python keeps frames in blocks of 16 KB, and maps a new block for each call that crosses into one. A deep
# import can do so 15,000 times. One frame of over 256 KB gets a block with as much again to spare.
main.__code__ = main.__code__.replace(co_stacksize=1 << 15)
