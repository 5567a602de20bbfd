"""Decisions from a file, matched to a project's records."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import InputError, ThematicError
from engine.records import Record
from engine.review import exchange
from engine.review.decisions import (
    ABSTRACT,
    NOTE,
    TAGS,
    TEAM,
    checked_name,
    checked_text,
)
from engine.sources.findings import Row
from engine.sources.matching import identifiers_differ, letters
from engine.sources.reading import Reading

if TYPE_CHECKING:
    from engine.services.reviewing import Reviewing
    from engine.store.records import RecordStore


@dataclass
class Imported:
    """Each decision read is added, unchanged, kept out or unmatched."""

    read: int = 0
    added: int = 0
    unchanged: int = 0
    kept: int = 0  # they differ from the project's, which stay
    unmatched: list[str] = field(default_factory=list)  # places in the file
    rejected: list[str] = field(default_factory=list)
    reviewers: list[str] = field(default_factory=list)


def import_decisions(
    reviewing: Reviewing,
    path: Path,
    *,
    reviewer: str | None = None,
    stage: str = ABSTRACT,
    column: str | None = None,
    replace: bool = False,
) -> Imported:
    """All as one step to undo. `reviewer` stands in for the one that the file names, if it names any."""
    found, report = _read(reviewing.project.records, path, column)
    names = {said.reviewer for _, said in found} - {None}
    if reviewer and len(names) > 1:
        raise InputError(
            str(path), f"it has the decisions of {len(names)} reviewers, so one name will not do"
        )
    ledger, entries = reviewing.ledger, {}
    for number, said in found:
        name = reviewer or said.reviewer or reviewing.reviewer
        name = TEAM if name == exchange.SETTLED else checked_name(name)
        before, topic = ledger.remarks(name, number), said.stage or stage
        changes: list[tuple[str, Any, dict[str, Any]]] = []
        if said.decision:
            old = before.verdicts.get(topic)
            if (old and old.decision == said.decision) or (name, topic, number) in entries:
                report.unchanged += 1
            elif old and not replace and not (old.bulk and not said.bulk):
                report.kept += 1
            else:
                report.added += 1
                # A record that has been spoken of here needs an entry later than that.
                time = 0.0 if ledger.has_history(name, topic, number) else said.time
                details = {"reason": said.reason, "bulk": said.bulk and not old, "time": time}
                changes.append((topic, said.decision, details))
        if said.note and " ".join(said.note.split()) not in " ".join(before.note.split()):
            changes.append((NOTE, checked_text(NOTE, f"{before.note}\n{said.note}"), {}))
        if not set(said.tags) <= set(before.tags):
            changes.append((TAGS, list(dict.fromkeys((*before.tags, *said.tags))), {}))
        for topic, value, details in changes:
            entries[name, topic, number] = reviewing.entry(topic, [number], value, by=name, **details)
    report.reviewers = sorted({entry.reviewer or exchange.SETTLED for entry in entries.values()})
    if entries:
        reviewing.log(list(entries.values()), f"import the decisions of {path.name}")
    return report


def _read(
    store: RecordStore, path: Path, column: str | None
) -> tuple[list[tuple[int, exchange.Statement]], Imported]:
    (reading, rows), finder, report = _rows(path, column or "decision"), _Finder(store), Imported()
    column = column or exchange.label_column([row.record for row in rows])
    found, recognised = [], False
    for row in rows:
        try:
            listed = exchange.statements(row.record, column)
        except ThematicError as error:
            raise InputError(str(path), f"{error} Nothing was imported.", row.place) from None
        recognised |= listed is not None
        listed = [said for said in listed or () if said.decision or said.note or said.tags]
        number = finder.number(row.record) if listed else None
        decided = sum(bool(said.decision) for said in listed)
        report.read += decided
        if number is None:
            report.unmatched += [row.place] * decided
        else:
            found += [(number, said) for said in listed]
    if not recognised:
        cause = (
            f"no column is named '{column}'"
            if column
            else "it has no decisions of Thematic, ASReview or Rayyan"
        )
        raise InputError(str(path), f"{cause}. Name the column that holds them with --column.")
    report.rejected = list(map(str, (*reading.findings.rejected, *reading.findings.truncated)))
    return found, report


class _Reading(Reading):
    def fault_in(self, record: Record) -> str:
        return ""  # a row needs no text, only something to be matched by


def _rows(path: Path, column: str) -> tuple[Reading, list[Row]]:
    reading = _Reading(path)
    try:
        return reading, list(reading)
    except InputError as error:
        # A header is known by its title column. In a table of ids alone, the decisions stand in for that.
        reading = _Reading(path, {"title": column})
        try:
            rows = list(reading)
        except InputError:
            raise error from None
    for row in rows:
        row.record.extra[column], row.record.title = row.record.title, ""
    return reading, rows


class _Finder:
    """A row's record: by PMID or DOI, by id if the title agrees, or by a title that only one record has."""

    def __init__(self, store: RecordStore) -> None:
        self._store = store

    def number(self, row: Record) -> int | None:
        names = [row.id, row.pmid and f"pmid:{row.pmid}", row.doi and f"doi:{row.doi}"]
        for name, number in zip(names, self._store.numbers_of(names).tolist(), strict=True):
            if name and number >= 0:
                record = self._store.get(number)
                # Row numbers serve as ids in many files, and a conference's abstracts share a DOI.
                same_title = not (record.title and row.title) or letters(record.title) == letters(row.title)
                if not identifiers_differ(row, record) and (
                    same_title or (row.pmid and row.pmid == record.pmid)
                ):
                    return number
        titled = [(number, self._store.get(number)) for number in self._by_title.get(letters(row.title), ())]
        titled = [(number, record) for number, record in titled if not identifiers_differ(row, record)]
        for name in ("year", "abstract"):
            if len(titled) > 1:
                titled = [
                    pair
                    for pair in titled
                    if str(getattr(pair[1], name)).split() == str(getattr(row, name)).split()
                ]
        if titled:
            return titled[0][0] if len(titled) == 1 else None
        by_doi = int(self._store.numbers_of(names[2:])[0]) if row.doi else -1
        return by_doi if by_doi >= 0 and not identifiers_differ(row, self._store.get(by_doi)) else None

    @cached_property
    def _by_title(self) -> dict[bytes, list[int]]:
        numbers, titles = self._store.numbers(), defaultdict(list)
        for number, headline in zip(numbers.tolist(), self._store.headlines(numbers), strict=True):
            titles[letters(headline.title)].append(number)
        titles.pop(b"", None)
        return titles
