"""records.sqlite: its tables, and how a record lies in them.

A *text* is a record's fields, and never changes. A *row* is one text as one source gave it. A *record* is
one or more rows, and shows the text made of their best fields. Nothing that an import added is ever deleted,
so each join and each removal can be taken back.
"""

import json
from collections.abc import Iterable, Sequence
from hashlib import blake2b, sha256
from typing import Any

from engine.records import Record

# Both can be made again from the rows.
MATCHING_TABLES = (
    # A blocking key and a row that has it, as one number.
    "CREATE TABLE IF NOT EXISTS blocks (entry INTEGER PRIMARY KEY)",
    # Pairs of rows that look alike and were not joined.
    "CREATE TABLE IF NOT EXISTS near (row INTEGER, other INTEGER, PRIMARY KEY (row, other)) WITHOUT ROWID",
)
SCHEMA = f"""
{";".join(MATCHING_TABLES)};
CREATE TABLE IF NOT EXISTS sources (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL,           -- a file's name without its folder, or a PubMed query
    digest TEXT NOT NULL,         -- SHA-256 of the file, or ''
    time REAL NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    report TEXT NOT NULL,         -- JSON: the account of the import
    key TEXT NOT NULL,            -- a hash of its rows' texts: the same in every copy of the project
    first_row INTEGER NOT NULL, row_count INTEGER NOT NULL,
    origin TEXT NOT NULL          -- a short hash of where the file lay, to know its next edition by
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
    record INTEGER,               -- the one that it was put in; NULL only inside its import's transaction
    joined_by TEXT,               -- the rule that made it a duplicate, or NULL if it founded its record
    -- What duplicates are found by. All of it is derived from the text.
    name TEXT NOT NULL, title_key INTEGER NOT NULL, pmid TEXT, doi TEXT
);
CREATE INDEX IF NOT EXISTS rows_by_record ON rows (record);
CREATE INDEX IF NOT EXISTS rows_by_name ON rows (name, title_key);
CREATE INDEX IF NOT EXISTS rows_by_pmid ON rows (pmid) WHERE pmid IS NOT NULL;
CREATE INDEX IF NOT EXISTS rows_by_doi ON rows (doi, title_key) WHERE doi IS NOT NULL;
CREATE TABLE IF NOT EXISTS records (
    number INTEGER PRIMARY KEY,   -- from 0, and never reused
    id TEXT NOT NULL UNIQUE,
    text INTEGER NOT NULL,
    year INTEGER,                 -- its text's
    live INTEGER NOT NULL,        -- 0 once it is joined to another, or all of its sources are removed
    joined INTEGER                -- the record that it is part of, by the links and the log
);
CREATE INDEX IF NOT EXISTS records_by_join ON records (joined) WHERE joined IS NOT NULL;
-- Pairs of records that the rules of matching join. People's joins are in the log, and overrule these.
CREATE TABLE IF NOT EXISTS links (low INTEGER, high INTEGER, PRIMARY KEY (low, high));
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
FIRST_NEW = "first_new"  # the fact that says which record was the first to come after a build
JUDGED = "judged"  # the fact that says which joins of the log the records show
# `family` is the record numbered ?1 and all that were joined to it.
FAMILY = "WITH family (number) AS (SELECT ?1 UNION ALL SELECT number FROM records WHERE joined = ?1)"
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


def digests(texts: Iterable[Sequence[Any]]) -> bytes:
    """One for each text, so that any process can make those of any batch."""
    return b"".join([sha256("\x1f".join(map(str, text)).encode(errors="replace")).digest() for text in texts])


class SourceKey:
    """Adds up a source's texts. Its rows are named by the result and their positions."""

    def __init__(self) -> None:
        self._hash = blake2b(digest_size=8)

    def add(self, texts: Iterable[Sequence[Any]]) -> None:
        self.add_digests(digests(texts))

    def add_digests(self, digested: bytes) -> None:
        self._hash.update(digested)

    def __str__(self) -> str:
        return self._hash.hexdigest()
