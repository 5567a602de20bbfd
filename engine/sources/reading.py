"""One path's records, out of whatever folders and archives hold them."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from engine.errors import InputError
from engine.records import Record
from engine.sources.archives import Unpacker
from engine.sources.fields import NO_TEXT, has_text
from engine.sources.findings import Findings, Placed, Row
from engine.sources.formats import read_text
from engine.sources.text import text_blocks
from engine.sources.workers import Workers

STANDARD_INPUT = "-"


class _File(NamedTuple):
    path: Path
    member: str  # its name within the folder
    size: int | None  # a pipe has none


class Reading:
    """Iterate it for the rows. `findings` then tells of all that could not be read.

    `columns` maps a field to the table column or JSON key that holds it.
    """

    def __init__(
        self, path: Path, columns: Mapping[str, str] | None = None, workers: Workers | None = None
    ) -> None:
        self.path, self._columns, self._workers = path, dict(columns or {}), workers
        self._piped = str(path) == STANDARD_INPUT
        self.name = (
            "standard input"
            if self._piped
            else _printable(path.resolve().name if path.is_dir() else path.name)
        )
        self._shown = self.name if self._piped else _printable(str(path))
        self.findings = Findings(self._shown)
        self._done, self._size = 0, 0
        self._unpacker: Unpacker | None = None
        if not self._piped and not path.exists():
            raise InputError(self._shown, "there is no such file or folder")

    @property
    def progress(self) -> tuple[float, float | None]:
        return self._done + (self._unpacker.position if self._unpacker else 0), self._size or None

    def digest(self) -> str:
        """Of the content alone, so that a file is known again wherever it is. A pipe has none."""
        whole = hashlib.sha256()
        for file in self._files:
            if file.size is None:
                return ""
            with suppress(PermissionError), file.path.open("rb", buffering=0) as content:
                while block := content.read(min(file.size + 1, 1 << 20)):
                    whole.update(block)
        return whole.hexdigest()

    def __iter__(self) -> Iterator[Row]:
        findings, count = self.findings, 0
        self._size = sum(file.size or 0 for file in self._files)
        for path, member, _ in self._files:
            with self._as_member(member), self._opened(path) as file:
                self._unpacker = Unpacker(file, findings)
                for row in self._rows(self._unpacker, file, member, 0):
                    count += 1
                    yield row
                self._done, self._unpacker = self._done + self._unpacker.position, None
        findings.file = self._shown
        if not count and not findings.deleted:
            raise self._nothing_read()

    def parse(self, blocks: Iterator[str], member: str) -> tuple[str, Placed]:
        return read_text(blocks, self.findings, self._columns, member, self._workers)

    def fault_in(self, record: Record) -> str:
        return "" if has_text(record) else NO_TEXT

    @cached_property
    def _files(self) -> list[_File]:
        if self._piped or not self.path.is_dir():
            is_file = not self._piped and self.path.is_file()
            return [_File(self.path, "", self.path.stat().st_size if is_file else None)]
        return list(_files_under(self.path, ""))

    @contextmanager
    def _opened(self, path: Path) -> Iterator[IO[bytes]]:
        """A file that can be read twice, which a pipe cannot."""
        try:
            source = sys.stdin.buffer if self._piped else path.open("rb")
        except OSError as error:
            raise InputError(self.findings.file, (error.strerror or "it cannot be opened").lower()) from error
        if not self._piped and source.seekable():
            with source:
                yield source
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            self._size = copy.tell()
            copy.seek(0)
            yield copy

    @contextmanager
    def _as_member(self, member: str) -> Iterator[None]:
        """One unreadable file in a folder or an archive is rejected, and does not sink the others."""
        self.findings.file = f"{self._shown}/{member}" if member else self._shown
        try:
            yield
        except InputError as error:
            if not member or (self._unpacker and self._unpacker.refused):
                raise
            self.findings.reject(error.place, error.cause)

    def _rows(self, unpacker: Unpacker, stream: IO[bytes], member: str, depth: int) -> Iterator[Row]:
        with unpacker.opened(stream, depth) as content:
            if content.members is not None:
                for name, inner in content.members:
                    if not any(map(_is_clutter, PurePath(name).parts)):
                        name = "/".join(filter(None, (member, _printable(name))))
                        with self._as_member(name):
                            yield from self._rows(unpacker, inner(), name, content.depth + 1)
            elif content.workbook:
                from engine.sources.sheets import read_sheets

                yield from self._checked(
                    "xlsx", read_sheets(content.workbook, self.findings, self._columns), member
                )
            elif content.parquet:
                from engine.sources.parquet import read_parquet

                records = read_parquet(content.parquet, self.findings, self._columns)
                yield from self._checked("parquet", records, member)
            else:
                blocks = text_blocks(content.chunks, self.findings)
                yield from self._checked(*self.parse(blocks, member), member)

    def _checked(self, kind: str, records: Placed, member: str) -> Iterator[Row]:
        for place, record in records:
            if fault := self.fault_in(record):
                self.findings.reject(place, fault)
            else:
                yield Row(f"{member}, {place}".rstrip(", ") if member else place, kind, record)

    def _nothing_read(self) -> InputError:
        for file, place, reason in (*self.findings.truncated, *self.findings.rejected):
            return InputError(file, f"no record could be read: {reason}", place)
        return InputError(self._shown, "it holds no records")


def _files_under(folder: Path, above: str) -> Iterator[_File]:
    """In order of name. A folder that may not be listed is given as a file, so that it is reported."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except PermissionError:
        yield _File(folder, above.rstrip("/"), 0)
        return
    for entry in (entry for entry in entries if not _is_clutter(entry.name)):
        path, member = folder / entry.name, above + _printable(entry.name)
        if entry.is_dir(follow_symlinks=False):
            yield from _files_under(path, f"{member}/")
        elif (path if entry.is_symlink() else entry).is_file():  # an entry would raise on a loop of links
            yield _File(path, member, entry.stat().st_size)


def _is_clutter(name: str) -> bool:
    """What systems and programs leave in a folder, our own projects among it."""
    return (
        (name.startswith((".", "~$")) and name != "..")
        or name.endswith(".themes")
        or name in ("__MACOSX", "Thumbs.db", "desktop.ini")
    )


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
