"""Sources' rows, read into a file apart from the project, which stays open to readers meanwhile.

This process cuts each file into batches. Where that pays, others parse and store them.
"""

import hashlib
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple, Protocol

from engine.corpus.blocks import Blocks
from engine.corpus.matching.keys import cites, keys
from engine.corpus.schema import SourceKey, digests, encode
from engine.corpus.staged_file import PARTS, Account, StagedFile, add_rows, remove
from engine.errors import InputError
from engine.jobs import Job
from engine.parallel import Crew, can_fork, process_beside, process_pool
from engine.sources.batches import Batch, loads
from engine.sources.findings import Findings, Row
from engine.sources.reading import Reading
from engine.sources.report import Report
from engine.store.scratch import scratch

_BATCH = 1000  # rows of a supply that is no file
_SHORT_BYTES = range(1_000_000, 6_000_000)  # of files that take one core about as long as loading the kernels
_POLL_SECONDS = 0.1
_TRIAL_SECONDS = 0.1  # of reading alone, which show how long the rest will take
_WORTH_FORKING, _WORTH_PROCESSES = 0.2, 2.0  # seconds still to go
_AHEAD = 8  # batches for each process, which must last while this one parses or cuts


class Supply(Protocol):
    """Rows from one source."""

    name: str
    findings: Findings

    @property
    def progress(self) -> tuple[float, float | None]: ...

    def digest(self) -> str: ...

    def __iter__(self) -> Iterator[Row]: ...


class Staged(NamedTuple):
    stretches: list[tuple[int, int, int]]  # where its rows lie, in order: a part, a number and a count
    name: str
    digest: str
    key: str
    origin: str
    row_count: int
    is_bare: bool  # no row cites a paper
    findings: Findings
    report: Report
    blocks: Blocks


@dataclass
class _Tally:
    """What is known of a supply so far."""

    place: int
    supply: Supply
    stretches: list[tuple[int, int, int]] = field(default_factory=list)  # one for each batch
    report: Report = field(default_factory=Report)
    key: SourceKey = field(default_factory=SourceKey)
    blocks: Blocks = field(default_factory=Blocks)
    is_bare: bool = True

    def add(self, account: Account) -> None:
        self.stretches.append((account.part, account.first, account.counts.read))
        self.blocks.extend(account.blocks, self.report.read)
        self.report.add(account.counts)
        self.key.add_digests(account.digests)
        self.is_bare = self.is_bare and account.is_bare
        if account.findings:
            self.supply.findings.take(account.findings)

    def staged(self, digest: str, findings: Findings) -> Staged:
        facts = (
            self.supply.name,
            digest,
            str(self.key),
            _origin(self.supply),
            self.report.read,
            self.is_bare,
        )
        return Staged(self.stretches, *facts, findings, self.report, self.blocks)


def stage(supplies: Sequence[Supply], path: Path, job: Job, processes: int = 1) -> list[Staged]:
    """It goes on from what is staged of them. The result is the same for any number of `processes`."""
    tallies = [_Tally(place, supply) for place, supply in enumerate(supplies)]
    with closing(StagedFile(path)) as file, ExitStack() as stack:
        for tally in tallies:
            for account in file.accounts(tally.place):
                tally.add(account)
        waiting = [tally for tally in tallies if not file.finished(tally.place)]
        for tally, stored in _Stager(waiting, path, min(processes, PARTS), stack):
            supply = tally.supply
            if stored:
                file.add(tally.place, stored)
                tally.add(stored)
                job.report(f"Reading {supply.name}", *supply.progress, f"{tally.report.read:,} records")
            else:
                if isinstance(supply, Reading):
                    supply.conclude(tally.report.read)
                file.finish(tally.place, supply.digest(), supply.findings)
        return [tally.staged(*finished) for tally in tallies if (finished := file.finished(tally.place))]


def stage_beside(readings: Sequence[Reading], path: Path, job: Job, meanwhile: Callable[[], object]) -> None:
    """Have another process read short files while this one works. Any fault in them is left to `stage`."""
    if sum(reading.size for reading in readings) not in _SHORT_BYTES or not can_fork():
        return
    with process_beside(partial(stage, readings, path, Job())) as process:
        job.report(f"Reading {readings[0].name}")
        meanwhile()
        while process.is_alive():
            job.check()
            process.join(_POLL_SECONDS)


def stage_elsewhere(readings: Sequence[Reading], path: Path, job: Job, crew: Crew) -> None:
    """Have each file read whole by one of a crew. Any that they cannot read is left to `stage`."""
    with closing(StagedFile(path)) as file, scratch(path.parent) as folder:
        tasks = {
            place: (reading.anywhere(), folder.resolve())
            for place, reading in enumerate(readings)
            if not file.finished(place)
        }
        for done, (place, part) in enumerate(zip(tasks, crew(_stage_one, tasks.values()), strict=True)):
            job.report("Reading on the cluster", done, len(tasks))
            if part and part[1] == readings[place].digest():  # another machine's path may be another file
                file.adopt(place, part[0])
                remove(part[0])


