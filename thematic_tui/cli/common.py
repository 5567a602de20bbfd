"""Finding the project, and the output that every command shares."""

import json
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from engine.catalog.catalog import Catalog
from engine.errors import CancelledError, ProjectError
from engine.jobs import Job, Progress
from engine.project import Project
from engine.store.folder import RECORDS, SUFFIX, is_project
from thematic_tui.text import one_line


def projects_here() -> list[Path]:
    return sorted(path for path in Path().iterdir() if _can_be_project(path))


def _can_be_project(path: Path) -> bool:
    """By its parts, since `-p` can give a project any name, and other programs have a project.json too."""
    with suppress(PermissionError):
        return is_project(path) and (path.suffix == SUFFIX or (path / RECORDS).is_file())
    return False


def project_path(path: Path | None, new_name: str | None = None) -> Path:
    """The folder that `-p` means: itself, NAME.themes, the only project here, or else `new_name`'s."""
    if path is not None:
        suffixed = Path(f"{path}{SUFFIX}")
        return suffixed if not is_project(path) and is_project(suffixed) else path
    found = [Path()] if is_project(Path()) else projects_here()
    if len(found) == 1:
        return found[0]
    if found:
        raise ProjectError(f"Several projects are here ({', '.join(map(str, found))}): choose one with -p.")
    if new_name is None:
        raise ProjectError("No project is here. Name one with -p, or make one with `thematic import FILE`.")
    return Path(f"{new_name}{SUFFIX}")


def open_project(path: Path | None) -> Project:
    return Project.open(project_path(path))


def catalog_in(project: Project, within: str | None) -> Catalog:
    catalog = project.snapshot.catalog
    return catalog.selection(within) if within else catalog


def say(message: str) -> None:
    """A message for the person, kept out of the results."""
    print(one_line(message), file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, numbers to the right. On a terminal, lines are cut to its width.

    Rich's Table measures every cell through its renderer, which takes seconds on a long list.
    """
    from shutil import get_terminal_size

    from rich.cells import cell_len, set_cell_size

    columns = [_aligned(*column) for column in zip(headers, *rows, strict=True)]
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    if sys.stdout.isatty():
        limit = get_terminal_size().columns
        lines = [line if cell_len(line) <= limit else set_cell_size(line, limit - 1) + "…" for line in lines]
    print("\n".join(lines))


def _aligned(*column: object) -> list[str]:
    from rich.cells import cell_len

    cells = list(map(_cell, column))
    widths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
    pad = str.rjust if any(issubclass(kind, int | float) for kind in set(map(type, column))) else str.ljust
    widest = max(widths)
    return [pad(cell, widest + len(cell) - width) for cell, width in zip(cells, widths, strict=True)]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return "" if value is None else one_line(str(value))


@contextmanager
def progress_job() -> Iterator[Job]:
    """A job that draws a bar with the time left on standard error, and that Ctrl+C cancels."""
    if not sys.stderr.isatty():
        with _cancelled_by_signals(Job()) as job:
            yield job
        return

    from rich import progress
    from rich.console import Console

    from engine.parallel import bystanders

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[detail]}", markup=False),
    )
    with ExitStack() as stack:
        with bystanders():
            bars = stack.enter_context(
                progress.Progress(*columns, console=Console(stderr=True), transient=True)
            )

        def show(now: Progress) -> None:
            stage = one_line(now.stage)
            if [task.description for task in bars.tasks] != [stage]:
                for task_id in bars.task_ids:
                    bars.remove_task(task_id)
                bars.add_task(stage, total=now.total, detail="")
            bars.update(bars.task_ids[0], completed=now.done, total=now.total, detail=one_line(now.detail))

        with _cancelled_by_signals(Job(show)) as job:
            yield job


@contextmanager
def _cancelled_by_signals(job: Job) -> Iterator[Job]:
    def cancel(number: int, _frame: object) -> None:
        job.cancel()
        signal.signal(number, signal.SIG_DFL)  # a second signal ends the process at once

    previous = {number: signal.signal(number, cancel) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield job
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def count_near_matches(project: Project) -> int:
    """Stopping the count does not take back the import before it, so it is no failure."""
    from engine.corpus.near import waiting

    with suppress(CancelledError), progress_job() as job:
        return len(waiting(project.snapshot.corpus, project.snapshot.log, job))
    return 0


def say_near_matches(count: int) -> None:
    if count:
        say(f"Near matches that were not joined: {count:,}. `thematic duplicates --review` shows them.")
