"""A table as an Excel workbook. Text is written as text, so that no cell is a formula, a date or a link."""

from collections.abc import Iterable, Sequence
from typing import IO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from engine.errors import ThematicError

# Excel's limits.
CELL_CHARACTERS, _ROWS, _COLUMNS = 32_767, 1_048_576, 16_384
_WIDTHS = {"title": 60, "abstract": 60, "authors": 30, "journal": 30, "name": 40, "terms": 60}
_USUAL_WIDTH = 14


def write_workbook(file: IO[bytes], headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if len(headers) > _COLUMNS:
        raise ThematicError(f"A sheet holds at most {_COLUMNS:,} columns. Export as CSV.")
    try:
        with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as workbook:
            sheet, bold = workbook.add_worksheet("Thematic"), workbook.add_format({"bold": True})
            for column, name in enumerate(headers):
                sheet.set_column(column, column, _WIDTHS.get(name, _USUAL_WIDTH))
                sheet.write_string(0, column, name, bold)
            sheet.freeze_panes(1, 0)
            number = 0
            for number, row in enumerate(rows, 1):
                if number >= _ROWS:
                    raise ThematicError(f"A sheet holds at most {_ROWS:,} rows. Export as CSV.")
                for column, cell in enumerate(row):
                    _write_cell(sheet, number, column, cell)
            sheet.autofilter(0, 0, number, len(headers) - 1)
    except FileCreateError as error:
        raise error.args[0] from None


def _write_cell(sheet: xlsxwriter.worksheet.Worksheet, row: int, column: int, cell: object) -> None:
    if isinstance(cell, int | float) and abs(cell) < float("inf"):
        sheet.write_number(row, column, cell)
    elif cell is not None and (text := str(cell)):
        # XlsxWriter takes text between these for markup of its own.
        sheet.write_string(row, column, f"{text} " if text.endswith("</r>") else text)
