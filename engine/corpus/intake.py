"""Putting each row of a new source into a record: its own, or that of the paper which it repeats."""

from collections.abc import Sequence

from engine.corpus.editions import EDITION, earlier_rows
from engine.corpus.forming import Former, StoredRow
from engine.corpus.keys import is_distinctive
from engine.corpus.sources import Source
from engine.jobs import Job
from engine.sources.findings import Row
from engine.sources.matching import CITATION, CONTENT, OWN_ID, contradiction, same_by
from engine.sources.merging import is_from_pubmed

SAME_SOURCE = "the same source again"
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


def settle(
    former: Former, source: Source, earlier: Sequence[Source], job: Job, *, is_bare: bool
) -> tuple[int, int]:
    """Returns how many records were added, and how many that were there have changed."""
    intake = _Intake(former, source, job, is_bare)
    if twins := [each for each in earlier if each.key == source.key]:
        intake.repeat(twins[0])
    else:
        intake.place_all(earlier_rows(former.db, source, earlier) if is_bare else {})
    new = former.db.one("SELECT count(*) FROM records WHERE number >= ? AND live", intake.first_record)
    return new + intake.revived, intake.updated


class _Intake:
    def __init__(self, former: Former, source: Source, job: Job, is_bare: bool) -> None:
        self._former, self._db, self._source, self._job = former, former.db, source, job
        self._is_bare = is_bare
        self.first_record = former.next_number("records")
        self.revived = self.updated = 0

    def repeat(self, twin: Source) -> None:
        """Each row goes where it went before. Only a record that has changed since is formed again."""
        db, span = self._db, (self._source.rows.start, self._source.rows.stop)
        earlier = "FROM rows e WHERE e.number = rows.number - ?3"
        db.all(
            f"""UPDATE rows SET record = (SELECT record {earlier}), text = (SELECT text {earlier}),
                joined_by = ?4 WHERE number >= ?1 AND number < ?2""",
            *(*span, span[0] - twin.first_row, SAME_SOURCE),
        )
        db.all("DELETE FROM texts WHERE number >= ? AND number < ?", *span)
        changed = """SELECT DISTINCT coalesce(r.joined, r.number)
            FROM rows w JOIN records r ON r.number = w.record
            WHERE w.number >= ? AND w.number < ? AND (r.text != w.text OR NOT r.live)"""
        for (record,) in db.all(changed, *span):
            self._form(record)

    def place_all(self, editions: dict[int, int]) -> None:
        """`editions` gives the earlier row of those that are known to have one."""
        db, rows = self._db, self._source.rows
        for done, (row, earlier) in enumerate(editions.items()):
            self._job.report("Updating records", done, len(editions))
            home = db.one("SELECT record FROM rows WHERE number = ?", earlier)
            self._add(row, self._row(row), self._former.root(home), EDITION, home)
        self._job.report("Finding duplicates", 0, len(rows))
        if not self.first_record and rows:
            self._former.found(rows.start, self._source.name)  # SQLite would count from 1
        # Most rows share no key with an earlier one, and those are done in bulk.
        unique = " AND NOT ".join(_EARLIER.format(shared) for shared in _SHARED_KEYS)
        db.all(
            f"""INSERT OR IGNORE INTO records (id, text, year, live) SELECT w.name, w.text, t.year, 1
            FROM main.rows w NOT INDEXED CROSS JOIN texts t ON t.number = w.text
            WHERE w.number >= ? AND w.number < ? AND w.record IS NULL AND NOT {unique} ORDER BY w.number""",
            *(rows.start, rows.stop),
        )
        db.all(
            """UPDATE rows SET record = (SELECT number FROM records WHERE id = rows.name)
            WHERE number IN (SELECT text FROM records WHERE number >= ?) AND record IS NULL""",
            self.first_record,
        )
        waiting = "SELECT number FROM rows WHERE record IS NULL ORDER BY number LIMIT 500"
        while numbers := db.all(waiting):
            self._job.report("Finding duplicates", numbers[0][0] - rows.start, len(rows))
            for (number,) in numbers:
                self._place(number)

    def _row(self, number: int) -> Row:
        ((place, kind),) = self._db.all("SELECT place, format FROM rows WHERE number = ?", number)
        return Row(place, kind, self._former.text(number))

    def _place(self, number: int) -> None:
        former, row = self._former, self._row(number)
        can_match = not self._is_bare or is_distinctive(row.record.id)
        rivals = self._db.all(_RIVALS, number) if can_match else []
        families = {root: former.rows(root) for root in (former.root(record) for (record,) in rivals)}
        rules = {record: _rule(row, self._source.number, rows) for record, rows in families.items()}
        matches = [record for record, rule in rules.items() if rule]
        if not matches:
            former.found(number, self._source.name)
            return
        # After a split, a row goes where its exact copy went.
        matches.sort(key=lambda record: all(known.row.record != row.record for known in families[record]))
        record, *others = matches
        is_copy = self._add(number, row, record, rules[record])
        # The row may show that two records are one: it has this one's PMID and that one's DOI.
        for other in () if is_copy else others:
            if same_by(former.shown(record), former.shown(other)) not in ("", OWN_ID, CONTENT):
                record = former.join(record, other)

    def _add(self, number: int, row: Row, record: int, rule: str, home: int | None = None) -> bool:
        """Put a row in a record, and say whether it is an exact copy of one that is there."""
        rows, text = self._former.rows(record), number
        if copy := next((known for known in rows if known.row.record == row.record), None):
            self._db.all("DELETE FROM texts WHERE number = ?", number)
            text = copy.text
        if home is None:  # it stays with the row that it repeats, should an earlier join be undone
            alike = (known for known in rows if same_by(row.record, known.row.record))
            home = (copy or next(alike, rows[0])).record
        update = "UPDATE rows SET record = ?, joined_by = ?, text = ? WHERE number = ?"
        self._db.all(update, home, rule, text, number)
        self._form(record, [*rows, StoredRow(number, home, self._source.number, text, False, row)])
        return copy is not None

    def _form(self, record: int, rows: list[StoredRow] | None = None) -> None:
        was_live = self._db.one("SELECT live FROM records WHERE number = ?", record)
        changed = self._former.form(record, rows)
        self.revived += not was_live
        self.updated += bool(was_live and changed and record < self.first_record)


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
