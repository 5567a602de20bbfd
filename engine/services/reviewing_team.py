"""Several reviewers: what they may see of each other, and where they differ."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.arrays import Numbers
from engine.review.agreement import Agreement, agreement, outcome
from engine.review.decisions import (
    ABSTRACT,
    STAGES,
    TEAM,
    WORDS,
    Code,
    Remarks,
    Verdict,
    parse_decision,
    parse_reason,
    parse_stage,
)
from engine.review.ledger import Ledger
from engine.services.reviewing import SETTING

if TYPE_CHECKING:
    from engine.services.reviewing import Reviewing


class Conflict(NamedTuple):
    number: int
    stage: str
    verdicts: dict[str, Verdict]  # by reviewer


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


def _verdicts(ledger: Ledger, stage: str, number: int) -> dict[str, Verdict]:
    verdicts = {name: ledger.verdict(name, stage, number) for name in ledger.reviewers()}
    return {name: verdict for name, verdict in verdicts.items() if verdict.decision}
