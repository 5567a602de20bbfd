"""A million records with 1,000 planted themes."""

import shutil
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import planted
from benchmarks.explorer import first_frame
from benchmarks.harness import (
    LARGE,
    Bench,
    Row,
    Usage,
    at_least,
    at_most,
    thematic,
    times_as_long,
)
from benchmarks.terminal import explorer
from engine.project import Project

MILLION, TRIES = 1_000_000, 5


def run(bench: Bench, records: int = MILLION) -> Iterator[Row]:
    _build(bench, records // 10)  # compiles the kernels for large collections too
    tenth, whole = _build(bench, records // 10), _build(bench, records)
    yield Row(
        "Default build", whole.seconds, tenth.seconds, f"{records // 10:,} records", target=times_as_long(13)
    )
    yield Row("Its peak memory", whole.megabytes / 1024, unit="GB", target=at_most(8))
    yield from browse(bench, records)


def rehearsal(bench: Bench) -> Iterator[Row]:
    """The million-record checks, on 100,000 records."""
    return run(bench, MILLION // 10)


def browse(bench: Bench, records: int = MILLION) -> Iterator[Row]:
    """The million-record project that an earlier run kept."""
    if not _path(bench, records).exists():
        _build(bench, records)
    path = _path(bench, records)
    project = Project.open(path)
    project.work.remember("explorer", {})  # or it would open where an earlier run left it
    themes = (project.catalog.theme(row.id) for row in project.catalog.summaries())
    f1 = planted.best_f1(
        planted.ensure(bench.kept, records), (project.records.ids(theme.members) for theme in themes)
    )
    work = f"Planted themes found with F1 ≥ {planted.GOOD_F1}"
    yield Row(work, float(np.mean(f1 >= planted.GOOD_F1)), unit="", target=at_least(0.9))

    yield first_frame("First frame", path)
    (ours, memory), (theirs, _) = _actions(path), _actions(bench.copy(bench.project(*LARGE)))
    for action, seconds in ours.items():
        yield Row(action, seconds, theirs[action], "64,000 records", target=times_as_long(10))
    yield Row("The explorer's own memory after those", memory, unit="MB", target=at_most(500))


def _path(bench: Bench, records: int) -> Path:
    return bench.kept / f"planted-{records}.themes"


def _build(bench: Bench, records: int) -> Usage:
    draft, path = bench.new_path(), _path(bench, records)
    usage = thematic("build", planted.ensure(bench.kept, records), "-p", draft)
    shutil.rmtree(path, ignore_errors=True)
    shutil.move(draft, path)
    return usage


def _actions(path: Path) -> tuple[dict[str, float], float]:
    """The median time of each action in the explorer, and then its memory."""
    catalog = Project.open(path).catalog
    themes = [catalog.theme(row.id) for row in catalog.summaries()[:TRIES]]
    words = [next(term[:-3] for term, *_ in theme.terms if term.endswith("!!t")) for theme in themes]
    times: dict[str, list[float]] = defaultdict(list)
    with explorer(path) as probe:
        probe.warm_up()
        for word in words:
            for action, pane in (("Filter the Overview", "2"), ("Filter its first group's documents", "4")):
                times[action].append(probe.finish(pane, "/", word))
                probe.answer("escape")
        for word in words:
            times["Search"].append(probe.finish("f", "ctrl+u", word, "enter"))
            probe.answer("escape")
        probe.answer("1", "down", "2")
        for _ in words:
            times["Focus switch"].append(probe.finish("]"))
        for _ in words:
            times["Grow"].append(probe.finish("2", "down", "4", "s"))
        return {action: statistics.median(some) for action, some in times.items()}, probe.own_megabytes()
