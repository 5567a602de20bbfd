"""Putting each row of a new source into a record: its own, or that of the paper which it repeats."""

import json
from collections.abc import Sequence

from engine.corpus.blocks import Blocks, rivals
from engine.corpus.editions import EDITION, earlier_rows
from engine.corpus.forming import Former
from engine.corpus.keys import is_distinctive
from engine.corpus.matching.citation import Citation
from engine.corpus.matching.families import Family, Member, place, worth_a_look
from engine.corpus.matching.keys import says_little
from engine.corpus.matching.pairs import CONTENT, OWN_ID
from engine.corpus.schema import FIELDS, decode
from engine.corpus.sources import Source
from engine.jobs import Job
from engine.sources.findings import Row
from engine.store.database import Database

SAME_SOURCE = "the same source again"
_STEP = 500
_FAMILIES_HELD = 5000
_NAMESAKES = 20  # rows of the same name and title that are looked at for a row that says little
_REPEATED = " OR ".join(
    f"EXISTS (SELECT 1 FROM rows e WHERE {shared} AND e.number < w.number)"
    for shared in ("e.pmid = w.pmid", "e.doi = w.doi", "e.name = w.name AND e.title_key = w.title_key")
)
_ROWS = f"""SELECT w.number, w.source, w.place, w.format, w.name, w.title_key, t.id, {FIELDS}
    FROM rows w CROSS JOIN texts t ON t.number = w.text"""
_QUEUE = "INSERT OR IGNORE INTO near VALUES (?, ?)"


def settle(
    former: Former, source: Source, earlier: Sequence[Source], blocks: Blocks, job: Job, *, is_bare: bool
) -> tuple[int, int]:
    """Returns how many records were added, and how many that were there have changed."""
    intake = _Intake(former, source, job, is_bare)
    if twins := [each for each in earlier if each.key == source.key]:
        intake.repeat(twins[0])
    else:
        intake.follow(earlier_rows(former.db, source, earlier) if is_bare else {})
        intake.place_all(blocks.store(former.db, source.first_row, job, among_themselves=not is_bare))
    return intake.close()


def key_all_rows(db: Database, job: Job) -> None:
    """Make the blocking keys and the queue of rows that are in records already. Nothing is joined."""
    blocks = Blocks()
    for values in db.connection.execute(_ROWS):
        job.check()
        member, _, _ = _read(values)
        blocks.add(member.number, member.row.record)
    repeated = db.all(f"SELECT number FROM rows w WHERE joined_by IS NULL AND ({_REPEATED})")
    suspects = sorted({*blocks.store(db, 0, job), *(row for (row,) in repeated)})
    for done, row in enumerate(suspects):
        job.report("Looking for near matches", done, len(suspects))
        member, name, title_key = _one_row(db, row)
        citation = Citation(member.row.record)
        home = db.one("SELECT record FROM rows WHERE number = ?", row)
        matches = {}
        for other, theirs in rivals(db, row, member.source, member.row.record, name, title_key).items():
            if theirs != home and (match := Family([_one_row(db, other)[0]]).match(member, citation)):
                matches[theirs] = match
        db.each(_QUEUE, [(row, matches[record].row) for record in worth_a_look(matches)])


def _read(values: Sequence) -> tuple[Member, str, int]:
    """A row, its name and the key of its title."""
    number, source, where, kind, name, title_key, *text = values
    return Member(number, source, Row(where, kind, decode(text))), name, title_key


def _one_row(db: Database, number: int) -> tuple[Member, str, int]:
    return _read(db.all(f"{_ROWS} WHERE w.number = ?", number)[0])


