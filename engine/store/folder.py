"""The project folder: its parts and its format version."""

import json
import os
import threading
import weakref
from pathlib import Path
from typing import Any

from engine.errors import NoProjectError, ProjectError
from engine.store.cache import Cache
from engine.store.database import Database
from engine.store.scratch import write_atomically

FORMAT = 2
SUFFIX = ".themes"
RECORDS, WORK = "records.sqlite", "work.sqlite"
_MARKER = "project.json"
READER_PATIENCE = 600  # seconds: the last step of a very large import keeps readers out for minutes


def is_project(path: Path) -> bool:
    return (path / _MARKER).is_file()


def stored_format(path: Path) -> int:
    if not is_project(path):
        raise NoProjectError(f"{path}: no project here.")
    try:
        stored = int(json.loads((path / _MARKER).read_text(encoding="utf-8"))["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise ProjectError(f"{path / _MARKER}: this file is damaged.") from error
    if stored > FORMAT:
        raise ProjectError(
            f"{path}: a newer Thematic wrote this project (format {stored}; this one reads "
            f"up to {FORMAT}). Upgrade Thematic to open it."
        )
    return stored


def mark_as_current(path: Path) -> None:
    write_atomically(path / _MARKER, json.dumps({"format": FORMAT}))


class Folder:
    """`databases` is elsewhere only for an older project that could not be upgraded in place."""

    def __init__(self, path: Path, databases: Path | None = None, read_only: bool = False) -> None:
        self.path, self.databases = path, databases or path
        self.read_only = read_only or databases is not None or not os.access(path, os.W_OK)
        self.builds = path / "builds"
        self.cache = Cache(self.databases / "cache")
        self._local = threading.local()
        self._readers: weakref.WeakSet[Database] = weakref.WeakSet()
        self._closed = False

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens connections of its own."""
        elsewhere = None if self.databases == self.path else self.databases
        return Folder, (self.path.resolve(), elsewhere, self.read_only)

    @property
    def name(self) -> str:
        return self.path.resolve().name.removesuffix(SUFFIX)

    def require_open(self) -> None:
        if self._closed:
            raise ProjectError(f"{self.path}: the project has been closed.")

    def require_writable(self) -> None:
        self.require_open()
        if self.read_only:
            raise ProjectError(f"{self.path}: the project is read-only. Copy the folder to change it.")

    def connect(self, name: str) -> Database:
        return Database(self.databases / name, read_only=self.read_only)

    @property
    def reader(self) -> Database:
        """This thread's connection to the records. SQLite does not let a forked process use its parent's."""
        self.require_open()
        if getattr(self._local, "process", None) != os.getpid():
            path = self.databases / RECORDS
            self._local.db = Database(path, read_only=self.read_only, patience=READER_PATIENCE)
            self._local.process = os.getpid()
            self._readers.add(self._local.db)
        return self._local.db

    def close(self) -> None:
        self._closed = True
        for db in list(self._readers):
            db.close()
        self.cache.forget()
