"""A connection to one of a project's SQLite files, whose failures come as messages."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine.errors import BusyError, CancelledError, ProjectError
from engine.jobs import Job

PATIENCE = 30  # seconds to wait for another process's write
_STEPS_BETWEEN_CHECKS = 100_000  # of SQLite's virtual machine: some milliseconds


class Database:
    """It is in autocommit mode, and keeps the rollback journal, since WAL is unsafe on NFS."""

    def __init__(self, path: Path, *, read_only: bool = False, patience: float = PATIENCE) -> None:
        self.path, self._patience = path, patience
        address = f"{path.resolve().as_uri()}?mode={'ro' if read_only else 'rw'}"
        with self._explained():
            self.connection = sqlite3.connect(
                address, uri=True, isolation_level=None, check_same_thread=False, timeout=patience
            )

    @classmethod
    def create(cls, path: Path, schema: str, page_bytes: int) -> "Database":
        path.touch()  # SQLite would ignore a umask that lets the group write
        db = cls(path)
        with db._explained():
            # With no free pages in the file, deleted text is gone from it and from its copies.
            layout = f"PRAGMA page_size = {page_bytes}; PRAGMA auto_vacuum = FULL"
            db.connection.executescript(f"{layout}; BEGIN IMMEDIATE; {schema}; COMMIT")
        return db

    def close(self) -> None:
        if hasattr(self, "connection"):
            self.connection.close()

    __del__ = close

    def attach(self, name: str, path: Path) -> None:
        self.all(f"ATTACH ? AS {name}", path.resolve().as_uri())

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

    def many_texts(self, columns: Sequence[str], clauses: str, *values: Any) -> Iterator[tuple[str, ...]]:
        """As `many`, and twice as quick, for columns that always hold text. UTF-8 never has the byte FF."""
        row = " || x'FF' || ".join(columns)
        joined = self.one(f"SELECT CAST(group_concat({row}, x'FF') AS BLOB) {clauses}", *values)
        return zip(*[map(bytes.decode, joined.split(b"\xff") if joined else ())] * len(columns), strict=True)

    def each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._explained():
            self.connection.executemany(sql, rows)

    @contextmanager
    def transaction(self, *, writing: bool = True) -> Iterator[None]:
        self.all("BEGIN IMMEDIATE" if writing else "BEGIN")
        try:
            yield
            self.all("COMMIT")
        finally:
            self.connection.rollback()

    @contextmanager
    def impatient(self) -> Iterator[None]:
        """Raise `BusyError` at once where another process is writing."""
        self.all("PRAGMA busy_timeout = 0")
        try:
            yield
        finally:
            self.all(f"PRAGMA busy_timeout = {int(self._patience * 1000)}")

    @contextmanager
    def cancellable(self, job: Job) -> Iterator[None]:
        """Let the job stop even a long statement."""
        self.connection.set_progress_handler(lambda: job.cancelled, _STEPS_BETWEEN_CHECKS)
        try:
            yield
        finally:
            self.connection.set_progress_handler(None, 0)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._error(error) from error

    def _error(self, error: sqlite3.DatabaseError) -> Exception:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_INTERRUPT:
            return CancelledError()
        if code == sqlite3.SQLITE_BUSY:
            return BusyError(f"{self.path}: another process is writing to it. Nothing was changed.")
        hint = " (the disk or your quota may be full)" if code == sqlite3.SQLITE_IOERR else ""
        return ProjectError(f"{self.path}: {error}{hint}. Nothing was changed.")
