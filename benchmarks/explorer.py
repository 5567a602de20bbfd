"""The explorer, through a pseudo-terminal at 120×40."""

import sqlite3
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.harness import LARGE, Bench, Row, medians, thematic, times_as_long
from benchmarks.terminal import Probe, bare_app_seconds, explorer, peer_app

PRESSES = 20
STEP = "a step to the next theme"
MODERN = "modern-10k"
RELEASE = "01fec39"
_HELD_SECONDS = 5
_FOCI = 10
# From the list of all themes: the keys that lead to a use, those that are timed, and those that lead back.
_USES = {
    "Moving through the themes": (["down"], ["down"] * 14, ["g"]),
    "Filtering the themes": (
        ["/", "c", "enter"],
        ["/", *"ell", "\x7f", "\x7f", "\x7f", "enter"] * 2,
        ["escape"],
    ),
    "Reading records": (["4", "enter"], ["right"] * 14, ["2"]),
}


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
    """On 64,000 records."""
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
        first = statistics.median(probe.finish("]") for _ in range(_FOCI))
        yield Row("Focus switch, to one that the project has never shown", first, step, STEP)
        again = probe.median_answer("[" * _FOCI + "]" * _FOCI)
        yield Row("Focus switch", again, step, STEP, target=times_as_long(2))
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


def held_log(bench: Bench) -> Iterator[Row]:
    """Keys while another process holds the log for five seconds, and an edit of ours waits for it."""
    project = bench.copy(bench.project(MODERN))
    with explorer(project) as probe:
        on_themes(probe)
        for work, (approach, keys, way_back) in _USES.items():
            probe.answer(*approach)
            idle = probe.median_answer(keys)
            with closing(sqlite3.connect(project / "work.sqlite", isolation_level=None)) as log:
                log.execute("BEGIN EXCLUSIVE")
                released_at = time.monotonic() + _HELD_SECONDS
                probe.answer("*", until="Saving")
                probe.settle(0.15)
                held = probe.median_answer(keys)
                if time.monotonic() > released_at:
                    raise RuntimeError(f"{work} went on for longer than the log is to be held")
                time.sleep(released_at - time.monotonic())
            probe.rest()
            yield Row(f"{work}, with the log held", held, idle, "the same when idle", target=times_as_long(2))
            probe.answer(*way_back)


def beside_release(bench: Bench) -> Iterator[Row]:
    """Each version builds the same records, and they take turns."""
    released, theirs = bench.released(), bench.kept / f"{MODERN}-{RELEASE}.themes"
    if not theirs.exists():
        thematic("build", bench.corpus(MODERN), "-p", theirs, env=released)
    sides = [
        partial(explorer, bench.copy(bench.project(MODERN))),
        partial(explorer, bench.copy(theirs), env=released),
    ]

    def opening(start: Callable[[], Probe]) -> float:
        with start() as probe:
            return probe.first_frame()

    def row(work: str, seconds: Sequence[float]) -> Row:
        return Row(work, seconds[0], seconds[1], f"commit {RELEASE}", target=times_as_long(1))

    yield row("First frame", medians(*(partial(opening, side) for side in sides), repeat=11))
    with sides[0]() as ours, sides[1]() as earlier:
        both = ours, earlier
        for probe in both:
            on_themes(probe)
        for work, (approach, keys, way_back) in _USES.items():
            for probe in both:
                probe.answer(*approach)
            turns = [[probe.answer(key, quiet=0.15) for probe in both] for key in keys]
            yield row(work, [statistics.median(times) for times in zip(*turns, strict=True)])
            for probe in both:
                probe.answer(*way_back)
