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
from engine.records import Record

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
# Rows go in and out as one value: sqlite3 gives up the GIL for each row, and a busy thread then keeps it.
_ADD = f"""INSERT INTO words (rowid, title, abstract, keyword, subject, mesh, author)
SELECT {", ".join(f"json_extract(value, '$[{place}]')" for place in range(7))} FROM json_each(?)
WHERE json_extract(value, '$[0]') NOT IN (SELECT id FROM words_docsize)"""
_RANK = f"""SELECT group_concat(text), group_concat(score) FROM (
    SELECT rowid AS text, {_SCORE} AS score FROM words(?1)
    WHERE ?2 IS NULL OR +rowid IN (SELECT value FROM json_each(?2)) LIMIT -1 OFFSET 0
)"""
_BATCH, _BUFFER_BYTES = 5000, 1 << 24
_Result = TypeVar("_Result")


class _Place(Enum):
    """Each is tried when the one before fails: the cache may be damaged, read-only, or on a full disk."""

    CACHED = 1
    ANEW = 2
    TEMPORARY = 3


class FullText:
    def __init__(self, corpus: Corpus, place: _Place) -> None:
        self.place, address = place, ""
        if place != _Place.TEMPORARY:
            corpus.cache.path.mkdir(exist_ok=True)
            if place == _Place.ANEW:
                (corpus.cache.path / _FILE).unlink(missing_ok=True)
            address = str(corpus.cache.path / _FILE)
            with suppress(OSError):  # SQLite would not let a group write to a file that it made itself
                Path(address).touch(exist_ok=False)
        self._db = sqlite3.connect(
            address, isolation_level=None, check_same_thread=False, timeout=60, cached_statements=0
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
        self._db.execute(f"INSERT INTO words (words, rank) VALUES ('hashsize', {_BUFFER_BYTES})")
        self._note(corpus, held)
        for done, (texts, records) in enumerate(corpus.text_batches(missing, _BATCH)):
            job.report("Indexing for search", done * _BATCH, len(missing))
            self._db.execute(_ADD, (json.dumps(list(map(_row, texts.tolist(), records))),))
            held[texts] = True
            self._note(corpus, held)

    def _note(self, corpus: Corpus, held: Array) -> None:
        sql = "INSERT OR REPLACE INTO made_for (rowid, revision, texts) VALUES (1, ?, ?)"
        self._db.execute(sql, (corpus.revision, np.packbits(held).tobytes()))


def prepare(corpus: Corpus, job: Job | None = None) -> None:
    """Make the index now, so that the first search need not wait."""
    with_full_text(corpus, lambda _: None, job)


def with_full_text(corpus: Corpus, work: Callable[[FullText], _Result], job: Job | None = None) -> _Result:
    for place in _Place:
        try:
            return work(
                corpus.cache.value(_NAME, (corpus.revision, place), partial(_updated, corpus, place, job))
            )
        except (sqlite3.DatabaseError, OSError) as error:
            failure = error
    raise ProjectError(f"{corpus.cache.path / _FILE}: {failure}.")


def _updated(corpus: Corpus, place: _Place, job: Job | None) -> FullText:
    latest = corpus.cache.latest(_NAME)
    index = latest if latest and place == latest.place == _Place.TEMPORARY else FullText(corpus, place)
    index.update(corpus, job or Job())
    return index


def _row(text: int, record: Record) -> list[int | str]:
    keywords, headings = "\n".join(record.keywords), "\n".join(record.mesh)
    whole_headings = " ".join(map(heading_words, record.mesh or record.keywords))
    if (
        "embase" in record.extra.get("database", "").lower()
    ):  # its keywords are its indexers', not the authors'
        keywords, headings = "", f"{headings}\n{keywords}"
    keyword, subject = (keywords, "") if record.mesh else ("", keywords)
    parts = (
        record.title,
        record.abstract,
        keyword,
        subject,
        f"{headings} {whole_headings}",
        "\n".join(record.authors),
    )
    return [text, *(folded(part).replace("\0", " ") for part in parts)]


def _integers(listed: str | None) -> Array:
    return np.fromstring(listed or "", np.int64, sep=",")
