"""Whatever a program hands over to be imported, as supplies of rows."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from engine.corpus.staging import Supply
from engine.errors import ThematicError
from engine.records import Record
from engine.sources.given import GivenRecords
from engine.sources.reading import Reading

_NAME = "records"
# How pandas, Polars and Arrow each give a table's rows as dicts.
_ROW_METHODS = {"to_dicts": (), "to_pylist": (), "to_dict": ("records",)}


def supplies_of(sources: Sequence[Any], columns: Mapping[str, str] | None) -> list[Supply]:
    """Records that are given singly make one supply."""
    loose = [source for source in sources if isinstance(source, Record | Mapping)]
    others = [source for source in sources if not isinstance(source, Record | Mapping)]
    return [supply for source in (*others, loose) for supply in _supplies(source, columns)]


def _supplies(source: Any, columns: Mapping[str, str] | None) -> list[Supply]:
    if isinstance(source, str | PathLike):
        return [Reading(Path(source), columns)]
    for method, arguments in _ROW_METHODS.items():
        if hasattr(source, method) and hasattr(source, "columns"):
            return [GivenRecords(getattr(source, method)(*arguments), "data frame", columns)]
    if not isinstance(source, Iterable):
        raise ThematicError(f"A {type(source).__name__} cannot be imported. Give paths, records or a table.")
    items = iter(source)
    if (first := next(items, None)) is None:
        return []
    if isinstance(first, str | PathLike):
        return [Reading(Path(path), columns) for path in (first, *items)]
    return [GivenRecords(chain([first], items), _NAME, columns)]
