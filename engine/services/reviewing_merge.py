"""Taking in the work that was done in another copy of a project."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.errors import ThematicError
from engine.review.decisions import STAGES, TEAM, checked_name
from engine.services.edits import KINDS as THEME_KINDS
from engine.services.reviewing import KINDS, SAID
from engine.sources.matching import letters
from engine.store.work import Event

if TYPE_CHECKING:
    from engine.project import Project


class Merged(NamedTuple):
    steps: int
    reviewers: list[str]
    unknown: int  # records decided there that this copy lacks; their decisions wait for them


def merge(project: Project, other: Project, *, name: str | None = None) -> Merged:
    """Add the events that only the other copy has, all or none. Doing it twice changes nothing.

    With `name`, the new work of that copy's one reviewer comes in under it, now and in later merges.
    """
    events = other.work.missing_from(project.work, (*KINDS, *THEME_KINDS))
    if name is None:
        events = _renamed(events, _earlier_names(project, other))
        _require_one_person(_decisions(events), _decisions(project.work.missing_from(other.work, KINDS)))
    elif len(authors := _authors(events)) > 1:
        raise ThematicError(f"That copy has new work by {' and '.join(authors)}, so one name will not do.")
    else:
        events = _renamed(events, dict.fromkeys(authors, checked_name(name)))
    ids = sorted({record for _, _, record in _decisions(events)})
    _require_same_records(project, other, ids)
    project.work.adopt(events)
    return Merged(len(events), _authors(events), int((project.records.numbers_of(ids) < 0).sum()))


def _authors(events: list[Event]) -> list[str]:
    return sorted({event.author for event in events if event.kind == SAID})


def _earlier_names(project: Project, other: Project) -> dict[str, str]:
    """The names of the other copy that earlier merges changed, and to what."""
    ours = {event.uid: event.author for event in project.work.events([SAID], undone=True)}
    shared = (event for event in other.work.events([SAID], undone=True) if event.uid in ours)
    return {event.author: ours[event.uid] for event in shared if event.author != ours[event.uid]}


def _require_one_person(theirs: set[tuple[str, str, str]], ours: set[tuple[str, str, str]]) -> None:
    """Two people with one login name would silently overwrite each other."""
    if twice := sorted(name for name, _, _ in theirs & ours):
        raise ThematicError(
            f"'{twice[0]}' decided {twice.count(twice[0]):,} of the same records in both copies. "
            "If these are two people, name the other with --as NAME. "
            f"If they are one, --as '{twice[0]}' keeps the later decisions."
        )


def _require_same_records(project: Project, other: Project, ids: list[str]) -> None:
    """Two files may both number their rows from 1, and one may have gone into each copy."""
    here, there = project.records.numbers_of(ids), other.records.numbers_of(ids)
    both = np.flatnonzero((here >= 0) & (there >= 0))
    batches = zip(project.records.batches(here[both]), other.records.batches(there[both]), strict=True)
    for one, another in (pair for (_, a), (_, b) in batches for pair in zip(a, b, strict=True)):
        identified = (one.pmid and one.pmid == another.pmid) or (one.doi and one.doi == another.doi)
        if not identified and letters(one.title) != letters(another.title):
            raise ThematicError(
                f"The id '{one.id}' names different records in the two projects, so nothing was merged. "
                "`review export` there and `review import` here match records by their titles."
            )


def _decisions(events: list[Event]) -> set[tuple[str, str, str]]:
    """The reviewer, stage and record of each."""
    entries = (entry for event in events if event.kind == SAID for entry in event.body["entries"])
    return {
        (entry["reviewer"], entry["topic"], record)
        for entry in entries
        if entry["topic"] in STAGES and entry["reviewer"] != TEAM
        for record in entry["records"]
    }


def _renamed(events: list[Event], names: dict[str, str]) -> list[Event]:
    def renamed(event: Event) -> Event:
        body = event.body
        if event.kind == SAID:
            entries = [{**e, "reviewer": names.get(e["reviewer"], e["reviewer"])} for e in body["entries"]]
            body = {**body, "entries": entries}
        return event._replace(author=names.get(event.author, event.author), body=body)

    return list(map(renamed, events))
