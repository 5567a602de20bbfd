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
from engine.sources.archives import Content, Unpacker
from engine.sources.batches import Batch, Parsing, lack_of_text
from engine.sources.findings import Findings, Row
from engine.sources.formats import read_text
from engine.sources.text import text_blocks

STANDARD_INPUT = "-"


class _File(NamedTuple):
    path: Path
    member: str  # its name within the folder
    size: int | None  # a pipe has none


class Reading:
    """Iterate it for the rows. `findings` then tells of all that could not be read.

    `columns` maps a field to the table column or JSON key that holds it.
    """

    def __init__(self, path: Path, columns: Mapping[str, str] | None = None) -> None:
        self.path, self.columns = path, dict(columns or {})
        self._piped = str(path) == STANDARD_INPUT
        self.name = (
            "standard input"
            if self._piped
            else _printable(path.resolve().name if path.is_dir() else path.name)
        )
        self._shown = self.name if self._piped else _printable(str(path))
        self.findings = Findings(self._shown)
        self._done, self._piped_size = 0, 0
        self._unpacker: Unpacker | None = None
        if not self._piped and not path.exists():
            raise InputError(self._shown, "there is no such file or folder")

    @property
    def progress(self) -> tuple[float, float | None]:
        return self._done + (self._unpacker.position if self._unpacker else 0), self.size or None

    @property
    def size(self) -> int:
        """In bytes. A pipe's is known once reading has begun."""
        return self._piped_size or self._size_on_disk

    @cached_property
    def _size_on_disk(self) -> int:
        return sum(file.size or 0 for file in self._files)

    def anywhere(self) -> "Reading":
        """The same reading, for a process that has another working folder."""
        other = Reading(self.path.resolve(), self.columns)
        other.name, other._shown, other.findings = self.name, self._shown, Findings(self._shown)
        return other

    def digest(self) -> str:
        """Of the content alone, so that a file is known again wherever it is. A pipe has none."""
        return self._digest

    @cached_property
    def _digest(self) -> str:
        whole = hashlib.sha256()
        for file in self._files:
            if file.size is None:
                return ""
            with suppress(PermissionError), file.path.open("rb", buffering=0) as content:
                while block := content.read(min(file.size + 1, 1 << 20)):
                    whole.update(block)
        return whole.hexdigest()

    def __iter__(self) -> Iterator[Row]:
        count = 0
        for batch in self.batches():
            rows = batch.rows(self.fault_in)
            self.findings.take(batch.findings)
            count += len(rows)
            yield from rows
        self.conclude(count)

    def batches(self) -> Iterator[Batch]:
        """To parse elsewhere. `findings` must then take each one's, and `conclude` be called."""
        for path, member, _ in self._files:
            with self._as_member(member), self._opened(path) as file:
                self._unpacker = Unpacker(file, self.findings)
                yield from self._batches(self._unpacker, file, member, 0)
                self._done, self._unpacker = self._done + self._unpacker.position, None
        self.findings.file = self._shown

    def conclude(self, rows: int) -> None:
        """Refuses a path that gave nothing."""
        self.findings.put_in_order()
        if not rows and not self.findings.deleted:
            for file, place, reason in (*self.findings.truncated, *self.findings.rejected):
                raise InputError(file, f"no record could be read: {reason}", place)
            raise InputError(self._shown, "it holds no records")

    def parse(self, blocks: Iterator[str], member: str) -> tuple[str, Parsing]:
        return read_text(blocks, self.findings, self.columns, member)

    def fault_in(self, record: Record) -> str:
        return lack_of_text(record)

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
            self._piped_size = copy.tell()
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

    def _batches(self, unpacker: Unpacker, stream: IO[bytes], member: str, depth: int) -> Iterator[Batch]:
        with unpacker.opened(stream, depth) as content:
            for name, inner in content.members or ():
                if not any(map(_is_clutter, PurePath(name).parts)):
                    name = "/".join(filter(None, (member, _printable(name))))
                    with self._as_member(name):
                        yield from self._batches(unpacker, inner(), name, content.depth + 1)
            if content.members is None:
                for kind, parsing in self._parsings(content, member):
                    for pieces, size in parsing.groups():
                        yield Batch(kind, member, parsing.parser, pieces, size, self.findings.for_part())

    def _parsings(self, content: Content, member: str) -> Iterator[tuple[str, Parsing]]:
        if content.workbook:
            from engine.sources.sheets import read_sheets

            yield from (
                ("xlsx", sheet) for sheet in read_sheets(content.workbook, self.findings, self.columns)
            )
        elif content.parquet:
            from engine.sources.parquet import read_parquet

            yield "parquet", read_parquet(content.parquet, self.findings, self.columns)
        else:
            yield self.parse(text_blocks(content.chunks, self.findings), member)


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
