"""What stands, of all that every reviewer has said. The order in which events arrive does not matter."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import NamedTuple, TypeAlias
from zlib import crc32

import numpy as np

from engine.arrays import Array
from engine.corpus.corpus import Corpus
from engine.review.decisions import DUPLICATE, NOTE, STAGES, TAGS, TEAM, WORDS, Code, Remarks, Verdict
from engine.review.events import Judgement, Said, judgements_of
from engine.store.log import Entry

_TICK = 1e-6  # seconds between the records of one judgement, which keeps them in order
_BULK = Code.BULK.value  # looking it up takes as long as filing a record


class Filed(NamedTuple):
    key: str
    judgement: Judgement
    time: float


History: TypeAlias = tuple[Filed, ...]


class Sheet(NamedTuple):
    """One reviewer's decisions at one stage, by record number."""

    codes: Array
    since: Array  # when the record was first read
    picked: Array
    lots: Array  # from 0 to 99, the same in every copy: the lowest are screened twice

    @classmethod
    def empty(cls, capacity: int) -> "Sheet":
        return cls(*(np.zeros(capacity, kind) for kind in (np.int8, np.float64, bool, np.uint8)))


@dataclass(frozen=True, eq=False)
class Ledger:
    """Judgements name records by key, and are filed here under the number that the key has now.

    So when two records are joined their judgements meet, and when they are split each takes its own back.
    """

    corpus: Corpus
    histories: Mapping[tuple[str, str], Mapping[int, History]] = field(default_factory=dict)
    sheets: Mapping[tuple[str, str], Sheet] = field(default_factory=dict)  # both by reviewer and topic

    def after(self, changes: Sequence[tuple[Entry[Said], bool]]) -> "Ledger":
        """The ledger with these events, each of which has come into force or left it."""
        judgements = [(each, stands) for entry, stands in changes for each in judgements_of(entry)]
        numbers = iter(self.corpus.resolve([key for each, _ in judgements for key in each.records]).tolist())
        changed: dict[tuple[str, str], dict[int, History]] = defaultdict(dict)
        for judgement, stands in judgements:
            whose = judgement.reviewer, judgement.topic
            before, now = self.histories.get(whose, {}), changed[whose]
            for place, key in enumerate(judgement.records):
                if (number := next(numbers)) < 0:
                    continue
                history = now[number] if number in now else before.get(number, ())
                if stands:
                    now[number] = (*history, Filed(key, judgement, judgement.time + place * _TICK))
                else:
                    now[number] = tuple(filed for filed in history if filed.judgement.uid != judgement.uid)
        histories = {whose: {**self.histories.get(whose, {}), **now} for whose, now in changed.items()}
        sheets = {whose: self._sheet(whose, now) for whose, now in changed.items() if whose[1] in STAGES}
        return replace(self, histories={**self.histories, **histories}, sheets={**self.sheets, **sheets})

    @cached_property
    def reviewers(self) -> list[str]:
        return sorted({name for (name, _), filed in self.histories.items() if any(filed.values())} - {TEAM})

    def sheet(self, reviewer: str, stage: str) -> Sheet:
        return self.sheets.get((reviewer, stage)) or Sheet.empty(self.corpus.capacity)

    def history(self, reviewer: str, topic: str, number: int) -> History:
        return self.histories.get((reviewer, topic), {}).get(number, ())

    def standing(self, reviewer: str, topic: str, number: int) -> History:
        return _standing(self.history(reviewer, topic, number))

    def decisive(self, reviewer: str, stage: str, number: int, before: float = inf) -> Judgement | None:
        history = self.history(reviewer, stage, number)
        return self._decisive(tuple(filed for filed in history if filed.time < before), number)

    def verdict(self, reviewer: str, stage: str, number: int) -> Verdict:
        judgement = self.decisive(reviewer, stage, number)
        return judgement.verdict if judgement else Verdict()

    def remarks(self, reviewer: str, number: int) -> Remarks:
        verdicts = {stage: self.verdict(reviewer, stage, number) for stage in STAGES}
        notes = (filed.judgement.value for filed in self.standing(reviewer, NOTE, number))
        tags = (tag for filed in self.standing(reviewer, TAGS, number) for tag in filed.judgement.value)
        return Remarks(
            {stage: verdict for stage, verdict in verdicts.items() if verdict.decision},
            "\n".join(dict.fromkeys(notes)),
            tuple(dict.fromkeys(tags)),
        )

    def spoken_of(self, reviewer: str, topic: str) -> list[int]:
        histories = self.histories.get((reviewer, topic), {})
        return sorted(number for number, history in histories.items() if _standing(history))

    def _decisive(self, history: History, number: int) -> Judgement | None:
        """If records were judged apart and then joined, the most inclusive decision holds.

        A duplicate that has since been joined to its twin is the only copy, and no duplicate any longer.
        """
        judgements = [
            judgement
            for _, judgement, _ in _standing(history)
            if judgement.value != DUPLICATE or judgement.parts >= self.corpus.parts[number]
        ]
        return min(judgements, key=_code, default=None)

    def _sheet(self, whose: tuple[str, str], changed: Mapping[int, History]) -> Sheet:
        sheet = Sheet(*map(np.copy, self.sheet(*whose)))
        rows = [self._row(history, number) for number, history in changed.items()]
        for column, values in zip(sheet, zip(*rows, strict=True), strict=False):
            column[list(changed)] = values
        return sheet

    def _row(self, history: History, number: int) -> tuple[int, float, bool, int]:
        if len(history) == 1 and history[0].judgement.value != DUPLICATE:  # nearly all, so it must be quick
            judgement, first = history[0].judgement, history[0]
        elif decisive := self._decisive(history, number):
            readings = (filed for filed in history if filed.judgement.value and not filed.judgement.bulk)
            judgement, first = decisive, min(readings, key=_order, default=history[0])
        else:
            return Code.NONE, 0, False, 0
        return _code(judgement), first.time, first.judgement.picked, crc32(first.key.encode()) % 100


def _standing(history: History) -> History:
    """What has been neither replaced nor cleared. A bulk exclusion never replaces a decision."""
    standing: list[Filed] = []
    for filed in sorted(history, key=_order):
        judgement = filed.judgement
        if not (judgement.bulk and any(earlier.key == filed.key for earlier in standing)):
            standing = [earlier for earlier in standing if not _replaces(filed, earlier)]
            if judgement.value:
                standing.append(filed)
    return tuple(standing)


def _replaces(later: Filed, earlier: Filed) -> bool:
    judgement = later.judgement
    if judgement.over is not None:  # a note that was written in another copy meanwhile stays
        return earlier.judgement.time in judgement.over
    return earlier.key == later.key or (not judgement.bulk and earlier.key in judgement.replaces)


def _order(filed: Filed) -> tuple[float, str]:
    return filed.judgement.time, filed.judgement.uid


def _code(judgement: Judgement) -> int:
    return _BULK if judgement.bulk else WORDS.index(judgement.value)