class _Intake:
    def __init__(self, former: Former, source: Source, job: Job, is_bare: bool) -> None:
        self._former, self._db, self._source, self._job = former, former.db, source, job
        self._is_bare = is_bare
        self._first_record = former.next_number("records")
        self._families: dict[int, Family] = {}
        self._grown: set[int] = set()  # records that have gained a row, and are yet to be formed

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
        changed = """SELECT DISTINCT r.number FROM rows w JOIN records r ON r.number = w.record
            WHERE w.number >= ? AND w.number < ? AND (r.text != w.text OR NOT r.live)"""
        self._grown.update(record for (record,) in db.all(changed, *span))

    def follow(self, editions: dict[int, int]) -> None:
        """Put rows beside those that they were in an earlier edition of their table."""
        for done, (row, earlier) in enumerate(editions.items()):
            self._job.report("Updating records", done, len(editions))
            new, old = (_one_row(self._db, number)[0].row.record for number in (row, earlier))
            self._attach(row, earlier, EDITION, is_copy=new == old)

    def place_all(self, suspects: list[int]) -> None:
        """`suspects` are the rows that share a blocking key with an earlier one."""
        db, rows = self._db, self._source.rows
        self._job.report("Finding duplicates", 0, len(rows))
        if not self._first_record and rows:
            self._former.found(rows.start, self._source.name)  # SQLite would count from 1
        # Most rows share no key with an earlier one, and those are done in bulk.
        db.all(
            f"""INSERT OR IGNORE INTO records (id, text, year, live) SELECT w.name, w.text, t.year, 1
            FROM main.rows w NOT INDEXED CROSS JOIN texts t ON t.number = w.text
            WHERE w.number >= ? AND w.number < ? AND w.record IS NULL AND NOT ({_REPEATED})
            AND w.number NOT IN (SELECT value FROM json_each(?)) ORDER BY w.number""",
            *(rows.start, rows.stop, json.dumps(suspects)),
        )
        # Along a run of such rows, a record's number and its row's rise together.
        runs = "SELECT number - text, min(text), max(text) FROM records WHERE number >= ? GROUP BY 1"
        update = "UPDATE rows SET record = number + ? WHERE number BETWEEN ? AND ?"
        db.each(update, db.all(runs, self._first_record))
        while waiting := db.all(f"{_ROWS} WHERE w.record IS NULL ORDER BY w.number LIMIT {_STEP}"):
            self._job.report("Finding duplicates", waiting[0][0] - rows.start, len(rows))
            if len(self._families) > _FAMILIES_HELD:
                self._families.clear()
            for values in waiting:
                self._place(*_read(values))

    def close(self) -> tuple[int, int]:
        """Form each record once, however many rows it has gained, and count those added and changed."""
        db, added, updated = self._db, 0, 0
        for record in sorted(set(map(self._former.root, self._grown))):
            self._job.check()
            was_live = db.one("SELECT live FROM records WHERE number = ?", record)
            changed = self._former.form(record)
            if not was_live:
                added += 1
            elif changed and record < self._first_record:
                updated += 1
        added += db.one("SELECT count(*) FROM records WHERE number >= ? AND live", self._first_record)
        return added, updated

    def _place(self, member: Member, name: str, title_key: int) -> None:
        former, record = self._former, member.row.record
        if says_little(record) and self._follow_namesake(member, name, title_key):
            return
        homes = rivals(self._db, member.number, member.source, record, name, title_key).values()
        families = {root: self._family(root) for root in sorted(set(map(former.root, set(homes))))}
        citation = Citation(record)
        matches = {root: match for root in families if (match := families[root].match(member, citation))}
        home, linked, doubtful = place(matches, families)
        self._db.each(_QUEUE, [(member.number, matches[root].row) for root in doubtful])
        if home is None:
            home = former.found(member.number, self._source.name)
            self._families[home] = Family()
        else:
            match = matches[home]
            self._attach(member.number, match.row, match.rule, is_copy=match.is_copy)
        self._families[home].add(member, citation)
        for other in linked:
            home = former.join(home, other)
            self._families.pop(home)

    def _follow_namesake(self, member: Member, name: str, title_key: int) -> bool:
        """Join a row that says little to a namesake: by its id or, among citations, by its whole text."""
        record = member.row.record
        if self._is_bare and not record.id:
            return False
        # Any file may number its rows from 1, so such an id holds only within its own.
        first = 0 if is_distinctive(record.id) or not self._is_bare else self._source.first_row
        namesakes = f"""SELECT number, record, source, text FROM rows
            WHERE name = ? AND title_key = ? AND number >= ? AND number < ?
            ORDER BY number LIMIT {_NAMESAKES}"""
        for row, home, source, text in self._db.all(namesakes, name, title_key, first, member.number):
            is_copy, is_own = self._former.text(text) == record, source == member.source
            # Two lines of one file that say only "Reply" are two papers, and in another file those two again.
            is_known = bool(record.id or record.abstract) or not (is_own or home in self._grown)
            if (is_copy and is_known) or (is_distinctive(record.id) and not is_own):
                self._attach(member.number, row, OWN_ID if record.id else CONTENT, is_copy=is_copy)
                return True
        return False

    def _family(self, record: int) -> Family:
        if record not in self._families:
            rows = self._former.rows(record)
            standing = [stored for stored in rows if not stored.removed] or rows
            self._families[record] = Family(Member(row.number, row.source, row.row) for row in standing)
        return self._families[record]

    def _attach(self, row: int, like: int, rule: str, *, is_copy: bool) -> None:
        """Put a row beside the one that it repeats, where it stays should an earlier join be undone."""
        ((home, text),) = self._db.all("SELECT record, text FROM rows WHERE number = ?", like)
        if is_copy:
            self._db.all("DELETE FROM texts WHERE number = ?", row)
        update = "UPDATE rows SET record = ?, joined_by = ?, text = ? WHERE number = ?"
        self._db.all(update, home, rule, text if is_copy else row, row)
        self._grown.add(home)
