"""The review as one person may see it. Every screen, command, export and report reads this, and only this.

While a reviewer is blind, nothing here depends on which way another voted on a record that they have not.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.review.decisions import (
    ABSTRACT,
    CONFLICT,
    FULL_TEXT,
    NOTE,
    STAGES,
    STUDY,
    TAGS,
    TEAM,
    UNDECIDED,
    WORDS,
    Code,
    Remarks,
    counted,
    parse_decision,
    parse_stage,
    passes,
    was_read,
)
from engine.review.events import Sampled, Searched, Setting
from engine.review.ledger import Ledger
from engine.review.protocol import RULE, Protocol, abstracts_opened, own_words
from engine.review.stages import Blinds, Stage
from engine.store.log import Entry, Log

_COUNTED = {
    "include": Code.INCLUDE,
    "maybe": Code.MAYBE,
    "exclude": Code.EXCLUDE,
    "duplicate": Code.DUPLICATE,
    "bulk": Code.BULK,
    "not_retrieved": Code.NOT_RETRIEVED,
    CONFLICT: Code.CONFLICT,  # only in the team's counts
    UNDECIDED: Code.NONE,
}


class Waiting(NamedTuple):
    """Each is by stage."""

    for_me: dict[str, int]
    for_others: dict[str, int]  # this reviewer has voted, and another has to
    conflicts: dict[str, int]

    def __str__(self) -> str:
        nouns = {ABSTRACT: "abstract", FULL_TEXT: "full text"}
        mine = " and ".join(counted(count, nouns[stage]) for stage, count in self.for_me.items() if count)
        parts = [f"{mine} for you"] if mine else []
        if others := sum(self.for_others.values()):
            parts.append(f"{others:,} for a second reviewer")
        if conflicts := sum(self.conflicts.values()):
            parts.append(counted(conflicts, "conflict"))
        return f"Waiting: {', '.join(parts)}" if parts else ""


class Seen:
    def __init__(self, ledger: Ledger, log: Log, reviewer: str, team: bool) -> None:
        """With `team`, the person has asked for everybody's votes, and decisions are the team's."""
        self._ledger, self._log, self.corpus = ledger, log, ledger.corpus
        self.reviewer, self.team = reviewer, team
        settings = {entry.event.name: entry.event.value for entry in log.of(Setting)}
        self.protocol = Protocol(**{name: settings[name] for name in Protocol._fields if name in settings})
        self.words: Sequence[str] = settings.get(own_words(reviewer).name, ())
        self.blind_at: tuple[str, ...] = ()
        if self.protocol.blind and not team:
            self.blind_at = (FULL_TEXT,) if settings.get(abstracts_opened(reviewer).name) else tuple(STAGES)
        self._blinds = Blinds(ledger, reviewer, self.blind_at)
        self._keeps_old = not settings.keys() & RULE

    @cached_property
    def stages(self) -> dict[str, Stage]:
        keys = tuple(self.protocol.pilot)
        pilot = self.corpus.cache.value(
            "pilot", (self.corpus.revision, keys), lambda: self.corpus.resolve(keys)
        )
        parts = self._ledger, self._blinds, self.protocol, pilot[pilot >= 0], self._keeps_old
        return {name: Stage(name, *parts) for name in STAGES}

    @cached_property
    def reviewers(self) -> list[str]:
        """Those who have voted."""
        return [
            name for name in self._ledger.reviewers if any(s.votes[name].any() for s in self.stages.values())
        ]

    @property
    def others(self) -> list[str]:
        return [name for name in self.reviewers if name != self.reviewer]

    @cached_property
    def passed(self) -> Array:
        """The team's first stage. A record that was judged on its full text straight away is an include."""
        abstract, full_text = self.stages.values()
        outcome = abstract.outcome
        if not full_text.cast.any() and not full_text.settlements.any():
            return outcome
        unheard = (outcome == Code.WITHHELD) | ((abstract.cast == 0) & (outcome == Code.NONE))
        is_heard = (full_text.cast > 0) | (full_text.settlements > 0)
        return np.where(unheard & is_heard, np.int8(Code.INCLUDE), outcome)

    def pool(self, stage: str) -> Array:
        """Which records have reached a stage."""
        if stage == ABSTRACT:
            return self.corpus.live
        if self.team:
            return passes(self.passed)
        return passes(self.passed) | (self._own[FULL_TEXT] != Code.NONE) & (self._own[ABSTRACT] <= Code.MAYBE)

    def codes(self, stage: str | None = None) -> Array:
        """Each record's `Code` at a stage, or else at the later stage that it has one."""
        if stage == ABSTRACT:  # a key needs only these, and a reviewer's own are quickly had
            return self.passed if self.team else self._own[ABSTRACT]
        return self._later_codes[stage]

    def having(
        self,
        numbers: Numbers,
        decisions: Sequence[str] = (),
        stage: str | None = None,
        tag: str | None = None,
    ) -> Numbers:
        """Those with the tag and any of the decisions, "undecided", "bulk" and "conflict" among them."""
        if decisions:
            stage = parse_stage(stage) if stage else None
            kept = np.isin(self.codes(stage), [code for text in decisions for code in _codes_named(text)])
            kept &= self.pool(stage or ABSTRACT)
            if CONFLICT in map(str.lower, decisions):
                asked = Seen(self._ledger, self._log, self.reviewer, team=True)  # as the list of them is
                for name in [stage] if stage else STAGES:
                    kept[asked.conflicts(name)] = True
            numbers = numbers[kept[numbers]]
        if tag:
            wanted = tag.lstrip("#").casefold()
            tagged = [each for name, each in self._tagged.items() if name.casefold() == wanted]
            numbers = numbers[np.isin(numbers, np.concatenate([numbers[:0], *tagged]))]
        return numbers

    def includes(self) -> Numbers:
        return np.flatnonzero(self.codes() == Code.INCLUDE).astype(np.int32)

    def progress(self, numbers: Numbers, stage: str | None = ABSTRACT) -> tuple[int, int]:
        """How many of these records are decided, and how many included. `stage` is as for `codes`."""
        codes = self.codes(stage)[numbers]
        return int(np.count_nonzero(codes)), int(np.count_nonzero(codes == Code.INCLUDE))

    def counts(self, stage: str, numbers: Numbers | None = None) -> dict[str, int]:
        """The records that have reached a stage, by decision, with bulk exclusions apart."""
        numbers = self.corpus.numbers if numbers is None else numbers
        codes = self.codes(stage)[numbers[self.pool(stage)[numbers]]]
        found = np.bincount(codes, minlength=len(Code)).tolist()
        return {"records": len(codes), **{name: found[code] for name, code in _COUNTED.items()}}

    def waits_for_me(self, stage: str) -> Array:
        votes = self.stages[stage]
        wanted = votes.is_open & self._asks_for_votes(stage)
        if stage == ABSTRACT:
            wanted[votes.pilot] = True
        return wanted & (votes.votes[self.reviewer] == Code.NONE)

    def second_votes(self) -> Numbers:
        """The abstracts that have another's vote, and wait for this reviewer's."""
        return np.flatnonzero(self.waits_for_me(ABSTRACT) & (self.stages[ABSTRACT].cast > 0)).astype(np.int32)

    def waiting(self) -> Waiting:
        waiting = Waiting({}, {}, {})
        for stage, votes in self.stages.items():
            voted = votes.votes[self.reviewer] != Code.NONE
            waiting.for_me[stage] = int(np.count_nonzero(self.waits_for_me(stage)))
            lacking = votes.is_open & voted & self._asks_for_votes(stage)
            waiting.for_others[stage] = int(np.count_nonzero(lacking))
            waiting.conflicts[stage] = len(self.conflicts(stage))
        return waiting

    def conflicts(self, stage: str, *, settled: bool = False) -> Numbers:
        """The records on which reviewers differ; with `settled`, those that have been settled too."""
        votes = self.stages[stage]
        differing = (votes.said if settled else votes.outcome) == Code.CONFLICT
        return np.flatnonzero(differing if stage == ABSTRACT else differing & passes(self.passed))

    def remarks(self, number: int) -> dict[str, Remarks]:
        """What may be shown of a record, by who said it. While blind: one's own, and its settlement."""
        names = [] if self.blind_at else self._ledger.reviewers
        said = {name: self._ledger.remarks(name, number) for name in (self.reviewer, *names)}
        settled = {stage: votes.settlement(number) for stage, votes in self.stages.items()}
        said[TEAM] = Remarks({stage: verdict for stage, verdict in settled.items() if verdict.decision})
        return {name: remarks for name, remarks in said.items() if remarks}

    def summary(self, number: int) -> Remarks:
        """What a record is exported with: one's own remarks as they were settled, or else the team's."""
        said = self.remarks(number)
        if not self.team:
            own, settled = (said.get(name, Remarks({})) for name in (self.reviewer, TEAM))
            return own._replace(
                verdicts={s: settled.verdicts.get(s, each) for s, each in own.verdicts.items()}
            )
        verdicts = {
            stage: votes.verdict(number)
            for stage, votes in self.stages.items()
            if self._has_reached(stage, number)
        }
        is_named = len(self._ledger.reviewers) > 1
        notes = (
            f"{name}: {each.note}" if is_named else each.note for name, each in said.items() if each.note
        )
        tags = dict.fromkeys(tag for each in said.values() for tag in each.tags)
        return Remarks(
            {s: each for s, each in verdicts.items() if each.decision}, "\n".join(notes), tuple(tags)
        )

    def _has_reached(self, stage: str, number: int) -> bool:
        return stage == ABSTRACT or bool(passes(self.passed[number]))

    def spoken_of(self) -> Numbers:
        """The records that have a decision, a note or a tag: one's own, or else anybody's."""
        names = [*self._ledger.reviewers, TEAM] if self.team else [self.reviewer]
        spoken = {
            n
            for name in names
            for topic in (*STAGES, NOTE, TAGS)
            for n in self._ledger.spoken_of(name, topic)
        }
        return np.array(sorted(spoken), np.int32)

    def shared(self, topic: str, number: int) -> str:
        """A record's FILE or STUDY. That another has given it one would tell how its abstract fared."""
        judgements = [filed.judgement for filed in self._ledger.standing(TEAM, topic, number)]
        shown = [each for each in judgements if self._blinds.in_sight[number] or each.author == self.reviewer]
        return shown[-1].value if shown else ""

    def all_shared(self, topic: str) -> dict[int, str]:
        return {n: value for n in self._ledger.spoken_of(TEAM, topic) if (value := self.shared(topic, n))}

    def columns(self) -> dict[str, dict[str, Numbers]]:
        """The records with each value of each column. The tag `design=trial` makes the column `design`."""
        columns: dict[str, dict[str, Numbers]] = defaultdict(dict)
        for stage in (None, *STAGES):
            name, codes = f"{stage} decision" if stage else "decision", self.codes(stage)
            decided = np.flatnonzero(codes)
            for word in dict.fromkeys(filter(None, WORDS)):
                if len(numbers := decided[np.array([each == word for each in WORDS])[codes[decided]]]):
                    columns[name][word] = numbers
        excluded = np.flatnonzero(self.codes() == Code.EXCLUDE).tolist()
        columns["reason"] = _grouped({number: self.reason(number) for number in excluded})
        columns["study"], columns["tag"] = _grouped(self.all_shared(STUDY)), self._tagged
        charted = {name: values for name, values in self.charted().items() if name not in columns}
        return {name: values for name, values in (columns | charted).items() if values}

    def charted(self) -> dict[str, dict[str, Numbers]]:
        """The columns that tags make."""
        columns: dict[str, dict[str, Numbers]] = defaultdict(dict)
        for tag, numbers in sorted(self._tagged.items()):
            name, _, value = map(str.strip, tag.partition("="))
            if name and value:
                column = columns[name.casefold()]
                column[value] = np.union1d(column.get(value, numbers), numbers)
        return dict(columns)

    def reason(self, number: int) -> str:
        """Why a record was excluded, at the later stage that it has a decision."""
        stage = FULL_TEXT if self.codes(FULL_TEXT)[number] else ABSTRACT
        votes = self.stages[stage]
        if self.team or votes.settlements[number]:
            return votes.verdict(number).reason
        return self._ledger.verdict(self.reviewer, stage, number).reason

    def samples(self) -> list[Entry[Sampled]]:
        """Another's sample tells how many includes they had, so it shows once no abstract is withheld."""
        is_whole = not any((codes == Code.WITHHELD).any() for codes in self.stages[ABSTRACT].votes.values())
        return [entry for entry in self._log.of(Sampled) if is_whole or entry.author == self.reviewer]

    def read_before(self, draw: Entry[Sampled]) -> list[int]:
        """The abstracts that whoever drew one of `samples` had read by then."""
        spoken = dict.fromkeys(self._ledger.filing(draw.author, ABSTRACT).numbers.tolist())
        then = ((n, self._ledger.decisive(draw.author, ABSTRACT, n, draw.time)) for n in spoken)
        return [number for number, judgement in then if judgement and not judgement.bulk]

    def searched(self) -> list[Entry[Searched]]:
        return self._log.of(Searched)

    def was_blind(self, stage: str) -> bool:
        """Whether every record was read before anybody turned blinding off for the stage."""
        names = {abstracts_opened(name).name for name in self.reviewers} if stage == ABSTRACT else set()
        settings = ((entry.time, entry.event) for entry in self._log.of(Setting))
        openings = (
            time for time, s in settings if s == Setting("blind", False) or (s.name in names and s.value)
        )
        first, sheets = min(openings, default=inf), map(self.stages[stage].sheet, self.reviewers)
        return all((sheet.since[was_read(sheet.codes)] < first).all() for sheet in sheets)

    @property
    def withheld(self) -> int:
        """How many records have a vote that this reviewer is blind to."""
        hidden = np.zeros(self.corpus.capacity, bool)
        for stage, votes in self.stages.items():
            for codes in votes.votes.values():
                hidden |= (codes == Code.WITHHELD) & (stage == ABSTRACT or passes(self.passed))
        return int(hidden.sum())

    def _asks_for_votes(self, stage: str) -> Array:
        if stage == FULL_TEXT:
            return passes(self.passed)
        return self.corpus.live & (self.passed == self.stages[ABSTRACT].outcome)

    @cached_property
    def _own(self) -> dict[str, Array]:
        """This reviewer's votes. A settled conflict shows as it was settled."""
        own = {}
        for stage, votes in self.stages.items():
            mine = votes.votes[self.reviewer]
            settled = votes.settlements
            own[stage] = np.where(np.logical_and(mine, settled), settled, mine) if settled.any() else mine
        return own

    @cached_property
    def _later_codes(self) -> dict[str | None, Array]:
        full_text = self.stages[FULL_TEXT].outcome if self.team else self._own[FULL_TEXT]
        full_text = full_text * self.pool(FULL_TEXT)
        return {FULL_TEXT: full_text, None: np.where(full_text, full_text, self.codes(ABSTRACT))}

    @cached_property
    def _tagged(self) -> dict[str, Numbers]:
        tagged = defaultdict(set)
        for name in self._ledger.reviewers if self.team else [self.reviewer]:
            for number in self._ledger.spoken_of(name, TAGS):
                for tag in self._ledger.remarks(name, number).tags:
                    tagged[tag].add(number)
        return {tag: np.array(sorted(numbers), np.int32) for tag, numbers in tagged.items()}


def _codes_named(text: str) -> list[Code]:
    if text.lower() in ("bulk", CONFLICT):
        return [Code[text.upper()]]
    word = parse_decision(text)
    return [code for code in Code if WORDS[code] == word]


def _grouped(values: dict[int, str]) -> dict[str, Numbers]:
    groups = defaultdict(list)
    for number, value in values.items():
        groups[value].append(number)
    return {value: np.array(numbers, np.int32) for value, numbers in groups.items() if value}
