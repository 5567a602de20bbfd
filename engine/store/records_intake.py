"""An import: rows are stored first, unseen, and then all become records in one transaction.

Readers wait for a writer, so the long part commits as it goes. What a killed import leaves is swept up by
the next.
"""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from engine.jobs import Job
from engine.sources.findings import Row
from engine.sources.matching import (
    CITATION,
    CONTENT,
    OWN_ID,
    contradiction,
    keys,
    same_by,
)
from engine.sources.merging import is_from_pubmed
from engine.store.records_schema import INSERT_TEXT, encode
from engine.store.records_writer import StoredRow, Writer

_COMMIT_SECONDS = 1.0
_CANDIDATES = 20  # for each key. A conference may give one DOI to hundreds of abstracts.
_EARLIER = "EXISTS (SELECT 1 FROM rows e WHERE {} AND e.number < w.number)"
_SHARED_KEYS = (
    "e.pmid = w.pmid",
    "e.doi = w.doi AND e.title_key = w.title_key",
    "e.doi = w.doi",
    "e.name = w.name AND e.title_key = w.title_key",
    "e.citation_key = w.citation_key",
)
_RIVALS = " UNION ALL ".join(
    f"""SELECT * FROM (SELECT DISTINCT e.record FROM rows w JOIN rows e ON {shared}
    WHERE w.number = ?1 AND +e.record IS NOT NULL LIMIT {_CANDIDATES})"""
    for shared in _SHARED_KEYS
)


@dataclass
class Outcome:
    added: int = 0
    updated: int = 0


