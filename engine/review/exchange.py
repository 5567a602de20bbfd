"""Decisions as they travel in files: ours, ASReview's and Rayyan's."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple, TypeAlias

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


Reader: TypeAlias = Callable[[Record], Iterator[Statement]]


def keyword(name: str, value: str) -> str:
    """Readers split keywords at semicolons, and a piece without the prefix would be taken for a subject."""
    return f"{OWN_KEYWORD_PREFIX}{name}={value.replace(';', ',')}"


def reader_of(records: Sequence[Record], column: str | None = None) -> Reader | None:
    """What reads this file's decisions, if it has any. `column` names the one that holds them.

    The choice is one for the whole file, so that labels of another origin never fill its gaps. A file that
    has been through several tools is read as that of the likeliest last one.
    """
    names = {plain_name(name) for record in records for name in record.extra}
    notes = [_cells(record).get("notes", "") for record in records]
    if column or _LABEL_COLUMNS[0] in names:
        chosen = plain_name(column or _LABEL_COLUMNS[0])
        return partial(_from_column, chosen) if chosen in names else None
    if any("decision" in name for record in records for name in _own_fields(record)):
        return _from_record
    if "decision" in names:
        return _from_row
    if any(map(_ASREVIEW_NOTE.search, notes)):
        return _from_asreview_notes
    if any("RAYYAN-" in note for note in notes):
        return _from_rayyan
    if any(map(_own_fields, records)):
        return _from_record
    if "reviewer" in names:
        return _from_row
    return next((partial(_from_column, name) for name in _LABEL_COLUMNS if name in names), None)


def plain_name(column: str) -> str:
    return "_".join(column.lower().split())


def _cells(record: Record) -> dict[str, str]:
    return {plain_name(name): value for name, value in record.extra.items()}


def _own_fields(record: Record) -> dict[str, str]:
    cells = _cells(record)
    own = {name.removeprefix(COLUMN_PREFIX): cells[name] for name in cells if name.startswith(COLUMN_PREFIX)}
    for word in record.keywords:
        if word.startswith(OWN_KEYWORD_PREFIX):
            name, _, value = word.removeprefix(OWN_KEYWORD_PREFIX).partition("=")
            name = "tags" if name == "tag" else name
            own[name] = f"{own[name]};{value}" if name in own else value
    if own.pop("noted", ""):
        own["note"] = cells.get("notes", "").partition("\n")[0]
    return own


def _from_record(record: Record) -> Iterator[Statement]:
    own = _own_fields(record)
    reviewer = own.get("reviewer")
    yield Statement(reviewer, note=own.get("note", ""), tags=tuple(parse_list(own.get("tags", ""))))
    for stage, prefix in STAGE_PREFIXES.items():
        decision, reason, bulk = (own.get(prefix + name, "") for name in ("decision", "reason", "bulk"))
        yield Statement(reviewer, stage, parse_decision(decision), reason, _is_true(bulk))


def _from_row(record: Record) -> Iterator[Statement]:
    cells = _cells(record)
    yield Statement(
        cells.get("reviewer"),
        parse_stage(cells["stage"]) if "stage" in cells else None,
        parse_decision(cells.get("decision", "")),
        cells.get("reason", ""),
        _is_true(cells.get("bulk", "")),
        cells.get("note", ""),
        tuple(parse_list(cells.get("labels", ""))),
        _time(cells.get("decided_at", "")),
    )


def _from_column(column: str, record: Record) -> Iterator[Statement]:
    cells = _cells(record)
    yield _from_asreview(cells.get(column, ""), cells)


def _from_asreview_notes(record: Record) -> Iterator[Statement]:
    notes = _cells(record).get("notes", "")
    if found := _ASREVIEW_NOTE.search(notes):
        logged = re.findall(r"^(asreview_\w+): (.*)", notes, re.MULTILINE)
        yield _from_asreview(found[1], {name: str(_json(value) or "") for name, value in logged})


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


def _from_rayyan(record: Record) -> Iterator[Statement]:
    """Its reasons and labels belong to the record, so each of its reviewers gets them."""
    parts = dict(_RAYYAN_PART.findall(_cells(record).get("notes", "")))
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
