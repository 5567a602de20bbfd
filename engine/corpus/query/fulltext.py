"""The full-text index of the records, in SQLite's FTS5.

It is a cache in a file of its own, so that making it never keeps a reader of the records waiting. It is keyed
by text, and texts never change, so bringing it up to date only adds the new ones.
"""

import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from engine.arrays import Array
from engine.corpus.corpus import Corpus
from engine.corpus.query.words import folded, heading_words
from engine.errors import ProjectError
from engine.jobs import Job
from engine.store.folder import READER_PATIENCE, RECORDS

_FILE, _NAME = "search-2.sqlite", "full text"
# A file with no field for MeSH often has it among its keywords, so those lie apart, as `subject`.
COLUMNS = {
    "title": "title",
    "abstract": "abstract",
    "author keyword": "keyword subject",
    "keyword": "keyword subject mesh",
    "mesh": "subject mesh",
    "author": "author",
}
# No stemming: it would make "AIDS" find "aided".
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    title, abstract, keyword, subject, mesh, author, content = '', tokenize = 'ascii'
);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);
CREATE TABLE IF NOT EXISTS made_for (revision TEXT NOT NULL, texts BLOB NOT NULL)
"""
_SCORE = "CAST(bm25(words, 3, 1, 2, 2, 2, 1) * -1e9 AS INTEGER)"
_PLAIN = "CASE length({0}) WHEN length(CAST({0} AS BLOB)) THEN {0} ELSE folded({0}) END"
_TITLE, _ABSTRACT, _KEYWORDS, _MESH, _AUTHORS = map(
    _PLAIN.format, ("title", "abstract", "keywords", "mesh", "authors")
)
# Its keywords are its indexers', not the authors'.
_IS_EMBASE = "extra LIKE '%embase%' AND json_extract(extra, '$.database') LIKE '%embase%'"
# Text goes from file to file, and reaches Python only where it must be folded.
_ADD = f"""INSERT INTO words (rowid, title, abstract, keyword, subject, mesh, author)
SELECT number, {_TITLE}, {_ABSTRACT},
    CASE WHEN mesh = '' OR {_IS_EMBASE} THEN '' ELSE {_KEYWORDS} END,
    CASE WHEN mesh != '' OR {_IS_EMBASE} THEN '' ELSE {_KEYWORDS} END,
    {_MESH} || CASE WHEN {_IS_EMBASE} THEN ' ' || {_KEYWORDS} ELSE '' END || ' ' || CASE
        WHEN mesh != '' THEN headings(mesh) WHEN keywords != '' THEN headings(keywords) ELSE '' END,
    {_AUTHORS}
