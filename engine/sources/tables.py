"""Rows under a header, from CSV, TSV or a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import TypeAlias

from engine.errors import InputError
from engine.records import Record
from engine.sources import headers, limits
from engine.sources.batches import Parsing
from engine.sources.columns import PARSED, Columns, Entries, field_of, is_known
from engine.sources.findings import Findings, Placed
from engine.sources.headers import listed, loosely
from engine.sources.nested import Cell
from engine.sources.text import lines

Rows: TypeAlias = Iterator[tuple[str, list[str]]]  # each with its place

_UNREAD = frozenset(f"{field} as written" for field in PARSED)  # keys of `Record.extra`
# A row of totals, the end of a Markdown fence, a rule of dashes, or a row of units.
_FURNITURE = re.compile(
    r"(?i:grand total|totals?|sum|count)\b[\d\s.,:]*|```|-[-\s]*|(?:[(\[][^()\[\]]{1,6}[)\]]\s*){2,}"
)
csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))


def read_delimited(
    separator: str, header: headers.Header, blocks: Iterable[str], findings: Findings
) -> Parsing:
    below = islice(lines(blocks, findings.file), header.row + 1, None)
    rows = _Splitter(below, separator, len(header.columns.header), header.row + 2, findings)
    return _under_header(header.columns, iter(rows), findings)


def read_by_row(
    separator: str, blocks: Iterable[str], findings: Findings, chosen: Mapping[str, str]
) -> Parsing:
    rows = _Splitter(lines(blocks, findings.file), separator, 0, 1, findings)
    return Parsing.done(_field_a_row(iter(rows), findings, chosen), findings)


def read_grid(
    top: Sequence[Sequence[str]], rows: Rows, findings: Findings, chosen: Mapping[str, str]
) -> Parsing | None:
    """The records in a sheet's rows, of which `top` are the first. None if it has no header."""
    if headers.has_field_a_row(top):
        return Parsing.done(_field_a_row(rows, findings, chosen), findings)
    if header := headers.find_header(top, chosen):
        return _under_header(header.columns, islice(rows, header.row + 1, None), findings)
    return None


def _field_a_row(rows: Rows, findings: Findings, chosen: Mapping[str, str]) -> Placed:
    """A record starts where the first label recurs."""
    entries, entry, start, first = Entries(chosen, findings), dict[str, Cell](), "", ""
    for place, cells in rows:
        label, values = "".join(cells[:1]).strip(), [cell for cell in cells[1:] if cell.strip()]
        if not label or not (first or is_known(label)):
            continue
        first = first or label
        if entry and (label == first or (label in entry and is_known(label))):
            yield start, entries.record(entry)
            entry = {}
        start = start if entry else place
        if len(values) > 1 and field_of(label) in ("title", "journal", *PARSED):
            values, entry[f"beside {label}"] = values[:1], values[1:]  # a remark that was typed there
        entry[label] = values if len(values) > 1 else "".join(values)
    if entry:
        yield start, entries.record(entry)


def _under_header(columns: Columns, rows: Rows, findings: Findings) -> Parsing:
    if columns.has_text and "abstract" not in columns.fields.values():
        findings.note(f"no column holds abstracts. The columns are {listed(columns.header)}.")
    first = list(islice(rows, 50))
    width = _usual_width(len(columns.header), [cells for _, cells in first], findings)
    if width > len(columns.header):
        columns.distrust_late_identifiers()
    return Parsing(partial(_parse_rows, columns, width), chain(first, rows), findings, _length)


def _length(row: tuple[str, list[str]]) -> int:
    return sum(map(len, row[1]))


def _parse_rows(
    shared: Columns, width: int, rows: Sequence[tuple[str, list[str]]], findings: Findings
) -> Placed:
    columns = shared.fresh()
    for place, cells in rows:
        if not any(map(str.strip, cells)) or cells == columns.header:
            continue
        if len(cells) > width and any(map(str.strip, cells[width:])):
            findings.reject(
                place, f"it has {len(cells)} cells under a header of {width}: is a quote missing?"
            )
        elif not (record := columns.row_record(cells, findings)).abstract and _is_furniture(record, cells):
            findings.note(f"{place} is a total, a rule or a caption, and was left out.", "furniture")
        else:
            for name in _UNREAD.intersection(record.extra):
                written, field = record.extra[name][:40], name.split()[0]
                findings.note(f"some values are not a {field}, such as {written!r} at {place}.", name)
            yield place, record


def _is_furniture(record: Record, cells: Sequence[str]) -> bool:
    return len(record.title) < 12 and bool(_FURNITURE.fullmatch(" ".join(cells).strip()))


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


class _Splitter:
    """Lines to cells. After a misplaced quote it starts again at the next line, so no row is swallowed."""

    def __init__(
        self, source: Iterator[str], separator: str, width: int, line: int, findings: Findings
    ) -> None:
        self._source, self._separator, self._findings = source, separator, findings
        self._width, self._line = width, line
        self._taken: list[str] = []  # the lines of the row being read
        self._again: list[str] = []  # lines put back, last first
        self._ended = False

    def __iter__(self) -> Rows:
        taken, full_rows, short_rows = self._taken, 0, 0
        while True:
            try:
                for cells in csv.reader(
                    self._feed(), delimiter=self._separator, skipinitialspace=True, strict=True
                ):
                    # Where some rows leave off their empty cells, a short last row is no sign of a cut.
                    short = len(cells) < self._width and full_rows and not short_rows
                    if (short or self._findings.is_cut) and not taken[-1].endswith("\n"):
                        self._findings.lose_last(f"line {self._line}")
                    else:
                        yield f"line {self._line}", cells
                    full_rows += len(cells) >= self._width
                    short_rows += 1 < len(cells) < self._width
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

    def _recover(self) -> Rows:
        first, *others = self._taken
        self._taken.clear()
        bare = first.rstrip("\n").split(self._separator)
        if self._ended and not (others and self._fits(loosely(others[0], self._separator))):
            self._findings.lose_last(f"line {self._line}")
            return
        readings = [loosely(first, self._separator), bare]
        # Tab-separated exports do not quote, so there a quote is part of the text.
        fitting = [cells for cells in readings[:: -1 if self._separator == "\t" else 1] if self._fits(cells)]
        if fitting:
            yield f"line {self._line}", fitting[0]
        else:
            self._findings.reject(f"line {self._line}", "a quote in this row is not closed, or not doubled")
        self._again += reversed(others)
        self._line += 1

    def _fits(self, cells: Sequence[str]) -> bool:
        if not self._width:  # a field on each row, of any width
            return len(cells) > 1
        return len(cells) >= self._width and not any(map(str.strip, cells[self._width :]))
