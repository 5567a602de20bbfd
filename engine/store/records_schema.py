"""records.sqlite: its tables, and how a record lies in them.

A *text* is a record's fields, and never changes. A *row* is one text as one source gave it. A *record* is
one or more rows, and shows the text made of their best fields. Nothing that an import added is ever deleted,
so each join and each removal can be taken back.
"""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from engine.errors import ProjectError
from engine.records import Record
from engine.store.folder import Folder

FILE = "records.sqlite"

_SCHEMA = """
CREATE TABLE IF NOT EXISTS sources (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL,           -- a file's name without its folder, or a PubMed query
    digest TEXT NOT NULL,         -- SHA-256 of the file, or ''
    time REAL NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    report TEXT NOT NULL          -- JSON: the account of the import
);
CREATE TABLE IF NOT EXISTS texts (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,             -- the id that the file gave, or ''
    title TEXT NOT NULL, year INTEGER, journal TEXT NOT NULL, pmid TEXT NOT NULL, doi TEXT NOT NULL,
    -- The next four are lists, with an item on each line.
    types TEXT NOT NULL, authors TEXT NOT NULL, mesh TEXT NOT NULL, keywords TEXT NOT NULL,
    abstract TEXT NOT NULL,
    extra TEXT NOT NULL           -- JSON, or ''
);
CREATE TABLE IF NOT EXISTS rows (
    number INTEGER PRIMARY KEY,
    source INTEGER NOT NULL, place TEXT NOT NULL, format TEXT NOT NULL, text INTEGER NOT NULL,
    record INTEGER,               -- NULL only while its import is under way
    joined_by TEXT,               -- the rule that made it a duplicate, or NULL if it founded its record
    -- What duplicates are found by. All of it is derived from the text.
    name TEXT NOT NULL, title_key INTEGER NOT NULL, citation_key INTEGER, pmid TEXT, doi TEXT
);
CREATE INDEX IF NOT EXISTS rows_by_record ON rows (record);
CREATE INDEX IF NOT EXISTS rows_by_name ON rows (name, title_key);
CREATE INDEX IF NOT EXISTS rows_by_citation ON rows (citation_key) WHERE citation_key IS NOT NULL;
CREATE INDEX IF NOT EXISTS rows_by_pmid ON rows (pmid) WHERE pmid IS NOT NULL;
CREATE INDEX IF NOT EXISTS rows_by_doi ON rows (doi, title_key) WHERE doi IS NOT NULL;
CREATE TABLE IF NOT EXISTS records (
    number INTEGER PRIMARY KEY,   -- from 0, and never reused
    id TEXT NOT NULL UNIQUE,
    text INTEGER NOT NULL,
    year INTEGER,                 -- its text's
    live INTEGER NOT NULL,        -- 0 once it is joined to another, or all of its sources are removed
    joined INTEGER                -- the record that it is part of, which may be part of another
);
CREATE INDEX IF NOT EXISTS records_by_join ON records (joined) WHERE joined IS NOT NULL;
-- Pairs of records that a person has said are different papers.
CREATE TABLE IF NOT EXISTS apart (low INTEGER, high INTEGER, PRIMARY KEY (low, high));
CREATE TABLE IF NOT EXISTS deletions (pmid TEXT, source INTEGER, PRIMARY KEY (pmid, source));
-- A random token for each change to the live records or their text.
CREATE TABLE IF NOT EXISTS revisions (number INTEGER PRIMARY KEY, token TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value NOT NULL)
"""
# A text's columns after its id, in the order of `encode` and `decode`.
FIELDS = (
    "t.title, t.year, t.journal, t.pmid, t.doi, t.types, t.authors, t.mesh, t.keywords, t.abstract, t.extra"
)
INSERT_TEXT = f"INSERT INTO texts VALUES ({', '.join('?' * 13)})"
# `family` is the record numbered ?1 and all that were joined to it.
FAMILY = """WITH RECURSIVE family (number) AS (
    SELECT ?1 UNION SELECT records.number FROM records JOIN family ON joined = family.number
)"""
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def encode(record: Record) -> tuple[Any, ...]:
    return (
        *(record.id, record.title, record.year, record.journal, record.pmid, record.doi),
        *map("\n".join, (record.publication_types, record.authors, record.mesh, record.keywords)),
        record.abstract,
        _to_json(record.extra) if record.extra else "",
    )


def decode(values: Sequence[Any]) -> Record:
    name, title, year, journal, pmid, doi, types, authors, mesh, keywords, abstract, extra = values
    return Record(
        name,
        title,
        abstract,
        year,
        tuple(authors.split("\n")) if authors else (),
        journal,
        tuple(mesh.split("\n")) if mesh else (),
        tuple(keywords.split("\n")) if keywords else (),
        tuple(types.split("\n")) if types else (),
        pmid,
        doi,
        json.loads(extra) if extra else {},
    )


class Database:
    """A connection for one thread."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        with self.explained():
            self.connection = folder.connect(FILE, _SCHEMA)

    def __del__(self) -> None:
        if hasattr(self, "connection"):
            self.connection.close()

    def all(self, sql: str, *values: Any) -> list[Any]:
        try:
            return self.connection.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._error(error) from error

    def one(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.all(sql, *values)
        return rows[0][0] if rows else None

    def many(self, columns: str, clauses: str, *values: Any) -> list[list[Any]]:
        """Rows as one value: sqlite3 gives up the GIL for each row, and a busy thread then keeps it."""
        return json.loads(self.one(f"SELECT json_group_array(json_array({columns})) {clauses}", *values))

    def fact(self, name: str) -> Any:
        return self.one("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: Any) -> None:
        self.all("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    def next_number(self, table: str) -> int:
        return self.one(f"SELECT coalesce(max(number) + 1, 0) FROM {table}")

    def revise(self) -> None:
        self.all("INSERT INTO revisions (token) VALUES (?)", os.urandom(8).hex())

    def root(self, number: int) -> int:
        """The record that this one is now part of, or itself."""
        while (joined := self.one("SELECT joined FROM records WHERE number = ?", number)) is not None:
            number = joined
        return number

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._error(error) from error

    def _error(self, error: sqlite3.DatabaseError) -> ProjectError:
        return ProjectError(f"{self.folder.path / FILE}: {error}. Nothing was changed.")
