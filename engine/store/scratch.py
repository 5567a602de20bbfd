"""Files that appear whole, and temporary ones that do not outlive a killed run."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX, _LOCK = ".thematic-", ".lock"


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A temporary folder. It is locked while in use, so that another run can tell when it is abandoned."""
    from filelock import FileLock

    clear_abandoned(parent)
    path = parent / f"{_PREFIX}{os.urandom(6).hex()}"
    with FileLock(path.with_suffix(_LOCK)):
        try:
            path.mkdir()
            yield path
        finally:
            _remove(path)


def clear_abandoned(parent: Path) -> None:
    for path in parent.glob(f"{_PREFIX}{'[0-9a-f]' * 12}"):
        from filelock import FileLock

        with suppress(OSError), FileLock(path.with_suffix(_LOCK), blocking=False):
            _remove(path)


def replace_file(draft: Path, path: Path) -> None:
    """Put a finished file in another's place, with that one's permissions."""
    with suppress(FileNotFoundError):
        shutil.copymode(path, draft)
    draft.replace(path)


def write_synced(path: Path, *parts: bytes | memoryview) -> None:
    with path.open("wb", buffering=1 << 20) as file:
        file.writelines(parts)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, text: str) -> None:
    """Replace a small file so that a reader, or a crash, sees all of the old text or all of the new."""
    with scratch(path.parent) as folder:
        write_synced(folder / path.name, text.encode())
        replace_file(folder / path.name, path)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.with_suffix(_LOCK).unlink(missing_ok=True)
