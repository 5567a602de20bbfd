"""Files that appear whole, and never in place of another unless that was asked for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TextIO

from engine.errors import AlreadyExistsError, ThematicError
from engine.store.scratch import replace_file, scratch


@contextmanager
def new_file(path: str | PathLike[str], *, overwrite: bool = False) -> Iterator[TextIO]:
    """A UTF-8 text file to write; bytes go to its `buffer`. If that fails, what was at `path` stays."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise ThematicError(f"{path}: this is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise ThematicError(f"{path.parent}: there is no such folder.")
    if path.is_char_device() or path.is_fifo():
        with path.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            yield stream
        return

    def require_free() -> None:
        if os.path.lexists(path) and not overwrite:
            raise AlreadyExistsError(f"{path}: this file exists.")

    require_free()
    # Without a byte order mark, Excel reads UTF-8 as the local code page.
    encoding = "utf-8-sig" if path.suffix.lower() == ".csv" else "utf-8"
    target = path.resolve()
    try:
        with scratch(target.parent) as folder:  # so that a killed export leaves nothing for good
            with (folder / path.name).open("x", encoding=encoding, errors="replace", newline="") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            require_free()
            replace_file(folder / path.name, target)
    except OSError as error:
        raise ThematicError(f"{path}: {error.strerror}. Nothing was written.") from error
