"""The append-only log of all that a person did."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from engine.errors import ProjectError
from engine.store.folder import Folder

FILE = "work.sqlite"
UNDO, REDO = "undo", "redo"
_LONG_BODY = 2000  # characters from which a body is parsed once and shared, so readers must not change one

# `undone` is derived from the undo and redo events, so that neither has to read the whole log.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS events (
    uid TEXT PRIMARY KEY, time REAL NOT NULL, author TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_kind ON events (kind, author, time);
CREATE INDEX IF NOT EXISTS events_by_time ON events (time);
CREATE TABLE IF NOT EXISTS undone (event TEXT PRIMARY KEY, since REAL NOT NULL);
CREATE INDEX IF NOT EXISTS undone_by_time ON undone (since);
CREATE TABLE IF NOT EXISTS places (name TEXT PRIMARY KEY, value TEXT NOT NULL)
"""
_IN_FORCE = "uid NOT IN (SELECT event FROM undone)"


class Event(NamedTuple):
    uid: str  # the same in every copy of the project, so that copies merge by union
    time: float
    author: str
    kind: str
    body: dict[str, Any]  # names records by id, never by number, since numbers differ between copies


class WorkLog:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._long_bodies: dict[str, dict[str, Any]] = {}
        self.lock = threading.RLock()  # held throughout a transaction
        with self._explained():
            self._db = folder.connect(FILE, _SCHEMA)
        self._query("PRAGMA synchronous = FULL")
        if not folder.read_only:
            # Truncating the journal is synced and deleting it is not, so only this survives a power cut.
            self._query("PRAGMA journal_mode = TRUNCATE")

    @property
    def revision(self) -> int:
        """Changes whenever any process adds an event."""
        return self._query("SELECT coalesce(max(rowid), 0) FROM events")[0][0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make all that is logged or remembered inside one step on disk. It may be nested."""
        self._folder.require_writable()
        with self.lock:
            if self._db.in_transaction:
                yield
                return
            self._query("BEGIN IMMEDIATE")
            try:
                yield
                self._query("COMMIT")
            finally:
                self._db.rollback()

    def append(self, kind: str, body: dict[str, Any], author: str = "") -> Event:
        """Add an event. It is on disk when this returns."""
        with self.transaction():
            # A clock that steps back must not put an event before the one that it overrides.
            latest = self._query("SELECT coalesce(max(time), 0) FROM events")[0][0]
            event = Event(os.urandom(12).hex(), max(time.time(), latest + 1e-6), author, kind, body)
            self._insert(event)
        return event

    def events(self, kinds: Collection[str], *, undone: bool = False) -> list[Event]:
        """Events of these kinds that are in force, oldest first; with `undone`, those taken back too."""
        condition = _of_kinds(kinds) if undone else f"{_of_kinds(kinds)} AND {_IN_FORCE}"
        return self._events(f"WHERE {condition} ORDER BY time, uid", *kinds)

    def field_of_each(self, kinds: Collection[str], name: str) -> list[tuple[str, Any]]:
        """As `events`, but only each one's kind and one field of its body, which is far quicker to read."""
        condition = f"{_of_kinds(kinds)} AND {_IN_FORCE} ORDER BY time, uid"
        return self._query(
            f"SELECT kind, json_extract(body, ?) FROM events WHERE {condition}", f"$.{name}", *kinds
        )

    def changes(self, kinds: Collection[str], since: int, until: int) -> list[tuple[Event, bool]]:
        """Events that were added, undone or redone between two revisions, each with whether it stands."""
        with self.lock:
            # The plus sign keeps SQLite on the range of rows, and off the index of kinds.
            span = "rowid > ? AND rowid <= ? AND +"
            added = self._events(f"WHERE {span}{_of_kinds(kinds)}", since, until, *kinds)
            steps = self._events(f"WHERE {span}{_of_kinds((UNDO, REDO))}", since, until, UNDO, REDO)
            stepped = {step.body["event"] for step in steps}
            changed = [(event, True) for event in added if event.uid not in stepped]
            for uid in stepped:
                stands = not self._query("SELECT 1 FROM undone WHERE event = ?", uid)
                found = self._events("WHERE uid = ?", uid)
                changed += [(event, stands) for event in found if event.kind in kinds]
        return changed

    def undo(self, kinds: Collection[str], author: str = "") -> Event | None:
        """Take back the author's latest event of these kinds, and return it."""
        with self.transaction():
            event = self._latest(kinds, author, _IN_FORCE)
            if event:
                self.append(UNDO, {"event": event.uid}, author)
        return event

    def redo(self, kinds: Collection[str], author: str = "") -> Event | None:
        """Put back what the author last took back, unless they have done something new since."""
        with self.transaction():
            latest = self._latest(kinds, author)
            waiting = latest and self._events(
                f"JOIN undone ON event = uid WHERE since > ? AND author = ? AND +{_of_kinds(kinds)} "
                "ORDER BY since DESC LIMIT 1",
                *(latest.time, author, *kinds),
            )
            if not waiting:
                return None
            self.append(REDO, {"event": waiting[0].uid}, author)
        return waiting[0]

    def missing_from(self, other: "WorkLog", kinds: Collection[str]) -> list[Event]:
        """Events of these kinds, with their undoing and redoing, that this log has and the other lacks."""
        events = self.events([*kinds, UNDO, REDO], undone=True)
        wanted = {event.uid for event in events if event.kind in kinds}
        known = {uid for (uid,) in other._query("SELECT uid FROM events")}
        return [
            event
            for event in events
            if event.uid not in known and (event.uid in wanted or event.body["event"] in wanted)
        ]

    def adopt(self, events: Sequence[Event]) -> None:
        """Add events of another copy, all or none, under their own ids and times."""
        with self.transaction():
            for event in events:
                self._insert(event)
            self._query("DELETE FROM undone")
            for step in self.events((UNDO, REDO), undone=True):
                self._track(step)

    def remember(self, name: str, value: Any) -> None:
        """Keep a place, such as the cursor's. It is not work: it is overwritten, and never merged."""
        if not self._folder.read_only:
            self._query("INSERT OR REPLACE INTO places VALUES (?, ?)", name, json.dumps(value))

    def recall(self, name: str) -> Any:
        rows = self._query("SELECT value FROM places WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def close(self) -> None:
        with self.lock:
            self._db.close()

    def _insert(self, event: Event) -> None:
        self._query("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?)", *event[:4], json.dumps(event.body))
        self._track(event)

    def _track(self, event: Event) -> None:
        if event.kind == UNDO:
            self._query("INSERT OR REPLACE INTO undone VALUES (?, ?)", event.body["event"], event.time)
        elif event.kind == REDO:
            self._query("DELETE FROM undone WHERE event = ?", event.body["event"])

    def _latest(self, kinds: Collection[str], author: str, condition: str = "1") -> Event | None:
        clause = f"WHERE kind = ? AND author = ? AND {condition} ORDER BY time DESC LIMIT 1"
        found = [event for kind in kinds for event in self._events(clause, kind, author)]
        return max(found, key=lambda event: event.time, default=None)

    def _events(self, clause: str, *values: Any) -> list[Event]:
        rows = self._query(f"SELECT uid, time, author, kind, body FROM events {clause}", *values)
        short = (row[4] for row in rows if len(row[4]) < _LONG_BODY)
        bodies = iter(json.loads(f"[{','.join(short)}]"))  # one call is four times as quick
        return [
            Event(
                uid,
                time,
                author,
                kind,
                next(bodies) if len(body) < _LONG_BODY else self._long_body(uid, body),
            )
            for uid, time, author, kind, body in rows
        ]

    def _long_body(self, uid: str, text: str) -> dict[str, Any]:
        if uid not in self._long_bodies:
            self._long_bodies[uid] = json.loads(text)
        return self._long_bodies[uid]

    def _query(self, sql: str, *values: Any) -> list[Any]:
        with self.lock, self._explained():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            hint = " (the disk or your quota may be full)" * ("I/O" in str(error))
            raise ProjectError(f"{self._folder.path / FILE}: {error}{hint}. Nothing was changed.") from error


def _of_kinds(kinds: Collection[str]) -> str:
    return f"kind IN ({', '.join('?' * len(kinds))})"
