"""What stands, of all that every reviewer has said. The order in which events arrive does not matter."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from math import inf
from typing import NamedTuple
from zlib import crc32

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.review.decisions import DUPLICATE, NOTE, STAGES, TAGS, TEAM, WORDS, Code, Remarks, Verdict
from engine.review.events import Judgement, Said, judgements_of
from engine.review.filing import TICK, Filed, Filing, History
from engine.store.log import Entry

_BULK = Code.BULK.value  # looking it up takes as long as filing a record
_LOTS = 100  # one for each per cent


class Ballots(NamedTuple):
    """One reviewer's decisions at one stage, by record number."""

    codes: Array
    since: Array  # when the record was first read
    picked: Array
    lots: Array  # from 0 to 99, the same in every copy: the lowest are screened twice
    voted: Array  # also where the vote was "duplicate", and has lapsed with a join


@lru_cache(maxsize=1)
def _blank(capacity: int) -> Ballots:
    return Ballots(*(np.zeros(capacity, kind) for kind in (np.int8, np.float64, bool, np.uint8, bool)))


@dataclass(frozen=True, eq=False)
class Ledger:
    """Judgements name records by key, and are filed here under the number that the key has now.

    So when two records are joined their judgements meet, and when they are split each takes its own back.
    """

    corpus: Corpus
    filings: Mapping[tuple[str, str], Filing] = field(default_factory=dict)
    sheets: Mapping[tuple[str, str], Ballots] = field(default_factory=dict)  # both by reviewer and topic

    def after(self, changes: Sequence[tuple[Entry[Said], bool]]) -> "Ledger":
        """The ledger with these events, each of which has come into force or left it."""
        changed: dict[tuple[str, str], tuple[list[Judgement], list[Judgement]]] = defaultdict(
            lambda: ([], [])
        )
        for entry, stands in changes:
            for each in judgements_of(entry):
                changed[each.reviewer, each.topic][stands].append(each)
        filings, sheets = dict(self.filings), dict(self.sheets)
        for whose, (gone, come) in changed.items():
            filing = self.filing(*whose).without({each.uid for each in gone}) if gone else self.filing(*whose)
            numbers = self._numbers(come)
            filings[whose] = filing = filing.with_more(come, numbers)
            if whose[1] in STAGES:
                touched = np.concatenate([numbers, self._numbers(gone)])
                sheets[whose] = self._sheet(self.sheet(*whose), filing, touched[touched >= 0])
        return replace(self, filings=filings, sheets=sheets)

    @cached_property
    def reviewers(self) -> list[str]:
        return sorted({name for (name, _), filing in self.filings.items() if len(filing.numbers)} - {TEAM})

    def sheet(self, reviewer: str, stage: str) -> Ballots:
        return self.sheets.get((reviewer, stage)) or _blank(self.corpus.capacity)

    def filing(self, reviewer: str, topic: str) -> Filing:
        return self.filings.get((reviewer, topic)) or Filing()

    def history(self, reviewer: str, topic: str, number: int) -> History:
        filing = self.filings.get((reviewer, topic))
        return filing.history(number) if filing else ()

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
        if topic in STAGES:
            return np.flatnonzero(self.sheet(reviewer, topic).codes).tolist()
        filing = self.filing(reviewer, topic)
        return [n for n in dict.fromkeys(filing.numbers.tolist()) if _standing(filing.history(n))]

    def _numbers(self, judgements: Sequence[Judgement]) -> Numbers:
        return self.corpus.resolve([key for each in judgements for key in each.records])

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

    def _sheet(self, before: Ballots, filing: Filing, changed: Numbers) -> Ballots:
        sheet = Ballots(*map(np.copy, before))
        first, end = (filing.numbers.searchsorted(changed, side) for side in ("left", "right"))
        is_plain = (end - first == 1) & (self.corpus.parts[changed] == 1)  # nearly all, so it must be quick
        for column, values in zip(sheet, _plain_rows(filing, first[is_plain]), strict=True):
            column[changed[is_plain]] = values
        for number in set(changed[~is_plain].tolist()):
            for column, value in zip(sheet, self._row(filing.history(number), number), strict=True):
                column[number] = value
        return sheet

    def _row(self, history: History, number: int) -> tuple[int, float, bool, int, bool]:
        if not _standing(history):
            return Code.NONE, 0, False, 0, False
        earliest, decisive = min(history, key=_order), self._decisive(history, number)
        readings = (filed for filed in history if filed.judgement.value and not filed.judgement.bulk)
        first = min(readings, key=_order, default=earliest)
        code = _code(decisive) if decisive else Code.NONE
        return code, first.time, first.judgement.picked, crc32(earliest.key.encode()) % _LOTS, True


def _plain_rows(filing: Filing, entries: Array) -> Ballots:
    """As `Ledger._row` gives them, for records that were judged once and never joined."""
    which, places = filing.which[entries], filing.places[entries]
    first = int(which.min(initial=len(filing.judgements)))
    said, which = filing.judgements[first:], which - first
    codes = np.array([_code(each) for each in said], np.int8)[which]
    times = np.array([each.time for each in said])[which] + places * TICK
    picked = np.array([each.picked for each in said], bool)[which]
    keys = [said[each].records[place] for each, place in zip(which.tolist(), places.tolist(), strict=True)]
    lots = np.fromiter(map(crc32, map(str.encode, keys)), np.uint32, len(keys)) % _LOTS
    return Ballots(codes, times, picked, lots, codes != Code.NONE)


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