class Intake:
    def __init__(self, writer: Writer, job: Job) -> None:
        self._writer, self._db, self._job = writer, writer.db, job
        self.sweep()
        # A row starts with the number of its text, which lets records be made without a lookup.
        self._next = max(self._db.next_number("texts"), self._db.next_number("rows"))
        self._next_source = max(1, self._db.next_number("sources"))
        self._spans: dict[int, range] = {}
        self._committed = time.monotonic()

    def sweep(self) -> None:
        self._db.all("DELETE FROM texts WHERE number IN (SELECT text FROM rows WHERE record IS NULL)")
        self._db.all("DELETE FROM rows WHERE record IS NULL")

    def store(self, batches: Iterable[Sequence[Row]]) -> int:
        """Store one source's rows, and return its number."""
        source, first = self._next_source, self._next
        self._next_source += 1
        for batch in batches:
            texts, rows = [], []
            for number, (place, kind, record) in enumerate(batch, self._next):
                texts.append((number, *encode(record)))
                rows.append(
                    (number, source, place, kind, *keys(record), record.pmid or None, record.doi or None)
                )
            self._db.connection.executemany(INSERT_TEXT, texts)
            self._db.connection.executemany(
                "INSERT INTO rows VALUES (?1, ?2, ?3, ?4, ?1, NULL, NULL, ?5, ?6, ?7, ?8, ?9)", rows
            )
            self._next += len(batch)
            if time.monotonic() > self._committed + _COMMIT_SECONDS:
                self._writer.commit()
                self._writer.begin()
                self._committed = time.monotonic()
        self._spans[source] = range(first, self._next)
        return source

    def settle(self, source: int, name: str) -> Outcome:
        """Put each of a source's rows into a record: its own, or that of the paper which it repeats."""
        db, span = self._db, self._spans[source]
        first_record, outcome = db.next_number("records"), Outcome()
        self._job.report("Finding duplicates", 0, len(span))
        if not first_record and span:
            self._writer.found(span.start, name)  # SQLite would count from 1
        # Most rows share no key with an earlier one, and those are done in bulk.
        unique = " AND NOT ".join(_EARLIER.format(shared) for shared in _SHARED_KEYS)
        db.all(
            f"""INSERT OR IGNORE INTO records (id, text, year, live) SELECT w.name, w.text, t.year, 1
            FROM rows w NOT INDEXED CROSS JOIN texts t ON t.number = w.text
            WHERE w.number >= ? AND w.number < ? AND w.record IS NULL AND NOT {unique} ORDER BY w.number""",
            *(span.start, span.stop),
        )
        db.all(
            "UPDATE rows SET record = r.number FROM records r WHERE r.number >= ? AND rows.number = r.text",
            first_record,
        )
        self._writer.changed |= db.next_number("records") > first_record
        waiting = "SELECT number FROM rows WHERE record IS NULL AND number < ? ORDER BY number LIMIT 500"
        while rows := db.all(waiting, span.stop):
            self._job.report("Finding duplicates", rows[0][0] - span.start, len(span))
            for (row,) in rows:
                self._place(row, source, name, first_record, outcome)
        outcome.added += db.one("SELECT count(*) FROM records WHERE number >= ? AND live", first_record)
        return outcome

    def describe(
        self, source: int, name: str, digest: str, report: dict[str, Any], deleted: Sequence[str]
    ) -> None:
        self._db.all(
            "INSERT INTO sources VALUES (?, ?, ?, ?, 0, ?)",
            source,
            name,
            digest,
            time.time(),
            json.dumps(report),
        )
        self._db.all(
            "INSERT OR IGNORE INTO deletions SELECT value, ? FROM json_each(?)", source, json.dumps(deleted)
        )

    def _place(self, number: int, source: int, name: str, first_record: int, outcome: Outcome) -> None:
        db, writer = self._db, self._writer
        ((place, kind),) = db.all("SELECT place, format FROM rows WHERE number = ?", number)
        row = Row(place, kind, writer.text(number))
        rivals = dict.fromkeys(db.root(record) for (record,) in db.all(_RIVALS, number))
        families = {record: writer.rows(record) for record in rivals}
        matches = [(record, rule) for record, rows in families.items() if (rule := _rule(row, source, rows))]
        if not matches:
            writer.found(number, name)
            return
        # After a split, a row goes where its exact copy went.
        matches.sort(key=lambda match: all(known.row.record != row.record for known in families[match[0]]))
        (record, rule), *others = matches
        rows, text = families[record], number
        if copy := next((known for known in rows if known.row.record == row.record), None):
            db.all("DELETE FROM texts WHERE number = ?", number)
            text = copy.text
        # It stays with the row that it repeats, should an earlier join be undone.
        home = (
            copy or next((known for known in rows if same_by(row.record, known.row.record)), rows[0])
        ).record
        db.all(
            "UPDATE rows SET record = ?, joined_by = ?, text = ? WHERE number = ?", home, rule, text, number
        )
        was_live = not all(known.removed for known in rows)
        changed = writer.form(record, [*rows, StoredRow(number, home, source, text, False, row)])
        outcome.added += not was_live
        outcome.updated += was_live and changed and record < first_record
        # The row may show that two records are one: it has this one's PMID and that one's DOI.
        for other, _ in () if copy else others:
            linked = same_by(writer.shown(record), writer.shown(other)) not in ("", OWN_ID, CONTENT)
            if linked and not writer.is_apart(record, other):
                record, other = sorted((record, other))
                writer.join(record, other)


def _rule(row: Row, source: int, family: Sequence[StoredRow]) -> str:
    """The rule by which a row belongs to the record that these rows form, or ""."""
    record = row.record
    known = [stored for stored in family if not stored.removed] or family
    if is_from_pubmed(row) and any(is_from_pubmed(k.row) and k.row.record.pmid == record.pmid for k in known):
        return "PMID"  # a new version, in which even the DOI may be corrected
    copies = [stored for stored in known if stored.row.record == record]
    for field in ("pmid", "doi"):
        own, theirs = getattr(record, field), {getattr(stored.row.record, field) for stored in known} - {""}
        if own and theirs and own not in theirs:
            return ""
    rule = next(filter(None, (same_by(record, stored.row.record) for stored in copies or known)), "")
    # A row that says little must not link two papers that say more, and differ. Nor does a file
    # hold a new version of its own row.
    rivals = [stored for stored in known if rule == CITATION or (rule == OWN_ID and stored.source == source)]
    if not copies and any(contradiction(record, stored.row.record) for stored in rivals):
        return ""
    # Two lines of one file that say only "Reply" are two papers. In another file they are those two again.
    if rule == CONTENT and not record.abstract and any(stored.source == source for stored in copies):
        return ""
    return rule
