"""Full-text search of the records.

The index is a cache in a file of its own, so that making it never keeps a reader of the records waiting.
It is keyed by text, and texts never change, so bringing it up to date only ever adds to it.
"""

from __future__ import annotations

import json
import sqlite3
import threading
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array, Numbers
from engine.errors import ProjectError
from engine.jobs import Job
from engine.store.records_query import fts_query
from engine.store.records_schema import FILE
from engine.themes.query import QueryError, parse

if TYPE_CHECKING:
    from engine.store.records import RecordStore

# No stemming: it would make "AIDS" find "aided".
_SCHEMA = """
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    title, abstract, keyword, author, content = '', tokenize = 'unicode61 remove_diacritics 2'
);
CREATE TABLE IF NOT EXISTS made_for (revision TEXT NOT NULL)
"""
_ADD = """INSERT INTO words (rowid, title, abstract, keyword, author)
SELECT t.number, title, abstract, mesh || char(10) || keywords, authors
FROM json_each(?) AS chosen CROSS JOIN stored.texts t ON t.number = chosen.value
WHERE t.number NOT IN (SELECT id FROM words_docsize)"""
_FIND = """SELECT group_concat(text), group_concat(score) FROM (
    SELECT rowid AS text, CAST(bm25(words, 3, 1, 2, 1) * -1e9 AS INTEGER) AS score
    FROM words(?) LIMIT -1 OFFSET 0
)"""
_FIND_UNRANKED = "SELECT group_concat(rowid), NULL FROM words(?)"
_STEP = 5000


class TextSearch:
    def __init__(self, records: RecordStore) -> None:
        self._records = records
        self._path = records.folder.cache / "search-1.sqlite"
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        self._revision = ""

    def find(self, query: str, *, ranked: bool = True) -> tuple[Numbers, Array]:
        expression, negated = fts_query(parse(query))
        statement = _FIND if ranked else _FIND_UNRANKED
        found = self._run(Job(), expression, statement) if len(self._records) else (None, None)
        texts, scores = (np.fromstring(column or "", np.int64, sep=",") for column in found)
        numbers, shown = self._records.numbers(), self._records.text_numbers()
        by_text = np.full(max(shown.max(initial=0), texts.max(initial=0)) + 1, -1.0)
        by_text[texts] = scores / 1e9 if ranked else 0
        scored = by_text[shown[numbers]]
        if negated:
            return numbers[scored < 0], np.zeros(np.count_nonzero(scored < 0))
        order = np.argsort(-scored[scored >= 0], kind="stable")
        return numbers[scored >= 0][order], scored[scored >= 0][order]

    def prepare(self, job: Job) -> None:
        if len(self._records):
            self._run(job, None)

    def _run(self, job: Job, expression: str | None, statement: str = _FIND) -> tuple[str | None, str | None]:
        """Each failure moves on: from the cache file to a new one, and then to a temporary index."""
        with self._lock:
            for attempt in ("cached", "anew", "temporary"):
                try:
                    db = self._db = self._db or self._open(attempt)
                    self._update(db, job)
                    return db.execute(statement, (expression,)).fetchall()[0] if expression else (None, None)
                except (sqlite3.DatabaseError, OSError) as error:
                    if str(error).lower().startswith(("fts5: parser", "fts5 expression", "fts5: syntax")):
                        raise QueryError("is too long or too deeply nested to search for") from error
                    failure, self._revision = error, ""
                    if self._db:
                        self._db.close()
                    self._db = None
            raise ProjectError(f"{self._path}: {failure}.")

    def _open(self, attempt: str) -> sqlite3.Connection:
        address = ""
        if attempt != "temporary":
            self._path.parent.mkdir(exist_ok=True)
            if attempt == "anew":
                self._path.unlink(missing_ok=True)
            address = self._path.resolve().as_uri()
        db = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False, timeout=60)
        db.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
        db.execute(
            "ATTACH ? AS stored", ((self._records.folder.path / FILE).resolve().as_uri() + "?mode=ro",)
        )
        return db

    def _update(self, db: sqlite3.Connection, job: Job) -> None:
        revision = self._records.revision
        if revision == self._revision:
            return
        made_for = [token for (token,) in db.execute("SELECT revision FROM made_for")]
        if made_for != [revision]:
            # The index of a copy that has gone its own way numbers its texts otherwise.
            if made_for and not self._records.db.one(
                "SELECT 1 FROM revisions WHERE token = ?", made_for[0].rstrip("?")
            ):
                db.execute("INSERT INTO words (words) VALUES ('delete-all')")
            db.execute("INSERT INTO words (words, rank) VALUES ('hashsize', 16777216)")
            self._stamp(db, revision + "?")
            ((indexed,),) = db.execute("SELECT group_concat(id) FROM words_docsize").fetchall()
            wanted = self._records.text_numbers()[self._records.numbers()]
            missing = np.setdiff1d(wanted, np.fromstring(indexed or "", np.int64, sep=","))
            for start in range(0, len(missing), _STEP):
                job.report("Indexing for search", start, len(missing))
                db.execute(_ADD, (json.dumps(missing[start : start + _STEP].tolist()),))
            self._stamp(db, revision)
        self._revision = revision

    def _stamp(self, db: sqlite3.Connection, revision: str) -> None:
        """A question mark after the revision says that the index is only partly made."""
        db.execute("INSERT OR REPLACE INTO made_for (rowid, revision) VALUES (1, ?)", (revision,))
