"""Decisions as they travel in files: ours, ASReview's, Rayyan's and Covidence's."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple, TypeAlias

from engine.records import OWN_KEYWORD_PREFIX, Record
from engine.review.decisions import (
    ABSTRACT,
    EXCLUDE,
    FULL_TEXT,
    INCLUDE,
    MAYBE,
    parse_decision,
    parse_list,
    parse_stage,
)

COLUMN_PREFIX = "thematic_"
KEY_COLUMN = f"{COLUMN_PREFIX}key"
SETTLED = "(settled)"  # stands for the team where a file names reviewers
# What the names of a stage's decision, reason and bulk mark start with, in an exported record.
STAGE_PREFIXES = {ABSTRACT: "", FULL_TEXT: "full_text_"}

_ASREVIEW_LABELS = {INCLUDE: "1", MAYBE: "1", EXCLUDE: "0"}
_ASREVIEW_NOTES = {"1": "ASReview_relevant", "0": "ASReview_irrelevant"}
_ASREVIEW_NOTE = re.compile(r"ASReview_(relevant|irrelevant|not_seen)")
_ASREVIEW_FIELD = re.compile(r"^(asreview_\w+|exported_notes\w*): (.*)", re.MULTILINE)
_RAYYAN_PART = re.compile(
    r"(RAYYAN-INCLUSION|RAYYAN-LABELS|RAYYAN-EXCLUSION-REASONS|USER-NOTES): *(.*?)"
    r"(?=[ |]*(?:RAYYAN-|USER-NOTES:|\nASReview_|\Z))",
    re.DOTALL,
)
_RAYYAN_VOTE = re.compile(r'"((?:[^"\\]|\\.)*)" *(?:=>|:) *"?(\w+)')
_FOREIGN_DECISION = re.compile(r"^ASReview_\w+$|^asreview_\w+: .*|[ |]*RAYYAN-INCLUSION: *\{.*?\}[ |]*")
_LABEL_COLUMNS = ("included", "final_included", "label_included", "label")
_COVIDENCE_FILE = re.compile(r"review_\d+_(screen|irrelevant|select|excluded|included)_")
_COVIDENCE_LISTS = {
    "screen": ("", ABSTRACT),
    "irrelevant": (EXCLUDE, ABSTRACT),
    "select": (INCLUDE, ABSTRACT),
    "excluded": (EXCLUDE, FULL_TEXT),
    "included": (INCLUDE, FULL_TEXT),
}
_COVIDENCE_REASON = re.compile(r"Exclusion reason: *([^;\n]*);?", re.IGNORECASE)
# The whole name must be a decision: "not included.ris" is none.
_GROUP_FILE = re.compile(r"(?:(full[ _-]?text)[ _-]*)?(include|exclude|maybe|duplicate)[ds]?(?:\.\w+)*")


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
    by: str = ""  # who made a settlement


Reader: TypeAlias = Callable[[Record], Iterator[Statement]]


def keyword(name: str, value: str) -> str:
    """Readers split keywords at semicolons, and a piece without the prefix would be taken for a subject."""
    return f"{OWN_KEYWORD_PREFIX}{name}={value.replace(';', ',')}"


def asreview_label(said: Mapping[str, object]) -> str:
    """An exported record's decision as ASReview reads it: "1", "0" or none. It screens abstracts."""
    return _ASREVIEW_LABELS.get(str(said.get("decision") or said.get("full_text_decision")), "")


def foreign_notes(said: Mapping[str, object]) -> list[str]:
    """The notes by which other tools know an exported record's decision."""
    label = asreview_label(said)
    return [_ASREVIEW_NOTES[label]] if label else []


def kept_notes(notes: str, said: Mapping[str, object]) -> list[str]:
    """The lines of a record's own notes, without other tools' decisions if it goes out with ours."""
    lines = notes.split("\n")
    if "decision" in said or "full_text_decision" in said:
        lines = [_FOREIGN_DECISION.sub(" ", line).strip() for line in lines]
    return [line for line in lines if line]


