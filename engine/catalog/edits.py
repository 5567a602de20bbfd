"""The events that concern themes, and what they add up to: edits, and My themes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array
from engine.corpus.corpus import Corpus
from engine.store.log import Entry, Event, Log
from engine.themes.model import Term, Theme, keep_members

_PRIVATE = '"private": true}'  # how such an event ends
_IDENTITY = re.compile(r'{"key": "(\w+)", "id": "(\w+)"')


class Trace(NamedTuple):
    """What an edit remembers of its theme, so that it can find it again."""

    key: str
    id: str
    name: str
    kind: str
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Edited(Event, kind="theme edited"):
    trace: Sequence[Any]
    set: dict[str, Any]  # fields of `Edit`
    says: str
    moved_from: str = ""  # the key of a theme that is gone
    notes_seen: Sequence[str] | None = None  # the uids of the notes that a new one replaces; None is all


@dataclass(frozen=True)
class Kept(Event):
    """A version of one of My themes. All versions of a theme have one key."""

    key: str
    id: str
    says: str
    theme: dict[str, Any]  # see `stored_form`


@dataclass(frozen=True)
class Saved(Kept, kind="theme saved"):
    private: bool = False  # it would tell of its author's decisions, so nobody else sees it


@dataclass(frozen=True)
class Merged(Kept, kind="themes merged"):
    parts: Sequence[str]  # keys


@dataclass(frozen=True)
class Deleted(Event, kind="theme deleted"):
    key: str
    id: str
    says: str


@dataclass(frozen=True)
class Absorbed(Event, kind="theme joined"):
    """Records that a later import brought to a grown theme. Nobody did that, so it is not undone."""

    version: str  # the uid of a `Kept`
    records: Sequence[Sequence[Any]]  # each one's key and score


STEPS = (Edited, Saved, Merged, Deleted)


class Edit(NamedTuple):
    trace: Trace
    name: str = ""
    starred: bool = False
    hidden: bool = False
    notes: tuple[tuple[str, str], ...] = ()  # with their uids. Copies that were merged may each have had one

    @property
    def note(self) -> str:
        return "\n".join(dict.fromkeys(text for _, text in self.notes))

    @property
    def fields(self) -> dict[str, Any]:
        """Those that are set."""
        return {
            name: value for name in ("name", "note", "starred", "hidden") if (value := getattr(self, name))
        }


class Edits:
    """Each part is read on first use."""

    def __init__(self, corpus: Corpus, log: Log) -> None:
        self._corpus, self._log = corpus, log

    @cached_property
    def by_key(self) -> dict[str, Edit]:
        edits: dict[str, Edit] = {}
        for entry in self._log.of(Edited):
            event, fields = entry.event, dict(entry.event.set)
            key, theme_id, name, kind, terms = event.trace
            trace = Trace(key, theme_id, name, kind, tuple(Term(*term) for term in terms))
            edits.pop(event.moved_from, None)
            edit = edits.get(key, Edit(trace))
            if (note := fields.pop("note", None)) is not None:
                seen = event.notes_seen
                unseen = [each for each in edit.notes if seen is not None and each[0] not in seen]
                fields["notes"] = tuple(each for each in (*unseen, (entry.uid, note)) if each[1])
            edits[key] = edit._replace(trace=trace, **fields)
        return {key: edit for key, edit in edits.items() if edit.fields}

    @cached_property
    def merges(self) -> list[Merged]:
        """Those in force, oldest first. They are few, so that a list need not read every grown theme."""
        deleted = {entry.event.key for entry in self._log.of(Deleted)}
        return [entry.event for entry in self._log.of(Merged) if entry.event.key not in deleted]

    @cached_property
    def mine(self) -> dict[str, Entry[Kept]]:
        """The latest version of each of My themes by id, oldest theme first."""
        steps: list[Entry[Any]] = self._log.of(Saved, Merged, Deleted)
        latest = {_identity(entry)[0]: entry for entry in steps}
        # Merged copies may each have made an M3. The one that was here first keeps the id.
        owners = {own_id: key for key, own_id in map(_identity, reversed(self.versions()))}
        named = {}
        for entry in latest.values():
            key, own_id = _identity(entry)
            is_hidden = entry.author != self._log.reader and entry.body.endswith(_PRIVATE)
            if entry.kind != Deleted.kind and not is_hidden:
                named[own_id if owners[own_id] == key else f"{own_id}-{key[:4].upper()}"] = entry
        return named

    @property
    def next_id(self) -> str:
        return f"M{1 + max((int(_identity(entry)[1][1:]) for entry in self.versions()), default=0)}"

    @cached_property
    def id_of_key(self) -> dict[str, str]:
        return {_identity(entry)[0]: theme_id for theme_id, entry in self.mine.items()}

    def versions(self) -> list[Entry[Kept]]:
        """Of all of My themes, with those that were replaced, deleted or undone."""
        return self._log.arrived(Saved, Merged)

    def theme(self, version: Entry[Kept]) -> Theme:
        key = version.uid, self._corpus.revision, self._log.version(Absorbed)
        return self._corpus.cache.value(f"theme {version.event.key}", key, lambda: self._read(version))

    def _read(self, version: Entry[Kept]) -> Theme:
        resolve, stored = self._corpus.resolve, version.event.theme
        absorbed = (entry.event for entry in self._log.of(Absorbed))
        late = [pair for event in absorbed if event.version == version.uid for pair in event.records]
        late.sort(key=lambda pair: -pair[1])
        scores, core = np.array(stored["scores"], np.float64), stored["core"]
        late_scores = np.array([score for _, score in late], np.float64)
        places = core - np.searchsorted(np.sort(scores[:core]), late_scores)
        members = np.insert(resolve(stored["members"]), places, resolve([key for key, _ in late]))
        probabilities = stored["probabilities"]
        if probabilities is not None:
            probabilities = np.insert(np.array(probabilities), places, min(probabilities[:core], default=0.5))
        theme = Theme(
            "",
            stored["kind"],
            stored["name"],
            tuple(Term(*term) for term in stored["terms"]),
            members,
            np.insert(scores, places, late_scores),
            core + len(late),
            stored["cutoff"],
            locked=resolve(stored["locked"]),
            probabilities=probabilities,
            recipe=stored["recipe"],
            subject=tuple(stored.get("subject", ())),
        )
        # Two members that were since joined as duplicates are now one record.
        first = np.zeros(len(members), bool)
        first[np.unique(members, return_index=True)[1]] = True
        return keep_members(theme, first & (members >= 0))


def _identity(entry: Entry[Any]) -> tuple[str, str]:
    """The key and id, which open a stored event. Listing My themes then need not parse all their members."""
    found = _IDENTITY.match(entry.body)
    return (found[1], found[2]) if found else (entry.event.key, entry.event.id)


def stored_form(corpus: Corpus, theme: Theme) -> dict[str, Any]:
    def rounded(values: Array) -> list[float]:
        return np.round(np.asarray(values, np.float64), 6).tolist()

    return {
        "kind": theme.kind,
        "name": theme.name,
        "terms": tuple(theme.terms),
        "members": corpus.keys(theme.members),
        "scores": rounded(theme.scores),
        "core": int(theme.core),
        "cutoff": theme.cutoff,
        "locked": corpus.keys(theme.locked),
        "probabilities": None if theme.probabilities is None else rounded(theme.probabilities),
        "recipe": theme.recipe,
        "subject": theme.subject,
    }
