"""Decisions from a file, matched to a project's records."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from engine.errors import InputError, ThematicError
from engine.review import exchange
from engine.review.deciding import judgements
from engine.review.decisions import (
    ABSTRACT,
    EXCLUDE,
    FULL_TEXT,
    NOT_RETRIEVED,
    NOTE,
    TAGS,
    TEAM,
    Verdict,
    checked_name,
    checked_text,
    means_not_retrieved,
    parse_decision,
    parse_stage,
)
from engine.review.events import Judgement, Said
from engine.review.exchange import Statement
from engine.review.finding import Finder, rows_of
from engine.review.review import Review


class NoDecisionsError(InputError):
    """A file in which no decisions were recognised."""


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
    review: Review,
    importer: str,
    paths: list[Path],
    *,
    reviewer: str | None = None,
    stage: str | None = None,
    column: str | None = None,
    decision: str | None = None,
    replace: bool = False,
) -> tuple[Said | None, Imported]:
    """All as one step. `reviewer` stands in for the one that a file names; `decision` is every row's."""
    stage, report, found = stage and parse_stage(stage), Imported(), []
    for path in paths:
        statements = _read(Finder(review.corpus), path, column, decision, stage, report, len(paths) > 1)
        if reviewer and len(names := {said.reviewer for _, said in statements} - {None}) > 1:
            raise InputError(
                str(path), f"it has the decisions of {len(names)} reviewers: one name will not do"
            )
        found += statements
    # Where rows that are one record here disagree, the most inclusive comes first and holds.
    found.sort(key=lambda pair: Verdict(pair[1].decision).code)
    new: dict[tuple[str, str, int], Judgement] = {}
    for number, said in found:
        name = reviewer or said.reviewer or importer
        name = TEAM if name == exchange.SETTLED else checked_name(name)
        if said.decision:
            _take_decision(
                review, new, (name, said.stage or stage or ABSTRACT, number), said, report, replace
            )
        _take_remarks(review, new, name, number, said)
    report.reviewers = sorted({each.reviewer or exchange.SETTLED for each in new.values()})
    says = f"import the decisions of {', '.join(path.name for path in paths)}"
    return Said.of(list(new.values()), says) if new else None, report


def _take_decision(
    review: Review,
    new: dict[tuple[str, str, int], Judgement],
    place: tuple[str, str, int],
    said: Statement,
    report: Imported,
    replace: bool,
) -> None:
    name, stage, number = place
    if stage == FULL_TEXT and said.decision == EXCLUDE and means_not_retrieved(said.reason):
        said = said._replace(decision=NOT_RETRIEVED, reason="")
    if stage == ABSTRACT and said.decision == NOT_RETRIEVED:
        raise ThematicError("Only a full text can be not retrieved, so that is for the full-text stage.")
    old = new[place].verdict if place in new else review.ledger.verdict(*place)
    if old.decision == said.decision:
        report.unchanged += 1
    elif old.decision and (place in new or not (replace or old.bulk)):
        report.kept += 1
    else:
        report.added += 1
        # A record that has been spoken of here needs a judgement later than that.
        time = 0.0 if review.ledger.history(*place) else said.time
        # A file is often sorted by its decisions, so only times tell the order of screening.
        details = {
            "reason": said.reason,
            "bulk": said.bulk and not old.decision,
            "time": time,
            "picked": not time,
            "imported": True,
            "by": checked_text("reviewer's name", said.by),
        }
        (new[place],) = judgements(review, name, stage, [number], said.decision, **details)


def _take_remarks(
    review: Review, new: dict[tuple[str, str, int], Judgement], name: str, number: int, said: Statement
) -> None:
    """Notes and tags are added to those that are here."""
    if not said.note and not said.tags:
        return
    before = review.ledger.remarks(name, number)
    note = new[name, NOTE, number].value if (name, NOTE, number) in new else before.note
    tags = new[name, TAGS, number].value if (name, TAGS, number) in new else before.tags
    if " ".join(said.note.split()) not in " ".join(note.split()):
        text = checked_text("note", f"{note}\n{said.note}", long=True)
        (new[name, NOTE, number],) = judgements(review, name, NOTE, [number], text)
    if not set(said.tags) <= set(tags):
        (new[name, TAGS, number],) = judgements(
            review, name, TAGS, [number], [*dict.fromkeys((*tags, *said.tags))]
        )


def _read(
    finder: Finder,
    path: Path,
    column: str | None,
    decision: str | None,
    stage: str | None,
    report: Imported,
    is_one_of_many: bool,
) -> list[tuple[int, Statement]]:
    reading, rows = rows_of(path, column or "decision")
    statements = exchange.reader_of([row.record for row in rows], path.name, column)
    if decision:
        statements = partial(exchange.from_list, parse_decision(decision), stage)
    if statements is None:
        cause = f"no column '{column}' has decisions" if column else "no decisions were recognised in it"
        raise NoDecisionsError(str(path), f"{cause}.")
    report.rejected += map(str, (*reading.findings.rejected, *reading.findings.truncated))
    found = []
    for row in rows:
        try:
            listed = [said for said in statements(row.record) if said.decision or said.note or said.tags]
        except ThematicError as error:
            raise InputError(str(path), f"{error} Nothing was imported.", row.place) from None
        report.read += sum(bool(said.decision) for said in listed)
        if listed and (number := finder.number(row.record)) is not None:
            found += [(number, said) for said in listed]
        elif listed:
            report.unmatched.append(f"{path.name} {row.place}" if is_one_of_many else row.place)
    return found
