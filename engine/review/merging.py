"""Taking in the work that was done in another copy of a project."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from engine.corpus.corpus import Corpus
from engine.errors import ThematicError
from engine.review.decisions import STAGES, TEAM, checked_name, counted
from engine.review.events import Said, judgements_of
from engine.store.log import Entry, Log


class SameNameError(ThematicError):
    """Two copies have one name's decisions on the same records."""


class MergeSummary(NamedTuple):
    steps: int
    reviewers: list[str]
    unknown: int  # records decided there that this copy lacks; their decisions wait for them


def incoming(
    corpus: Corpus, log: Log, other: Log, name: str | None = None
) -> tuple[list[Entry[Any]], MergeSummary]:
    """The entries that only the other copy has. Taking them in twice changes nothing.

    With `name`, the new work of that copy's one reviewer comes in under it, now and in later merges.
    """
    entries = other.missing_from(log)
    if name is None:
        entries = _renamed(entries, _earlier_names(log, other))
        _require_one_person(
            _decisions(corpus, entries, other), _decisions(corpus, log.missing_from(other), log)
        )
    elif len(authors := _authors(entries)) > 1:
        raise ThematicError(f"That copy has new work by {' and '.join(authors)}, so one name will not do.")
    else:
        entries = _renamed(entries, dict.fromkeys(authors, checked_name(name)))
    keys = {key for entry in _said(entries) for each in judgements_of(entry) for key in each.records}
    return entries, MergeSummary(len(entries), _authors(entries), int((corpus.resolve(list(keys)) < 0).sum()))


def _said(entries: Sequence[Entry[Any]]) -> list[Entry[Said]]:
    return [entry for entry in entries if entry.kind == Said.kind]


def _authors(entries: Sequence[Entry[Any]]) -> list[str]:
    return sorted({entry.author for entry in _said(entries)})


def _earlier_names(log: Log, other: Log) -> dict[str, str]:
    """The names of the other copy that earlier merges changed, and to what."""
    ours = {entry.uid: entry.author for entry in log.of(Said, undone=True)}
    shared = (entry for entry in other.of(Said, undone=True) if entry.uid in ours)
    return {entry.author: ours[entry.uid] for entry in shared if entry.author != ours[entry.uid]}


def _require_one_person(theirs: set[tuple[str, str, int]], ours: set[tuple[str, str, int]]) -> None:
    """Two people with one login name would silently overwrite each other."""
    if twice := sorted(name for name, _, _ in theirs & ours):
        raise SameNameError(
            f"'{twice[0]}' decided {counted(twice.count(twice[0]), 'record')} in both copies. If these are "
            "two people, give the other copy's reviewer another name. If they are one, give this name, and "
            "the later decisions hold."
        )


def _decisions(corpus: Corpus, entries: Sequence[Entry[Any]], log: Log) -> set[tuple[str, str, int]]:
    """The reviewer, stage and record of each that stands."""
    said = (each for entry in _said(entries) if log.stands(entry) for each in judgements_of(entry))
    votes = [
        (each, key) for each in said if each.topic in STAGES and each.reviewer != TEAM for key in each.records
    ]
    numbers = corpus.resolve([key for _, key in votes]).tolist()
    return {(each.reviewer, each.topic, n) for (each, _), n in zip(votes, numbers, strict=True) if n >= 0}


def _renamed(entries: list[Entry[Any]], names: dict[str, str]) -> list[Entry[Any]]:
    def renamed(entry: Entry[Any]) -> Entry[Any]:
        if entry.kind != Said.kind:
            return entry.changed(author=names[entry.author])
        said = [
            each | {"reviewer": names.get(each["reviewer"], each["reviewer"])} for each in entry.event.entries
        ]
        return entry.changed(author=names[entry.author], event=replace(entry.event, entries=said))

    return [renamed(entry) if entry.author in names else entry for entry in entries]
