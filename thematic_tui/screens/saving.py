"""Asking for a file's name, and before replacing one."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from engine.errors import AlreadyExistsError
from engine.export.files import new_file
from engine.export.spreadsheet import write_table
from engine.jobs import Job
from thematic_tui.screens.base import BaseScreen

FileWriter = Callable[[Path, bool, Job], str]  # told whether to replace the file, it says what it did


def ask_file(screen: BaseScreen[Any], name: str, writer: FileWriter, hint: str = "") -> None:
    def write_to(path: Path, overwrite: bool) -> None:
        def work(job: Job) -> str | None:
            try:
                return writer(path, overwrite, job)
            except AlreadyExistsError:
                return None

        def done(said: str | None) -> None:
            if said:
                screen.say(said)
                return
            options = [
                ("Choose another name", partial(ask_file, screen, name, writer, hint)),
                ("Replace it", partial(write_to, path, True)),
            ]
            screen.choose(f"{path} exists", options, lambda chosen: chosen())

        screen.run_job("Export", work, done, lane="export")

    screen.ask_for_text(
        "File to write",
        lambda text: write_to(Path(text).expanduser(), False),
        value=name,
        hint=f"{hint}In {Path.cwd()}",
    )


def save_file(screen: BaseScreen[Any], name: str, write: Callable[[TextIO], object]) -> None:
    def writer(path: Path, overwrite: bool, _job: Job) -> str:
        with new_file(path, overwrite=overwrite) as file:
            write(file)
        return f"Wrote {path.resolve()}"

    ask_file(screen, name, writer)


def save_table(
    screen: BaseScreen[Any], table: tuple[Sequence[str], Sequence[Sequence[object]]], name: str
) -> None:
    save_file(screen, name, lambda file: write_table(file, *table))
