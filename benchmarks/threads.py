"""Theme discovery on two threads, on ohsumed-34k."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Bench, Row, Skipped, medians, thematic, times_faster
from engine.jobs import usable_cores

DISCOVERY = ("sampling", "seeds", "focusing", "merging", "selection", "members")


def _discovery_seconds(project: Path, threads: int, preset: str) -> float:
    report = thematic("build", "--threads", threads, "--preset", preset, "--json", "-p", project).json
    return sum(stage["seconds"] for name, stage in report["stages"].items() if name in DISCOVERY)


def run(bench: Bench) -> Iterator[Row]:
    if usable_cores() < 2:
        raise Skipped("it needs two cores")
    project = bench.copy(bench.project("ohsumed-34k"))
    for preset, runs in (("default", 3), ("paper", 1)):
        two, one = medians(
            *(partial(_discovery_seconds, project, threads, preset) for threads in (2, 1)), repeat=runs
        )
        yield Row(f"Discovery, {preset} preset", two, one, "one thread", target=times_faster(1.7))
