"""`thematic demo`, until the first frame with real rows."""

from collections.abc import Iterator

from benchmarks.harness import THEMATIC, Bench, Row, medians, times_as_long
from benchmarks.terminal import Probe, bare_app_seconds


def run(bench: Bench) -> Iterator[Row]:
    [bare], kernels = medians(bare_app_seconds), bench.new_path("kernels")
    for work, target in (("First run, compiling", times_as_long(50)), ("With the kernels compiled", None)):
        home = bench.new_path().parent
        folders = {f"XDG_{name}_HOME": str(home / name) for name in ("STATE", "DATA", "CACHE")}
        with Probe([THEMATIC, "demo"], cwd=home, env=folders | {"NUMBA_CACHE_DIR": str(kernels)}) as demo:
            progress = demo.first_frame("━|%")
            yield Row(work, demo.first_frame(), bare, "a bare Textual app", target=target)
            if target:
                yield Row("First run, until progress shows", progress)
