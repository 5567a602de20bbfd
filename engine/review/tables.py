"""The review as tables: headers, and a list of rows. `numbers` keeps only those records."""

from datetime import UTC, datetime
from typing import TypeAlias

import numpy as np

from engine.arrays import Numbers
from engine.records import Record
from engine.review import searches as described
from engine.review.decisions import FULL_TEXT, STUDY, TEAM, Code, Verdict, passes
from engine.review.exchange import KEY_COLUMN, SETTLED
from engine.review.prisma import exclusion_reason
from engine.review.seen import Seen

Table: TypeAlias = tuple[list[str], list[list[object]]]
FIRST_WORDS = 80  # characters of its text that stand for a record with no title
_CITATION = ["id", "pmid", "doi", "authors", "year", "title", "journal"]


def decisions(seen: Seen, numbers: Numbers | None = None) -> Table:
    """A row for each record, reviewer and stage. The tags are headed `labels`, as readers index `tags`."""
    rows: list[list[object]] = []
    for batch, records in seen.corpus.batches(_among(seen.spoken_of(), numbers)):
        for number, record, key in zip(batch.tolist(), records, seen.corpus.keys(batch), strict=True):
            cited = [record.id, record.pmid, record.doi, _title(record), record.year]
            for name, said in seen.remarks(number).items():
                if not seen.team and name != seen.reviewer:
                    continue
                for stage, verdict in (said.verdicts or {"": Verdict()}).items():
                    when = datetime.fromtimestamp(verdict.time, UTC).isoformat() if verdict.time else ""
                    decided = [stage, verdict.decision, verdict.reason, "yes" if verdict.bulk else "", when]
                    who = SETTLED if name == TEAM else name
                    rows.append([*cited, who, *decided, "; ".join(said.tags), said.note, verdict.by, key])
    headers = "id pmid doi title year reviewer stage decision reason bulk decided_at labels note settled_by"
    return [*headers.split(), KEY_COLUMN], rows


def included_studies(seen: Seen, numbers: Numbers | None = None) -> Table:
    """A row for each report, with those of one study together, and a column for each charted tag."""
    reports, charted = _at_full_text(seen, [Code.INCLUDE], numbers), seen.charted()
    rows: list[list[object]] = []
    for number, record in reports:
        values = (
            "; ".join(v for v, tagged in column.items() if number in tagged) for column in charted.values()
        )
        rows.append([seen.shared(STUDY, number) or short_name(record), *_citation(record), *values])
    return ["study", *_CITATION, *charted], sorted(rows, key=lambda row: str(row[0]).casefold())


def full_text_exclusions(seen: Seen, numbers: Numbers | None = None) -> Table:
    reports = _at_full_text(seen, [Code.EXCLUDE, Code.DUPLICATE, Code.BULK], numbers)
    rows: list[list[object]] = [
        [exclusion_reason(seen, number), *_citation(record)] for number, record in reports
    ]
    return ["reason", *_CITATION], sorted(rows, key=lambda row: str(row[0]).casefold())


def searches(seen: Seen, numbers: Numbers | None = None) -> Table:
    rows: list[list[object]] = [
        [
            *(each.name, each.kind, each.date, len(_among(each.records, numbers))),
            *("; ".join(each.files), "yes" if each.is_previous else "", each.strategy),
        ]
        for each in described.searches(seen)
    ]
    return ["source", "kind", "date", "records", "files", "previous version", "strategy"], rows


def short_name(record: Record) -> str:
    """As a review cites a study: "Okafor 2019"."""
    if not record.authors:
        return record.id
    surname, comma, _ = record.authors[0].partition(",")
    *names, last = surname.split()
    if not comma and names:
        surname = " ".join(names) if last.isupper() else last  # "van Dijk JA", or "Jan Okafor"
    return f"{surname} {record.year or ''}".strip()


def _at_full_text(seen: Seen, codes: list[Code], numbers: Numbers | None) -> list[tuple[int, Record]]:
    chosen = np.flatnonzero(passes(seen.passed) & np.isin(seen.stages[FULL_TEXT].outcome, codes))
    batches = seen.corpus.batches(_among(chosen, numbers))
    return [pair for batch, records in batches for pair in zip(batch.tolist(), records, strict=True)]


def _among(chosen: Numbers, numbers: Numbers | None) -> Numbers:
    return chosen if numbers is None else chosen[np.isin(chosen, numbers)]


def _title(record: Record) -> str:
    return record.title or record.abstract[:FIRST_WORDS]


def _citation(record: Record) -> list[object]:
    return [
        record.id,
        record.pmid,
        record.doi,
        "; ".join(record.authors),
        record.year,
        _title(record),
        record.journal,
    ]
