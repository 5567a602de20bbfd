"""What stands, of all that every reviewer has said. The order in which entries arrive does not matter."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array
from engine.review.agreement import was_read
from engine.review.decisions import NOTE, STAGES, TAGS, TEAM, WORDS, Code, Remarks, Verdict


class Entry(NamedTuple):
    """One reviewer's word on one topic, for one record or many."""

    reviewer: str
    topic: str  # a stage, NOTE or TAGS
    records: Sequence[str]  # ids
    value: Any  # a decision, a note or a list of tags; an empty one clears
    reason: str = ""
    bulk: bool = False
    queued: bool = False  # the learning queue put the record up
    replaces: Sequence[str] = ()  # other ids of the record, under which it was spoken of before a join
    time: float = 0.0
    event: str = ""

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.value, self.reason, self.bulk, self.time)

    def stored(self) -> dict[str, Any]:
        defaults = self._field_defaults
        return {key: value for key, value in self._asdict().items() if value or key not in defaults}


class Ledger:
    """Entries name records by id, and are filed here under the number that the id has now.

    So when two records are joined their entries meet, and when they are split each takes its own back.
    Readers loop over copies, since an export may run in one thread while another files entries.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._filed: dict[tuple[str, str], dict[int, list[tuple[str, Entry]]]] = defaultdict(dict)
        self._codes: dict[tuple[str, str], Array] = {}

    def take(self, changes: Sequence[tuple[Any, bool]], numbers_of: Callable[[list[str]], Array]) -> None:
        """File the entries of logged events, each with whether it stands."""
        entries = [
            (Entry(**{"time": event.time, **stored}, event=event.uid), stands)
            for event, stands in changes
            for stored in event.body["entries"]
        ]
        numbers = iter(numbers_of([record for entry, _ in entries for record in entry.records]).tolist())
        for entry, stands in entries:
            self.file(entry, islice(numbers, len(entry.records)), stands=stands)

    def file(self, entry: Entry, numbers: Iterable[int], *, stands: bool = True) -> None:
        """Enter an entry, or take it out. `numbers` go with its ids, and are -1 for unknown ones."""
        key = entry.reviewer, entry.topic
        filed = self._filed[key]
        if entry.topic in STAGES and key not in self._codes:
            self._codes[key] = np.zeros(self._capacity, np.int8)
        codes = self._codes.get(key)
        code = 0 if codes is None else Code.BULK.value if entry.bulk else WORDS.index(entry.value)
        for record, number in zip(entry.records, numbers, strict=True):
            if not 0 <= number < self._capacity:
                continue
            if stands and number not in filed:
                filed[number] = [(record, entry)]
                if codes is not None:
                    codes[number] = code
                continue
            history = filed.setdefault(number, [])
            if stands:
                history.append((record, entry))
            else:
                history[:] = [item for item in history if item[1].event != entry.event]
            if codes is not None:
                codes[number] = self.verdict(*key, number).code

    def overriding(
        self,
        reviewer: str,
        numbers: Sequence[int],
        ids: Sequence[str],
        topic: str,
        value: Any,
        **details: Any,
    ) -> Entry:
        """A new entry that overrides whatever the reviewer said of these records, under any of their ids."""
        earlier = {record for number in numbers for record in self.standing(reviewer, topic, number)}
        return Entry(reviewer, topic, ids, value, replaces=sorted(earlier.difference(ids)), **details)

    def reviewers(self) -> list[str]:
        return sorted({name for (name, _), filed in [*self._filed.items()] if any(filed.values())} - {TEAM})

    def codes(self, reviewer: str, stage: str) -> Array:
        """The `Code` of every record number."""
        codes = self._codes.get((reviewer, stage))
        return np.zeros(self._capacity, np.int8) if codes is None else codes

    def standing(self, reviewer: str, topic: str, number: int) -> dict[str, Entry]:
        """The latest entry under each id of the record."""
        history = self._filed.get((reviewer, topic), {}).get(number, ())
        latest: dict[str, Entry] = {}
        for record, entry in sorted(history, key=lambda item: (item[1].time, item[1].event)):
            for replaced in entry.replaces:
                latest.pop(replaced, None)
            if not entry.value:
                latest.pop(record, None)
            elif not (entry.bulk and record in latest):
                latest[record] = entry
        return latest

    def verdict(self, reviewer: str, stage: str, number: int) -> Verdict:
        """If records were judged apart and then joined, the most inclusive decision holds."""
        verdicts = [entry.verdict for entry in self.standing(reviewer, stage, number).values()]
        return min(verdicts, key=lambda verdict: verdict.code, default=Verdict())

    def remarks(self, reviewer: str, number: int) -> Remarks:
        verdicts = {stage: self.verdict(reviewer, stage, number) for stage in STAGES}
        notes = (entry.value for entry in self.standing(reviewer, NOTE, number).values())
        tags = (tag for entry in self.standing(reviewer, TAGS, number).values() for tag in entry.value)
        return Remarks(
            {stage: verdict for stage, verdict in verdicts.items() if verdict.decision},
            "\n".join(dict.fromkeys(notes)),
            tuple(dict.fromkeys(tags)),
        )

    def queued(self) -> int:
        """How many decisions that stand were made in the learning queue's order."""
        histories = (history for filed in [*self._filed.values()] for history in [*filed.values()])
        return sum(any(entry.queued for _, entry in history) for history in histories)

    def has_history(self, reviewer: str, topic: str, number: int) -> bool:
        return bool(self._filed.get((reviewer, topic), {}).get(number))

    def in_order(self, reviewer: str, stage: str) -> Array:
        """Numbers of the records that the reviewer has read, in the order in which they first decided."""
        filed = self._filed.get((reviewer, stage), {})
        read = np.flatnonzero(was_read(self.codes(reviewer, stage)))
        times = [min(entry.time for _, entry in filed[number] if not entry.bulk) for number in read.tolist()]
        return read[np.argsort(times, kind="stable")]

    def spoken_of(self, reviewer: str, topics: Iterable[str] = (*STAGES, NOTE, TAGS)) -> list[int]:
        """Numbers of the records on which the reviewer has an entry."""
        sheets = (self._filed.get((reviewer, topic), {}) for topic in topics)
        return sorted({number for filed in sheets for number, history in [*filed.items()] if history})
