"""Changes to records.sqlite: forming a record from its rows, and joining or parting records."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from engine.corpus.merging import best_of, differ_in_substance
from engine.corpus.schema import FAMILY, FIELDS, INSERT_TEXT, decode, encode
from engine.corpus.standing import followed_transaction
from engine.records import Record
from engine.sources.findings import Row
from engine.store.database import Database
from engine.store.folder import RECORDS, Folder

_CACHE_KILOBYTES = 65_536


class StoredRow(NamedTuple):
    number: int
    record: int  # the one that it was put in, which may since have been joined to another
    source: int
    text: int
    removed: bool
    row: Row


@contextmanager
def forming(folder: Folder, attached: Mapping[str, Path] | None = None) -> Iterator["Former"]:
    """One transaction: all of it is committed at the end, or none. It can read the `attached` files."""
    folder.require_writable()
    with closing(folder.connect(RECORDS)) as db:
        db.all(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        for name, path in (attached or {}).items():
            db.attach(name, path)
        with followed_transaction(db, folder.cache):
            yield Former(db)
            if db.connection.total_changes:
                db.all("INSERT INTO revisions (token) VALUES (?)", os.urandom(8).hex())


class Former:
    def __init__(self, db: Database) -> None:
        self.db = db

    def next_number(self, table: str) -> int:
        return self.db.one(f"SELECT coalesce(max(number) + 1, 0) FROM {table}")

    def fact(self, name: str) -> Any:
        return self.db.one("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: Any) -> None:
        if value is None:
            self.db.all("DELETE FROM facts WHERE name = ?", name)
        elif value != self.fact(name):
            self.db.all("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    def root(self, number: int) -> int:
        """The record that this one is now part of, or itself."""
        return self.db.one("SELECT coalesce(joined, number) FROM records WHERE number = ?", number)

    def rows(self, record: int) -> list[StoredRow]:
        found = self.db.all(
            f"""{FAMILY} SELECT w.number, w.record, w.source, w.text, coalesce(s.removed, 0),
                w.place, w.format, t.id, {FIELDS}
            FROM family CROSS JOIN rows w ON w.record = family.number JOIN texts t ON t.number = w.text
            LEFT JOIN sources s ON s.number = w.source ORDER BY w.number""",
            record,
        )
        return [StoredRow._make((*row[:5], Row(row[5], row[6], decode(row[7:])))) for row in found]

    def text(self, number: int) -> Record:
        return decode(self.db.all(f"SELECT t.id, {FIELDS} FROM texts t WHERE number = ?", number)[0])

    def found(self, row: int, source_name: str) -> int:
        """Make a record of one row. An id that another record has is qualified by the source."""
        db = self.db
        ((name, text),) = db.all("SELECT name, text FROM rows WHERE number = ?", row)
        stem = re.sub(r"\W+", "-", source_name.lstrip(".").partition(".")[0])[:40]
        number = self.next_number("records")
        choices = (name, f"{stem}:{name}", f"{stem}:{name}:{number}", f"{stem}:{name}:{number}:{row}")
        free = next(choice for choice in choices if not db.one("SELECT 1 FROM records WHERE id = ?", choice))
        insert = "INSERT INTO records SELECT ?, ?, number, year, 1, NULL FROM texts WHERE number = ?"
        db.all(insert, number, free, text)
        db.all("UPDATE rows SET record = ?, joined_by = NULL WHERE number = ?", number, row)
        return number

    def form(self, record: int, rows: list[StoredRow] | None = None) -> bool:
        """Bring a record in line with its rows, and say whether it changed in substance."""
        db = self.db
        standing = [stored for stored in rows or self.rows(record) if not stored.removed]
        ((shown, was_live),) = db.all("SELECT text, live FROM records WHERE number = ?", record)
        text = shown
        if len({stored.text for stored in standing}) == 1:
            text = standing[0].text
        elif standing:
            best, current = best_of([stored.row for stored in standing]), self.text(shown)
            if replace(best, id=current.id) != current:
                text = next((stored.text for stored in standing if stored.row.record == best), -1)
                if text < 0:
                    text = self.next_number("texts")
                    db.all(INSERT_TEXT, text, *encode(best))
        if (text, bool(standing)) != (shown, was_live):
            db.all(
                "UPDATE records SET text = ?1, year = (SELECT year FROM texts WHERE number = ?1), live = ?2 "
                "WHERE number = ?3",
                *(text, bool(standing), record),
            )
        return text != shown and differ_in_substance(self.text(text), self.text(shown))

    def link(self, one: int, other: int) -> None:
        """Note that the rules of matching make two records one."""
        self.db.all("INSERT OR IGNORE INTO links VALUES (?, ?)", *sorted((one, other)))

    def join(self, one: int, other: int) -> int:
        """Link two whole records and make them one at once. Returns the one that stays."""
        kept, gone = sorted((one, other))
        self.link(kept, gone)
        self.db.all("UPDATE records SET joined = ?1, live = 0 WHERE ?2 = number OR ?2 = joined", kept, gone)
        self.form(kept)
        return kept

    def regroup(self, wholes: dict[int, int]) -> None:
        """Make each of these records part of its whole, and every other record a whole itself."""
        before = dict(self.db.all("SELECT number, joined FROM records WHERE joined IS NOT NULL"))
        moved = [part for part in before.keys() | wholes.keys() if before.get(part) != wholes.get(part)]
        update = "UPDATE records SET joined = ?, live = 0 WHERE number = ?"
        self.db.each(update, [(wholes.get(part), part) for part in moved])
        touched = {record for part in moved for record in (part, before.get(part), wholes.get(part))}
        for record in sorted(record for record in touched if record is not None and record not in wholes):
            self.form(record)

    def detach(self, row: int) -> None:
        """Give a row, with its exact copies, a record of its own that stays linked to the old one."""
        sql = (
            "SELECT record, text, s.name FROM rows w JOIN sources s ON s.number = w.source WHERE w.number = ?"
        )
        ((home, text, source_name),) = self.db.all(sql, row)
        first_copy = self.db.one("SELECT min(number) FROM rows WHERE record = ? AND text = ?", home, text)
        own = self.found(row, source_name)
        if first_copy == row:  # otherwise it is itself only a copy of one that stays
            self.db.all("UPDATE rows SET record = ? WHERE record = ? AND text = ?", own, home, text)
        self.link(home, own)
        self.form(self.root(home))

    def set_removed(self, source: int, removed: bool) -> None:
        db = self.db
        db.all("UPDATE sources SET removed = ? WHERE number = ?", removed, source)
        sql = "SELECT first_row, first_row + row_count - 1 FROM sources WHERE number = ?"
        ((first, last),) = db.all(sql, source)
        self.form_all(first, last, live=not removed)

    def form_all(self, first: int, last: int, *, live: bool) -> None:
        """Form the records of a span of rows. Most show their only row, and those are done in bulk."""
        own = "SELECT record FROM rows WHERE number BETWEEN ?1 AND ?2"
        alone = """r.joined IS NULL AND NOT EXISTS (SELECT 1 FROM records o WHERE o.joined = r.number)
            AND (SELECT count(*) FROM rows w WHERE w.record = r.number) = 1"""
        self.db.all(
            f"UPDATE records SET live = ?3 WHERE number IN "
            f"(SELECT r.number FROM records r WHERE r.number IN ({own}) AND {alone})",
            *(first, last, live),
        )
        others = f"SELECT DISTINCT coalesce(joined, number) FROM records r WHERE number IN ({own})"
        for (record,) in self.db.all(f"{others} AND NOT ({alone})", first, last):
            self.form(record)
