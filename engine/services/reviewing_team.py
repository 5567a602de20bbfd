"""Several reviewers: what they may see of each other, where they differ, and how their copies merge."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.arrays import Numbers
from engine.errors import ThematicError
from engine.review.agreement import Agreement, agreement, outcome
from engine.review.decisions import (
    ABSTRACT,
    STAGES,
    TEAM,
    WORDS,
    Code,
    Remarks,
    Verdict,
    checked_name,
    parse_decision,
    parse_reason,
    parse_stage,
)
from engine.review.ledger import Ledger
from engine.services.edits import KINDS as THEME_KINDS
from engine.services.reviewing import KINDS, SAID, SETTING
from engine.store.work import Event

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.reviewing import Reviewing


class Conflict(NamedTuple):
    number: int
    stage: str
    verdicts: dict[str, Verdict]  # by reviewer


class Merged(NamedTuple):
    steps: int
    reviewers: list[str]
    unknown: int  # records spoken of there that this copy lacks; their decisions wait for them


class Team:
    def __init__(self, reviewing: Reviewing) -> None:
        self._reviewing = reviewing
        self._project = reviewing.project

    @property
    def reviewers(self) -> list[str]:
        return self._reviewing.ledger.reviewers()

    @property
    def others(self) -> list[str]:
        return [name for name in self.reviewers if name != self._reviewing.reviewer]

    @property
    def is_stranger(self) -> bool:
        """Others have reviewed here, and this login has neither reviewed nor said who it is."""
        return (
            not self._reviewing.named and self._reviewing.reviewer not in self.reviewers and bool(self.others)
        )

    @property
    def blind(self) -> bool:
        return self._reviewing.setting("blind", True)

    @property
    def always_blind(self) -> bool:
        return all(event.body.get("blind", True) for event in self._project.work.events([SETTING]))

    def set_blind(self, blind: bool) -> None:
        self._reviewing.change_setting("blind", blind)

    def visible(self, number: int) -> dict[str, Remarks]:
        """What this reviewer may see of a record, by who said it. While blind, a settlement of their own."""
        ledger, me = self._reviewing.ledger, self._reviewing.reviewer
        others = self.others
        if others and self.blind:
            own, settled = (ledger.remarks(name, number) for name in (me, TEAM))
            shared = {stage: verdict for stage, verdict in settled.verdicts.items() if stage in own.verdicts}
            said = {me: own, TEAM: Remarks(shared)}
        else:
            said = {name: ledger.remarks(name, number) for name in (me, *others, TEAM)}
        return {name: remarks for name, remarks in said.items() if remarks}

    def progress(self) -> dict[str, dict[str, int]]:
        """How many records each reviewer has decided at each stage. It does not tell which way."""
        ledger, live = self._reviewing.ledger, self._project.records.live()
        return {
            name: {stage: int(np.count_nonzero(ledger.codes(name, stage)[live])) for stage in STAGES}
            for name in ledger.reviewers()
        }

    def verdict(self, stage: str, number: int, ledger: Ledger | None = None) -> Verdict:
        """The settlement, else what the reviewers agree on, with the first reason that one of them gave."""
        ledger = ledger or self._reviewing.ledger
        if (settled := ledger.verdict(TEAM, stage, number)).decision:
            return settled
        given = sorted(_verdicts(ledger, stage, number).values(), key=lambda v: (v.bulk, not v.reason))
        if len({verdict.decision for verdict in given}) > 1:
            return Verdict(WORDS[Code.CONFLICT])
        return given[0] if given else Verdict()

    def conflicts(self, *, settled: bool = False) -> list[Conflict]:
        """Records on which reviewers differ; with `settled`, those that have been settled too."""
        ledger, live = self._reviewing.ledger, self._project.records.live()
        found = []
        for stage in STAGES:
            sheets = [ledger.codes(name, stage) for name in ledger.reviewers()]
            team = outcome(sheets, ledger.codes(TEAM, stage) * (not settled))
            numbers = np.flatnonzero((team == Code.CONFLICT) & live).tolist()
            found += [Conflict(number, stage, _verdicts(ledger, stage, number)) for number in numbers]
        return found

    def settle(
        self, numbers: Sequence[int] | Numbers, decision: str, reason: str = "", stage: str = ABSTRACT
    ) -> str:
        """Record the team's decision. Each reviewer's own stays as it was, and so does kappa."""
        reviewing, decision = self._reviewing, parse_decision(decision)
        reason = reason and parse_reason(reason, reviewing.reasons)
        entry = reviewing.entry(parse_stage(stage), numbers, decision, by=TEAM, reason=reason)
        return reviewing.log([entry], f"settle as {decision or 'open'}: {', '.join(entry.records[:3])}")

    def agreements(self) -> list[tuple[str, str, str, Agreement]]:
        """The stage, two reviewers and their agreement, for each pair that has read the same records."""
        ledger, numbers = self._reviewing.ledger, self._project.records.numbers()
        pairs = [
            (stage, *pair, agreement(*(ledger.codes(name, stage)[numbers] for name in pair)))
            for stage in STAGES
            for pair in combinations(ledger.reviewers(), 2)
        ]
        return [pair for pair in pairs if pair[3].records]

    def merge(self, other: Project, *, name: str | None = None) -> Merged:
        """Take in the work that another copy has and this one lacks. Doing it twice changes nothing.

        With `name`, the new decisions of that copy's one reviewer come in under it.
        """
        events = other.work.missing_from(self._project.work, (*KINDS, *THEME_KINDS))
        authors = sorted({event.author for event in events if event.kind == SAID})
        if name is None:
            self._require_one_person(events, other)
        elif len(authors) > 1:
            raise ThematicError(
                f"That copy has new work by {' and '.join(authors)}, so one name will not do."
            )
        elif authors:
            events = [_renamed(event, authors[0], checked_name(name)) for event in events]
            authors = [checked_name(name)]
        self._project.work.adopt(events)
        ids = {record for _, _, record in _decisions(events)}
        unknown = int((self._project.records.numbers_of(list(ids)) < 0).sum())
        return Merged(len(events), authors, unknown)

    def _require_one_person(self, incoming: list[Event], other: Project) -> None:
        """Two people with one login name would silently overwrite each other."""
        ours = _decisions(self._project.work.missing_from(other.work, KINDS))
        twice = [key[0] for key in _decisions(incoming) if key in ours]
        if twice:
            raise ThematicError(
                f"'{twice[0]}' decided {twice.count(twice[0]):,} of the same records in both copies. "
                "If these are two people, name the other with --as NAME. "
                f"If they are one, --as '{twice[0]}' keeps the later decisions."
            )


def _verdicts(ledger: Ledger, stage: str, number: int) -> dict[str, Verdict]:
    verdicts = {name: ledger.verdict(name, stage, number) for name in ledger.reviewers()}
    return {name: verdict for name, verdict in verdicts.items() if verdict.decision}


def _decisions(events: list[Event]) -> set[tuple[str, str, str]]:
    """The reviewer, stage and record of each."""
    entries = (entry for event in events if event.kind == SAID for entry in event.body["entries"])
    return {
        (entry["reviewer"], entry["topic"], record)
        for entry in entries
        if entry["topic"] in STAGES and entry["reviewer"] != TEAM
        for record in entry["records"]
    }


def _renamed(event: Event, old: str, new: str) -> Event:
    if event.author != old:
        return event
    body = event.body
    if event.kind == SAID:
        entries = [{**e, "reviewer": new} if e["reviewer"] == old else e for e in body["entries"]]
        body = {**body, "entries": entries}
    return event._replace(author=new, body=body)
