"""The SQLite files that rows wait in: parts, which any process may add to, and a list of what they hold.

The list says how far each source has come, so an import can resume.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from engine.corpus.blocks import Blocks
from engine.corpus.schema import FIELDS, INSERT_TEXT
from engine.sources.findings import Findings
from engine.sources.report import Report
from engine.store.database import Database

PARTS = 8  # all are attached for one transaction, and SQLite allows ten
ROW_COLUMNS = "place, format, name, title_key, pmid, doi"

# Texts and rows are numbered alike.
_PART = f"""
PRAGMA page_size = 32768;
CREATE TABLE IF NOT EXISTS texts (
    number INTEGER PRIMARY KEY, id, title, year, journal, pmid, doi, types, authors, mesh, keywords, abstract,
    extra
);
CREATE TABLE IF NOT EXISTS rows (number INTEGER PRIMARY KEY, {ROW_COLUMNS})
"""
# A source is named by its place.
_LIST = """
CREATE TABLE IF NOT EXISTS batches (source, part, first, digests, blocks, is_bare, counts, findings);
CREATE INDEX IF NOT EXISTS batches_by_source ON batches (source);
CREATE TABLE IF NOT EXISTS finished (source INTEGER PRIMARY KEY, digest, findings)
"""
_COUNTS = ("read", "with_abstract", "with_mesh", "with_pmid", "formats")


class Account(NamedTuple):
    """Where a batch's rows lie, and all else that is known of it."""

    part: int
    first: int
    digests: bytes
    blocks: Blocks
    is_bare: bool
    counts: Report
    findings: Findings | None


def parts_of(path: Path) -> dict[str, Path]:
    """Those that exist, by the names that SQL knows them by."""
    return {f"part{part}": file for part in range(PARTS) if (file := _part(path, part)).exists()}


def add_rows(path: Path, part: int, texts: Sequence[tuple[Any, ...]], rows: Sequence[tuple[Any, ...]]) -> int:
    """Returns the number of the first. They count once their `Account` is in the list."""
    with closing(_opened(_part(path, part), _PART)) as db, db.transaction():
        first = _next_row(db)
        db.each(INSERT_TEXT, [(at, *text) for at, text in enumerate(texts, first)])
        db.each(
            "INSERT INTO rows VALUES (?, ?, ?, ?, ?, nullif(?, ''), nullif(?, ''))",  # None is slow to bind
            [(at, *row) for at, row in enumerate(rows, first)],
        )
    return first


def remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    for file in path.parent.glob(f"{path.name}*"):
        file.unlink()


class StagedFile:
    def __init__(self, path: Path) -> None:
        self._db = _opened(path, _LIST)
        for part, first in self._db.all(
            "SELECT part, max(first) FROM batches WHERE length(digests) GROUP BY 1"
        ):
            with closing(_opened(_part(path, part), _PART)) as db:
                if _next_row(db) <= first:  # a power cut can lose the end of one file and not of another
                    self._db.connection.executescript("DELETE FROM finished; DELETE FROM batches")

    def close(self) -> None:
        self._db.close()

    def add(self, source: int, account: Account) -> None:
        part, first, digests, blocks, is_bare, counts, findings = account
        counted = json.dumps({name: getattr(counts, name) for name in _COUNTS})
        kept = (part, first, digests, bytes(blocks), is_bare, counted, findings and findings.as_json())
        self._db.all("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?)", source, *kept)

    def accounts(self, source: int) -> Iterator[Account]:
        stored = self._db.all("SELECT * FROM batches WHERE source = ? ORDER BY rowid", source)
        for _, part, first, digests, blocks, is_bare, counts, findings in stored:
            found, counted = Findings.from_json(findings) if findings else None, Report(**json.loads(counts))
            yield Account(part, first, digests, Blocks(blocks), bool(is_bare), counted, found)

    def finish(self, source: int, digest: str, findings: Findings) -> None:
        self._db.all("INSERT INTO finished VALUES (?, ?, ?)", source, digest, findings.as_json())

    def finished(self, source: int) -> tuple[str, Findings] | None:
        """Its digest and findings, if all of it is here."""
        stored = self._db.all("SELECT digest, findings FROM finished WHERE source = ?", source)
        return (stored[0][0], Findings.from_json(stored[0][1])) if stored else None

    def adopt(self, source: int, path: Path) -> None:
        """Take the one source that one process staged there, in place of any that is partly here."""
        first = 0
        if (theirs := _part(path, 0)).exists():
            with closing(_opened(_part(self._db.path, 0), _PART)) as db:
                db.attach("other", theirs)
                with db.transaction():
                    first = _next_row(db)
                    db.all(f"INSERT INTO texts SELECT number + ?, t.id, {FIELDS} FROM other.texts t", first)
                    db.all(f"INSERT INTO rows SELECT number + ?, {ROW_COLUMNS} FROM other.rows", first)
        with closing(StagedFile(path)) as other, self._db.transaction():
            self._db.all("DELETE FROM batches WHERE source = ?", source)
            for account in other.accounts(0):
                self.add(source, account._replace(first=first + account.first))
            if finished := other.finished(0):
                self.finish(source, *finished)


def _part(path: Path, part: int) -> Path:
    return path.with_name(f"{path.name}.{part}")


def _opened(path: Path, schema: str) -> Database:
    path.touch()
    db = Database(path)
    for statement in ("PRAGMA synchronous = OFF", *schema.split(";")):
        db.all(statement)
    return db


def _next_row(db: Database) -> int:
    return db.one("SELECT coalesce(max(number) + 1, 0) FROM main.rows")
