"""The explorer on 64,000 records, through a pseudo-terminal at 120×40."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import LARGE, Bench, Row, medians, times_as_long
from benchmarks.terminal import Probe, bare_app_seconds, explorer, peer_app

PRESSES = 20
STEP = "a step to the next theme"


def first_frame(work: str, project: Path) -> Row:
    def ours() -> float:
        with explorer(project) as probe:
            return probe.first_frame()

    return Row(
        work, *medians(ours, bare_app_seconds, repeat=7), "a bare Textual app", target=times_as_long(1.8)
    )


def on_themes(probe: Probe) -> None:
    """From the first frame to the top of the list of all themes, with the kernels warm."""
    probe.warm_up()
    probe.answer("1", "down", "2")


def run(bench: Bench) -> Iterator[Row]:
    project = bench.copy(bench.project(*LARGE))
    yield first_frame("First frame, 1,545 records", bench.copy(bench.project("aids-1545")))
    yield first_frame("First frame", project)

    with peer_app("data_table") as table:
        table.first_frame("alpha")
        table.settle()
        refill = table.median_answer("n" * PRESSES)
    with explorer(project) as probe:
        on_themes(probe)
        step = probe.median_answer(["down"] * PRESSES)
        yield Row(
            "Step to the next theme", step, refill, "a 70-row DataTable refill", target=times_as_long(0.5)
        )
        yield Row(
            "Focus switch", probe.median_answer("]" * 10 + "[" * 10), step, STEP, target=times_as_long(2)
        )
        yield _key_during_a_grow(probe)


def _key_during_a_grow(probe: Probe) -> Row:
    """A step down the documents, until the pane's border shows the new row's number."""
    probe.answer("g", "4")
    times = []
    for row in range(2, 2 + 2 * PRESSES):
        probe.rest()
        if row % 2:
            probe.answer("s", until="Growing|already|no theme")
        times.append(probe.answer("down", until=rf" {row} of [\d,]+ ┛"))
    idle, busy = statistics.median(times[::2]), statistics.median(times[1::2])
    return Row("A key during a grow", busy, idle, "the key when idle", target=times_as_long(2))
