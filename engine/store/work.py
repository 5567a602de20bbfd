"""work.sqlite: the append-only file behind the log."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from engine.store.database import Database
from engine.store.folder import WORK, Folder
from engine.store.log import Entry, Event, Log

SCHEMA = """
CREATE TABLE IF NOT EXISTS events (
    uid TEXT PRIMARY KEY, time REAL NOT NULL, author TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS places (name TEXT PRIMARY KEY, value TEXT NOT NULL)
"""
_TICK = 1e-6  # seconds between events that come at once


class WorkFile:
    """Only the project's one writer uses it. Each method takes a log and returns a later one."""

    def __init__(self, folder: Folder) -> None:
        self.db: Database = folder.connect(WORK)
        self.db.all("PRAGMA synchronous = FULL")
        if not folder.read_only:
            # Truncating the journal is synced and deleting it is not, so only this survives a power cut.
            self.db.all("PRAGMA journal_mode = TRUNCATE")

    def opened(self) -> Log:
        places = {name: json.loads(value) for name, value in self.db.all("SELECT name, value FROM places")}
        return self.read(Log(places=places))

    def read(self, log: Log) -> Log:
        """With all that any process has added since."""
        return log.extended(self._after(log))

    def append(self, log: Log, events: Sequence[Event], author: str, places: Mapping[str, Any]) -> Log:
        """All of them are on disk when this returns, or none."""
        with self.db.transaction():
            log = self.read(log)
            # A clock that steps back must not put an event before the one that it overrides.
            now = max(time.time(), log.latest_time + _TICK)
            self._insert(
                [
                    Entry(os.urandom(12).hex(), now + place * _TICK, author, event.kind, event.stored())
                    for place, event in enumerate(events)
                ]
            )
            rows = [(name, json.dumps(value)) for name, value in places.items()]
            self.db.each("INSERT OR REPLACE INTO places VALUES (?, ?)", rows)
            added = self._after(log)  # read now, since another process may take the file next
        return replace(log.extended(added), places={**log.places, **places})

    def adopt(self, log: Log, entries: Sequence[Entry[Any]]) -> Log:
        """Add another copy's entries, under their own uids and times."""
        with self.db.transaction():
            self._insert(entries)
        return self.read(log)

    def _insert(self, entries: Sequence[Entry[Any]]) -> None:
        rows = ((entry.uid, entry.time, entry.author, entry.kind, entry.body) for entry in entries)
        self.db.each("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?)", rows)

    def _after(self, log: Log) -> list[Entry[Any]]:
        sql = "SELECT uid, time, author, kind, body, rowid FROM events WHERE rowid > ? ORDER BY rowid"
        return [Entry(*row) for row in self.db.all(sql, log.revision)]
