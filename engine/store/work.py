"""The append-only log of all that a person did."""

import json
import os
import threading
import time
from collections.abc import Collection
from typing import Any, NamedTuple

from engine.store.folder import Folder

_SCHEMA = """
CREATE TABLE IF NOT EXISTS events (
    uid TEXT PRIMARY KEY, time REAL NOT NULL, author TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_kind ON events (kind);
CREATE TABLE IF NOT EXISTS places (name TEXT PRIMARY KEY, value TEXT NOT NULL)
"""
_UNDO, _REDO = "undo", "redo"


class Event(NamedTuple):
    uid: str  # the same in every copy of the project, so that copies merge by union
    time: float
    author: str
    kind: str
    body: dict[str, Any]  # names records by id, never by number, since numbers differ between copies


class WorkLog:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._db = folder.connect("work.sqlite", _SCHEMA)
        self._db.execute("PRAGMA synchronous = FULL")
        self._lock = threading.RLock()

    @property
    def revision(self) -> int:
        """Changes whenever any process adds an event."""
        return self._query("SELECT coalesce(max(rowid), 0) FROM events")[0][0]

    def append(self, kind: str, body: dict[str, Any], author: str = "") -> Event:
        """Add an event. It is on disk when this returns."""
        self._folder.require_writable()
        with self._lock:
            # A clock that steps back must not put an event before the one that it overrides.
            latest = self._query("SELECT time FROM events ORDER BY rowid DESC LIMIT 1")
            now = max(time.time(), latest[0][0] + 1e-6 if latest else 0)
            event = Event(os.urandom(12).hex(), now, author, kind, body)
            self._query("INSERT INTO events VALUES (?, ?, ?, ?, ?)", *event[:4], json.dumps(body))
        return event

    def events(self, kinds: Collection[str], *, undone: bool = False) -> list[Event]:
        """Events of these kinds that are in force, oldest first; with `undone`, those taken back too."""
        marks = ", ".join("?" * len(kinds))
        rows = self._query(f"SELECT * FROM events WHERE kind IN ({marks}) ORDER BY time, uid", *kinds)
        skipped = {} if undone else self._undone()
        return [Event._make((*row[:4], json.loads(row[4]))) for row in rows if row[0] not in skipped]

    def undo(self, kinds: Collection[str], author: str = "") -> Event | None:
        """Take back the author's latest event of these kinds, and return it."""
        own = [event for event in self.events(kinds) if event.author == author]
        if not own:
            return None
        self.append(_UNDO, {"event": own[-1].uid}, author)
        return own[-1]

    def redo(self, kinds: Collection[str], author: str = "") -> Event | None:
        """Put back what the author last took back, unless they have done something new since."""
        own = [event for event in self.events(kinds, undone=True) if event.author == author]
        undone = self._undone()
        waiting = [event for event in own if undone.get(event.uid, 0) > own[-1].time]
        if not waiting:
            return None
        event = max(waiting, key=lambda event: undone[event.uid])
        self.append(_REDO, {"event": event.uid}, author)
        return event

    def remember(self, name: str, value: Any) -> None:
        """Keep a place, such as the cursor's. It is not work: it is overwritten, and never merged."""
        if not self._folder.read_only:
            self._query("INSERT OR REPLACE INTO places VALUES (?, ?)", name, json.dumps(value))

    def recall(self, name: str) -> Any:
        rows = self._query("SELECT value FROM places WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def close(self) -> None:
        self._db.close()

    def _undone(self) -> dict[str, float]:
        """When each event that stands undone was taken back."""
        undone: dict[str, float] = {}
        for step in self.events((_UNDO, _REDO), undone=True):
            if step.kind == _UNDO:
                undone[step.body["event"]] = step.time
            else:
                undone.pop(step.body["event"], None)
        return undone

    def _query(self, sql: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()
