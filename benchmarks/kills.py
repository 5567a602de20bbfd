"""SIGKILL at random moments of screening, through a pseudo-terminal."""

import random
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Bench, Row, at_least, at_most
from benchmarks.terminal import Probe
from engine.project import Project
from engine.review.decisions import Code
from engine.review.progress import reading
from engine.review.sitting import Sitting, interrupted, open_place
from tests.tui.pty import THEMATIC

KILLS = 200
_KEYS = {"y": Code.INCLUDE, "n": Code.EXCLUDE, "m": Code.MAYBE, "d": Code.DUPLICATE, "2": Code.EXCLUDE}


@dataclass
class Tally:
    opened: int = 0  # starts after a kill that came back to the review
    acknowledged: int = 0
    lost: int = 0  # acknowledged, and missing or different on disk
    misplaced: int = 0  # kills after which another record was on show, or had got the decision
    mid_write: int = 0  # kills that left a transaction to roll back


def kill_repeatedly(path: Path, kills: int, seed: int = 0) -> Tally:
    """Each round reopens the review, decides some records one by one, sends a burst of keys, and dies."""
    chance, tally = random.Random(seed), Tally()
    project = Project.open(path)
    project.remember(*open_place(project.reviewer, project.snapshot.catalog.theme("all")))
    codes: list[int] = []
    for _ in range(kills):
        title = _title_on_show(project)
        with Probe([*THEMATIC, path], size=(160, 50)) as probe:
            screens = [_wait_for(probe, len(codes))]
            tally.opened += 1
            tally.misplaced += title not in screens[0]
            keys = chance.choices(list(_KEYS), k=chance.randint(1, 4))
            for sent, key in enumerate(keys, 1):
                probe.press(key)
                screens.append(_wait_for(probe, len(codes) + sent))
            burst = chance.choices(list(_KEYS), k=chance.randint(1, 6))
            probe.press("".join(burst))
            time.sleep(chance.uniform(0, 0.1))
            probe.kill()
            probe.settle(0)
            acknowledged = max(_decided(probe.text) - len(codes), len(keys))
        tally.mid_write += (path / "work.sqlite-journal").stat().st_size > 0

        project = Project.open(path)
        order, read_as, _ = reading(project.snapshot.seen)
        stored = read_as.tolist()
        expected = [*codes, *(_KEYS[key] for key in (*keys, *burst))][: len(codes) + acknowledged]
        tally.acknowledged += acknowledged
        tally.lost += len(expected) - sum(a == b for a, b in zip(expected, stored, strict=False))
        seen = zip(order[len(codes) :].tolist(), screens, strict=False)
        tally.misplaced += any(_title(project, number) not in screen for number, screen in seen)
        codes = stored
    return tally


def _title_on_show(project: Project) -> str:
    now = project.snapshot
    theme = interrupted(now.seen, now.catalog, now.log.places)
    return _title(project, Sitting(now.seen, theme, now.log.places).current)


def _title(project: Project, number: int) -> str:
    return project.snapshot.corpus.get(number).title[:40].strip()


def _decided(text: str) -> int:
    found = re.search(r"([\d,]+) of [\d,]+ decided", text)
    return int(found[1].replace(",", "")) if found else -1


def _wait_for(probe: Probe, decided: int) -> str:
    """The screen, once it counts this many decisions and has been drawn whole."""
    deadline = time.monotonic() + 60
    while True:
        probe.settle(0.1)
        if _decided(text := probe.text) == decided and "? help" in text:
            return text
        if time.monotonic() > deadline or probe.child.poll() is not None:
            raise RuntimeError(f"The review never showed {decided} decisions:\n{text}")


def run(bench: Bench) -> Iterator[Row]:
    tally = kill_repeatedly(bench.copy(bench.project("abstracts-15k")), KILLS)
    yield Row(f"Reopened, in {KILLS} kills", tally.opened, unit="", target=at_least(KILLS))
    yield Row(
        f"Lost, of {tally.acknowledged:,} acknowledged decisions", tally.lost, unit="", target=at_most(0)
    )
    yield Row("Returns to another record", tally.misplaced, unit="", target=at_most(0))
    yield Row("Kills in the middle of a write", tally.mid_write, unit="")
