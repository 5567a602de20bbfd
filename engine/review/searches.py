"""The searches that the sources came from: where, when, how, and what each found."""

import datetime
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.sources import Source
from engine.errors import NotFoundError, ThematicError
from engine.review.decisions import checked_text
from engine.review.events import Searched
from engine.review.seen import Seen

DATABASE, REGISTER, OTHER = KINDS = ("database", "register", "other")
_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")


class Search(NamedTuple):
    name: str  # the database's, or else the file's
    kind: str
    date: str  # as 2024-03-05, 2024-03 or 2024; empty if it is not known
    strategy: str
    sources: tuple[Source, ...]
    records: Numbers  # one for each row that it brought, so a record that it held twice is there twice
    is_previous: bool  # in an update, it belongs to the version before

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(source.name for source in self.sources))

    @property
    def is_named(self) -> bool:
        """Whether it has more of a name than its file's."""
        return self.name not in self.files

    @property
    def identified(self) -> int:
        return len(self.records)

    def as_json(self) -> dict[str, object]:
        described = {name: getattr(self, name) for name in ("name", "kind", "date", "strategy", "files")}
        numbers = [source.number for source in self.sources]
        return described | {"sources": numbers, "identified": self.identified, "previous": self.is_previous}


def searches(seen: Seen) -> list[Search]:
    """A source that nobody has described is a search of its own, unless it only repeats an earlier one."""
    described = {key: entry for entry in seen.searched() for key in entry.event.sources}
    rows, groups = seen.corpus.rows(), defaultdict(list)
    # An update begins with its first new source.
    previous = set(seen.protocol.previous)
    if all(source.key in previous for source in seen.corpus.sources):
        previous.clear()
    for source in seen.corpus.sources:
        identity = described[source.key].uid if source.key in described else source.query or source.key
        groups[identity, source.key in previous].append(source)
    found = []
    for (_, is_previous), sources in groups.items():
        brought = [rows.records[(rows.sources == each.number) & ~rows.repeated] for each in sources]
        last = sources[-1]
        if last.key in described:
            told = described[last.key].event
            facts = told.database, told.method, told.date, told.strategy
        elif last.query:
            facts = "PubMed", DATABASE, datetime.date.fromtimestamp(last.time).isoformat(), last.query
        elif any(map(len, brought)):
            facts = last.name, DATABASE, "", ""
        else:
            continue
        found.append(Search(*facts, tuple(sources), _without_overlap(brought), is_previous))
    return found


def describe(
    seen: Seen,
    numbers: Sequence[int],
    database: str | None = None,
    kind: str | None = None,
    date: str | None = None,
    strategy: str | None = None,
) -> Searched:
    """Make these sources one search. What is not given stays as it was for the first of them."""
    by_number = {source.number: source for source in seen.corpus.sources}
    if unknown := [number for number in numbers if number not in by_number]:
        raise NotFoundError(f"There is no source {unknown[0]}.")
    first = by_number[numbers[0]]
    old = next((each[:4] for each in searches(seen) if first in each.sources), (first.name, DATABASE, "", ""))
    given = (database, kind, date, strategy)
    database, kind, date, strategy = (
        was if new is None else new for was, new in zip(old, given, strict=True)
    )
    if kind not in KINDS:
        raise ThematicError(f"'{kind}' is not a kind of source. Use {', '.join(KINDS)}.")
    return Searched(
        [by_number[number].key for number in numbers],
        checked_text("database's name", database) or first.name,
        kind,
        _checked_date(date.strip()),
        checked_text("strategy", strategy, long=True),
    )


def _checked_date(text: str) -> str:
    if not text:
        return ""
    if match := _DATE.fullmatch(text):
        parts = [int(part) for part in match.groups() if part]
        with suppress(ValueError):
            return "-".join(datetime.date(*[*parts, 1, 1][:3]).isoformat().split("-")[: len(parts)])
    raise ThematicError(f"'{text}' is not a date. Write it as 2024-03-05, or as 2024-03.")


def _without_overlap(files: Sequence[Numbers]) -> Array:
    """The pages of one export can overlap, so a record counts as often as any one file has it."""
    width = max(int(records.max(initial=-1)) for records in files) + 1
    times = np.max([np.bincount(records, minlength=width) for records in files], axis=0)
    return np.repeat(np.arange(width, dtype=np.int32), times)
