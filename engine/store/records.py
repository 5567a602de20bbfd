"""A project's records, as the rest of the engine reads them. Any thread may call."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.errors import NotFoundError
from engine.jobs import Job
from engine.lazy import cached_property
from engine.records import Headline, Record
from engine.store.cache import Arrays, cached
from engine.store.folder import Folder
from engine.store.records_schema import FAMILY, FIELDS, Database, decode

if TYPE_CHECKING:
    from engine.store.records_search import TextSearch

LATER_JOIN = "a later join"  # of two whole records, by a person or by a row that has the keys of both

_CHOSEN = "FROM json_each(?) AS chosen CROSS JOIN records r ON r.number = chosen.value"
_WITH_TEXT = f"{_CHOSEN} CROSS JOIN texts t ON t.number = r.text"
_JOURNAL = """t.journal || char(10) ||
    coalesce(json_extract(nullif(t.extra, ''), '$.journal_abbreviation'), '')"""
_RETRACTED = """t.types LIKE '%Retracted%' OR t.title GLOB 'RETRACTED*' OR t.title LIKE 'Retracted:%'
    OR t.title LIKE 'Retracted article%'"""
# A later copy from PubMed shows that a citation is back.
_DELETED = """EXISTS (
    SELECT 1 FROM deletions d JOIN sources s ON s.number = d.source WHERE d.pmid = t.pmid AND NOT s.removed
    AND NOT EXISTS (
        SELECT 1 FROM rows WHERE pmid = d.pmid AND source > d.source AND format = 'pubmed_xml'))"""
_PREFIX = re.compile(r"^(pmid:? ?|doi:? ?|https?://(dx\.)?doi\.org/|https?://pubmed\.ncbi\.nlm\.nih\.gov/)")


class Flags(NamedTuple):
    new: bool
    retracted: bool
    deleted: bool


class Origin(NamedTuple):
    """One of the rows that a record is made of."""

    row: int
    source: int
    name: str  # the source's
    place: str
    joined_by: str  # "" for the row that founded the record
    record: Record  # as it was read


class RecordStore:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._local = threading.local()
        self._held: tuple[str, Arrays] | None = None

    @property
    def db(self) -> Database:
        if not hasattr(self._local, "db"):
            self._local.db = Database(self.folder)
        return self._local.db

    @property
    def revision(self) -> str:
        """Changes whenever any process changes the live records or their text."""
        return self.db.one("SELECT token FROM revisions ORDER BY number DESC LIMIT 1") or "empty"

    @property
    def capacity(self) -> int:
        return self.db.next_number("records")

    def __len__(self) -> int:
        return len(self.numbers())

    def numbers(self) -> Numbers:
        return self._columns()["numbers"]

    def live(self) -> Array:
        return self._columns()["live"]

    def years(self) -> Array:
        """By record number, with 0 where the year is unknown."""
        return self._columns()["years"]

    def text_numbers(self) -> Array:
        """By record number. A record's text number changes when, and only when, its fields do."""
        return self._columns()["texts"]

    def get(self, number: int) -> Record:
        return decode(self._select(f"r.id, {FIELDS}", _WITH_TEXT, [number])[0])

    def headlines(self, numbers: Numbers | Sequence[int]) -> list[Headline]:
        return list(map(Headline._make, self._select("r.id, t.title, t.year", _WITH_TEXT, numbers)))

    def ids(self, numbers: Numbers | Sequence[int]) -> list[str]:
        return [row[0] for row in self._select("r.id", _CHOSEN, numbers)]

    def batches(
        self, numbers: Numbers | None = None, size: int = 2000
    ) -> Iterator[tuple[Numbers, list[Record]]]:
        numbers = self.numbers() if numbers is None else np.asarray(numbers)
        for start in range(0, len(numbers), size):
            part = numbers[start : start + size]
            yield part, list(map(decode, self._select(f"r.id, {FIELDS}", _WITH_TEXT, part)))

    def number_of(self, name: str) -> int:
        """The live record with this id, PMID or DOI."""
        number = int(self.numbers_of([name])[0])
        if number < 0:
            raise NotFoundError(f"No record has the id, PMID or DOI {name!r}.")
        return number

    def numbers_of(self, ids: Sequence[str]) -> Numbers:
        """For each id or alias, the live record that it now names, or -1."""
        found = self.db.many(
            "chosen.key, r.number, r.live",
            "FROM json_each(?) AS chosen CROSS JOIN records r ON r.id = chosen.value",
            json.dumps(list(ids)),
        )
        positions, known, live = np.array(found, np.int64).reshape(-1, 3).T
        numbers = np.full(len(ids), -1, np.int32)
        numbers[positions] = known
        doubtful = numbers < 0
        doubtful[positions[live == 0]] = True
        for position in np.flatnonzero(doubtful).tolist():
            number = int(numbers[position])
            numbers[position] = self._live_root(number if number >= 0 else self._by_alias(ids[position]))
        return numbers

    def flags(self, numbers: Numbers | Sequence[int]) -> list[Flags]:
        columns = f"r.number >= {self._first_new()}, {_RETRACTED}, {_DELETED}"
        return [Flags(*map(bool, row)) for row in self._select(columns, _WITH_TEXT, numbers)]

    def new(self) -> Numbers:
        """The records that arrived after the project had themes."""
        numbers = self.numbers()
        return numbers[np.searchsorted(numbers, self._first_new()) :]

    def sources(self, number: int) -> list[Origin]:
        rows = self.db.all(
            f"""{FAMILY} SELECT w.number, w.source, s.name, w.place,
                coalesce(w.joined_by, iif(w.record = ?1, '', ?2)), t.id, {FIELDS}
            FROM family CROSS JOIN rows w ON w.record = family.number JOIN sources s ON s.number = w.source
            JOIN texts t ON t.number = w.text WHERE NOT s.removed ORDER BY w.number""",
            *(int(number), LATER_JOIN),
        )
        return [Origin._make((*row[:5], decode(row[5:]))) for row in rows]

    def search(
        self,
        query: str | None,
        years: tuple[int | None, int | None] | None = None,
        journal: str | None = None,
        publication_type: str | None = None,
    ) -> tuple[Numbers, Array]:
        """Matching records and their scores, best first. Without a query, only the filters apply."""
        if query is not None:
            numbers, scores = self._search.find(query)
        else:
            numbers, scores = self.numbers(), np.zeros(len(self))
        if years:
            dated = self.years()[numbers]
            kept = (dated >= (years[0] or 1)) & (dated <= (years[1] or 9999))
            numbers, scores = numbers[kept], scores[kept]
        for column, wanted in ((_JOURNAL, journal), ("t.types", publication_type)):
            if wanted:
                wanted = wanted.strip().casefold()
                kept = np.array(
                    [wanted in row[0].casefold() for row in self._select(column, _WITH_TEXT, numbers)], bool
                )
                numbers, scores = numbers[kept], scores[kept]
        return numbers, scores

    def matching(self, query: str) -> Numbers:
        """As `search`, in no order. Ranking is most of the work when a query matches most records."""
        return self._search.find(query, ranked=False)[0]

    def prepare_search(self, job: Job | None = None) -> None:
        self._search.prepare(job or Job())

    @cached_property
    def _search(self) -> TextSearch:
        from engine.store.records_search import TextSearch

        return TextSearch(self)

    def _select(self, columns: str, tables: str, numbers: Numbers | Sequence[int]) -> list[list[Any]]:
        """A row for each number, in their order, which CROSS JOIN keeps."""
        wanted, rows = np.asarray(numbers, np.int64), []
        for start in range(0, len(wanted), 20_000):
            rows += self.db.many(columns, tables, json.dumps(wanted[start : start + 20_000].tolist()))
        if len(rows) != len(wanted):
            raise NotFoundError("The project has no record of that number.")
        return rows

    def _by_alias(self, name: str) -> int | None:
        name = name.encode(errors="replace").decode().strip()
        identifier = _PREFIX.sub("", name.lower()).rstrip("/")
        for column, value in (("pmid", identifier), ("doi", identifier), ("name", name)):
            sql = f"SELECT record FROM rows WHERE {column} = ? AND record IS NOT NULL ORDER BY number LIMIT 1"
            if (number := self.db.one(sql, value)) is not None:
                return number
        return None

    def _live_root(self, number: int | None) -> int:
        root = -1 if number is None else self.db.root(number)
        return root if self.db.one("SELECT live FROM records WHERE number = ?", root) else -1

    def _first_new(self) -> int:
        first = self.db.fact("first_new")
        return self.capacity if first is None else int(first)

    def _columns(self) -> Arrays:
        held, revision = self._held, self.revision
        if held is None or held[0] != revision:
            held = self._held = revision, cached(self.folder, "records", revision, self._read_columns)
        return held[1]

    def _read_columns(self) -> Arrays:
        packed = self.db.one(
            "SELECT group_concat((text << 17) + (live << 16) + coalesce(year, 0)) FROM records NOT INDEXED"
        )
        values = np.fromstring(packed or "", np.int64, sep=",")
        live = (values >> 16 & 1).astype(bool)
        return {
            "live": live,
            "numbers": np.flatnonzero(live).astype(np.int32),
            "years": (values & 32767).astype(np.int16),
            "texts": values >> 17,
        }
