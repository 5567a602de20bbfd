"""A reviewer's steps. Each function returns the event that takes one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Numbers
from engine.errors import ThematicError
from engine.review.decisions import (
    ABSTRACT,
    EXCLUDE,
    FULL_TEXT,
    NOT_RETRIEVED,
    NOTE,
    STAGES,
    TAGS,
    TEAM,
    UNDECIDED,
    Verdict,
    checked_text,
    means_not_retrieved,
    parse_decision,
    parse_reason,
    parse_stage,
)
from engine.review.events import Judgement, Said
from engine.review.review import Review
from engine.store.log import Redo, Undo

_WHERE = {ABSTRACT: "", FULL_TEXT: " at the full text"}


class Reversal(NamedTuple):
    """An undoing or a redoing."""

    event: Undo | Redo
    says: str
    number: int | None  # its record, if it had just one


def remark(
    review: Review,
    reviewer: str,
    numbers: Sequence[int] | Numbers,
    decision: str | None = None,
    reason: str = "",
    stage: str = ABSTRACT,
    *,
    note: str | None = None,
    tags: Sequence[str] | None = None,
    queued: bool = False,
    picked: bool = False,
) -> Said:
    """Set any of a decision, a note and tags, as one step.

    The decision "none" takes one away. A reason may be its number.
    """
    said, verbs = [], []
    if decision is not None:
        stage = parse_stage(stage)
        verdict = _verdict(review, reviewer, decision, reason, stage)
        details = {"reason": verdict.reason, "queued": queued, "picked": picked}
        said += judgements(review, reviewer, stage, numbers, verdict.decision, **details)
        verbs.append((str(verdict) or UNDECIDED) + _WHERE[stage])
    elif reason:
        raise ThematicError("A reason goes with a decision.")
    if note is not None:
        said += judgements(review, reviewer, NOTE, numbers, checked_text("note", note, long=True))
        verbs.append("note")
    if tags is not None:
        said += judgements(review, reviewer, TAGS, numbers, [checked_text("tag", tag) for tag in tags])
        verbs.append("tags")
    if not said:
        raise ThematicError("Give at least one record, and a decision, a note or a tag.")
    return Said.of(said, f"{' and '.join(verbs)}: {named(review, numbers)}")


def settle(
    review: Review,
    reviewer: str,
    numbers: Sequence[int] | Numbers,
    decision: str,
    reason: str = "",
    stage: str = ABSTRACT,
) -> Said:
    """Give the team's decision. Each reviewer's own stays as it was, and so does kappa."""
    stage = parse_stage(stage)
    verdict = _verdict(review, reviewer, decision, reason, stage)
    said = judgements(review, TEAM, stage, numbers, verdict.decision, reason=verdict.reason)
    outcome = str(verdict) or "open"
    return Said.of(said, f"settle as {outcome}{_WHERE[stage]}: {named(review, numbers)}")


def undo(review: Review, reviewer: str) -> Reversal | None:
    return _step(review, review.log.undo(reviewer, Said))


def redo(review: Review, reviewer: str) -> Reversal | None:
    return _step(review, review.log.redo(reviewer, Said))


def judgements(
    review: Review, reviewer: str, topic: str, numbers: Sequence[int] | Numbers, value: Any, **details: Any
) -> list[Judgement]:
    """They override whatever the reviewer has said of these records here, under any of their keys."""
    ledger, listed = review.ledger, np.asarray(numbers).tolist()
    alike: dict[tuple[Any, ...], list[str]] = defaultdict(list)
    for number, key in zip(listed, review.corpus.keys(listed), strict=True):
        standing = ledger.standing(reviewer, topic, number)
        if topic in STAGES:
            replaces = tuple(sorted({filed.key for filed in standing} - {key}))
            alike[replaces, None, int(review.corpus.parts[number])].append(key)
        else:
            alike[(), tuple(filed.judgement.time for filed in standing), 1].append(key)
    return [
        Judgement(reviewer, topic, keys, value, replaces=replaces, over=over, parts=parts, **details)
        for (replaces, over, parts), keys in alike.items()
    ]


def named(review: Review, numbers: Sequence[int] | Numbers) -> str:
    return review.corpus.ids(numbers)[0] if len(numbers) == 1 else f"{len(numbers):,} records"


def _verdict(review: Review, reviewer: str, decision: str, reason: str, stage: str) -> Verdict:
    decision = parse_decision(decision)
    reason = reason and parse_reason(reason, review.seen_by(reviewer).protocol.reasons)
    if stage == ABSTRACT and decision == NOT_RETRIEVED:
        raise ThematicError("Only a full text can be not retrieved, so that is for the full-text stage.")
    if stage == FULL_TEXT and decision == EXCLUDE:
        if not reason:
            raise ThematicError("An exclusion at the full text needs a reason, since PRISMA reports it.")
        if means_not_retrieved(reason):
            return Verdict(NOT_RETRIEVED)
    return Verdict(decision, reason if decision else "")


def _step(review: Review, event: Undo | Redo | None) -> Reversal | None:
    if event is None:
        return None
    said = review.log.entry(event.event).event
    keys = {key for stored in said.entries for key in stored["records"]}
    number = int(review.corpus.resolve(list(keys))[0]) if len(keys) == 1 else -1
    return Reversal(event, said.says, number if number >= 0 else None)
