"""Spreadsheets: every sheet that has a header."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook

from engine.errors import InputError
from engine.sources import limits, tables
from engine.sources.findings import Findings, Placed

_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"')


def read_sheets(file: IO[bytes], findings: Findings, chosen: Mapping[str, str]) -> Placed:
    unread: dict[str, list[str]] = {}  # each with its first row
    try:
        _check_extent(file, findings.file)
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        for name in workbook.sheet_names:
            rows = _rows(workbook.get_sheet_by_name(name, load_merged_cells=False))
            top = list(islice(rows, tables.HEADER_ROWS))
            if header := tables.find_header(top, chosen):
                sheet = f"sheet {name}, " if len(workbook.sheet_names) > 1 else ""
                below = enumerate(chain(top[header.row + 1 :], rows), header.row + 2)
                yield from tables.read_rows(
                    header.columns, ((f"{sheet}row {n}", row) for n, row in below), findings
                )
            else:
                unread[name] = max(top, key=lambda cells: sum(map(bool, cells)), default=[])
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(findings.file, f"this is not a spreadsheet that can be read ({error})") from None
    filled = [name for name, cells in unread.items() if any(cells)]
    if filled and len(unread) == len(workbook.sheet_names):
        raise tables.no_header(findings.file, unread[filled[0]], chosen)
    for name in filled:
        findings.note(f"the sheet {name!r} was left out, since it has no column of titles or abstracts.")


def _rows(sheet: Any) -> Iterator[list[str]]:
    for row in sheet.iter_rows() if sheet.height else ():
        yield [_text(value) for value in row]


def _text(value: object) -> str:
    """A spreadsheet holds years and PMIDs as floats."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_extent(file: IO[bytes], name: str) -> None:
    """Calamine makes room for every cell up to the last, so one far corner would take all memory."""
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        for part in archive.namelist():
            if part.startswith("xl/worksheets/"):
                width = height = 0
                with archive.open(part) as sheet:
                    while chunk := sheet.read(1 << 22):
                        if cells := _CELL.findall(chunk):
                            columns, rows = map(set, zip(*cells, strict=True))
                            width, height = max(width, *map(_column, columns)), max(height, *map(int, rows))
                if width * height > limits.SHEET_CELLS:
                    raise InputError(
                        name, f"a sheet spans more than the limit of {limits.SHEET_CELLS:,} cells"
                    )


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
