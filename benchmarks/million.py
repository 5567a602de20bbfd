"""A million records with 1,000 planted themes."""

import shutil
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks import planted
from benchmarks.explorer import first_frame
from benchmarks.harness import LARGE, Bench, Row, Usage, at_least, at_most, thematic, times_as_long
from benchmarks.terminal import explorer
from engine.project import Project

MILLION, TRIES, ADDED = 1_000_000, 5, 1000
_WIDE_KERNELS = 70_000  # records, enough to compile the kernels of large collections


def run(bench: Bench) -> Iterator[Row]:
    records = size_of(bench)
    warm_up(bench)
    with _peak_memory() as peaks:
        whole = build(bench, records)
    yield Row(f"Default build of {records:,} records", whole.seconds)
    yield from _memory_rows(peaks)
    yield from _changes(bench, records, whole.seconds)
    yield from browse(bench)


def ten(bench: Bench) -> Iterator[Row]:
    """Ten million records, beside one million."""
    records = size_of(bench, 10 * MILLION)
    planted.ensure(bench.kept, records)
    warm_up(bench)
    tenth = build(bench, records // 10)
    with _peak_memory() as peaks:
        whole = build(bench, records)
    beside = f"{records // 10:,} records"
    yield Row(f"Default build of {records:,}", whole.seconds, tenth.seconds, beside, target=times_as_long(11))
    yield Row("Its CPU time", whole.cpu_seconds)
    yield from _memory_rows(peaks)
    files = project_of(bench, records).rglob("*")
    yield Row("The project on disk", sum(file.stat().st_size for file in files) / 2**30, unit="GB")


def browse(bench: Bench) -> Iterator[Row]:
    """The million-record project that an earlier run kept."""
    records = size_of(bench)
    if not (path := project_of(bench, records)).exists():
        build(bench, records)
    with Project.open(path) as project:
        project.remember("explorer", {})  # or it would open where an earlier run left it
        catalog = project.snapshot.catalog
        themes = (catalog.corpus.ids(catalog.theme(row.id).members) for row in catalog.summaries())
        f1 = planted.best_f1(planted.ensure(bench.kept, records), themes)
    work = f"Planted themes found with F1 ≥ {planted.GOOD_F1}"
    yield Row(work, float(np.mean(f1 >= planted.GOOD_F1)), unit="", target=at_least(0.9))

    yield first_frame("First frame", path)
    (ours, memory), (theirs, _) = _actions(path), _actions(bench.copy(bench.project(*LARGE)))
    for action, seconds in ours.items():
        yield Row(action, seconds, theirs[action], "64,000 records", target=times_as_long(10))
    yield Row("The explorer's own memory after those", memory, unit="MB", target=at_most(500))


def size_of(bench: Bench, usual: int = MILLION) -> int:
    return bench.records or usual


def project_of(bench: Bench, records: int) -> Path:
    return bench.kept / f"planted-{records}.themes"


def build(bench: Bench, records: int, *options: object) -> Usage:
    """From the file. The project is kept."""
    draft, path = bench.new_path(), project_of(bench, records)
    shutil.rmtree(path, ignore_errors=True)
    usage = thematic("build", planted.ensure(bench.kept, records), *options, "-p", draft)
    shutil.move(draft, path)
    return usage


def warm_up(bench: Bench) -> None:
    """Have the file written, and every kernel compiled."""
    planted.ensure(bench.kept, min(size_of(bench), MILLION))
    records = min(size_of(bench), _WIDE_KERNELS)
    if not (path := project_of(bench, records)).exists():
        build(bench, records)
        planted.write_more(more := bench.new_path("more.csv.gz"), records // 100, records)
        thematic("import", more, "-p", copy := bench.copy(path))
        thematic("grow", "--doc", "p1", "-p", copy)
        shutil.rmtree(copy)


def _changes(bench: Bench, records: int, build_seconds: float) -> Iterator[Row]:
    """Each change, then a grow from a record that it touched (in Python, until a theme forms), and labels."""
    path = bench.copy(project_of(bench, records))
    files = [bench.new_path(f"more-{turn}.csv.gz") for turn in range(2)]
    for turn, file in enumerate(files):
        planted.write_more(file, ADDED, records + turn * ADDED)

    def in_python(change: Callable[[], object], first: int) -> float:
        started = time.perf_counter()
        change()
        theme = next(grown for n in count(first) if (grown := project.grow([f"p{n}"])).formed).themes[0]
        assert project.labels(theme, "General")
        project.labels(theme, "Diseases")
        return time.perf_counter() - started

    def by_commands(change: list[object], record: str) -> float:
        commands = (change, ["grow", "--doc", record], ["labels", "T1", "--focus", "Diseases"])
        return sum(thematic(*command, "-p", path).seconds for command in commands)

    with Project.open(path) as project:
        in_python(lambda: None, 0)
        added = in_python(lambda: project.add(files[0]), records)
        joined = in_python(lambda: project.join("p1", "p2"), 1)
    times = {
        (f"Add {ADDED:,}", 0.03): (added, by_commands(["import", files[1]], f"p{records + ADDED}")),
        ("Join two", 0.02): (joined, by_commands(["duplicates", "--join", "p3", "p4"], "p3")),
    }
    for (change, share), pair in times.items():
        for how, seconds in zip(("in an open project", "as three commands"), pair, strict=True):
            work = f"{change}, grow and label, {how}"
            yield Row(work, seconds, build_seconds, "the build", target=times_as_long(share))
    shutil.rmtree(path)


@contextmanager
def _peak_memory() -> Iterator[dict[str, float]]:
    """The most gigabytes that this process's descendants hold at once, sampled five times a second."""
    import psutil

    peaks, ended = {"own": 0.0, "resident": 0.0}, threading.Event()

    def watch() -> None:
        while not ended.wait(0.2):
            with suppress(psutil.Error):
                each = [child.memory_info() for child in psutil.Process().children(recursive=True)]
                resident, mapped = (sum(getattr(one, part, 0) for one in each) for part in ("rss", "shared"))
                peaks["own"] = max(peaks["own"], (resident - mapped) / 2**30)
                peaks["resident"] = max(peaks["resident"], resident / 2**30)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peaks
    finally:
        ended.set()


def _memory_rows(peaks: dict[str, float]) -> Iterator[Row]:
    yield Row(
        "Peak memory of all processes, without mapped files", peaks["own"], unit="GB", target=at_most(6)
    )
    yield Row(
        "With the pages of mapped files that they have read", peaks["resident"], unit="GB", target=at_most(6)
    )


def _actions(path: Path) -> tuple[dict[str, float], float]:
    """The median time of each action in the explorer, and then its memory."""
    catalog = Project.open(path).snapshot.catalog
    themes = [catalog.theme(row.id) for row in catalog.summaries()[:TRIES]]
    words = [theme.terms[0].text.split()[0] for theme in themes]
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
