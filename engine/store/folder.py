"""The project folder: its parts, its format version, and how its databases are opened."""

import json
import os
import sqlite3
from pathlib import Path

from engine.errors import ProjectError

FORMAT = 1
SUFFIX = ".themes"
_MARKER = "project.json"


def is_project(path: Path) -> bool:
    return (path / _MARKER).is_file()


def write_atomically(path: Path, text: str) -> None:
    """Replace a small file so that a reader, or a crash, sees all of the old text or all of the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


class Folder:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        if not is_project(path):
            if not create:
                raise ProjectError(f"{path}: no project here. Make one with `thematic import FILE`.")
            self._create()
        self._check_format()
        self.read_only = not os.access(path, os.W_OK)
        self.builds = path / "builds"
        self.cache = path / "cache"

    @property
    def name(self) -> str:
        return self.path.resolve().name.removesuffix(SUFFIX)

    def require_writable(self) -> None:
        if self.read_only:
            raise ProjectError(f"{self.path}: the project is read-only. Copy the folder to change it.")

    def connect(self, name: str, schema: str) -> sqlite3.Connection:
        """Open a database of the project in autocommit mode, with `schema` run on it if it is new.

        The rollback journal stays, since WAL is unsafe on NFS.
        """
        path = (self.path / name).resolve()
        if not self.read_only:
            address = f"{path.as_uri()}?mode=rwc"
        else:
            address = f"{path.as_uri()}?mode=ro" if path.exists() else "file::memory:"
        db = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False, timeout=30)
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {FORMAT}; COMMIT")
        return db

    def _create(self) -> None:
        if self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise ProjectError(f"{self.path}: this exists and is not a project. Choose another name.")
        self.path.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path / _MARKER, json.dumps({"format": FORMAT}))

    def _check_format(self) -> None:
        try:
            stored = int(json.loads((self.path / _MARKER).read_text(encoding="utf-8"))["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise ProjectError(f"{self.path / _MARKER}: this file is damaged.") from error
        if stored > FORMAT:
            raise ProjectError(
                f"{self.path}: a newer Thematic wrote this project (format {stored}; this one reads "
                f"up to {FORMAT}). Upgrade Thematic to open it."
            )