def _stage_one(task: tuple[Reading, Path]) -> tuple[Path, str] | None:
    reading, folder = task
    path = folder / f"{os.urandom(8).hex()}.sqlite"  # a task that was lost may still be running
    try:
        return path, stage([reading], path, Job())[0].digest
    except (InputError, OSError):
        return None


class _Stager:
    """Gives a supply's accounts in order, and then None. It starts processes once that is seen to pay."""

    def __init__(self, tallies: Sequence[_Tally], path: Path, processes: int, stack: ExitStack) -> None:
        self._tallies, self._path, self._processes, self._stack = tallies, path, processes, stack
        self._others_parts = cycle(range(1, processes))
        self._files = [tally.supply for tally in tallies if isinstance(tally.supply, Reading)]
        self._started = time.monotonic()
        self._pool: Executor | None = None
        self._greetings: list[Future[None]] = []
        self._busy: list[Future[Account]] = []

    def __iter__(self) -> Iterator[tuple[_Tally, Account | None]]:
        waiting: deque[tuple[_Tally, Future[Account] | Account | None]] = deque()
        for tally in self._tallies:
            for part in self._parts(tally.supply, len(tally.stretches)):
                waiting.append((tally, part))
                while waiting and (len(waiting) > _AHEAD * (self._processes + 1) or _is_done(waiting[0][1])):
                    yield _finished(*waiting.popleft())
        while waiting:
            yield _finished(*waiting.popleft())

    def _parts(self, supply: Supply, stored: int) -> Iterator[Future[Account] | Account | None]:
        if isinstance(supply, Reading):
            for load in islice(loads(supply.batches()), stored, None):
                pool = None if all(batch.is_parsed for batch in load) else self._ready_pool()
                yield self._submitted(pool, load) if pool else _parsed(load, self._path, 0)
        else:
            rows = iter(supply)
            while some := list(islice(rows, _BATCH)):
                yield _stored(some, None, self._path, 0)
        yield None

    def _ready_pool(self) -> Executor | None:
        """Batches are parsed here while its processes start, and whenever they have enough to do."""
        others = self._processes - 1
        worth = _WORTH_FORKING if can_fork() else _WORTH_PROCESSES
        if self._pool is None and others and self._seconds_to_go() > worth:
            self._pool = self._stack.enter_context(process_pool(others))
            self._greetings = [self._pool.submit(_greet) for _ in range(others)]
        self._busy = [future for future in self._busy if not future.done()]
        is_ready = any(greeting.done() for greeting in self._greetings)
        return self._pool if is_ready and len(self._busy) < _AHEAD * others else None

    def _submitted(self, pool: Executor, load: Sequence[Batch]) -> Future[Account]:
        self._busy.append(pool.submit(_parsed, load, self._path, next(self._others_parts)))
        return self._busy[-1]

    def _seconds_to_go(self) -> float:
        spent = time.monotonic() - self._started
        if spent < _TRIAL_SECONDS:
            return 0.0
        done = max(1.0, sum(file.progress[0] for file in self._files))
        return spent * (sum(file.size for file in self._files) / done - 1)


def _is_done(part: Future[Account] | Account | None) -> bool:
    return not isinstance(part, Future) or part.done()


def _finished(tally: _Tally, part: Future[Account] | Account | None) -> tuple[_Tally, Account | None]:
    return tally, part.result() if isinstance(part, Future) else part


def _greet() -> None:
    """A process that has done this has made its imports."""


def _parsed(load: Sequence[Batch], path: Path, part: int) -> Account:
    rows, findings = [row for batch in load for row in batch.rows()], load[0].findings
    for batch in load[1:]:
        findings.take(batch.findings)
    return _stored(rows, findings, path, part)


def _stored(rows: Sequence[Row], findings: Findings | None, path: Path, part: int) -> Account:
    texts, blocks, counts = [encode(row.record) for row in rows], Blocks(), Report()
    counts.count(rows)
    for place, row in enumerate(rows):
        blocks.add(place, row.record)
    keyed = [(place, kind, *keys(record), record.pmid, record.doi) for place, kind, record in rows]
    is_bare = not any(cites(row.record) for row in rows)
    return Account(
        part, add_rows(path, part, texts, keyed), digests(texts), blocks, is_bare, counts, findings
    )


def _origin(supply: Supply) -> str:
    """Too short to tell the path, which a project that is passed on must not."""
    path = getattr(supply, "path", None)
    if path is None or not path.exists():
        return ""
    return hashlib.sha256(bytes(path.resolve())).hexdigest()[:4]
