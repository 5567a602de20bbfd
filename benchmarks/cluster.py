"""From eight files to themes, on two Dask workers of one thread and on one."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from benchmarks import planted
from benchmarks.harness import Bench, Row, Skipped, check, thematic, times_faster
from benchmarks.million import size_of, warm_up
from sample_data import SAMPLE

RECORDS, FILES = 1_000_000, 8


def run(bench: Bench) -> Iterator[Row]:
    if not find_spec("distributed"):
        raise Skipped("it needs Dask")
    records = size_of(bench, RECORDS)
    files = planted.ensure_parts(bench.kept, records, FILES)
    warm_up(bench)
    seconds, themes = [], set()
    for workers in (2, 1):
        with _cluster(bench, workers) as scheduler:
            thematic("build", SAMPLE, "--scheduler", scheduler, "-p", bench.new_path())
            # The command has one thread either way, so that only the workers differ.
            options = ("--scheduler", scheduler, "--threads", 1, "-p", path := bench.new_path())
            seconds.append(thematic("build", *files, *options).seconds)
        themes.add(thematic("themes", "-p", path).output)
        shutil.rmtree(path)
    yield Row(f"{records:,} records", seconds[0], seconds[1], "one worker", target=times_faster(1.6))
    yield check("The same themes", len(themes) == 1)


@contextmanager
def _cluster(bench: Bench, count: int) -> Iterator[str]:
    """On loopback."""
    import distributed

    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as local, distributed.Client(local) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--no-nanny"]
        command += ["--nthreads", "1", "--no-dashboard", "--host", "127.0.0.1"]
        command += ["--local-directory", str(bench.scratch)]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(count)]
        try:
            client.wait_for_workers(count, timeout=120)
            yield local.scheduler_address
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
