"""Changes to the records, one writer at a time: forming a record from its rows, joining and splitting."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from engine.errors import BusyError, NotFoundError, ThematicError
from engine.records import Record
from engine.sources.findings import Row
from engine.sources.merging import best_of, differ_in_substance
from engine.store.folder import Folder
from engine.store.records_schema import FAMILY, FIELDS, INSERT_TEXT, Database, decode, encode

_WAIT_SECONDS = 2


class StoredRow(NamedTuple):
    number: int
    record: int  # the one that it was put in, which may since have been joined to another
    source: int
    text: int
    removed: bool
    row: Row


@contextmanager
def writing(folder: Folder) -> Iterator["Writer"]:
    """A transaction. Whatever it has not committed by the end is committed then, or dropped on an error."""
    from filelock import FileLock, Timeout

    folder.require_writable()
    try:
        with FileLock(folder.path / "records.lock", timeout=_WAIT_SECONDS):
            writer = Writer(Database(folder))
            with writer.db.explained():
                try:
                    writer.begin()
                    yield writer
                    writer.commit()
                finally:
                    writer.db.connection.close()
    except Timeout:
        raise BusyError(f"{folder.path}: an import is under way. Try again when it has ended.") from None


class Writer:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.changed = False
        db.all("PRAGMA cache_size = -16384")

    def begin(self) -> None:
        self.db.all("BEGIN IMMEDIATE")

    def commit(self) -> None:
        if self.changed:
            self.db.revise()
        self.changed = False
        self.db.all("COMMIT")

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

    def shown(self, record: int) -> Record:
        return self.text(self.db.one("SELECT text FROM records WHERE number = ?", record))

    def found(self, row: int, source_name: str) -> int:
        """Make a record of one row. An id that another record has is qualified by the source."""
        db = self.db
        ((name, text),) = db.all("SELECT name, text FROM rows WHERE number = ?", row)
        stem = re.sub(r"\W+", "-", source_name.lstrip(".").partition(".")[0])[:40]
        number = db.next_number("records")
        choices = (name, f"{stem}:{name}", f"{stem}:{name}:{number}", f"{stem}:{name}:{number}:{row}")
        free = next(choice for choice in choices if not db.one("SELECT 1 FROM records WHERE id = ?", choice))
        db.all(
            "INSERT INTO records SELECT ?, ?, number, year, 1, NULL FROM texts WHERE number = ?",
            number,
            free,
            text,
        )
        db.all("UPDATE rows SET record = ?, joined_by = NULL WHERE number = ?", number, row)
        self.changed = True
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
                    text = db.next_number("texts")
                    db.all(INSERT_TEXT, text, *encode(best))
        if (text, bool(standing)) != (shown, was_live):
            db.all(
                "UPDATE records SET text = ?1, year = (SELECT year FROM texts WHERE number = ?1), live = ?2 "
                "WHERE number = ?3",
                *(text, bool(standing), record),
            )
            self.changed = True
        return text != shown and differ_in_substance(self.text(text), self.text(shown))

    def join(self, kept: int, other: int) -> None:
        self.db.all("UPDATE records SET joined = ?, live = 0 WHERE number = ?", kept, other)
        self.changed = True
        self.form(kept)

    def unjoin(self, other: int) -> None:
        kept = self.db.root(other)
        self.db.all("UPDATE records SET joined = NULL WHERE number = ?", other)
        self.form(kept)
        self.form(other)

    def split(self, record: int, row: int) -> int:
        """Take a row out of a record, with its exact copies, and return the record that it is now in."""
        rows = {stored.number: stored for stored in self.rows(record)}
        if row not in rows:
            raise NotFoundError(f"That record has no row {row}.")
        ((home, joined_by),) = self.db.all("SELECT record, joined_by FROM rows WHERE number = ?", row)
        if home != record:
            self.unjoin(home)
        elif not joined_by:
            raise ThematicError(f"Row {row} is the one that the record was made from. Split off another.")
        else:
            home = self.found(row, self.db.one("SELECT name FROM sources WHERE number = ?", rows[row].source))
            same = [number for number, stored in rows.items() if stored.text == rows[row].text]
            # Unless the row is itself only a copy of one that stays.
            for number in same if same[0] == row else ():
                self.db.all("UPDATE rows SET record = ? WHERE number = ?", home, number)
            self.form(record)
        self.set_apart(record, home, True)
        return home

    def set_apart(self, one: int, other: int, apart: bool) -> None:
        sql = (
            "INSERT OR IGNORE INTO apart VALUES (?, ?)"
            if apart
            else "DELETE FROM apart WHERE low = ? AND high = ?"
        )
        self.db.all(sql, *sorted((one, other)))

    def is_apart(self, one: int, other: int) -> bool:
        return bool(self.db.one("SELECT 1 FROM apart WHERE low = ? AND high = ?", *sorted((one, other))))

    def set_removed(self, source: int, removed: bool) -> None:
        self.db.all("UPDATE sources SET removed = ? WHERE number = ?", removed, source)
        for (record,) in self.db.all(
            "SELECT DISTINCT record FROM rows WHERE source = ? AND record IS NOT NULL", source
        ):
            self.form(self.db.root(record))
