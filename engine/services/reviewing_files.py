"""Decisions from a file, matched to a project's records."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import InputError, ThematicError
from engine.lazy import cached_property
from engine.records import Record
from engine.review import exchange
from engine.review.decisions import ABSTRACT, NOTE, TAGS, TEAM, Verdict, checked_name, checked_text
from engine.review.exchange import Statement
from engine.review.ledger import Entry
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
    unmatched: list[str] = field(default_factory=list)  # the places of such rows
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
    store, ledger = reviewing.project.records, reviewing.ledger
    found, report = _read(store, path, column)
    if reviewer and len(names := {said.reviewer for _, said in found} - {None}) > 1:
        raise InputError(str(path), f"it has the decisions of {len(names)} reviewers: one name will not do")
    # Where rows that are one record here disagree, the most inclusive comes first and holds.
    found.sort(key=lambda pair: Verdict(pair[1].decision).code)
    entries: dict[tuple[str, str, int], Entry] = {}
    for (number, said), record in zip(found, store.ids([number for number, _ in found]), strict=True):
        name = reviewer or said.reviewer or reviewing.reviewer
        name, topic = TEAM if name == exchange.SETTLED else checked_name(name), said.stage or stage
        before, made = ledger.remarks(name, number), partial(ledger.overriding, name, [number], [record])
        if said.decision:
            earlier = entries.get((name, topic, number))
            old = earlier.verdict if earlier else before.verdicts.get(topic)
            if old and old.decision == said.decision:
                report.unchanged += 1
            elif old and (earlier or not (replace or old.bulk)):
                report.kept += 1
            else:
                report.added += 1
                # A record that has been spoken of here needs an entry later than that.
                time = 0.0 if ledger.has_history(name, topic, number) else said.time
                details = {"reason": said.reason, "bulk": said.bulk and not old, "time": time}
                entries[name, topic, number] = made(topic, said.decision, **details)
        note, tags = (
            entries[name, kind, number].value if (name, kind, number) in entries else getattr(before, kind)
            for kind in (NOTE, TAGS)
        )
        if " ".join(said.note.split()) not in " ".join(note.split()):
            entries[name, NOTE, number] = made(NOTE, checked_text(NOTE, f"{note}\n{said.note}"))
        if not set(said.tags) <= set(tags):
            entries[name, TAGS, number] = made(TAGS, list(dict.fromkeys((*tags, *said.tags))))
    report.reviewers = sorted({entry.reviewer or exchange.SETTLED for entry in entries.values()})
    if entries:
        reviewing.log(list(entries.values()), f"import the decisions of {path.name}")
    return report


def _read(store: RecordStore, path: Path, column: str | None) -> tuple[list[tuple[int, Statement]], Imported]:
    reading, rows = _rows(path, column or "decision")
    statements = exchange.reader_of([row.record for row in rows], path.name, column)
    if statements is None:
        cause = f"no column '{column}' has decisions" if column else "no decisions were recognised in it"
        raise InputError(str(path), f"{cause}. Name the column that holds them with --column.")
    report = Imported(rejected=list(map(str, (*reading.findings.rejected, *reading.findings.truncated))))
    finder, found = _Finder(store), []
    for row in rows:
        try:
            listed = [said for said in statements(row.record) if said.decision or said.note or said.tags]
        except ThematicError as error:
            raise InputError(str(path), f"{error} Nothing was imported.", row.place) from None
        report.read += sum(bool(said.decision) for said in listed)
        if listed and (number := finder.number(row.record)) is not None:
            found += [(number, said) for said in listed]
        elif listed:
            report.unmatched.append(row.place)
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
        doi, title = row.doi and f"doi:{row.doi}", letters(row.title)
        for name in (row.id, row.pmid and f"pmid:{row.pmid}", doi):
            for number, record in self._named(name, row):
                # Row numbers serve as ids in many files, and a conference's abstracts share a DOI.
                same_title = not (title and record.title) or letters(record.title) == title
                if same_title or (row.pmid and row.pmid == record.pmid):
                    return number
        found = self._possible(self._by_title.get(title, []), row) or self._named(doi, row)
        if len(found) > 1:
            found = [(number, record) for number, record in found if record.year == row.year] or found
        if len(found) > 1:
            found = [pair for pair in found if letters(pair[1].abstract) == letters(row.abstract)]
        return found[0][0] if len(found) == 1 else None

    def _named(self, name: str, row: Record) -> list[tuple[int, Record]]:
        return self._possible(self._store.numbers_of([name]).tolist(), row) if name else []

    def _possible(self, numbers: list[int], row: Record) -> list[tuple[int, Record]]:
        records = ((number, self._store.get(number)) for number in numbers if number >= 0)
        return [(number, record) for number, record in records if not identifiers_differ(row, record)]

    @cached_property
    def _by_title(self) -> dict[bytes, list[int]]:
        numbers, titles = self._store.numbers(), defaultdict(list)
        for number, headline in zip(numbers.tolist(), self._store.headlines(numbers), strict=True):
            titles[letters(headline.title)].append(number)
        titles.pop(b"", None)
        return titles
