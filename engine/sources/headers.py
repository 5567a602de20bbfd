"""Where a table's header is. Titles, search queries and empty rows may stand above it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from typing import NamedTuple

from engine.errors import NoTextColumnError
from engine.sources import vendors
from engine.sources.columns import Columns, is_known, key_of
from engine.sources.nested import cells_of
from engine.sources.vendors import plain

SEPARATORS = "\t,;|"  # a lone column is taken as tab-separated, so that its commas stay text
TOP_ROWS = 100  # how far down a header is looked for
_ANY_SEPARATOR = re.compile(f"[{re.escape(SEPARATORS)}]")
_LONGEST_LINE, _MOST_CELLS = 200_000, 5000  # that are looked at
_MOST_NAMED = 40  # a survey's questions come after twenty columns of its own
_SURVEY_ROWS = 6  # three, with empty ones between
_QUALTRICS_IDS = ('{"ImportId"', "{'ImportId'")
_SURVEYMONKEY_ANSWERS = ("Response", "Open-Ended Response")


class Header(NamedTuple):
    known: int  # how many of its names are recognised
    row: int  # its last
    columns: Columns


def no_text_column(file: str, cells: Sequence[str], chosen: Mapping[str, str]) -> NoTextColumnError:
    cause = "no column is recognised as the title or the abstract"
    if missing := Columns(cells, chosen).missing:
        cause = f"no column is named {missing[0]!r}"
    return NoTextColumnError(file, f"{cause}. The first row has {listed(cells, _MOST_NAMED)}.")


def listed(names: Iterable[str], most: int = 12) -> str:
    shown = [" ".join(name.split())[:40] for name in names if name.strip()]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def find_header(rows: Sequence[Sequence[str]], chosen: Mapping[str, str]) -> Header | None:
    """The row that names most fields."""
    best, widest = None, 0
    for number, cells in enumerate(rows):
        if survey := _survey_header(rows[number : number + _SURVEY_ROWS], chosen):
            return survey._replace(row=number + survey.row) if survey.columns.has_text else None
        columns, filled = Columns(cells[:_MOST_CELLS], chosen), sum(map(bool, cells))
        # One known name may be a cell of data, unless nothing above it could be the header.
        plausible = len(columns.fields) > 1 or filled > widest
        if columns.has_text and plausible and (best is None or len(columns.fields) > best.known):
            best = Header(len(columns.fields), number, columns)
        if best and (best.known > 2 or number > best.row + 10):
            break
        widest = max(widest, filled)
    return best or _header_over_json(rows, chosen)


def _survey_header(rows: Sequence[Sequence[str]], chosen: Mapping[str, str]) -> Header | None:
    """Qualtrics writes codes, questions and perhaps its own ids; SurveyMonkey, questions and their parts."""
    places = [at for at, cells in enumerate(rows) if not at or any(map(str.strip, cells))]
    names, second, third = (*(rows[at] for at in places), (), ())[:3]
    if len(names) < 2 or not second or not any(names):
        return None
    is_third = any(cell.startswith(_QUALTRICS_IDS) for cell in third)
    is_as_full = sum(map(bool, names)) >= sum(map(bool, second))  # unlike a caption
    if is_third or (is_as_full and "responseid" in map(key_of, second[:_MOST_NAMED]) and second != names):
        columns = Columns(names, chosen, second)
    elif any(cell.startswith(_QUALTRICS_IDS) for cell in second):
        columns = Columns(names, chosen)
    elif names[0] and not second[0] and any(cell in _SURVEYMONKEY_ANSWERS for cell in second):
        whole, question = [], ""
        for name, part in zip_longest(names, second, fillvalue=""):
            question = name or question
            whole.append(name or f"{question} - {part}")
        columns = Columns(whole, chosen, second)
    else:
        return None
    return Header(len(columns.fields) + 1, places[2 if is_third else 1], columns)


def _header_over_json(rows: Sequence[Sequence[str]], chosen: Mapping[str, str]) -> Header | None:
    """A table of which one column holds each whole record, as JSON."""
    if len(rows) > 1 and len(rows[0]) == len(rows[1]):
        for name, cell in zip(rows[0], rows[1], strict=True):
            with suppress(ValueError, RecursionError):
                if (
                    cell.startswith('{"')
                    and Columns(list(cells_of({name: json.loads(cell)})), chosen).has_text
                ):
                    return Header(2, 0, Columns(rows[0], chosen))
    return None


def has_field_a_row(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first column names fields, as in Embase's export by row."""
    filled = [cells for cells in rows if len(cells) > 1 and cells[0] and cells[1]]
    known = [cells for cells in filled if is_known(cells[0])]
    fields = {vendors.COLUMNS[key_of(cells[0])].field for cells in known}
    is_header = bool(known) and (is_known(known[0][1]) or sum(map(is_known, filled[0])) > 1)
    return "title" in fields and len(fields) > 2 and 3 * len(known) > len(filled) and not is_header


