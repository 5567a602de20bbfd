"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import IO, Any

from arro3.io import read_parquet as read_batches

from engine.errors import InputError
from engine.sources import limits
from engine.sources.batches import Parsing
from engine.sources.columns import Entries
from engine.sources.findings import Findings, Placed
from engine.sources.headers import no_text_column

_ENDING = b"PAR1"


def read_parquet(file: IO[bytes], findings: Findings, chosen: Mapping[str, str]) -> Parsing:
    rows = enumerate(_rows(file, findings.file), 1)
    first = list(islice(rows, 1))
    for _, row in first:
        if not Entries(chosen, findings).has_text(row):
            raise no_text_column(findings.file, list(row), chosen)
    return Parsing(partial(_parse, chosen), chain(first, rows), findings, _length)


def _length(numbered: tuple[int, dict[str, Any]]) -> int:
    return sum(len(cell) for cell in numbered[1].values() if isinstance(cell, str))


def _parse(
    chosen: Mapping[str, str], rows: Sequence[tuple[int, dict[str, Any]]], findings: Findings
) -> Placed:
    entries = Entries(chosen, findings)
    for number, row in rows:
        row.pop("__index_level_0__", None)  # pandas's row number
        yield f"row {number}", entries.record(row)


def _rows(file: IO[bytes], name: str) -> Iterator[dict[str, Any]]:
    allowed = limits.EXPANSION_GRACE + limits.EXPANSION * file.seek(-len(_ENDING), 2)
    if file.read() != _ENDING:
        raise InputError(name, "this Parquet file is truncated")
    file.seek(0)
    try:
        for batch in read_batches(file):
            allowed -= batch.nbytes
            if allowed < 0:
                break
            yield from batch.to_struct_array().to_pylist()
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":  # Rust's
            raise
        raise InputError(name, "this Parquet file is damaged") from None
    if allowed < 0:
        raise InputError(name, limits.EXPANDS)
