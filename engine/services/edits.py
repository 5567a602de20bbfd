"""What the work log says about themes: edits, and My themes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.arrays import Array
from engine.lazy import cached_property
from engine.services.publishing import Trace
from engine.store.work import Event
from engine.themes.model import Term, Theme

if TYPE_CHECKING:
    from engine.project import Project

EDITED, SAVED, MERGED, DELETED = "theme edited", "theme saved", "themes merged", "theme deleted"
# Records that a later import brought to a grown theme. Nobody did that, so it is not undone.
JOINED = "theme joined"
UNDOABLE = (EDITED, SAVED, MERGED, DELETED)
KINDS = (*UNDOABLE, JOINED)


@dataclass(frozen=True)
class Edit:
    trace: Trace | None = None
    name: str = ""
    note: str = ""
    starred: bool = False
    hidden: bool = False

    @property
    def fields(self) -> dict[str, Any]:
        """Those that are set."""
        return {name: value for name, value in vars(self).items() if value and name != "trace"}


def keep_members(theme: Theme, kept: Array) -> Theme:
    """The theme with only the members that the mask marks."""
    if kept.all():
        return theme
    return replace(
        theme,
        members=theme.members[kept],
        scores=theme.scores[kept],
        core=int(kept[: theme.core].sum()),
        locked=np.intersect1d(theme.locked, theme.members[kept]),
        probabilities=None if theme.probabilities is None else theme.probabilities[kept],
    )


def stored_form(project: Project, theme: Theme) -> dict[str, Any]:
    return {
        "kind": theme.kind,
        "name": theme.name,
        "terms": [(term.term, float(term.alpha), float(term.weight)) for term in theme.terms],
        "members": project.records.ids(theme.members),
        "scores": _rounded(theme.scores),
        "core": int(theme.core),
        "cutoff": None if theme.cutoff is None else float(theme.cutoff),
        "locked": project.records.ids(theme.locked),
        "probabilities": None if theme.probabilities is None else _rounded(theme.probabilities),
        "recipe": theme.recipe,
    }


def _rounded(values: Array) -> list[float]:
    return np.round(np.asarray(values, np.float64), 6).tolist()


def home_of(theme_id: str) -> str:
    """The name under which a copy of the project remembers that it made this id."""
    return f"made {theme_id}"


class Edits:
    """The log as it stood at one moment. Each part is read on first use."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._themes: dict[str, tuple[tuple[str, int], Theme]] = {}

    @cached_property
    def by_key(self) -> dict[str, Edit]:
        edits: dict[str, Edit] = {}
        for event in self._project.work.events([EDITED]):
            key, theme_id, name, kind, terms = event.body["trace"]
            trace = Trace(key, theme_id, name, kind, tuple(Term(*term) for term in terms))
            edits.pop(event.body.get("from", ""), None)
            edits[key] = replace(edits.get(key, Edit()), trace=trace, **event.body["set"])
        return {key: edit for key, edit in edits.items() if edit.fields}

    @cached_property
    def merges(self) -> list[Event]:
        """Those in force, oldest first. They are few, so that a list need not read every grown theme."""
        deleted = {event.body["key"] for event in self._project.work.events([DELETED])}
        return [event for event in self._project.work.events([MERGED]) if event.body["key"] not in deleted]

    @cached_property
    def mine(self) -> dict[str, Event]:
        """The latest version of each of My themes by id, oldest theme first."""
        latest: dict[str, Event] = {}
        for event in self._project.work.events([SAVED, MERGED, DELETED]):
            latest[event.body["key"]] = event
        named: dict[str, Event] = {}
        for key, event in latest.items():
            # Merged copies may each have made an M3. Here, the one made here keeps the id.
            theme_id = event.body["id"]
            if theme_id in named or self._project.work.recall(home_of(theme_id)) not in (None, key):
                theme_id = f"{theme_id}-{key[:4].upper()}"
            named[theme_id] = event
        return {theme_id: event for theme_id, event in named.items() if event.kind != DELETED}

    @cached_property
    def count_of_mine(self) -> int:
        latest = {
            key: kind for kind, key in self._project.work.field_of_each([SAVED, MERGED, DELETED], "key")
        }
        return sum(kind != DELETED for kind in latest.values())

    @cached_property
    def id_of_key(self) -> dict[str, str]:
        return {event.body["key"]: theme_id for theme_id, event in self.mine.items()}

    def theme(self, theme_id: str) -> Theme:
        version = self.mine[theme_id].uid, len(self._joined)
        if theme_id not in self._themes or self._themes[theme_id][0] != version:
            self._themes[theme_id] = version, self.read(self.mine[theme_id], theme_id)
        return self._themes[theme_id][1]

    def carry_on(self, earlier: Edits) -> None:
        """Keep the themes that an earlier moment has read. The records must be the same."""
        self._themes = dict(earlier._themes)

    @cached_property
    def _joined(self) -> list[Event]:
        return self._project.work.events([JOINED])

    def read(self, event: Event, theme_id: str = "") -> Theme:
        """One version of one of My themes."""
        numbers_of = self._project.records.numbers_of
        stored = event.body["theme"]
        late = [pair for e in self._joined if e.body["version"] == event.uid for pair in e.body["records"]]
        late.sort(key=lambda pair: -pair[1])
        scores, core = np.array(stored["scores"], np.float64), stored["core"]
        late_scores = np.array([score for _, score in late], np.float64)
        places = core - np.searchsorted(np.sort(scores[:core]), late_scores)
        members = np.insert(numbers_of(stored["members"]), places, numbers_of([record for record, _ in late]))
        theme = Theme(
            theme_id,
            stored["kind"],
            stored["name"],
            tuple(Term(*term) for term in stored["terms"]),
            members,
            np.insert(scores, places, late_scores),
            core + len(late),
            stored["cutoff"],
            locked=numbers_of(stored["locked"]),
            recipe=stored["recipe"],
        )
        if stored["probabilities"] is not None:
            at_cutoff = min(stored["probabilities"][:core], default=0.5)
            theme = replace(
                theme, probabilities=np.insert(np.array(stored["probabilities"]), places, at_cutoff)
            )
        # Two members that were since joined as duplicates are now one record.
        first = np.zeros(len(members), bool)
        first[np.unique(members, return_index=True)[1]] = True
        return keep_members(theme, first & (members >= 0))
