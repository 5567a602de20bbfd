"""Sources' rows, read into a file apart from the project, which stays open to readers meanwhile."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

from engine.corpus.blocks import Blocks
from engine.corpus.matching.keys import cites, keys
from engine.corpus.schema import INSERT_TEXT, SourceKey, encode
from engine.jobs import Job
from engine.sources.findings import Findings, Row
from engine.sources.report import Report
from engine.store.database import Database

_BATCH = 1000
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


def stage(supply: Supply, path: Path, job: Job) -> Staged:
    report, key, rows, is_bare = Report(), SourceKey(), iter(supply), True
    blocks = Blocks()
    path.touch()
    with closing(Database(path)) as db:
        db.connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {_SCHEMA}")
        first = db.one("SELECT coalesce(max(number) + 1, 0) FROM rows")
        with db.transaction():
            while batch := list(islice(rows, _BATCH)):
                numbered = list(enumerate(batch, first + report.read))
                report.count(batch)
                job.report(f"Reading {supply.name}", *supply.progress, f"{report.read:,} records")
                texts = [encode(row.record) for row in batch]
                key.add(texts)
                is_bare = is_bare and not any(cites(row.record) for row in batch)
                for at, row in numbered:
                    blocks.add(at - first, row.record)
                db.each(INSERT_TEXT, [(at, *text) for (at, _), text in zip(numbered, texts, strict=True)])
                db.each(
                    "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)",
                    [
                        (at, place, kind, *keys(record), record.pmid or None, record.doi or None)
                        for at, (place, kind, record) in numbered
                    ],
                )
    facts = (supply.name, supply.digest(), str(key), _origin(supply), report.read, is_bare)
    return Staged(first, *facts, supply.findings, report, blocks)


def _origin(supply: Supply) -> str:
    """Too short to tell the path, which a project that is passed on must not."""
    path = getattr(supply, "path", None)
    if path is None or not path.exists():
        return ""
    return hashlib.sha256(bytes(path.resolve())).hexdigest()[:4]