def reader_of(records: Sequence[Record], file_name: str, column: str | None = None) -> Reader | None:
    """What reads this file's decisions, if it has any. `column` names the one that holds them."""
    names = {plain_name(name) for record in records for name in record.extra}
    if column:
        return partial(_from_column, plain_name(column)) if plain_name(column) in names else None
    if covidence := _COVIDENCE_FILE.search(file_name):
        return partial(from_list, *_COVIDENCE_LISTS[covidence[1]])
    if "decision" in names and not any("decision" in name for each in records for name in _own_fields(each)):
        return _from_row
    if any(said.decision for record in records for said in _from_last_tool(record)):
        return _from_last_tool
    if "reviewer" in names:
        return _from_row
    if label := next((name for name in _LABEL_COLUMNS if name in names), None):
        return partial(_from_column, label)
    if group := _GROUP_FILE.fullmatch(file_name.lower()):
        return partial(from_list, group[2], FULL_TEXT if group[1] else None)
    return _from_last_tool if "asreview_label" in names or any(map(_own_fields, records)) else None


def from_list(decision: str, stage: str | None, record: Record) -> Iterator[Statement]:
    """One file for each decision, as Covidence and EndNote write them."""
    cells = _cells(record)
    notes = cells.get("notes", "")
    reason = _COVIDENCE_REASON.search(notes)
    said = Statement(None, stage, decision, reason[1].strip() if reason and decision == EXCLUDE else "")
    if "covidence_#" in cells:  # in other files, notes and keywords are the database's
        tags = parse_list(cells.get("tags", "")) or record.subject_keywords
        said = said._replace(note=_COVIDENCE_REASON.sub("", notes).strip(), tags=tuple(tags))
    if stage == FULL_TEXT:
        yield Statement(None, ABSTRACT, INCLUDE)
    yield said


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
        notes = cells.get("notes", "").split("\n")
        own["note"] = next((note for note in notes if not _ASREVIEW_NOTE.fullmatch(note)), "")
    return own


def _from_last_tool(record: Record) -> Iterator[Statement]:
    """A record keeps our keywords on its way through another tool, whose decisions are then the newer."""
    own, cells = _own_fields(record), _cells(record)
    notes = cells.get("notes", "")
    if "RAYYAN-INCLUSION" in notes or ("RAYYAN-" in notes and not own):
        yield from _from_rayyan(notes)
        return
    cells |= {name: str(_json(value) or "") for name, value in _ASREVIEW_FIELD.findall(notes)}
    noted = _ASREVIEW_NOTE.search(notes)
    # Version 1 writes its label in the column `included`.
    label = cells.get("included", "") if "asreview_ranking" in cells else cells.get("asreview_label", "")
    theirs = _from_asreview(noted[1] if noted else label, cells)
    we_wrote = Statement(decision=parse_decision(asreview_label(own)))
    if own and (theirs == we_wrote or not theirs.decision):
        yield from _from_own_fields(own)
    else:
        yield theirs


def _from_own_fields(own: Mapping[str, str]) -> Iterator[Statement]:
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
        cells.get("settled_by", ""),
    )


def _from_column(column: str, record: Record) -> Iterator[Statement]:
    cells = _cells(record)
    yield _from_asreview(cells.get(column, ""), cells)


def _from_asreview(label: str, cells: Mapping[str, str]) -> Statement:
    tags = (name for name in cells if name.startswith("asreview_tag_") and _is_true(cells[name]))
    notes = (cells[name] for name in cells if name.startswith(("asreview_note", "exported_notes")))
    return Statement(
        cells.get("asreview_user_name") or None,
        decision=parse_decision(label),
        note="\n".join(dict.fromkeys(filter(None, notes))),
        tags=tuple(name.removeprefix("asreview_tag_") for name in tags),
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
        reason = parts.get("RAYYAN-EXCLUSION-REASONS", "") if decision == EXCLUDE else ""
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
