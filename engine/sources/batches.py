"""A file's records in batches that are cut but not yet parsed, so that any process can parse them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from engine.errors import InputError
from engine.records import Record
from engine.sources.fields import NO_TEXT, has_text
from engine.sources.findings import Findings, Placed, Row

Parser: TypeAlias = Callable[[Sequence[Any], Findings], Placed]  # of pieces; it must pickle

_BATCH = 500_000  # characters
_LEAST_WEIGHT = 250  # a short record costs as much as one of this many


class RecordText(NamedTuple):
    """The text of one record, as a rule."""

    line: int
    text: str
    context: Any = None  # what its parser must know of the rest of the file


def _text_length(piece: RecordText) -> int:
    return len(piece.text)


@dataclass
class Parsing:
    """What a reader returns: the pieces that it cuts, and how to parse them. Iterate it to do both."""

    parser: Parser
    pieces: Iterable[Any]
    findings: Findings
    length: Callable[[Any], int] = _text_length

    @classmethod
    def done(cls, records: Iterable[tuple[str, Record]], findings: Findings) -> "Parsing":
        """For a reader that cannot cut without parsing."""
        return cls(_as_they_are, records, findings, lambda placed: len(placed[1].abstract))

    def __iter__(self) -> Placed:
        for pieces, _ in self.groups():
            yield from self.parser(pieces, self.findings)

    def groups(self) -> Iterator[tuple[list[Any], int]]:
        """Each with its size."""
        group, size = [], 0
        try:
            for piece in self.pieces:
                group.append(piece)
                size += max(self.length(piece), _LEAST_WEIGHT)
                if size >= _BATCH:
                    yield group, size
                    group, size = [], 0
        except InputError:
            if group:
                yield group, size  # in a folder, the records before a fault are kept
            raise
        if group:
            yield group, size


def lack_of_text(record: Record) -> str:
    return "" if has_text(record) else NO_TEXT


class Batch(NamedTuple):
    format: str
    member: str  # of a folder or an archive
    parser: Parser
    pieces: Sequence[Any]
    size: int
    findings: Findings  # its own, for the file's to take when it has been parsed

    @property
    def is_parsed(self) -> bool:
        return self.parser is _as_they_are

    def rows(self, fault_in: Callable[[Record], str] = lack_of_text) -> list[Row]:
        rows = []
        for place, record in self.parser(self.pieces, self.findings):
            if fault := fault_in(record):
                self.findings.reject(place, fault)
            else:
                rows.append(
                    Row(f"{self.member}, {place}".rstrip(", ") if self.member else place, self.format, record)
                )
        return rows


def loads(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """A folder's small files are gathered, since storing each alone would cost more than reading it."""
    load, size = [], 0
    for batch in batches:
        load.append(batch)
        size += batch.size
        if size >= _BATCH:
            yield load
            load, size = [], 0
    if load:
        yield load


def _as_they_are(records: Sequence[tuple[str, Record]], findings: Findings) -> Placed:
    return iter(records)
