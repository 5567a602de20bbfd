"""The whole build of a million records, from the file, on two threads and on one."""

import shutil
from collections.abc import Iterator

from benchmarks import planted
from benchmarks.harness import Bench, Row, Skipped, at_most, check, thematic, times_faster
from benchmarks.million import build, project_of, size_of, warm_up
from engine.jobs import usable_cores


def run(bench: Bench) -> Iterator[Row]:
    if usable_cores() < 2:
        raise Skipped("it needs two cores")
    records, path = size_of(bench), bench.new_path()
    warm_up(bench)
    one = thematic("build", planted.ensure(bench.kept, records), "--threads", 1, "-p", path)
    two = build(bench, records, "--threads", 2)
    yield Row(f"{records:,} records", two.seconds, one.seconds, "one thread", target=times_faster(1.8))
    yield Row("Cores busy on two threads", two.cpu_seconds / two.seconds, unit="")
    yield Row("Cores busy on one", one.cpu_seconds / one.seconds, unit="", target=at_most(1.05))
    listed = (thematic("themes", "-p", each).output for each in (path, project_of(bench, records)))
    yield check("The same themes", len(set(listed)) == 1)
    shutil.rmtree(path)