def may_have_header(head: str, chosen: Mapping[str, str]) -> bool:
    """A quick test that spares prose the search: one line must name two fields, whatever splits it."""
    rows = (cells for line in _top_lines(head) if len(cells := _ANY_SEPARATOR.split(line)) > 1)
    return bool(chosen) or any(sum(is_known(cell) for cell in cells if len(cell) < 40) > 1 for cells in rows)


def find_layout(head: str, chosen: Mapping[str, str]) -> tuple[str, Header] | None:
    """The separator that gives the best header. `csv.Sniffer` is misled by the commas in abstracts.

    The header's `row` counts lines.
    """
    found = []
    for separator in SEPARATORS:
        ends, rows = zip(*_top_rows(head, separator), strict=True) if head else ((), ())
        if header := find_header(rows, chosen):
            found.append((separator, header._replace(row=ends[header.row])))
    return max(found, key=lambda pair: (pair[1].known, len(pair[1].columns.header)), default=None)


def separator_by_row(head: str) -> str:
    """The separator of a table that has a field on each row, or ""."""
    for separator in SEPARATORS:
        if has_field_a_row([cells for _, cells in _top_rows(head, separator)]):
            return separator
    return ""


def first_row(head: str) -> list[str]:
    """The names in the first row, with a survey's questions, if the text looks like a table."""
    head = head.strip()
    for separator in SEPARATORS:
        rows = _below_captions([cells for _, cells in _top_rows(head, separator)])[:_SURVEY_ROWS]
        if survey := _survey_header(rows, {}):
            pairs = zip_longest(survey.columns.header, survey.columns.questions, fillvalue="")
            return [name if plain(name) == plain(asked) else f"{name} {asked}" for name, asked in pairs]
        is_even = len(rows) > 2 and len(rows[0]) == len(rows[1]) == len(rows[2])
        if len(rows[0]) > 1 and (is_even or all(len(cell.split()) < 5 for cell in rows[0])):
            return rows[0]
    first, _, others = head.partition("\n")
    return [first] if others and (first.isidentifier() or (first.endswith("?") and len(first) < 200)) else []


def _below_captions(rows: list[list[str]]) -> list[list[str]]:
    """From the first of three rows of one width, if those above it have fewer cells filled."""
    for at in range(1, len(rows) - 2):
        is_even = len(rows[at]) == len(rows[at + 1]) == len(rows[at + 2])
        if is_even and sum(map(bool, rows[at])) > max(2, *(sum(map(bool, cells)) for cells in rows[:at])):
            return rows[at:] if all(rows[at]) else rows
    return rows


def loosely(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _top_lines(head: str) -> list[str]:
    return [line[:_LONGEST_LINE] for line in islice(io.StringIO(head, newline="\n"), TOP_ROWS)]


def _top_rows(head: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each with its last line. A line with a stray quote is a row by itself."""
    top, line = _top_lines(head), 0
    while line < len(top):
        reader = csv.reader(top[line:], delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
            line += reader.line_num
        except csv.Error:
            cells = loosely(top[line], separator)
            line += 1
        yield line - 1, cells
