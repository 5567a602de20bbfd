"""Decisions, notes and tags. Each step is one event of the work log, on disk before the call returns."""

from __future__ import annotations

import getpass
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.errors import ThematicError
from engine.lazy import cached_property
from engine.review.agreement import outcome
from engine.review.decisions import (
    ABSTRACT,
    DEFAULT_REASONS,
    FULL_TEXT,
    NOTE,
    STAGES,
    TAGS,
    TEAM,
    UNDECIDED,
    WORDS,
    Code,
    Remarks,
    checked_name,
    checked_text,
    parse_decision,
    parse_reason,
    parse_stage,
)
from engine.review.ledger import Entry, Ledger
from engine.review.prisma import goes_to_full_text
from engine.services.reviewing_bulk import Bulk
from engine.store.work import Event
from engine.themes.model import Theme

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.reviewing_progress import Tracking
    from engine.services.reviewing_queue import Learner
    from engine.services.reviewing_team import Team

SAID, SETTING, SAMPLED = KINDS = ("review entries", "review setting", "review sample")


class Step(NamedTuple):
    """What was undone or redone."""

    says: str
    number: int | None  # its record, if it had just one


class Reviewing:
    """One reviewer's view of the review. `project.reviewing` is that of the person at the keyboard."""

    def __init__(self, project: Project, reviewer: str | None = None) -> None:
        self.project = project
        self._ledger = Ledger(0)
        self._read_at = ("", 0)
        self.bulk = Bulk(self)
        named = reviewer or os.environ.get("THEMATIC_REVIEWER") or project.work.recall(_name_place())
        self.named = bool(named)  # the person gave the name; otherwise it is their login
        self.reviewer = checked_name(named or _login())

    def as_reviewer(self, name: str | None) -> Reviewing:
        return self if name is None else Reviewing(self.project, checked_name(name))

    def sign_in(self, name: str) -> None:
        """Review under this name, now and whenever this login opens this copy of the project."""
        self.reviewer, self.named = checked_name(name), True
        self.project.work.remember(_name_place(), self.reviewer)

    @cached_property
    def team(self) -> Team:
        from engine.services.reviewing_team import Team

        return Team(self)

    @cached_property
    def tracking(self) -> Tracking:
        from engine.services.reviewing_progress import Tracking

        return Tracking(self)

    @cached_property
    def learner(self) -> Learner:
        from engine.services.reviewing_queue import Learner

        return Learner(self)

    def resume(self) -> Theme | None:
        """What this reviewer was screening, if the program ended in the middle of it."""
        from engine.services.reviewing_session import interrupted

        return interrupted(self)

    @property
    def revision(self) -> tuple[str, int]:
        return self.project.records.revision, self.project.work.revision

    @property
    def ledger(self) -> Ledger:
        """Up to date with every process that has the project open."""
        with self.project.work.lock:  # a lock of its own would deadlock with a transaction
            if (now := self.revision) != self._read_at:
                if now[0] != self._read_at[0]:
                    self._ledger, self._read_at = Ledger(self.project.records.capacity), (now[0], 0)
                    changes = [(event, True) for event in self.project.work.events([SAID])]
                else:
                    changes = self.project.work.changes([SAID], self._read_at[1], now[1])
                self._ledger.take(changes, self.project.records.numbers_of)
                self._read_at = now
            return self._ledger

    def codes(self, stage: str, numbers: Numbers | slice = slice(None)) -> Array:
        """This reviewer's `Code` at one stage. A settled conflict shows as it was settled."""
        ledger = self.ledger
        own, settled = (ledger.codes(name, stage)[numbers] for name in (self.reviewer, TEAM))
        return np.where((own != Code.NONE) & (settled != Code.NONE), settled, own)

    def team_codes(self, stage: str) -> Array:
        ledger = self.ledger
        return outcome([ledger.codes(name, stage) for name in ledger.reviewers()], ledger.codes(TEAM, stage))

    def marks(self, numbers: Numbers | slice = slice(None)) -> Array:
        """The `Code` of each record, at the later stage that it has one."""
        return latest(self.codes(ABSTRACT, numbers), self.codes(FULL_TEXT, numbers))

    def progress(self, numbers: Numbers) -> tuple[int, int]:
        """How many of these records are decided, and how many included."""
        marks = self.marks(numbers)
        return int(np.count_nonzero(marks)), int(np.count_nonzero(marks == Code.INCLUDE))

    def includes(self) -> Numbers:
        return self.with_decision("include")

    def with_decision(self, decision: str, stage: str | None = None, *, team: bool = False) -> Numbers:
        return self.having(self.project.records.numbers(), [decision], stage, team=team)

    def having(
        self,
        numbers: Numbers,
        decisions: Sequence[str] = (),
        stage: str | None = None,
        tag: str | None = None,
        *,
        team: bool = False,
    ) -> Numbers:
        """Those with the tag and any of the decisions, "undecided" and "conflict" among them."""
        if decisions:
            conflict = WORDS[Code.CONFLICT]
            words = {conflict if text.lower() == conflict else parse_decision(text) for text in decisions}
            codes_at = self.team_codes if team or conflict in words else self.codes
            codes = codes_at(parse_stage(stage)) if stage else latest(*map(codes_at, STAGES))
            numbers = numbers[np.isin(codes[numbers], [code for code in Code if WORDS[code] in words])]
        if tag:
            ledger = self.ledger
            tagged = [
                number
                for name in (ledger.reviewers() if team else [self.reviewer])
                for number in ledger.spoken_of(name, [TAGS])
                if tag.lstrip("#").casefold() in map(str.casefold, ledger.remarks(name, number).tags)
            ]
            numbers = numbers[np.isin(numbers, tagged)]
        return numbers

    def spoken_of(self, *, team: bool = False) -> Numbers:
        """The records that have a decision, a note or a tag."""
        ledger, numbers = self.ledger, self.project.records.numbers()
        names = [*ledger.reviewers(), TEAM] if team else [self.reviewer]
        spoken = [n for name in names for n in ledger.spoken_of(name) if ledger.remarks(name, n)]
        return numbers[np.isin(numbers, spoken)]

    def for_full_text(self, numbers: Numbers) -> Numbers:
        """Those that passed the first stage. Someone who joins at the second reads what the others passed."""
        own = self.codes(ABSTRACT, numbers)
        passed = np.where(own == Code.NONE, self.team_codes(ABSTRACT)[numbers], own)
        return numbers[goes_to_full_text(passed, self.codes(FULL_TEXT, numbers))]

    def remarks(self, number: int) -> Remarks:
        return self.ledger.remarks(self.reviewer, number)

    def decide(
        self, numbers: Sequence[int] | Numbers, decision: str, reason: str = "", stage: str = ABSTRACT
    ) -> str:
        """Returns the step in words. "none" takes a decision away. A reason may be its number."""
        return self.remark(numbers, decision=decision, reason=reason, stage=stage)

    def remark(
        self,
        numbers: Sequence[int] | Numbers,
        *,
        decision: str | None = None,
        reason: str = "",
        stage: str = ABSTRACT,
        note: str | None = None,
        tags: Sequence[str] | None = None,
        queued: bool = False,
    ) -> str:
        """Set any of a decision, a note and tags, as one step to undo."""
        entries, verbs = [], []
        if decision is not None:
            decision, reason = parse_decision(decision), reason and parse_reason(reason, self.reasons)
            entries.append(self.entry(parse_stage(stage), numbers, decision, reason=reason, queued=queued))
            verbs.append(f"{decision or UNDECIDED}{f' ({reason})' * bool(reason)}")
        if note is not None:
            entries.append(self.entry(NOTE, numbers, checked_text("note", note)))
            verbs.append("note")
        if tags is not None:
            entries.append(self.entry(TAGS, numbers, [checked_text("tag", tag) for tag in tags]))
            verbs.append("tags")
        if not entries or not len(numbers):
            raise ThematicError("Give at least one record, and a decision, a note or a tag.")
        ids = entries[0].records
        return self.log(
            entries, f"{' and '.join(verbs)}: {ids[0] if len(ids) == 1 else f'{len(ids):,} records'}"
        )

    def undo(self) -> Step | None:
        return self._step(self.project.work.undo([SAID], self.reviewer))

    def redo(self) -> Step | None:
        return self._step(self.project.work.redo([SAID], self.reviewer))

    @property
    def reasons(self) -> list[str]:
        """The team's reasons for exclusion, which keys 1 to 9 give."""
        return self.setting("reasons", list(DEFAULT_REASONS))

    def set_reasons(self, reasons: Sequence[str]) -> None:
        if len(reasons) > len(DEFAULT_REASONS):
            raise ThematicError(f"There can be at most {len(DEFAULT_REASONS)} reasons, one for each digit.")
        self.change_setting("reasons", [checked_text("reason", text) for text in reasons or DEFAULT_REASONS])

    @property
    def words(self) -> list[str]:
        """What this reviewer wants marked in every record."""
        return self.setting(f"words of {self.reviewer}", [])

    def set_words(self, words: Sequence[str]) -> None:
        self.change_setting(f"words of {self.reviewer}", [checked_text("word", word) for word in words])

    def setting(self, name: str, default: Any) -> Any:
        values = [event.body[name] for event in self.project.work.events([SETTING]) if name in event.body]
        return values[-1] if values else default

    def change_setting(self, name: str, value: Any) -> None:
        self.project.work.append(SETTING, {name: value}, self.reviewer)

    def entry(
        self,
        topic: str,
        numbers: Sequence[int] | Numbers,
        value: Any,
        *,
        by: str | None = None,
        **details: Any,
    ) -> Entry:
        listed, by = np.asarray(numbers).tolist(), self.reviewer if by is None else by
        return self.ledger.overriding(by, listed, self.project.records.ids(listed), topic, value, **details)

    def log(self, entries: Sequence[Entry], says: str) -> str:
        body = {"entries": [entry.stored() for entry in entries], "says": says}
        self.project.work.append(SAID, body, self.reviewer)
        return says

    def _step(self, event: Event | None) -> Step | None:
        if event is None:
            return None
        ids = {record for entry in event.body["entries"] for record in entry["records"]}
        number = int(self.project.records.numbers_of(list(ids))[0]) if len(ids) == 1 else -1
        return Step(event.body["says"], number if number >= 0 else None)


def latest(abstract: Array, full_text: Array) -> Array:
    """A full-text decision counts only while the record has not been dropped on its abstract."""
    return np.where((full_text != Code.NONE) & (abstract <= Code.MAYBE), full_text, abstract)


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return "reviewer"


def _name_place() -> str:
    return f"reviewer of {_login()}"
