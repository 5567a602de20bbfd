"""Compressed files and archives, told by their first bytes and unpacked within limits."""

import bz2
import gzip
import lzma
import os
import tempfile
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any, NamedTuple, NoReturn

from engine.errors import InputError
from engine.sources import limits
from engine.sources.findings import Findings

Members = Iterator[tuple[str, Callable[[], IO[bytes]]]]  # each name, and how to open it

_CHUNK = 1 << 20
# Unpacking runs ahead of reading, so that an archive past its limit is refused before its rows cost any time.
_AHEAD, _FURTHEST_AHEAD = 16 << 20, 256 << 20  # bytes
_USUAL_EXPANSION = 50
_PARQUET = b"PAR1\x15"
_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY&" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
_ZIP, _OLD_EXCEL = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")
_DAMAGE = (zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError)


class Content(NamedTuple):
    """Chunks, members, a workbook or a Parquet table."""

    depth: int  # how many layers were taken off to reach it
    chunks: Iterable[bytes] = ()
    members: Members | None = None
    workbook: IO[bytes] | None = None
    parquet: IO[bytes] | None = None


class Unpacker:
    """For one file on disk. All that comes out of it counts against one limit, however it is nested."""

    def __init__(self, file: IO[bytes], findings: Findings) -> None:
        self._file, self._findings = file, findings
        self._unpacked = 0
        self.position = 0  # how far into the file the reading is
        self.refused = False

    @contextmanager
    def opened(self, stream: IO[bytes], depth: int) -> Iterator[Content]:
        with ExitStack() as stack:
            while opener := self._decompressor(stream):
                stream, depth = stack.enter_context(opener(stream)), depth + 1
                if depth > limits.ARCHIVE_DEPTH:
                    break
            if depth > limits.ARCHIVE_DEPTH:
                self._refuse(f"its archives are nested deeper than the limit of {limits.ARCHIVE_DEPTH}")
            chunks = self._chunks(stream) if stream is self._file else self._ahead(self._chunks(stream))
            first = next(chunks, b"")
            chunks = chain([first], chunks)
            is_tar = first[257:262] == b"ustar" and b"\0" in first[:257]
            if not (is_tar or first.startswith((*_ZIP, _OLD_EXCEL, _PARQUET))):
                yield Content(depth, chunks)
                return
            if stream is not self._file:  # these formats are read by seeking
                stream = stack.enter_context(tempfile.TemporaryFile())
                stream.writelines(chunks)
            stream.seek(0)
            if is_tar:
                yield Content(depth, members=self._tar_members(stream))
            elif first.startswith(_ZIP):
                yield self._zip(stream, stack, depth)
            elif first.startswith(_PARQUET):
                yield Content(depth, parquet=stream)
            else:
                yield Content(depth, workbook=stream)

    def _decompressor(self, stream: Any) -> Callable[..., Any] | None:
        try:
            start = stream.peek(8)
        except (EOFError, *_DAMAGE):
            raise InputError(self._findings.file, "the compressed data is truncated or damaged") from None
        return next((opener for magic, opener in _COMPRESSED.items() if start.startswith(magic)), None)

    def _chunks(self, stream: Any) -> Iterator[bytes]:
        """`read1` gives all that precedes damage, where `read` would drop its last megabyte."""
        chunk = bytearray()
        try:
            while piece := stream.read1(_CHUNK):
                chunk += piece
                if len(chunk) >= _CHUNK:
                    yield self._counted(chunk)
                    chunk.clear()
        except EOFError:
            self._findings.cut_short("", "its compressed data ends early")
        except _DAMAGE as error:
            self._findings.cut_short("", f"it cannot be read to its end, and may be damaged ({error})")
        yield self._counted(chunk)

    def _ahead(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        held: deque[tuple[bytes, int]] = deque()
        for chunk in chunks:
            held.append((chunk, self.position))
            is_usual = self._unpacked <= _USUAL_EXPANSION * self.position
            while len(held) * _CHUNK > (_AHEAD if is_usual else _FURTHEST_AHEAD):
                chunk, self.position = held.popleft()
                yield chunk
        while held:
            chunk, self.position = held.popleft()
            yield chunk

    def _counted(self, chunk: bytearray) -> bytes:
        self._unpacked += len(chunk)
        self.position = self._file.tell()
        self._check(self._unpacked, self.position)
        return bytes(chunk)

    def _check(self, unpacked: int, packed: int) -> None:
        if unpacked > limits.EXPANSION_GRACE + limits.EXPANSION * packed:
            self._refuse(limits.EXPANDS)

    def _refuse(self, cause: str) -> NoReturn:
        self.refused = True
        raise InputError(self._findings.file, cause)

    def _zip(self, stream: IO[bytes], stack: ExitStack, depth: int) -> Content:
        try:
            archive = stack.enter_context(zipfile.ZipFile(stream))
        except (*_DAMAGE, ValueError, NotImplementedError):
            raise InputError(self._findings.file, "this zip or xlsx file is truncated or damaged") from None
        entries = sorted(archive.infolist(), key=lambda entry: entry.header_offset)
        self._check(sum(entry.file_size for entry in entries), stream.seek(0, 2))
        names = {entry.filename for entry in entries}
        if not names.isdisjoint(_WORKBOOK_PARTS):
            return Content(depth, workbook=stream)
        if "[Content_Types].xml" in names:
            raise InputError(self._findings.file, "this is an Office document. Save it as plain text")
        files = (entry for entry in entries if not entry.filename.endswith("/"))
        return Content(
            depth, members=((entry.filename, partial(self._unzipped, archive, entry)) for entry in files)
        )

    def _unzipped(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
        if entry.flag_bits & 1:
            raise InputError(self._findings.file, "it is encrypted. Unpack the archive first")
        try:
            return archive.open(entry)
        except (*_DAMAGE, ValueError, NotImplementedError) as error:
            raise InputError(self._findings.file, f"it cannot be unpacked ({error})") from None

    def _tar_members(self, stream: IO[bytes]) -> Members:
        import tarfile

        try:
            with tarfile.open(fileobj=stream, mode="r:") as archive:
                end = os.fstat(stream.fileno()).st_size
                for entry in archive:
                    if entry.offset_data + entry.size > end:
                        raise tarfile.ReadError
                    if entry.isreg() and (file := archive.extractfile(entry)):
                        yield entry.name, partial(lambda opened: opened, file)
        except tarfile.TarError:
            self._findings.cut_short("", "the tar archive ends early")
