"""One stage as one person may see it: the votes, and what the team's rule makes of them."""

from functools import cached_property

import numpy as np

from engine.arrays import Array, Numbers
from engine.review.agreement import consensus
from engine.review.decisions import (
    ABSTRACT,
    CONFLICT,
    TEAM,
    WORDS,
    Code,
    Verdict,
    means_not_retrieved,
    passes,
    was_read,
)
from engine.review.events import Judgement
from engine.review.ledger import Ballots, Ledger
from engine.review.protocol import Protocol


class Blinds:
    """Which of the others' votes are kept from a reviewer. It depends only on that reviewer's own."""

    def __init__(self, ledger: Ledger, reviewer: str, stages: tuple[str, ...]) -> None:
        """`stages` are the blind ones."""
        self._ledger, self.reviewer, self._stages = ledger, reviewer, stages

    def codes(self, name: str, stage: str) -> Array:
        """A vote that has lapsed stays withheld, since only a "duplicate" lapses."""
        sheet = self._ledger.sheet(name, stage)
        if name == self.reviewer or stage not in self._stages or (name, stage) not in self._ledger.sheets:
            return sheet.codes
        shown = np.where(sheet.voted & ~self._voted(stage), np.int8(Code.WITHHELD), sheet.codes)
        # That a full text was read tells how its abstract fared.
        return shown if stage == ABSTRACT else shown * self.in_sight

    @cached_property
    def in_sight(self) -> Array:
        """The records of which it may be known that they reached the full text."""
        if ABSTRACT not in self._stages:
            return self._ledger.corpus.live
        return np.logical_or.reduce([self._voted(stage) for stage in self._stages])

    def _voted(self, stage: str) -> Array:
        return self._ledger.sheet(self.reviewer, stage).codes.astype(bool)


class Stage:
    """All that it tells is worked out from `votes` and `settlements`, which have passed the blinds."""

    def __init__(
        self, name: str, ledger: Ledger, blinds: Blinds, protocol: Protocol, pilot: Numbers, keeps_old: bool
    ) -> None:
        """With `keeps_old`, records that were decided in format 1 keep the outcome that they had there."""
        self.name, self.pilot, self._ledger, self._protocol = name, pilot, ledger, protocol
        self._keeps_old = keeps_old
        voters = sorted({*ledger.reviewers, blinds.reviewer})
        self.votes = {voter: blinds.codes(voter, name) for voter in voters}
        self._settled = blinds.codes(TEAM, name)

    @cached_property
    def cast(self) -> Array:
        """How many votes each record has."""
        cast = np.zeros(len(self._settled), np.int16)
        for codes in self.votes.values():
            cast += codes != Code.NONE
        return cast

    @cached_property
    def settlements(self) -> Array:
        """One that drops a record lapses if it is then joined to another that a reviewer has passed."""
        if not self._settled.any():
            return self._settled
        settled = self._settled.copy()
        for number in np.flatnonzero((settled == Code.EXCLUDE) & (self._ledger.corpus.parts > 1)).tolist():
            if any(passes(codes[number]) for codes in self.votes.values()):
                settlement = self._ledger.decisive(TEAM, self.name, number)
                if (
                    settlement
                    and not settlement.is_old
                    and settlement.parts < self._ledger.corpus.parts[number]
                ):
                    settled[number] = Code.NONE
        return settled

    @cached_property
    def is_open(self) -> Array:
        """The records that lack a vote."""
        is_open = self.cast < self._protocol.votes(self.name)
        if self.name == ABSTRACT:
            is_open[self.pilot] = self.cast[self.pilot] < 2
            if self._protocol.twice:
                for voter, codes in self.votes.items():
                    lots = self._ledger.sheet(voter, self.name).lots
                    is_open |= (self.cast == 1) & (codes != Code.NONE) & (lots < self._protocol.twice)
        return is_open & (self.settlements == Code.NONE)

    @cached_property
    def said(self) -> Array:
        """What the votes say, whether or not they are enough, and before any settlement."""
        alike = {Code.BULK: Code.EXCLUDE}
        if self.name == ABSTRACT:
            alike[Code.MAYBE] = Code.INCLUDE  # both send the record on
        said = consensus(list(self.votes.values()), alike)
        if self.name == ABSTRACT:
            if self._keeps_old:
                doubted = np.logical_or.reduce([codes == Code.MAYBE for codes in self.votes.values()])
                for number in np.flatnonzero(doubted & (said == Code.INCLUDE)).tolist():
                    if self._is_old(number):
                        said[number] = Code.CONFLICT
            return said
        for number in np.flatnonzero(said == Code.EXCLUDE).tolist():
            reasons = {each.reason.casefold() for each in self.judgements(number).values()} - {""}
            if self._is_old(number):
                continue
            if len(reasons) > 1:
                said[number] = Code.CONFLICT
            elif any(map(means_not_retrieved, reasons)):
                said[number] = Code.NOT_RETRIEVED
        return said

    @cached_property
    def outcome(self) -> Array:
        """The team's code for each record: the settlement, else what enough votes say."""
        voted = self.said * ~self.is_open
        return np.where(self.settlements, self.settlements, voted) if self.settlements.any() else voted

    def judgements(self, number: int) -> dict[str, Judgement]:
        """The votes on a record that may be seen."""
        shown = (
            name for name, codes in self.votes.items() if codes[number] not in (Code.NONE, Code.WITHHELD)
        )
        return {name: each for name in shown if (each := self._ledger.decisive(name, self.name, number))}

    def settlement(self, number: int) -> Verdict:
        if self.settlements[number] in (Code.NONE, Code.WITHHELD):
            return Verdict()
        return self._ledger.verdict(TEAM, self.name, number)

    def verdict(self, number: int) -> Verdict:
        """The outcome, with its reason."""
        code = self.outcome[number]
        if code == Code.CONFLICT:
            return Verdict(CONFLICT)
        if not WORDS[code] or self.settlements[number]:
            return self.settlement(number)
        given = (each.verdict for each in self.judgements(number).values())
        return min(given, key=lambda each: (each.code, not each.reason))._replace(decision=WORDS[code])

    def sheet(self, name: str) -> Ballots:
        """A reviewer's, without what is withheld."""
        codes = self.votes[name] * (self.votes[name] != Code.WITHHELD)
        return Ballots(
            codes, *(column * (codes != Code.NONE) for column in self._ledger.sheet(name, self.name)[1:])
        )

    def read_by(self, name: str) -> tuple[Numbers, Array, Array, Array]:
        """The records that a reviewer is seen to have read, with their `since`, `codes` and `picked`."""
        codes, sheet = self.votes[name], self._ledger.sheet(name, self.name)
        read = np.flatnonzero(was_read(codes))
        return read, sheet.since[read], codes[read], sheet.picked[read]

    def _is_old(self, number: int) -> bool:
        return self._keeps_old and all(each.is_old for each in self.judgements(number).values())
