"""The SQLite file that rows wait in. It says how far each source has come, so an import can resume."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from engine.corpus.blocks import Blocks
from engine.corpus.schema import FIELDS, INSERT_TEXT
from engine.sources.findings import Findings
from engine.sources.report import Report
from engine.store.database import Database

# Texts and rows are numbered alike, and each source's rows lie together. A source is named by its place.
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS texts (
    number INTEGER PRIMARY KEY, id, title, year, journal, pmid, doi, types, authors, mesh, keywords, abstract,
    extra
);
CREATE TABLE IF NOT EXISTS rows (number INTEGER PRIMARY KEY, place, format, name, title_key, pmid, doi);
CREATE TABLE IF NOT EXISTS batches (source, first, digests, blocks, is_bare, counts, findings);
CREATE INDEX IF NOT EXISTS batches_by_source ON batches (source);
CREATE TABLE IF NOT EXISTS finished (source INTEGER PRIMARY KEY, digest, findings)
"""
_COUNTS = ("read", "with_abstract", "with_mesh", "with_pmid", "formats")
_UNFINISHED = "FROM batches WHERE source NOT IN (SELECT source FROM finished)"


class Account(NamedTuple):
    """All that is known of a batch besides its rows."""

    digests: bytes
    blocks: Blocks
    is_bare: bool
    counts: Report
    findings: Findings | None


class StagedFile:
    def __init__(self, path: Path) -> None:
        path.touch()
        self._db = Database(path)
        for statement in _SCHEMA.split(";"):
            self._db.all(statement)

    def close(self) -> None:
        self._db.close()

    def add(
        self, source: int, texts: list[tuple[Any, ...]], rows: list[tuple[Any, ...]], account: Account
    ) -> None:
        db, first = self._db, self._next_row()
        counts = json.dumps({name: getattr(account.counts, name) for name in _COUNTS})
        findings = account.findings and account.findings.as_json()
        with db.transaction():
            db.each(INSERT_TEXT, [(at, *text) for at, text in enumerate(texts, first)])
            db.each(
                "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(at, *row) for at, row in enumerate(rows, first)],
            )
            kept = (account.digests, bytes(account.blocks), account.is_bare, counts, findings)
            db.all("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?)", source, first, *kept)

    def accounts(self, source: int) -> Iterator[Account]:
        stored = (
            "SELECT digests, blocks, is_bare, counts, findings FROM batches WHERE source = ? ORDER BY rowid"
        )
        for digests, blocks, is_bare, counts, findings in self._db.all(stored, source):
            found = Findings.from_json(findings) if findings else None
            yield Account(digests, Blocks(blocks), bool(is_bare), Report(**json.loads(counts)), found)

    def first_row(self, source: int) -> int:
        return self._db.one("SELECT coalesce(min(first), 0) FROM batches WHERE source = ?", source)

    def finish(self, source: int, digest: str, findings: Findings) -> None:
        self._db.all("INSERT INTO finished VALUES (?, ?, ?)", source, digest, findings.as_json())

    def finished(self, source: int) -> tuple[str, Findings] | None:
        """Its digest and findings, if all of it is here."""
        stored = self._db.all("SELECT digest, findings FROM finished WHERE source = ?", source)
        return (stored[0][0], Findings.from_json(stored[0][1])) if stored else None

    def adopt(self, source: int, path: Path) -> None:
        """Take the one source of another such file, in place of any that is only partly here."""
        db = self._db
        db.all("ATTACH ? AS other", path.resolve().as_uri())
        with db.transaction():
            for table in ("texts", "rows"):
                db.all(f"DELETE FROM {table} WHERE number >= (SELECT min(first) {_UNFINISHED})")
            db.all(f"DELETE {_UNFINISHED}")
            first = self._next_row()
            db.all(f"INSERT INTO texts SELECT number + ?, t.id, {FIELDS} FROM other.texts t", first)
            columns = "place, format, name, title_key, pmid, doi"
            db.all(f"INSERT INTO rows SELECT number + ?, {columns} FROM other.rows", first)
            columns = "digests, blocks, is_bare, counts, findings"
            db.all(f"INSERT INTO batches SELECT ?, first + ?, {columns} FROM other.batches", source, first)
            db.all("INSERT INTO finished SELECT ?, digest, findings FROM other.finished", source)
        db.all("DETACH other")

    def _next_row(self) -> int:
        return self._db.one("SELECT coalesce(max(number) + 1, 0) FROM main.rows")
