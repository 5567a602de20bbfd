"""The queue of near matches, and joining and splitting records by hand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import ThematicError
from engine.jobs import Job
from engine.records import Record
from engine.sources.matching import identifiers_differ, resemblance
from engine.store.records import LATER_JOIN
from engine.store.records_near import near_pairs
from engine.store.records_writer import writing

if TYPE_CHECKING:
    from engine.project import Project


class NearMatch(NamedTuple):
    numbers: tuple[int, int]
    one: Record
    other: Record
    reason: str


class Duplicates:
    def __init__(self, project: Project) -> None:
        self._project = project

    def waiting(self, job: Job | None = None) -> list[tuple[int, int]]:
        """The pairs that nobody has judged yet."""
        records = self._project.records
        judged = set(records.db.all("SELECT low, high FROM apart"))
        pairs = map(tuple, near_pairs(records, job or Job()).tolist())
        return [pair for pair in pairs if pair not in judged]

    def describe(self, pair: tuple[int, int]) -> NearMatch:
        one, other = map(self._project.records.get, pair)
        return NearMatch(pair, one, other, resemblance(one, other))

    def with_reason(self, pairs: Sequence[tuple[int, int]], reason: str) -> list[tuple[int, int]]:
        return [pair for pair in pairs if self.describe(pair).reason == reason]

    def joined(self) -> list[int]:
        """The records that are made of rows which differ."""
        db = self._project.records.db
        merged = db.all(
            """SELECT joined FROM records WHERE joined IS NOT NULL UNION
            SELECT record FROM rows w JOIN sources s ON s.number = w.source
            WHERE joined_by IS NOT NULL AND w.text = w.number AND NOT s.removed"""
        )
        live = self._project.records.live()
        return sorted(root for root in {db.root(number) for (number,) in merged} if live[root])

    def join(self, one: int, other: int) -> tuple[int, int]:
        """Make two records one, and return the number that stays and the one that is now its alias."""
        with writing(self._project.folder) as writer:
            kept, gone = sorted(map(writer.db.root, (one, other)))
            if kept == gone:
                raise ThematicError("These are one record already.")
            writer.join(kept, gone)
        return kept, gone

    def join_all(self, pairs: Sequence[tuple[int, int]], job: Job | None = None) -> list[int]:
        """Join many pairs in one step, and return the numbers that are now aliases.

        A pair is left if an earlier join has shown its records to be different papers.
        """
        job, joined = job or Job(), []
        with writing(self._project.folder) as writer:
            for done, pair in enumerate(pairs):
                job.report("Joining", done, len(pairs))
                kept, gone = sorted(map(writer.db.root, pair))
                if kept != gone and not identifiers_differ(writer.shown(kept), writer.shown(gone)):
                    writer.join(kept, gone)
                    joined.append(gone)
        return joined

    def unjoin(self, *gone: int) -> None:
        """Take joins back."""
        with writing(self._project.folder) as writer:
            for number in reversed(gone):
                writer.unjoin(number)

    def set_apart(self, one: int, other: int, *, apart: bool = True) -> None:
        """Say that two records are different papers, or take that back."""
        with writing(self._project.folder) as writer:
            writer.set_apart(one, other, apart)

    def split(self, number: int, row: int | None = None, job: Job | None = None) -> int:
        """Give a row, by default the last to join, a record of its own, and return that record."""
        project = self._project
        origins = project.records.sources(number)
        if len(origins) < 2:
            raise ThematicError(f"The record {project.records.ids([number])[0]} is not a join.")
        if row is None:
            whole = [origin for origin in origins if origin.joined_by == LATER_JOIN]
            row = (whole or [origin for origin in origins if origin.joined_by])[-1].row
        with writing(project.folder) as writer:
            parted = writer.split(number, row)
        if project.catalog.built:
            project.building.absorb(job or Job())
        return parted
