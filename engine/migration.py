"""Making a project folder, and bringing one of an earlier format up to this one.

Each database is upgraded in one transaction and notes that it was, so a run that is killed can go on.
"""

import json
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from engine.corpus import keys, schema
from engine.corpus.corpus import Corpus
from engine.corpus.intake import key_all_rows
from engine.corpus.joins import Joined, Parted
from engine.errors import ProjectError
from engine.jobs import Job
from engine.store import work
from engine.store.database import Database
from engine.store.folder import FORMAT, RECORDS, WORK, Folder, mark_as_current
from engine.store.scratch import clear_abandoned, scratch

_SCHEMAS = {RECORDS: schema.SCHEMA, WORK: work.SCHEMA}
_EARLIER_AUTHOR = "format 1"  # of the joins that it kept outside the log
_PAGE_BYTES = {RECORDS: 16_384, WORK: 4096}  # abstracts fill large pages better; a step should write little


def create(path: Path) -> None:
    """Its files are made apart and then moved in, so a run that is stopped leaves an empty folder."""
    if path.is_dir():
        clear_abandoned(path)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ProjectError(f"{path}: this exists and is not a project. Choose another name.")
    path.mkdir(parents=True, exist_ok=True)
    with scratch(path) as draft:
        _create_databases(draft)
        mark_as_current(draft)
        for file in sorted(draft.iterdir(), key=lambda file: file.name not in _SCHEMAS):
            file.rename(path / file.name)


def upgraded(path: Path, *, read_only: bool) -> Folder:
    """A project that cannot or must not be changed is read through upgraded copies of its databases."""
    if not Folder(path, read_only=read_only).read_only:
        with suppress(OSError, ProjectError):  # a full disk must not shut a reader out
            _upgrade(path)
            mark_as_current(path)
            return Folder(path)
    copies = Path(tempfile.mkdtemp(prefix="thematic-"))
    folder = Folder(path, copies)
    weakref.finalize(folder, shutil.rmtree, copies, ignore_errors=True)
    for name in _SCHEMAS:
        if (path / name).exists():
            shutil.copyfile(path / name, copies / name)
    _upgrade(copies)
    return folder


def _create_databases(path: Path) -> None:
    for name, tables in _SCHEMAS.items():
        if not (path / name).exists() or not (path / name).stat().st_size:
            Database.create(
                path / name, f"{tables}; PRAGMA user_version = {FORMAT}", _PAGE_BYTES[name]
            ).close()


def _upgrade(path: Path) -> None:
    _create_databases(path)  # format 1 made each on first use
    for name, step in ((RECORDS, _upgrade_records), (WORK, _upgrade_work)):
        with closing(Database(path / name)) as db, db.transaction():
            if db.one("PRAGMA user_version") < FORMAT:
                step(db)
                db.all(f"PRAGMA user_version = {FORMAT}")
    with closing(Database(path / RECORDS)) as db:
        db.all("DROP TABLE IF EXISTS apart")
        db.all("PRAGMA auto_vacuum = FULL")
        db.all("VACUUM")  # free pages may hold the text of an import that was refused


def _upgrade_records(db: Database) -> None:
    db.all("DELETE FROM texts WHERE number IN (SELECT text FROM rows WHERE record IS NULL)")
    db.all("DELETE FROM rows WHERE record IS NULL")
    added = {"key TEXT": "''", "first_row INTEGER": 0, "row_count INTEGER": 0, "origin TEXT": "''"}
    for column, default in added.items():
        db.all(f"ALTER TABLE sources ADD COLUMN {column} NOT NULL DEFAULT {default}")
    for source, first, count in db.all("SELECT source, min(number), count(*) FROM rows GROUP BY source"):
        key = schema.SourceKey()
        texts = db.connection.execute(
            f"""SELECT t.id, {schema.FIELDS} FROM rows w JOIN texts t ON t.number = w.text
            WHERE w.number >= ? AND w.number < ? ORDER BY w.number""",
            (first, first + count),
        )
        while batch := texts.fetchmany(1000):
            key.add(batch)
        update = "UPDATE sources SET key = ?, first_row = ?, row_count = ? WHERE number = ?"
        db.all(update, str(key), first, count, source)
    db.all("CREATE TABLE links (low INTEGER, high INTEGER, PRIMARY KEY (low, high))")
    db.all("INSERT INTO links SELECT joined, number FROM records WHERE joined IS NOT NULL")
    # A record could be part of one that was itself a part. Now each names its whole.
    whole = "(SELECT joined FROM records whole WHERE whole.number = records.joined)"
    while db.one(f"SELECT 1 FROM records WHERE joined IS NOT NULL AND {whole} IS NOT NULL"):
        db.all(f"UPDATE records SET joined = {whole} WHERE joined IS NOT NULL AND {whole} IS NOT NULL")
    db.all("DROP INDEX rows_by_citation")  # its column stays unused, since an old SQLite cannot drop one
    for table in schema.MATCHING_TABLES:
        db.all(table)
    key_all_rows(db, Job())
    db.all("INSERT INTO revisions (token) VALUES (lower(hex(randomblob(8))))")


