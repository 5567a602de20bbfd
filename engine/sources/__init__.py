"""Files and services that hold records."""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path

from engine.records import Record


def read_records(path: str | PathLike[str], columns: Mapping[str, str] | None = None) -> Iterator[Record]:
    """The records of a file or folder in any format. `Reading` also tells what was rejected."""
    from engine.sources.reading import Reading

    return (row.record for row in Reading(Path(path), columns))
