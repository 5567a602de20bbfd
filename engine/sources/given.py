"""Records, rows and texts that a program hands over, tidied as those of a file are."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from engine.errors import InputError
from engine.records import Record
from engine.sources import limits
from engine.sources.columns import Entries
from engine.sources.fields import NO_TEXT, has_text, make_record
from engine.sources.findings import Findings, Row
from engine.sources.headers import no_text_column
from engine.sources.nested import is_missing
from engine.sources.text import without_codes

Given: TypeAlias = Record | Mapping[Any, Any] | str | None


class GivenRecords:
    """`columns` maps a field to the key that holds it in the mappings."""

    progress = (0, None)

    def __init__(self, items: Iterable[Given], name: str, columns: Mapping[str, str] | None = None) -> None:
        self._items, self._columns = items, columns or {}
        self.name, self.findings = name, Findings(name)

    def digest(self) -> str:
        return ""

    def __iter__(self) -> Iterator[Row]:
        for position, record in enumerate(records_from(self._items, self._columns, self.findings), 1):
            if has_text(record):
                yield Row(f"record {position}", "python", record)
            else:
                self.findings.reject(f"record {position}", NO_TEXT)


def records_from(
    items: Iterable[Given], columns: Mapping[str, str] | None = None, findings: Findings | None = None
) -> Iterator[Record]:
    """One record for each item, even an empty one. A string is an abstract, and a mapping a table's row."""
    findings, columns = findings or Findings("records"), columns or {}
    entries, keys = Entries(columns, findings), None
    for position, item in enumerate(items, 1):
        if isinstance(item, Record):
            yield _tidied(item)
        elif isinstance(item, Mapping):
            try:
                keys = keys or list(map(str, item))
                yield entries.record(item)
            except RecursionError:
                raise InputError(findings.file, limits.TOO_DEEP, f"record {position}") from None
        elif isinstance(item, str) or is_missing(item):
            yield make_record({"abstract": without_codes(item) if isinstance(item, str) else ""}, {}, {})
        else:
            cause = f"a text, a mapping or a Record was expected, not {type(item).__name__}"
            raise InputError(findings.file, cause, f"record {position}")
    if keys and not entries.is_understood:
        raise no_text_column(findings.file, keys, columns)


def _tidied(given: Record) -> Record:
    names = ("id", "title", "abstract", "year", "journal", "pmid", "doi")
    values = {name: str(value) for name in names if (value := getattr(given, name))}
    lists = {name: getattr(given, name) for name in ("authors", "mesh", "keywords", "publication_types")}
    return make_record(values, lists, {str(name): str(value) for name, value in given.extra.items()})
