"""Commands that print a table, on 64,000 records."""

import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import LARGE, THEMATIC, Bench, Row, medians, process, thematic, times_as_long

IMPORTS = "import numpy, typer, rich"


def _seconds(*argv: object) -> float:
    return process(argv).seconds


def run(bench: Bench) -> Iterator[Row]:
    project = bench.project(*LARGE)
    theme = thematic("themes", "--top", 1, "--json", "-p", project).json[0]["id"]
    commands = [
        "themes --top 50",
        f"show {theme}",
        f"labels {theme} --focus drugs",
        f"labels {theme} --focus general",
        f"documents --theme {theme}",
    ]
    bare, *times = medians(
        partial(_seconds, sys.executable, "-c", IMPORTS),
        *(partial(_seconds, THEMATIC, *command.split(), "-p", project) for command in commands),
        repeat=9,
    )
    for command, ours in zip(commands, times, strict=True):
        yield Row(f"`{command}`", ours, bare, f"`{IMPORTS}`", target=times_as_long(2))