def _upgrade_work(db: Database) -> None:
    """Events named records by id, and now do by key."""
    with closing(Folder(db.path.parent)) as folder:
        corpus = Corpus(folder)
        for row, kind, text in db.all("SELECT rowid, kind, body FROM events"):
            if kind in _UPGRADES:
                _UPGRADES[kind](body := json.loads(text), corpus)
                db.all("UPDATE events SET body = ? WHERE rowid = ?", json.dumps(body), row)
        db.each("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?)", _judgements(corpus))
    db.all("DROP TABLE IF EXISTS undone")


def _judgements(corpus: Corpus) -> Iterator[tuple[Any, ...]]:
    """As events older than any other, under uids that two copies which both had them agree on."""
    joined = corpus.db.all("SELECT low, high FROM links")
    parted = corpus.db.one("SELECT 1 FROM sqlite_master WHERE name = 'apart'") and corpus.db.all(
        """SELECT low, high FROM apart JOIN records a ON a.number = low JOIN records b ON b.number = high
        WHERE coalesce(a.joined, low) != coalesce(b.joined, high)"""
    )
    for time, (kind, pairs) in enumerate(((Joined, joined), (Parted, parted or []))):
        for pair in pairs:
            event = kind([[key.split()[0] for key in corpus.keys(pair)]], "")
            uid = blake2b((event.kind + event.stored()).encode(), digest_size=12).hexdigest()
            yield uid, time, _EARLIER_AUTHOR, event.kind, event.stored()


def _keys(corpus: Corpus, ids: list[str]) -> list[str]:
    """Of the very records that had these ids, though they may since have been joined or removed."""
    tables = "FROM json_each(?) AS chosen CROSS JOIN records r ON r.id = chosen.value"
    numbers = dict(corpus.db.many("r.id, r.number", tables, json.dumps(ids)))
    aliases = [name for name in ids if name not in numbers]
    numbers |= {name: n for name, n in zip(aliases, corpus.numbers_of(aliases), strict=True) if n >= 0}
    known = dict(zip(numbers, corpus.keys(np.array([*numbers.values()], np.int64)), strict=True))
    return [known.get(name) or f"{keys.AWAITED}:{quote(name)}" for name in ids]


def _upgrade_entries(body: dict[str, Any], corpus: Corpus) -> None:
    for entry in body["entries"]:
        for name in entry.keys() & {"records", "replaces"}:
            entry[name] = _keys(corpus, entry[name])
        if entry["value"] == "duplicate":  # a mark lapses when its record is joined to more
            numbers = corpus.resolve(entry["records"])
            entry["parts"] = int(corpus.parts[numbers[numbers >= 0]].max(initial=1))


def _upgrade_sample(body: dict[str, Any], corpus: Corpus) -> None:
    body["records"] = _keys(corpus, body["records"])


def _upgrade_setting(body: dict[str, Any], _: Corpus) -> None:
    name, value = body.popitem()
    body.update(name=name, value=value)


def _upgrade_kept(body: dict[str, Any], corpus: Corpus) -> None:
    theme = body["theme"]
    for holder in (theme, theme["recipe"]):
        for name in holder.keys() & {"members", "locked", "documents", "lock_in", "lock_out"}:
            holder[name] = _keys(corpus, holder[name])


def _upgrade_absorbed(body: dict[str, Any], corpus: Corpus) -> None:
    ids, scores = zip(*body["records"], strict=True)
    body["records"] = list(zip(_keys(corpus, list(ids)), scores, strict=True))


def _upgrade_edit(body: dict[str, Any], _: Corpus) -> None:
    body["moved_from"] = body.pop("from", "")


_UPGRADES: dict[str, Callable[[dict[str, Any], Corpus], None]] = {
    "review entries": _upgrade_entries,
    "review sample": _upgrade_sample,
    "review setting": _upgrade_setting,
    "theme saved": _upgrade_kept,
    "themes merged": _upgrade_kept,
    "theme joined": _upgrade_absorbed,
    "theme edited": _upgrade_edit,
}
