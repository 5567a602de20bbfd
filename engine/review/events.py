"""The review's events, as they are stored in the log."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from engine.review.decisions import SAID, Verdict
from engine.store.log import Entry, Event


class Judgement(NamedTuple):
    """One reviewer's word on one topic, for one record or many."""

    reviewer: str
    topic: str  # a stage, NOTE, TAGS, FILE or STUDY
    records: Sequence[str]  # keys
    value: Any  # a decision, a text or a list of tags; an empty one clears
    reason: str = ""
    bulk: bool = False
    queued: bool = False  # the learning queue put the record up
    picked: bool = False  # it was not taken in turn from all that are unread, so it says nothing of those
    imported: bool = False
    replaces: Sequence[str] = ()  # other keys of the record, under which it was spoken of before
    over: Sequence[float] | None = None  # the times of the notes that it replaces. None is all of them
    parts: int = 1  # how many whole records had been joined in the record
    time: float = 0.0
    by: str = ""  # who made a settlement, if another imported it
    # The rest comes from the log.
    uid: str = ""
    author: str = ""
    is_old: bool = False

    @property
    def verdict(self) -> Verdict:
        by = "" if self.reviewer else self.by or self.author
        return Verdict(self.value, self.reason, self.bulk, self.time, by)

    def stored(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value != _DEFAULTS.get(name, self)}


_DEFAULTS = Judgement._field_defaults


@dataclass(frozen=True)
class Said(Event, kind=SAID):
    """One step to undo."""

    entries: list[dict[str, Any]]
    says: str = ""
    version: int = 1  # the project format that it was written in

    @classmethod
    def of(cls, judgements: Sequence[Judgement], says: str) -> "Said":
        return cls([judgement.stored() for judgement in judgements], says, version=2)


@dataclass(frozen=True)
class Setting(Event, kind="review setting"):
    """A field of the protocol, or of one reviewer's own."""

    name: str
    value: Any


@dataclass(frozen=True)
class Sampled(Event, kind="review sample"):
    records: list[str]
    unread: int  # how many they were drawn from
    found: int
    collection: int


@dataclass(frozen=True)
class Searched(Event, kind="review search"):
    """These sources are one search."""

    sources: list[str]  # keys
    database: str
    method: str
    date: str
    strategy: str


def judgements_of(entry: Entry[Said]) -> list[Judgement]:
    event, time, uid, author = entry.event, entry.time, entry.uid, entry.author
    said = [Judgement(**{"time": time, **stored}, uid=uid, author=author) for stored in event.entries]
    if event.version > 1:
        return said
    imported = event.says.startswith("import ")  # format 1 kept neither this nor `picked`
    return [each._replace(picked=not each.queued, imported=imported, is_old=True) for each in said]
