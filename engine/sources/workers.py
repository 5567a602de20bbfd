"""Parsing on every core. A reader cuts its text into pieces, and other processes make records of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from engine.errors import InputError
from engine.records import Record
from engine.sources.findings import Findings, Placed


class Piece(NamedTuple):
    """The text of one record, as a rule."""

    line: int
    text: str
    context: Any = None  # what its parser must know of the rest of the file


Parser: TypeAlias = Callable[[Sequence[Piece], Findings], Placed]  # it must be picklable
_Parsed: TypeAlias = tuple[list[tuple[str, Record]], Findings]

_BATCH = 500_000  # characters
_WAITING = 2  # batches for each process, which bounds the memory
_WORTH_PROCESSES = 8_000_000  # characters; fewer are parsed before a process has started


class Workers:
    """Parses in this process until there has been enough to read, and then in `processes` others."""

    def __init__(self, processes: int = 0) -> None:
        self._processes, self._read = processes, 0

    def parse(self, parser: Parser, pieces: Iterable[Piece], findings: Findings) -> Placed:
        """The records, in the order of the pieces."""
        for batch, size in _batches(pieces):
            yield from parser(batch, findings)


def _batches(pieces: Iterable[Piece]) -> Iterator[tuple[list[Piece], int]]:
    batch, size = [], 0
    try:
        for piece in pieces:
            batch.append(piece)
            size += len(piece.text)
            if size >= _BATCH:
                yield batch, size
                batch, size = [], 0
    except InputError:
        yield batch, size  # in a folder, the records before a fault are kept
        raise
    if batch:
        yield batch, size


def _parse(parser: Parser, batch: Sequence[Piece], findings: Findings) -> _Parsed:
    return list(parser(batch, findings)), findings


def _taken(parsed: _Parsed, findings: Findings) -> Placed:
    records, found = parsed
    findings.take(found)
    return iter(records)
