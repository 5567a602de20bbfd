"""Spreadsheets: every sheet that has a header."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from datetime import datetime
from typing import IO, Any, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from engine.errors import InputError
from engine.sources import headers, limits, tables
from engine.sources.batches import Parsing
from engine.sources.findings import Findings
from engine.sources.text import without_codes

_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"')
_ROW_OR_CELL = re.compile(rb' r="([A-Z]{0,3})(\d{1,9})"')
# Calamine makes room for every cell up to the last, at 32 bytes each. Past this many, they must be in use.
_FREE_CELLS = 4_000_000
_CELLS_TO_ONE_USED = 50


class _Extent(NamedTuple):
    columns: list[int]  # those that have a cell, in order
    rows: list[int]
    cells: int

    def is_sparse(self, width: int, height: int) -> bool:
        return width * height > max(_FREE_CELLS, _CELLS_TO_ONE_USED * self.cells)


def read_sheets(file: IO[bytes], findings: Findings, chosen: Mapping[str, str]) -> Iterator[Parsing]:
    unread: dict[str, list[str]] = {}  # each with its first row
    try:
        with ExitStack() as stack:
            file = _without_wide_gaps(file, findings, stack)
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            where = f"sheet {name}, " if len(workbook.sheet_names) > 1 else ""
            top = [cells for _, cells in zip(range(headers.TOP_ROWS), _rows(sheet), strict=False)]
            rows = ((f"{where}row {number}", cells) for number, cells in enumerate(_rows(sheet), 1))
            if (records := tables.read_grid(top, rows, findings, chosen)) is not None:
                yield records
            else:
                unread[name] = max(top, key=lambda cells: sum(map(bool, cells)), default=[])
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(findings.file, f"this is not a spreadsheet that can be read ({error})") from None
    filled = [name for name, cells in unread.items() if any(cells)]
    if filled and len(unread) == len(workbook.sheet_names):
        raise headers.no_text_column(findings.file, unread[filled[0]], chosen)
    for name in filled:
        findings.note(f"the sheet {name!r} was left out, since it has no column of titles or abstracts.")


def _rows(sheet: Any) -> Iterator[list[str]]:
    for row in sheet.iter_rows() if sheet.height else ():
        yield [_text(value) for value in row]


def _text(value: object) -> str:
    """A spreadsheet holds years and PMIDs as floats."""
    if isinstance(value, str):
        return without_codes(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def _without_wide_gaps(file: IO[bytes], findings: Findings, stack: ExitStack) -> IO[bytes]:
    """The workbook, or a copy in which a sheet with a stray far cell has lost its empty rows and columns."""
    if not zipfile.is_zipfile(file):
        return file
    archive, sparse = stack.enter_context(zipfile.ZipFile(file)), {}
    for part in archive.namelist():
        if part.startswith("xl/worksheets/") and (extent := _extent(archive, part)).cells:
            width, height = len(extent.columns), len(extent.rows)
            if width * height > limits.SHEET_CELLS or extent.is_sparse(width, height):
                raise InputError(findings.file, limits.TOO_MANY_CELLS)
            width, height = extent.columns[-1], extent.rows[-1]
            if width * height > limits.SHEET_CELLS or extent.is_sparse(width, height):
                sparse[part] = extent
    if not sparse:
        return file
    findings.note("a sheet has a cell far from the others, so its rows are counted without the empty ones.")
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with zipfile.ZipFile(copy, "w") as closed_up:
        for part in archive.namelist():
            with archive.open(part) as source, closed_up.open(part, "w", force_zip64=True) as target:
                if part in sparse:
                    target.writelines(_closed_up(source, sparse[part]))
                else:
                    shutil.copyfileobj(source, target)
    return copy


def _whole_tags(sheet: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := sheet.read(1 << 22):
        whole, end, rest = (rest + chunk).rpartition(b">")
        yield whole + end
    yield rest


def _extent(archive: zipfile.ZipFile, part: str) -> _Extent:
    columns, rows, count = set[bytes](), set[bytes](), 0
    with archive.open(part) as sheet:
        for chunk in _whole_tags(sheet):
            if cells := _CELL.findall(chunk):
                letters, numbers = zip(*cells, strict=True)
                columns.update(letters)
                rows.update(numbers)
                count += len(cells)
    return _Extent(sorted(map(_column_number, columns)), sorted(map(int, rows)), count)


def _closed_up(sheet: IO[bytes], extent: _Extent) -> Iterator[bytes]:
    columns = {old: _column_letters(new) for new, old in enumerate(extent.columns, 1)}
    rows = {old: new for new, old in enumerate(extent.rows, 1)}

    def moved(found: re.Match[bytes]) -> bytes:
        return b' r="%s%d"' % (columns.get(_column_number(found[1]), b""), rows.get(int(found[2]), 1))

    return (_ROW_OR_CELL.sub(moved, chunk) for chunk in _whole_tags(sheet))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _column_letters(number: int) -> bytes:
    before, last = divmod(number - 1, 26)
    return (_column_letters(before) if before else b"") + bytes([ord("A") + last])
