"""A project's records, as they stood at one moment. Any thread or process may read them."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus import keys
from engine.corpus.schema import FAMILY, FIELDS, FIRST_NEW, decode
from engine.corpus.sources import SourceRows, read_rows, read_sources
from engine.corpus.standing import standing, stored_revision
from engine.errors import NotFoundError
from engine.records import Headline, Record
from engine.store.database import Database
from engine.store.folder import Folder

LATER_JOIN = "a later join"  # of two whole records, by a person or by a row that has the keys of both

_STEP = 20_000
# Each chosen value holds a record's number, and above it that of the text which it showed at this moment.
_RECORDS = "FROM json_each(?) AS chosen CROSS JOIN records r ON r.number = chosen.value & 4294967295"
_WITH_TEXTS = f"{_RECORDS} CROSS JOIN texts t ON t.number = chosen.value >> 32"
_RETRACTED = """t.types LIKE '%Retracted%' OR t.title GLOB 'RETRACTED*' OR t.title LIKE 'Retracted:%'
    OR t.title LIKE 'Retracted article%'"""
# A later copy from PubMed shows that a citation is back.
_DELETED = """EXISTS (
    SELECT 1 FROM deletions d JOIN sources s ON s.number = d.source WHERE d.pmid = t.pmid AND NOT s.removed
    AND NOT EXISTS (
        SELECT 1 FROM rows WHERE pmid = d.pmid AND source > d.source AND format = 'pubmed_xml'))"""
_FIRST_WORDS = 200  # characters of its text that stand for a record with no title
_SHOWN_TITLE = f"CASE t.title WHEN '' THEN substr(t.abstract, 1, {_FIRST_WORDS}) ELSE t.title END"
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


class Corpus:
    """Texts never change, so the arrays that say which text each record shows are the whole moment."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.cache, db = folder, folder.cache, folder.reader
        with db.transaction(writing=False):
            self.revision = stored_revision(db)
            columns = standing(db, self.cache, self.revision)
            self.all_sources = read_sources(db)
            first_new = db.one("SELECT value FROM facts WHERE name = ?", FIRST_NEW)
        self.numbers: Numbers = columns["numbers"]  # of the live records, ascending
        # The next four are by record number.
        self.live: Array = columns["live"]
        self.years: Array = columns["years"]  # 0 where it is unknown
        self.texts: Array = columns["texts"]  # it changes when, and only when, the record's fields do
        self.roots: Numbers = columns["roots"]  # the live record that each is or is part of, or -1
        self.capacity = len(self.live)
        self.sources = tuple(source for source in self.all_sources if not source.removed)
        self._first_new = self.capacity if first_new is None else int(first_new)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "cache"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, cache=state["folder"].cache)

    @property
    def db(self) -> Database:
        return self.folder.reader

    @property
    def new(self) -> Numbers:
        """The records that arrived after the project had themes."""
        return self.numbers[np.searchsorted(self.numbers, self._first_new) :]

    @property
    def parts(self) -> Array:
        """By record number, how many whole records are joined in each."""
        return self.cache.value(
            "parts", self.revision, lambda: np.bincount(self.roots[self.roots >= 0], minlength=self.capacity)
        )

    def descends_from(self, revision: str) -> bool:
        """Whether this copy was once at that revision. One that went its own way numbers texts otherwise."""
        return revision == "empty" or bool(self.db.one("SELECT 1 FROM revisions WHERE token = ?", revision))

    def get(self, number: int) -> Record:
        return decode(self.select(f"r.id, {FIELDS}", [number])[0])

    def headlines(self, numbers: Numbers | Sequence[int]) -> list[Headline]:
        """A record without a title is listed by its first words."""
        return list(map(Headline._make, self.select(f"r.id, {_SHOWN_TITLE}, t.year", numbers)))

    def ids(self, numbers: Numbers | Sequence[int]) -> list[str]:
        return [row[0] for row in self._each("r.id", _RECORDS, self._checked(numbers))]

    def batches(
        self, numbers: Numbers | None = None, size: int = 2000
    ) -> Iterator[tuple[Numbers, list[Record]]]:
        numbers = self.numbers if numbers is None else np.asarray(numbers)
        for start in range(0, len(numbers), size):
            part = numbers[start : start + size]
            yield part, list(map(decode, self.select(f"r.id, {FIELDS}", part)))

    def select(self, columns: str, numbers: Numbers | Sequence[int]) -> list[list[Any]]:
        """SQL columns of `records r` and `texts t`: a row for each number, in their order."""
        wanted = self._checked(numbers)
        return self._each(columns, _WITH_TEXTS, self.texts[wanted] << 32 | wanted)

    def number_of(self, name: str) -> int:
        """The live record with this id, PMID or DOI."""
        number = int(self.numbers_of([name])[0])
        if number < 0:
            raise NotFoundError(f"No record has the id, PMID or DOI {name!r}.")
        return number

    def numbers_of(self, ids: Sequence[str]) -> Numbers:
        """For each id or alias, the live record that it now names, or -1."""
        tables = "FROM json_each(?) AS chosen CROSS JOIN records r ON r.id = chosen.value"
        found = self.db.many("chosen.key, r.number", tables, json.dumps(list(ids)))
        places, known = np.array(found, np.int64).reshape(-1, 2).T
        numbers = np.full(len(ids), -1, np.int32)
        numbers[places] = known
        for place in np.flatnonzero(numbers < 0).tolist():
            numbers[place] = self._by_alias(ids[place])
        return self._live_roots(numbers)

    def keys(self, numbers: Numbers | Sequence[int]) -> list[str]:
        """What events name these records by. A record can have several, so compare them by `resolve`."""
        return keys.keys_of(self.db, self.all_sources, self._checked(numbers))

    def resolve(self, record_keys: Sequence[str]) -> Numbers:
        """For each key, the live record that it now names, or -1."""
        rows = keys.rows_of(self.db, self.all_sources, record_keys)
        return self._live_roots(keys.homes_of(self.db, rows))

    def flags(self, numbers: Numbers | Sequence[int]) -> list[Flags]:
        columns = f"r.number >= {self._first_new}, {_RETRACTED}, {_DELETED}"
        return [Flags(*map(bool, row)) for row in self.select(columns, numbers)]

    def origins(self, number: int) -> list[Origin]:
        rows = self.db.all(
            f"""{FAMILY} SELECT w.number, w.source, s.name, w.place,
                coalesce(w.joined_by, CASE w.record WHEN ?1 THEN '' ELSE ?2 END), t.id, {FIELDS}
            FROM family CROSS JOIN rows w ON w.record = family.number JOIN sources s ON s.number = w.source
            JOIN texts t ON t.number = w.text WHERE NOT s.removed ORDER BY w.number""",
            *(int(number), LATER_JOIN),
        )
        return [Origin._make((*row[:5], decode(row[5:]))) for row in rows]

    def rows(self) -> SourceRows:
        return self.cache.value("rows", self.revision, lambda: read_rows(self.db, self.sources, self.roots))

    def _checked(self, numbers: Numbers | Sequence[int]) -> Array:
        wanted = np.asarray(numbers, np.int64)
        if len(wanted) and not 0 <= wanted.min() <= wanted.max() < self.capacity:
            raise NotFoundError("The project has no record of that number.")
        return wanted

    def _each(self, columns: str, tables: str, values: Array) -> list[list[Any]]:
        """CROSS JOIN keeps the order of the values."""
        parts = (values[start : start + _STEP].tolist() for start in range(0, len(values), _STEP))
        return [row for part in parts for row in self.db.many(columns, tables, json.dumps(part))]

    def _by_alias(self, name: str) -> int:
        name = name.encode(errors="replace").decode().strip()
        identifier = _PREFIX.sub("", name.lower()).rstrip("/")
        for column, value in (("pmid", identifier), ("doi", identifier), ("name", name)):
            sql = f"SELECT record FROM rows WHERE {column} = ? ORDER BY number LIMIT 1"
            if (number := self.db.one(sql, value)) is not None:
                return number
        return -1

    def _live_roots(self, numbers: Numbers) -> Numbers:
        known = (numbers >= 0) & (numbers < self.capacity)
        roots = np.full(len(numbers), -1, np.int32)
        roots[known] = self.roots[numbers[known]]
        return roots
