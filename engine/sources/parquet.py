"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator, Mapping
from typing import IO, Any

from arro3.io import read_parquet as read_batches

from engine.errors import InputError
from engine.sources import limits
from engine.sources.columns import Columns, Entries
from engine.sources.findings import Findings, Placed
from engine.sources.headers import NoTextColumnError
from engine.sources.nested import cells_of


def read_parquet(file: IO[bytes], findings: Findings, chosen: Mapping[str, str]) -> Placed:
    entries = Entries(chosen, findings)
    for number, row in enumerate(_rows(file, findings.file), 1):
        row.pop("__index_level_0__", None)  # pandas's row number
        if number == 1 and not Columns(list(cells_of(row)), chosen).has_text:
            raise NoTextColumnError(findings.file, list(row), chosen)
        yield f"row {number}", entries.record(row)


def _rows(file: IO[bytes], name: str) -> Iterator[dict[str, Any]]:
    allowed = limits.EXPANSION_GRACE + limits.EXPANSION * file.seek(0, 2)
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
        raise InputError(name, "this Parquet file is truncated or damaged") from None
    if allowed < 0:
        raise InputError(name, limits.EXPANDS)
