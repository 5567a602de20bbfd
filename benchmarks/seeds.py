"""The paper's preset on pubmed-30k."""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.harness import (
    REPOSITORY,
    Bench,
    Row,
    compile_kernels,
    process,
    thematic,
    times_faster,
)


@cache
def yardstick_seconds(corpus: Path) -> float:
    """CPU seconds for one seed in plain SciPy."""
    timed = process([sys.executable, "-m", "benchmarks.peers.yardstick", corpus], cwd=REPOSITORY)
    return timed.json["cpu_ms_per_seed"] / 1e3


def run(bench: Bench) -> Iterator[Row]:
    corpus, project = bench.corpus("pubmed-30k"), bench.new_path()
    compile_kernels(bench, "--preset", "paper")
    report = thematic("build", corpus, "--preset", "paper", "--json", "-p", project).json
    ours = report["stages"]["seeds"]["cpu_seconds"] / report["seeds"]
    yield Row("CPU per seed", ours, yardstick_seconds(corpus), "plain SciPy", target=times_faster(300))
