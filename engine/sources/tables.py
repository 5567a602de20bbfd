"""Rows under a header, from CSV, TSV or a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from engine.errors import InputError
from engine.records import Record
from engine.sources import limits
from engine.sources.columns import UNREAD, Columns, is_known
from engine.sources.findings import Findings, Placed
from engine.sources.text import lines

SEPARATORS = "\t,;|"  # a lone column is taken as tab-separated, so that its commas stay text
_ANY_SEPARATOR = re.compile(f"[{re.escape(''.join(SEPARATORS))}]")
HEADER_ROWS = 100  # how far down a header is looked for
# A row of totals, the end of a Markdown fence, a rule of dashes, or a row of units.
_FURNITURE = re.compile(
    r"(?i:grand total|totals?|sum|count)\b[\d\s.,:]*|```|-[-\s]*|(?:[(\[][^()\[\]]{1,6}[)\]]\s*){2,}"
)
csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))


class Header(NamedTuple):
    known: int  # how many of its names are recognised
    row: int
    columns: Columns


def find_header(rows: Iterable[Sequence[str]], chosen: Mapping[str, str]) -> Header | None:
    """The row that names most fields. Titles, search queries and empty rows may stand above it."""
    best, widest = None, 0
    for number, cells in enumerate(islice(rows, HEADER_ROWS)):
        columns, filled = Columns(cells[:2000], chosen), sum(map(bool, cells))
        # One known name may be a cell of data, unless nothing above it could be the header.
        plausible = len(columns.fields) > 1 or filled > widest
        if columns.has_text and plausible and (best is None or len(columns.fields) > best.known):
            best = Header(len(columns.fields), number, columns)
        if best and (best.known > 2 or number > best.row + 10):
            break
        widest = max(widest, filled)
    return best


def may_have_header(head: str, chosen: Mapping[str, str]) -> bool:
    """A quick test that spares prose the search: one line must name two fields, whatever splits it."""
    top = (line[:20_000] for line in islice(io.StringIO(head, newline="\n"), HEADER_ROWS))
    rows = (cells for line in top if len(cells := _ANY_SEPARATOR.split(line)) > 1)
    return bool(chosen) or any(sum(is_known(cell) for cell in cells if len(cell) < 40) > 1 for cells in rows)


def find_layout(head: str, chosen: Mapping[str, str]) -> tuple[str, Header] | None:
    """The separator that gives the best header. `csv.Sniffer` is misled by the commas in abstracts."""
    top = [line[:20_000] for line in islice(io.StringIO(head, newline="\n"), HEADER_ROWS)]
    found = [
        (separator, header)
        for separator in SEPARATORS
        if (header := find_header((_loosely(line, separator) for line in top), chosen))
    ]
    return max(found, key=lambda pair: (pair[1].known, len(pair[1].columns.header)), default=None)


def first_row(head: str) -> list[str]:
    """The cells of the first line, if the text looks like a table."""
    top = [line[:20_000] for line in head.strip().split("\n", 2)[:2]]
    for separator in SEPARATORS:
        cells = _loosely(top[0], separator)
        if len(cells) > 1 and all(len(cell.split()) < 5 for cell in cells):
            return cells
    return top[:1] if len(top) > 1 and top[0].isidentifier() else []


def read_delimited(separator: str, header: Header, blocks: Iterable[str], findings: Findings) -> Placed:
    below = islice(lines(blocks, findings.file), header.row + 1, None)
    rows = _Splitter(below, separator, header, findings)
    return read_rows(header.columns, ((f"line {line}", cells) for line, cells in rows), findings)


def read_rows(columns: Columns, rows: Iterator[tuple[str, list[str]]], findings: Findings) -> Placed:
    if "abstract" not in columns.fields.values():
        findings.note(f"no column holds abstracts. The columns are {_listed(columns.header)}.")
    first = list(islice(rows, 50))
    width = _usual_width(len(columns.header), [cells for _, cells in first], findings)
    if width > len(columns.header):
        columns.distrust_late_identifiers()
    for place, cells in chain(first, rows):
        if not any(map(str.strip, cells)) or cells == columns.header:
            continue
        if len(cells) > width and any(map(str.strip, cells[width:])):
            findings.reject(
                place, f"it has {len(cells)} cells under a header of {width}: is a quote missing?"
            )
        elif _is_furniture(record := columns.record(cells), cells):
            findings.note(f"{place} is a total, a rule or a caption, and was left out.", "furniture")
        else:
            for name in UNREAD.intersection(record.extra):
                written, field = record.extra[name][:40], name.split()[0]
                findings.note(f"some values are not a {field}, such as {written!r} at {place}.", name)
            yield place, record


def _is_furniture(record: Record, cells: Sequence[str]) -> bool:
    return (
        len(record.title) < 12 and not record.abstract and bool(_FURNITURE.fullmatch(" ".join(cells).strip()))
    )


def no_header(file: str, cells: Sequence[str], chosen: Mapping[str, str]) -> InputError:
    missing = Columns(cells, chosen).missing
    cause = (
        f"no column is named {missing[0]!r}"
        if missing
        else "no column is recognised as the title or the abstract: name one with --title or --abstract"
    )
    return InputError(file, f"{cause}. The first row has {_listed(cells)}.")


def _listed(names: Sequence[str]) -> str:
    shown = [" ".join(name.split())[:30] for name in names if name.strip()]
    return ", ".join(shown[:12]) + (", ..." if len(shown) > 12 else "")


def _usual_width(named: int, rows: Sequence[list[str]], findings: Findings) -> int:
    """Some vendors write more cells than names, in nearly every row. Elsewhere that means shifted text."""
    widths = Counter(len(cells) for cells in rows if any(cells[named:]))
    for width, count in widths.most_common(1):
        if count >= max(3, 0.8 * len(rows)):
            findings.note(
                f"rows have {width} cells under a header of {named}, so late columns may be shifted."
            )
            return width
    return named


def _loosely(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


class _Splitter:
    """Lines to cells. After a misplaced quote it starts again at the next line, so no row is swallowed."""

    def __init__(self, source: Iterator[str], separator: str, header: Header, findings: Findings) -> None:
        self._source, self._separator, self._findings = source, separator, findings
        self._width, self._line = len(header.columns.header), header.row + 2
        self._taken: list[str] = []  # the lines of the row being read
        self._again: list[str] = []  # lines put back, last first
        self._ended = False

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        taken, full_rows = self._taken, 0
        while True:
            try:
                for cells in csv.reader(
                    self._feed(), delimiter=self._separator, skipinitialspace=True, strict=True
                ):
                    short = len(cells) < self._width and full_rows
                    if (short or self._findings.is_cut) and not taken[-1].endswith("\n"):
                        self._findings.lose_last(f"line {self._line}")
                    else:
                        yield self._line, cells
                    full_rows += len(cells) >= self._width
                    self._line += len(taken)
                    taken.clear()
                return
            except csv.Error as error:
                if "field limit" in str(error):
                    raise InputError(self._findings.file, limits.TOO_LONG, f"line {self._line}") from None
                yield from self._recover()

    def _feed(self) -> Iterator[str]:
        self._ended = False
        while self._again:
            self._taken.append(self._again.pop())
            yield self._taken[-1]
        for line in self._source:
            self._taken.append(line)
            yield line
        self._ended = True

    def _recover(self) -> Iterator[tuple[int, list[str]]]:
        first, *others = self._taken
        self._taken.clear()
        bare = first.rstrip("\n").split(self._separator)
        if self._ended and not (others and self._fits(_loosely(others[0], self._separator))):
            self._findings.lose_last(f"line {self._line}")
            return
        readings = [_loosely(first, self._separator), bare]
        # Tab-separated exports do not quote, so there a quote is part of the text.
        fitting = [cells for cells in readings[:: -1 if self._separator == "\t" else 1] if self._fits(cells)]
        if fitting:
            yield self._line, fitting[0]
        else:
            self._findings.reject(f"line {self._line}", "a quote in this row is not closed, or not doubled")
        self._again += reversed(others)
        self._line += 1

    def _fits(self, cells: Sequence[str]) -> bool:
        return len(cells) >= self._width and not any(map(str.strip, cells[self._width :]))
