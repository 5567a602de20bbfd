"""Records that a program hands over, tidied as those of a file are."""

from collections.abc import Iterable, Iterator

from engine.records import Record
from engine.sources.fields import NO_TEXT, has_text, make_record
from engine.sources.findings import Findings, Row


class GivenRecords:
    progress = (0, None)

    def __init__(self, records: Iterable[Record], name: str) -> None:
        self._records, self.name, self.findings = records, name, Findings(name)

    def digest(self) -> str:
        return ""

    def __iter__(self) -> Iterator[Row]:
        for position, given in enumerate(self._records, 1):
            names = ("id", "title", "abstract", "year", "journal", "pmid", "doi")
            values = {name: str(value) for name in names if (value := getattr(given, name))}
            lists = {
                name: getattr(given, name) for name in ("authors", "mesh", "keywords", "publication_types")
            }
            record = make_record(values, lists, dict(given.extra))
            if has_text(record):
                yield Row(f"record {position}", "python", record)
            else:
                self.findings.reject(f"record {position}", NO_TEXT)
