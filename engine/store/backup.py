"""A consistent copy of a project that others may be using."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from engine.errors import ProjectError
from engine.store.folder import RECORDS, WORK, Folder, mark_as_current
from engine.store.scratch import scratch

_ATTEMPTS = 5


def back_up(folder: Folder, target: Path) -> None:
    """The copy appears whole or not at all. It has no cache, which is made again when needed."""
    if target.exists():
        raise ProjectError(f"{target}: this exists. A backup never replaces anything: choose another name.")
    if folder.path.resolve() in target.resolve().parents:
        raise ProjectError(f"{target}: a backup cannot lie inside its project.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch(target.parent) as temporary:
            draft = temporary / "draft"
            _copy_files(folder, draft)
            # Builds and work refer to records, which are never deleted. So records are copied last.
            for name in (WORK, RECORDS):
                _copy_database(folder.databases / name, draft / name)
            mark_as_current(draft)
            draft.rename(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise ProjectError(f"{target}: {cause}. No backup was made.") from error


def _copy_files(folder: Folder, draft: Path) -> None:
    """Builds never change, so a copy is sound if no other became current while it was made."""
    left_out = shutil.ignore_patterns("cache", "*.sqlite", "*.sqlite-journal", "*.lock", ".*")
    for _ in range(_ATTEMPTS):
        before = _current_builds(folder)
        try:
            shutil.copytree(folder.path, draft, ignore=left_out, copy_function=shutil.copyfile)
        except shutil.Error:
            if _current_builds(folder) == before:
                raise
        for part in (draft, *draft.rglob("*/")):
            part.chmod(part.stat().st_mode | 0o700)  # the project may be read-only; its copy is not
        if _current_builds(folder) == before:
            return
        shutil.rmtree(draft)
    raise ProjectError(f"{folder.path}: it keeps being rebuilt. No backup was made.")


def _current_builds(folder: Folder) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.builds.rglob("current.json")}


def _copy_database(source: Path, target: Path) -> None:
    address = f"{source.resolve().as_uri()}?mode=rw"
    target.touch()  # SQLite would ignore a umask that lets the group write
    with (
        closing(sqlite3.connect(address, uri=True, timeout=30)) as db,
        closing(sqlite3.connect(target)) as copy,
    ):
        db.backup(copy)
