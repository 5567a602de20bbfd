"""All that people did, as it stood at one moment: typed events, and which of them were taken back."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, ClassVar, Generic, TypeVar

_TYPES: dict[str, type["Event"]] = {}


class Event:
    """Something that was done: a frozen dataclass of plain values, stored as JSON under its `kind`.

    It names records by `Corpus.keys`, since numbers and ids differ between copies of a project.
    """

    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind, _TYPES[kind] = kind, cls

    def stored(self) -> str:
        return json.dumps(vars(self), default=lambda array: array.tolist())


@dataclass(frozen=True)
class Undo(Event, kind="undo"):
    event: str  # its uid


@dataclass(frozen=True)
class Redo(Event, kind="redo"):
    event: str


E = TypeVar("E", bound=Event, covariant=True)


class Entry(Generic[E]):
    """An event as it lies in the log. Its uid is the same in every copy, so copies merge by union."""

    __slots__ = ("_event", "author", "body", "kind", "row", "time", "uid")

    def __init__(self, uid: str, time: float, author: str, kind: str, body: str, row: int = 0) -> None:
        self.uid, self.time, self.author, self.kind, self.body = uid, time, author, kind, body
        self.row = row  # in this copy's file
        self._event: Any = None

    @property
    def event(self) -> E:
        """Parsed on first use, so that opening a project need not read every grown theme."""
        if self._event is None:
            self._event = _TYPES[self.kind](**json.loads(self.body))
        return self._event

    def changed(self, *, author: str | None = None, event: Event | None = None) -> "Entry[Any]":
        author, body = self.author if author is None else author, event.stored() if event else self.body
        return Entry(self.uid, self.time, author, self.kind, body)


@dataclass(frozen=True, eq=False)
class Log:
    revision: int = 0  # the last row of the file that has been read
    latest_time: float = 0.0
    reader: str = ""  # who is looking at it
    places: Mapping[str, Any] = field(default_factory=dict)  # such as the cursor's; not work, so never merged
    _by_kind: Mapping[str, tuple[Entry[Any], ...]] = field(default_factory=dict)  # in order of arrival
    _last_steps: Mapping[str, Entry[Any]] = field(default_factory=dict)  # the latest undo or redo of a uid
    _stepped: tuple[Entry[Any], ...] = ()  # what each undo and redo was of, in order of arrival
    # Shared with later logs, and only ever added to.
    _by_uid: dict[str, Entry[Any]] = field(default_factory=dict)

    def extended(self, entries: Sequence[Entry[Any]]) -> "Log":
        if not entries:
            return self
        added: dict[str, list[Entry[Any]]] = {}
        for entry in entries:
            added.setdefault(entry.kind, []).append(entry)
            self._by_uid[entry.uid] = entry
        steps = [*added.get(Undo.kind, ()), *added.get(Redo.kind, ())]
        last_steps = dict(self._last_steps)
        for step in steps:
            last_steps[step.event.event] = max(step, last_steps.get(step.event.event, step), key=_order)
        targets = (self._by_uid.get(step.event.event) for step in steps)
        grown = {kind: (*self._by_kind.get(kind, ()), *more) for kind, more in added.items()}
        return replace(
            self,
            revision=entries[-1].row,
            latest_time=max([self.latest_time, *(entry.time for entry in entries)]),
            _by_kind={**self._by_kind, **grown},
            _last_steps=last_steps,
            _stepped=(*self._stepped, *filter(None, targets)),
        )

    def of(self, *types: type[E], undone: bool = False) -> list[Entry[E]]:
        """The events of these types that are in force, oldest first; with `undone`, those taken back too."""
        entries = self.arrived(*types)
        return sorted(entries if undone else filter(self.stands, entries), key=_order)

    def arrived(self, *types: type[E]) -> list[Entry[E]]:
        """All events of these types, in the order in which this copy learnt of them."""
        entries = (entry for each in types for entry in self._by_kind.get(each.kind, ()))
        return sorted(entries, key=attrgetter("row"))

    def entry(self, uid: str) -> Entry[Any]:
        return self._by_uid[uid]

    def stands(self, entry: Entry[Any]) -> bool:
        step = self._last_steps.get(entry.uid)
        return step is None or step.kind == Redo.kind

    def has(self, kind: str) -> bool:
        """Whether there ever was such an event. Unlike the other questions, it needs no type imported."""
        return kind in self._by_kind

    def version(self, *types: type[Event]) -> tuple[int, int]:
        """It changes when an event of these types is added, undone or redone, and only then."""
        kinds = {each.kind for each in types}
        added = sum(len(self._by_kind.get(kind, ())) for kind in kinds)
        return added, sum(entry.kind in kinds for entry in self._stepped)

    def changes(self, earlier: "Log", *types: type[E]) -> list[tuple[Entry[E], bool]]:
        """The events that came into force (True) or left it (False) since an earlier log."""
        kinds = {each.kind for each in types}
        added = {
            entry.uid: entry
            for kind in kinds
            for entry in self._by_kind.get(kind, ())[len(earlier._by_kind.get(kind, ())) :]
        }
        stepped = {entry.uid: entry for entry in self._stepped[len(earlier._stepped) :]}
        turned = [
            entry
            for uid, entry in stepped.items()
            if entry.kind in kinds and uid not in added and self.stands(entry) != earlier.stands(entry)
        ]
        changed = sorted([*filter(self.stands, added.values()), *turned], key=_order)
        return [(entry, self.stands(entry)) for entry in changed]

    def undo(self, author: str, *types: type[Event]) -> Undo | None:
        """What takes back the author's latest step of these types."""
        latest = max(filter(self.stands, self._own(author, types)), key=_order, default=None)
        return Undo(latest.uid) if latest else None

    def redo(self, author: str, *types: type[Event]) -> Redo | None:
        """What puts back the step that the author last took back, unless they have done another since."""
        own = self._own(author, types)
        undos = [self._last_steps[entry.uid] for entry in own if not self.stands(entry)]
        latest = max([*undos, *own], key=_order, default=None)
        return Redo(latest.event.event) if latest and latest.kind == Undo.kind else None

    def missing_from(self, other: "Log") -> list[Entry[Any]]:
        """The entries that this log has and the other lacks, oldest first."""
        entries = (entry for each in self._by_kind.values() for entry in each)
        return sorted((entry for entry in entries if entry.uid not in other._by_uid), key=_order)

    def _own(self, author: str, types: Iterable[type[Event]]) -> list[Entry[Any]]:
        """Format 1 kept no author for the edits of themes, so those count as anybody's."""
        return [entry for entry in self.arrived(*types) if entry.author in (author, "")]


def _order(entry: Entry[Any]) -> tuple[float, str]:
    return entry.time, entry.uid
