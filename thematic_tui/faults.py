"""Tells what the person can put right from what is a fault of ours, and logs the latter."""

import errno
import sqlite3
import sys
from pathlib import Path

from engine import errors

_FULL = "The disk is full, so this was not saved. Earlier work is safe: free some space and try again."
_READ_ONLY = "The project is read-only. Copy the folder to change it."
_BUSY = "Another process is writing to the project. Try again when it has finished."
_DAMAGED = "A database of the project is damaged. Restore the folder from a backup."
# The engine's messages name no command.
_REMEDIES: dict[type, str] = {
    errors.NoProjectError: "Make one with `thematic import FILE`.",
    errors.NoRecordsError: "Run `thematic import FILE`.",
    errors.NotBuiltError: "Run `thematic build`.",
    errors.AlreadyExistsError: "Choose another name, or replace it with --force.",
    errors.UnknownFormatError: "Give --format.",
    errors.NoTextColumnError: "Name it with `thematic import FILE --title COLUMN` or `--abstract COLUMN`.",
    errors.NumberListError: "If they are PMIDs, run `thematic fetch --ids FILE`.",
}
_SQLITE = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: "The disk refused a read or a write; it may be full. Earlier work is safe.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "A database of the project cannot be opened. Check permissions and free space.",
    sqlite3.SQLITE_BUSY: _BUSY,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


def explain(error: BaseException) -> str | None:
    """The message for a failure that the person can put right, or None for any other."""
    if isinstance(error, errors.ThematicError):
        return " ".join(filter(None, (str(error), _REMEDIES.get(type(error)))))
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return _FULL
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    if isinstance(error, sqlite3.Error):
        return _SQLITE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Earlier work is safe."
    return None


def log_fault(error: BaseException) -> str:
    """Write where an unexpected error happened, and return what to tell the person.

    The log has no values and no exception messages, since either may quote a document.
    """
    import platform
    import time
    import traceback

    from platformdirs import user_log_path

    lines = [f"{time.asctime()}, Python {platform.python_version()} on {sys.platform}\n"]
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in seen:
        seen.append(cause)
        lines += [*traceback.format_tb(cause.__traceback__), f"{type(cause).__qualname__}\n\n"]
        cause = cause.__cause__ or cause.__context__
    message = f"Unexpected error ({type(error).__name__}). Your work is saved."
    path: Path = user_log_path("thematic", False) / "errors.log"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as log:
            log.writelines(lines)
    except OSError:
        return f"{message} The log could not be written to {path}."
    return f"{message} The log, which holds no document text, is {path}"
