"""What every benchmark is made of: its inputs, its clocks, and the rows that it yields."""

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sample_data import SAMPLE

REPOSITORY = Path(__file__).parent.parent
THEMATIC = str(Path(sys.executable).with_name("thematic"))
# 64,000 records: the project on which the explorer and the commands are timed.
LARGE = ("pubmed-30k", "ohsumed-34k")
RELEASE = "01fec39"
_SOME_REJECTED = 3  # the exit status of an import that is done, but for records it could not use
YES_OR_NO = "yes or no"


class Skipped(Exception):
    """A benchmark that cannot run here. The message says what it needs."""


class Target(NamedTuple):
    bound: float
    is_floor: bool
    ratio: str = ""  # "faster" is peer / ours and "as long" or "as high" ours / peer; else ours itself


def times_faster(bound: float) -> Target:
    return Target(bound, True, "faster")


def times_as_long(bound: float) -> Target:
    return Target(bound, False, "as long")


def times_as_high(bound: float) -> Target:
    return Target(bound, True, "as high")


def at_least(bound: float) -> Target:
    return Target(bound, True)


def at_most(bound: float) -> Target:
    return Target(bound, False)


@dataclass
class Row:
    work: str
    ours: float
    peer: float | None = None
    beside: str = ""
    unit: str = "s"
    target: Target | None = None

    @property
    def ratio(self) -> float | None:
        if not self.peer or not self.ours:
            return None
        faster = self.target and self.target.ratio == "faster"
        return self.peer / self.ours if faster else self.ours / self.peer

    @property
    def met(self) -> bool:
        if not self.target:
            return True
        figure = self.ratio if self.target.ratio else self.ours
        if figure is None:
            return False
        return figure >= self.target.bound if self.target.is_floor else figure <= self.target.bound


class Grid(NamedTuple):
    """Seconds that have no peer or target, in a table of their own."""

    header: list[str]
    rows: dict[str, list[float]]


def check(work: str, holds: bool) -> Row:
    return Row(work, holds, unit=YES_OR_NO, target=at_least(True))


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def process(argv: Sequence[object], **options: Any) -> Usage:
    """Time a whole process. `options` are `subprocess.run`'s."""
    command = [str(argument) for argument in argv]
    os.sync()  # or the kernel would spend this process's time writing out the last one's files
    with tempfile.NamedTemporaryFile("r") as report:
        stopwatch = [sys.executable, "-S", str(Path(__file__).with_name("stopwatch.py")), report.name]
        done = subprocess.run([*stopwatch, *command], capture_output=True, text=True, **options)
        if done.returncode not in (0, _SOME_REJECTED):
            raise RuntimeError(f"{' '.join(command)} exited {done.returncode}: {done.stderr[-2000:]}")
        return Usage(*map(float, report.read().split()), done.stdout)


def thematic(*arguments: object, **options: Any) -> Usage:
    return process([THEMATIC, *arguments], **options)


def compile_kernels(bench: "Bench", *options: str) -> None:
    """Build the sample data, so that the build timed next finds its kernels compiled."""
    thematic("build", SAMPLE, *options, "-p", bench.new_path())


def seconds(work: Callable[[], object], repeat: int = 3) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeat):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def medians(*measures: Callable[[], float], repeat: int = 5) -> list[float]:
    """Each measure's median. They take turns, so that a busy moment slows them all alike."""
    rounds = [[measure() for measure in measures] for _ in range(repeat)]
    return [statistics.median(figures) for figures in zip(*rounds, strict=True)]


@dataclass
class Bench:
    data: Path
    scratch: Path
    kept: Path  # built projects and generated corpora, which a later run may use again
    peer_python: str = sys.executable
    records: int | None = None  # of a generated collection, in place of a benchmark's own size

    def released(self) -> dict[str, str]:
        """An environment in which `thematic` is the last release, taken from this clone's history."""
        source = self.kept / RELEASE
        if not source.exists():
            source.mkdir()
            archive = subprocess.run(
                ["git", "archive", RELEASE], cwd=REPOSITORY, capture_output=True, check=True
            )
            subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)
            compileall.compile_dir(source, quiet=2)
        return os.environ | {"PYTHONPATH": str(source)}

    def corpus(self, name: str) -> Path:
        for path in sorted((self.data / "corpora").glob(f"{name}.*")):
            if ".classes." not in path.name:
                return path
        raise Skipped(f"{self.data / 'corpora'} has no {name}")

    def project(self, *corpora: str) -> Path:
        """A project built from these corpora with the defaults. Change only a `copy` of it."""
        path = self.kept / f"{'+'.join(corpora).replace('/', '-')}.themes"
        if not path.exists():
            draft = self.new_path()
            thematic("build", *map(self.corpus, corpora), "-p", draft)
            shutil.move(draft, path)
        return path

    def themes(self, corpus: str, level: str = "1") -> list[dict[str, Any]]:
        return thematic("themes", "--level", level, "--json", "-p", self.project(corpus)).json

    def new_path(self, name: str = "project.themes") -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch)) / name

    def copy(self, project: Path) -> Path:
        return shutil.copytree(project, self.new_path(project.name))
