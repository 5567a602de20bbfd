"""Sources' rows, read into a file apart from the project, which stays open to readers meanwhile.

This process cuts each file into batches and stores them. Where that pays, others parse and encode them.
"""

import hashlib
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from engine.corpus.blocks import Blocks
from engine.corpus.matching.keys import cites, keys
from engine.corpus.schema import INSERT_TEXT, SourceKey, digests, encode
from engine.jobs import Job
from engine.parallel import process_pool
from engine.sources.batches import Batch
from engine.sources.findings import Findings, Row
from engine.sources.reading import Reading
from engine.sources.report import Report
from engine.store.database import Database

_BATCH = 1000  # rows of a supply that is no file
_TRIAL_SECONDS = 0.25  # of reading alone, which show how long the rest will take
_WORTH_PROCESSES = 2.0  # seconds still to go
_MOST_PROCESSES = 8  # more would only wait for this one, which cuts and stores
_AHEAD = 3  # batches for each process
# Both tables are numbered alike, and each source's rows follow the last one's.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS texts (
    number INTEGER PRIMARY KEY, id, title, year, journal, pmid, doi, types, authors, mesh, keywords, abstract,
    extra
);
CREATE TABLE IF NOT EXISTS rows (
    number INTEGER PRIMARY KEY, place, format, name, title_key, pmid, doi
)
"""


class Supply(Protocol):
    """Rows from one source."""

    name: str
    findings: Findings

    @property
    def progress(self) -> tuple[float, float | None]: ...

    def digest(self) -> str: ...

    def __iter__(self) -> Iterator[Row]: ...


class Staged(NamedTuple):
    first: int  # its first row's number in the file
    name: str
    digest: str
    key: str
    origin: str
    row_count: int
    is_bare: bool  # no row cites a paper
    findings: Findings
    report: Report
    blocks: Blocks


class _Encoded(NamedTuple):
    """Some rows, ready to store."""

    texts: list[tuple[Any, ...]]
    rows: list[tuple[Any, ...]]
    digests: bytes
    blocks: Blocks
    is_bare: bool
    counts: Report
    findings: Findings | None


@dataclass
class _Tally:
    """What is known of a supply so far."""

    supply: Supply
    report: Report = field(default_factory=Report)
    key: SourceKey = field(default_factory=SourceKey)
    blocks: Blocks = field(default_factory=Blocks)
    is_bare: bool = True

    def add(self, encoded: _Encoded) -> None:
        self.blocks.extend(encoded.blocks, self.report.read)
        self.report.add(encoded.counts)
        self.key.add_digests(encoded.digests)
        self.is_bare = self.is_bare and encoded.is_bare
        if encoded.findings:
            self.supply.findings.take(encoded.findings)

    def staged(self, first: int) -> Staged:
        supply, count = self.supply, self.report.read
        if isinstance(supply, Reading):
            supply.conclude(count)
        facts = (supply.name, supply.digest(), str(self.key), _origin(supply), count, self.is_bare)
        return Staged(first, *facts, supply.findings, self.report, self.blocks)


def stage(supplies: Sequence[Supply], path: Path, job: Job, processes: int = 1) -> list[Staged]:
    """The result is the same for any number of `processes`."""
    tallies, staged = [_Tally(supply) for supply in supplies], []
    path.touch()
    with closing(Database(path)) as db, ExitStack() as stack:
        db.connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {_SCHEMA}")
        number = first = db.one("SELECT coalesce(max(number) + 1, 0) FROM rows")
        with db.transaction():
            for tally, encoded in _Encoder(tallies, min(processes, _MOST_PROCESSES), stack):
                if encoded is None:
                    staged.append(tally.staged(first))
                    first = number
                    continue
                tally.add(encoded)
                job.report(
                    f"Reading {tally.supply.name}", *tally.supply.progress, f"{tally.report.read:,} records"
                )
                db.each(INSERT_TEXT, [(at, *text) for at, text in enumerate(encoded.texts, number)])
                rows = [(at, *row) for at, row in enumerate(encoded.rows, number)]
                db.each("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
                number += len(rows)
    return staged


class _Encoder:
    """Gives each supply's rows in order, and then None. It starts processes once that is seen to pay."""

    def __init__(self, tallies: Sequence[_Tally], processes: int, stack: ExitStack) -> None:
        self._tallies, self._processes, self._stack = tallies, processes, stack
        self._files = [tally.supply for tally in tallies if isinstance(tally.supply, Reading)]
        self._started = time.monotonic()
        self._pool: Executor | None = None
        self._greetings: list[Future[_Encoded]] = []

    def __iter__(self) -> Iterator[tuple[_Tally, _Encoded | None]]:
        waiting: deque[tuple[_Tally, Future[_Encoded] | _Encoded | None]] = deque()
        for tally in self._tallies:
            for part in self._parts(tally.supply):
                waiting.append((tally, part))
                while waiting and (len(waiting) > _AHEAD * self._processes or _is_done(waiting[0][1])):
                    yield _finished(*waiting.popleft())
        while waiting:
            yield _finished(*waiting.popleft())

    def _parts(self, supply: Supply) -> Iterator[Future[_Encoded] | _Encoded | None]:
        if isinstance(supply, Reading):
            for batch in supply.batches():
                pool = None if batch.is_parsed else self._ready_pool()
                yield pool.submit(_parsed, batch) if pool else _parsed(batch)
        else:
            rows = iter(supply)
            while some := list(islice(rows, _BATCH)):
                yield _encoded(some)
        yield None

    def _ready_pool(self) -> Executor | None:
        """Reading goes on here while its processes start."""
        if self._pool is None and self._processes > 1 and self._seconds_to_go() > _WORTH_PROCESSES:
            self._pool = self._stack.enter_context(process_pool(self._processes))
            self._greetings = [self._pool.submit(_encoded, []) for _ in range(self._processes)]
        return self._pool if any(greeting.done() for greeting in self._greetings) else None

    def _seconds_to_go(self) -> float:
        spent = time.monotonic() - self._started
        if spent < _TRIAL_SECONDS:
            return 0.0
        done = max(1.0, sum(file.progress[0] for file in self._files))
        return spent * (sum(file.size for file in self._files) / done - 1)


def _is_done(part: Future[_Encoded] | _Encoded | None) -> bool:
    return not isinstance(part, Future) or part.done()


def _finished(tally: _Tally, part: Future[_Encoded] | _Encoded | None) -> tuple[_Tally, _Encoded | None]:
    return tally, part.result() if isinstance(part, Future) else part


def _parsed(batch: Batch) -> _Encoded:
    return _encoded(batch.rows(), batch.findings)


def _encoded(rows: Sequence[Row], findings: Findings | None = None) -> _Encoded:
    texts, blocks, counts = [encode(row.record) for row in rows], Blocks(), Report()
    counts.count(rows)
    for place, row in enumerate(rows):
        blocks.add(place, row.record)
    keyed = [
        (place, kind, *keys(record), record.pmid or None, record.doi or None) for place, kind, record in rows
    ]
    is_bare = not any(cites(row.record) for row in rows)
    return _Encoded(texts, keyed, digests(texts), blocks, is_bare, counts, findings)


def _origin(supply: Supply) -> str:
    """Too short to tell the path, which a project that is passed on must not."""
    path = getattr(supply, "path", None)
    if path is None or not path.exists():
        return ""
    return hashlib.sha256(bytes(path.resolve())).hexdigest()[:4]
