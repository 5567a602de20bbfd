"""Decisions as they travel in files: ours, ASReview's and Rayyan's."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from engine.records import OWN_KEYWORD_PREFIX, Record
from engine.review.decisions import ABSTRACT, FULL_TEXT, parse_decision, parse_list, parse_stage

COLUMN_PREFIX = "thematic_"
SETTLED = "(settled)"  # stands for the team where a file names reviewers
# What the names of a stage's decision, reason and bulk mark start with, in an exported record.
STAGE_PREFIXES = {ABSTRACT: "", FULL_TEXT: "full_text_"}

_ASREVIEW_NOTE = re.compile(r"ASReview_(relevant|irrelevant|not_seen)")
_RAYYAN_PART = re.compile(
    r"(RAYYAN-INCLUSION|RAYYAN-LABELS|RAYYAN-EXCLUSION-REASONS|USER-NOTES): *(.*?)"
    r"(?=[ |]*(?:RAYYAN-|USER-NOTES:|\Z))",
    re.DOTALL,
)
_RAYYAN_VOTE = re.compile(r'"((?:[^"\\]|\\.)*)" *(?:=>|:) *"?(\w+)')
_LABEL_COLUMNS = ("asreview_label", "included", "final_included", "label_included", "label")


class Statement(NamedTuple):
    """What a file says that one reviewer made of a record."""

    reviewer: str | None = None  # None where the file names nobody
    stage: str | None = None
    decision: str = ""
    reason: str = ""
    bulk: bool = False
    note: str = ""
    tags: tuple[str, ...] = ()
    time: float = 0.0


def keyword(name: str, value: str) -> str:
    """Readers split keywords at semicolons, and a piece without the prefix would be taken for a subject."""
    return f"{OWN_KEYWORD_PREFIX}{name}={value.replace(';', ',')}"


def statements(record: Record, column: str | None = None) -> list[Statement] | None:
    """None if the record has no place for a decision. `column` names one that holds them."""
    cells = {plain_name(name): value for name, value in record.extra.items()}
    notes = cells.get("notes", "")
    if column:
        label = cells.get(plain_name(column))
        return None if label is None else [_from_asreview(label, cells)]
    if own := _own_fields(record, cells):
        return list(_from_record(own))
    if "decision" in cells or "reviewer" in cells:
        return [_from_row(cells)]
    if "RAYYAN-" in notes:
        return list(_from_rayyan(notes))
    if found := _ASREVIEW_NOTE.search(notes):
        logged = {
            name: str(_json(value) or "") for name, value in re.findall(r"^(asreview_\w+): (.*)", notes, re.M)
        }
        return [_from_asreview(found[1], logged)]
    return None


def label_column(records: Sequence[Record]) -> str | None:
    """ASReview's column of decisions. It is one for the whole file: another must not fill its gaps."""
    names = {plain_name(name) for record in records for name in record.extra}
    if "decision" in names or (f"{COLUMN_PREFIX}decision" in names and _LABEL_COLUMNS[0] not in names):
        return None
    return next((name for name in _LABEL_COLUMNS if name in names), None)


def plain_name(column: str) -> str:
    return "_".join(column.lower().split())


def _own_fields(record: Record, cells: Mapping[str, str]) -> dict[str, str]:
    own = {name.removeprefix(COLUMN_PREFIX): cells[name] for name in cells if name.startswith(COLUMN_PREFIX)}
    for word in record.keywords:
        if word.startswith(OWN_KEYWORD_PREFIX):
            name, _, value = word.removeprefix(OWN_KEYWORD_PREFIX).partition("=")
            name = "tags" if name == "tag" else name
            own[name] = f"{own[name]};{value}" if name in own else value
    if own.pop("noted", ""):
        own["note"] = cells.get("notes", "").partition("\n")[0]
    return own


def _from_record(own: Mapping[str, str]) -> Iterator[Statement]:
    reviewer = own.get("reviewer")
    yield Statement(reviewer, note=own.get("note", ""), tags=tuple(parse_list(own.get("tags", ""))))
    for stage, prefix in STAGE_PREFIXES.items():
        decision, reason, bulk = (own.get(prefix + name, "") for name in ("decision", "reason", "bulk"))
        yield Statement(reviewer, stage, parse_decision(decision), reason, _is_true(bulk))


def _from_row(cells: Mapping[str, str]) -> Statement:
    return Statement(
        cells.get("reviewer"),
        parse_stage(cells["stage"]) if "stage" in cells else None,
        parse_decision(cells.get("decision", "")),
        cells.get("reason", ""),
        _is_true(cells.get("bulk", "")),
        cells.get("note", ""),
        tuple(parse_list(cells.get("labels", ""))),
        _time(cells.get("decided_at", "")),
    )


def _from_asreview(label: str, cells: Mapping[str, str]) -> Statement:
    tags = (
        name.removeprefix("asreview_tag_")
        for name in cells
        if "asreview_tag_" in name and _is_true(cells[name])
    )
    return Statement(
        cells.get("asreview_user_name") or None,
        decision=parse_decision(label),
        note=cells.get("asreview_note") or cells.get("asreview_notes", ""),
        tags=tuple(tags),
        time=_time(cells.get("asreview_time", "")),
    )


def _from_rayyan(notes: str) -> Iterator[Statement]:
    """Its reasons and labels belong to the record, so each of its reviewers gets them."""
    parts = dict(_RAYYAN_PART.findall(notes))
    votes = dict(_RAYYAN_VOTE.findall(parts.get("RAYYAN-INCLUSION", "")))
    written = _json(parts.get("USER-NOTES", "").replace('"=>', '":'))
    written = written if isinstance(written, dict) else {}
    tags = tuple(parse_list(parts.get("RAYYAN-LABELS", "")))
    for name in {**votes, **written} or [None]:
        decision = parse_decision(votes.get(name, ""))
        reason = parts.get("RAYYAN-EXCLUSION-REASONS", "") * (decision == "exclude")
        own = written.get(name, [])
        note = "\n".join(map(str, own)) if isinstance(own, list) else str(own)
        yield Statement(name, None, decision, reason, note=note, tags=tags)


def _is_true(text: str) -> bool:
    return text.strip().lower() in ("yes", "true", "1", "1.0")


def _json(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def _time(text: str) -> float:
    """Only the order of the recall curve rests on it, so a spreadsheet's respelling does no harm."""
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(text).timestamp()
    return 0.0
