"""What an exported record carries besides its own fields: decisions, tags, a note and its themes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from engine.levels.model import THEMES
from engine.records import Record
from engine.review.decisions import STAGES, TEAM, Remarks
from engine.review.exchange import STAGE_PREFIXES
from engine.services.view import MINE

if TYPE_CHECKING:
    from engine.export.formats import Request
    from engine.services.reviewing import Reviewing

Annotation: TypeAlias = dict[str, str | list[str]]
_OF_STAGE = ("decision", "reason", "bulk")
FIELDS = (
    *(prefix + name for prefix in STAGE_PREFIXES.values() for name in _OF_STAGE),
    *("reviewer", "tags", "note", "themes"),
)


def annotated(request: Request) -> Iterator[tuple[Record, Annotation]]:
    """Each record with those of `FIELDS` that it has."""
    reviewing, numbers, done = request.reviewing, request.records, 0
    themes, remarks = _theme_names(request), _remarks(reviewing, request.team)
    for batch, records in request.project.records.batches(numbers):
        request.job.report("Exporting", done, len(numbers))
        done += len(batch)
        for number, record in zip(batch.tolist(), records, strict=True):
            said = _fields(remarks[number]) if number in remarks else {}
            if said and not request.team:
                said["reviewer"] = reviewing.reviewer
            if number in themes:
                said["themes"] = themes[number]
            yield record, said


def _remarks(reviewing: Reviewing, team: bool) -> dict[int, Remarks]:
    ledger = reviewing.ledger
    names = ledger.reviewers() if team else [reviewing.reviewer]
    found = {}
    for number in {number for name in names for number in ledger.spoken_of(name)}:
        each = {name: ledger.remarks(name, number) for name in names}
        if team:
            verdicts = {stage: reviewing.team.verdict(stage, number, ledger) for stage in STAGES}
        else:
            own, settled = each[names[0]].verdicts, ledger.remarks(TEAM, number).verdicts
            verdicts = {stage: settled.get(stage, verdict) for stage, verdict in own.items()}
        notes = (f"{name}: " * (len(names) > 1) + said.note for name, said in each.items() if said.note)
        tags = dict.fromkeys(tag for said in each.values() for tag in said.tags)
        found[number] = Remarks(verdicts, "\n".join(notes), tuple(tags))
    return found


def _fields(remarks: Remarks) -> Annotation:
    said: Annotation = {}
    for stage, verdict in remarks.verdicts.items():
        values = (verdict.decision, verdict.reason, "yes" * verdict.bulk)
        said |= {STAGE_PREFIXES[stage] + name: value for name, value in zip(_OF_STAGE, values, strict=True)}
    said |= {"tags": list(remarks.tags), "note": remarks.note}
    return {name: value for name, value in said.items() if value}


def _theme_names(request: Request) -> dict[int, list[str]]:
    catalog, wanted = request.themes, np.zeros(request.project.records.capacity, bool)
    wanted[request.records] = True
    names = defaultdict(list)
    for theme_id in dict.fromkeys(row.id for level in (MINE, THEMES) for row in catalog.summaries(level)):
        theme = catalog.theme(theme_id)
        for number in theme.members[wanted[theme.members]].tolist():
            names[number].append(theme.name)
    return names