FROM json_each(?) AS chosen CROSS JOIN records.texts ON number = chosen.value
WHERE number NOT IN (SELECT id FROM words_docsize)"""
_RANK = f"""SELECT group_concat(text), group_concat(score) FROM (
    SELECT rowid AS text, {_SCORE} AS score FROM words(?1)
    WHERE ?2 IS NULL OR +rowid IN (SELECT value FROM json_each(?2)) LIMIT -1 OFFSET 0
)"""
_BATCH = 5000
# Merging the batches as they come would be a third of the work, so it waits until there are many.
_SETTINGS = {"hashsize": 1 << 24, "automerge": 0, "crisismerge": 32}
_Result = TypeVar("_Result")


class _Storage(Enum):
    """Each is tried when the one before fails: the cache may be damaged, read-only, or on a full disk."""

    CACHED = 1
    ANEW = 2
    TEMPORARY = 3


class FullText:
    def __init__(self, corpus: Corpus, place: _Storage) -> None:
        self.place, address = place, ""
        if place != _Storage.TEMPORARY:
            corpus.cache.path.mkdir(exist_ok=True)
            if place == _Storage.ANEW:
                (corpus.cache.path / _FILE).unlink(missing_ok=True)
            address = str(corpus.cache.path / _FILE)
            with suppress(OSError):  # SQLite would not let a group write to a file that it made itself
                Path(address).touch(exist_ok=False)
        self._db = sqlite3.connect(
            address,
            timeout=READER_PATIENCE,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=0,
        )
        self._db.executescript(_SCHEMA)

    def __del__(self) -> None:
        if hasattr(self, "_db"):
            self._db.close()

    def texts(self, expression: str) -> Array:
        """The numbers of the texts that match."""
        [(found,)] = self._db.execute("SELECT group_concat(rowid) FROM words(?)", (expression,)).fetchall()
        return _integers(found)

    def scores(self, expression: str, among: Array | None) -> tuple[Array, Array]:
        """The texts that match, of all or of some, and their BM25 scores."""
        chosen = None if among is None else json.dumps(among.tolist())
        [(found, scores)] = self._db.execute(_RANK, (expression, chosen)).fetchall()
        return _integers(found), _integers(scores) / 1e9

    def words(self, start: str, glob: str) -> list[str]:
        sql = "SELECT group_concat(term, ' ') FROM vocabulary WHERE term >= ? AND term <= ? AND term GLOB ?"
        [(found,)] = self._db.execute(sql, (start, start + "\U0010ffff", glob)).fetchall()
        return (found or "").split()

    def update(self, corpus: Corpus, job: Job) -> None:
        made_for = self._db.execute("SELECT revision, texts FROM made_for").fetchall()
        revision, bits = made_for[0] if made_for else ("", b"")
        if revision and not corpus.descends_from(revision):
            self._db.executescript("DELETE FROM made_for; INSERT INTO words (words) VALUES ('delete-all')")
            bits = b""
        wanted, known = corpus.texts[corpus.numbers], np.unpackbits(np.frombuffer(bits, np.uint8))
        held = np.zeros(max(len(known), wanted.max(initial=0) + 1), bool)
        held[: len(known)] = known
        if not len(missing := np.sort(wanted[~held[wanted]])):
            return
        self._db.executemany("INSERT INTO words (words, rank) VALUES (?, ?)", _SETTINGS.items())
        self._note(corpus, held)
        self._db.create_function("folded", 1, lambda text: folded(text).replace("\0", " "))
        self._db.create_function("headings", 1, lambda lines: " ".join(map(heading_words, lines.split("\n"))))
        self._db.execute("ATTACH ? AS records", (str(corpus.folder.databases / RECORDS),))
        try:
            for start in range(0, len(missing), _BATCH):
                job.report("Indexing for search", start, len(missing))
                texts = missing[start : start + _BATCH]
                self._db.execute(_ADD, (json.dumps(texts.tolist()),))
                held[texts] = True
                self._note(corpus, held)
        finally:
            self._db.execute("DETACH records")

    def _note(self, corpus: Corpus, held: Array) -> None:
        sql = "INSERT OR REPLACE INTO made_for (rowid, revision, texts) VALUES (1, ?, ?)"
        self._db.execute(sql, (corpus.revision, np.packbits(held).tobytes()))


def prepare(corpus: Corpus, job: Job | None = None) -> None:
    """Make the index now, so that the first search need not wait."""
    with_full_text(corpus, lambda _: None, job)


def with_full_text(corpus: Corpus, work: Callable[[FullText], _Result], job: Job | None = None) -> _Result:
    for place in _Storage:
        try:
            return work(
                corpus.cache.value(_NAME, (corpus.revision, place), partial(_updated, corpus, place, job))
            )
        except (sqlite3.DatabaseError, OSError) as error:
            failure = error
    raise ProjectError(f"{corpus.cache.path / _FILE}: {failure}.")


def _updated(corpus: Corpus, place: _Storage, job: Job | None) -> FullText:
    latest = corpus.cache.latest(_NAME)
    index = latest if latest and place == latest.place == _Storage.TEMPORARY else FullText(corpus, place)
    index.update(corpus, job or Job())
    return index


def _integers(listed: str | None) -> Array:
    return np.fromstring(listed or "", np.int64, sep=",")
