"""Finding the project's record for a row of someone's file."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.corpus.corpus import Corpus
from engine.corpus.matching.citation import letters
from engine.corpus.matching.pairs import identifiers_differ
from engine.errors import InputError
from engine.records import Record
from engine.review.exchange import KEY_COLUMN
from engine.review.searches import searches
from engine.review.seen import Seen
from engine.review.tables import FIRST_WORDS
from engine.sources.findings import Row
from engine.sources.reading import Reading

_HEADERS = ("", "doi", "pmid", "title", "id")
_DOI = re.compile(r"10\.\d{4,}/[^\s,;\"]+")
_PMID = re.compile(r"(?:pmid:? ?|https?://pubmed\S+?/)?(\d{1,9})/?", re.IGNORECASE)


class Known(NamedTuple):
    """A paper that the searches ought to have found."""

    paper: str  # as the list gives it
    id: str  # of its record; empty if it is missing
    searches: list[str]


class LooseReading(Reading):
    def fault_in(self, record: Record) -> str:
        return ""  # a row needs no text, only something to be matched by


class Finder:
    """By key, PMID or DOI; by id if the text agrees; or by a title that only one record has."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def number(self, row: Record) -> int | None:
        key = row.extra.get(KEY_COLUMN)
        if key and (number := int(self._corpus.resolve([key])[0])) >= 0:
            return number
        doi = row.doi and f"doi:{row.doi}"
        for name in (row.pmid and f"pmid:{row.pmid}", row.id, doi):
            for number, record in self._named(name, row):
                # Row numbers serve as ids in many files, and a conference's abstracts share a DOI.
                if (row.pmid and row.pmid == record.pmid) or _reads_alike(row, record):
                    return number
        titled = self._possible(self._by_title.get(_heading(row), []), row)
        found = [pair for pair in titled if _reads_alike(row, pair[1])] or self._named(doi, row)
        if len(found) > 1:
            found = [(number, record) for number, record in found if record.year == row.year] or found
        if len(found) > 1:
            found = [pair for pair in found if letters(pair[1].abstract) == letters(row.abstract)]
        return found[0][0] if len(found) == 1 else None

    def _named(self, name: str, row: Record) -> list[tuple[int, Record]]:
        return self._possible(self._corpus.numbers_of([name]).tolist(), row) if name else []

    def _possible(self, numbers: list[int], row: Record) -> list[tuple[int, Record]]:
        records = ((number, self._corpus.get(number)) for number in numbers if number >= 0)
        return [(number, record) for number, record in records if not identifiers_differ(row, record)]

    @cached_property
    def _by_title(self) -> dict[bytes, list[int]]:
        numbers, titles = self._corpus.numbers, defaultdict(list)
        rows = self._corpus.select(f"t.title, substr(t.abstract, 1, {FIRST_WORDS})", numbers)
        for number, (title, opening) in zip(numbers.tolist(), rows, strict=True):
            titles[letters(title or opening)].append(number)
        titles.pop(b"", None)
        return titles


def known_papers(seen: Seen, path: Path) -> list[Known]:
    """Check a list of papers against the searches. It is an export, or lines of DOIs, PMIDs or titles."""
    finder, rows, found = Finder(seen.corpus), seen.corpus.rows(), []
    described = searches(seen)
    for paper in _papers(path):
        number = finder.number(paper)
        sources = set(rows.sources[rows.records == number].tolist())
        names = [each.name for each in described if sources & {source.number for source in each.sources}]
        record_id = "" if number is None else seen.corpus.ids(np.array([number]))[0]
        found.append(Known(paper.title or paper.doi or paper.pmid or paper.id, record_id, names))
    return found


def rows_of(path: Path, column: str) -> tuple[Reading, list[Row]]:
    """A header is known by its title column. In a table of ids alone, `column` stands in for that."""
    reading = LooseReading(path)
    try:
        return reading, list(reading)
    except InputError as error:
        reading = LooseReading(path, {"title": column})
        try:
            rows = list(reading)
        except InputError:
            raise error from None
    for row in rows:
        row.record.extra[column], row.record.title = row.record.title, ""
    return reading, rows


def _papers(path: Path) -> list[Record]:
    with suppress(InputError):
        papers = [row.record for row in LooseReading(path)]
        if any(paper.title or paper.doi or paper.pmid for paper in papers):
            return papers
    try:
        lines = [line.strip(' ",;\t') for line in path.read_text("utf-8-sig").splitlines()]
    except OSError as error:
        raise InputError(str(path), error.strerror or "it cannot be read") from None
    except UnicodeDecodeError:
        raise InputError(str(path), "it is neither an export nor a list in UTF-8 text") from None
    if not (papers := [_paper(line) for line in lines if line.lower() not in _HEADERS]):
        raise InputError(str(path), "it lists no paper")
    return papers


def _paper(line: str) -> Record:
    if doi := _DOI.search(line):
        return Record(doi=doi[0].rstrip(".").lower())
    pmid = _PMID.fullmatch(line)
    return Record(pmid=pmid[1]) if pmid else Record(title=line)


def _heading(record: Record) -> bytes:
    return letters(record.title or record.abstract[:FIRST_WORDS])


def _reads_alike(row: Record, record: Record) -> bool:
    """Whether nothing in their text tells them apart."""
    if _heading(row) and _heading(row) != _heading(record):
        return False
    if record.authors or record.journal or record.doi or record.pmid:
        return True
    # Answers to one question share a title, so a record that is no paper is known only by its text.
    if row.abstract and record.abstract:
        return letters(row.abstract) == letters(record.abstract)
    return KEY_COLUMN not in row.extra or bool(record.year and record.year == row.year)
