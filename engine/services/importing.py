"""Adding records to a project, and the list of what was added."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from engine.errors import NotFoundError
from engine.jobs import Job
from engine.records import Record
from engine.sources.findings import Findings, Row
from engine.sources.reading import Reading
from engine.sources.report import Report
from engine.store.records_intake import Intake
from engine.store.records_writer import writing

if TYPE_CHECKING:
    from engine.project import Project

_BATCH = 1000


class Supply(Protocol):
    """Rows from one source."""

    name: str
    findings: Findings

    @property
    def progress(self) -> tuple[float, float | None]: ...

    def digest(self) -> str: ...

    def __iter__(self) -> Iterator[Row]: ...


class Source(NamedTuple):
    number: int
    name: str
    time: float
    removed: bool
    report: dict[str, Any]  # as `Report.as_json` gave it


class Importing:
    def __init__(self, project: Project) -> None:
        self._project = project

    def add(
        self,
        paths: Iterable[str | PathLike[str]],
        job: Job | None = None,
        columns: Mapping[str, str] | None = None,
        *,
        absorb: bool = True,
    ) -> Report:
        """Import files or folders ("-" is standard input). If one cannot be read at all, none is added.

        With `absorb`, the new records then join the themes, if there are any.
        """
        return self.take([Reading(Path(path), columns) for path in paths], job, absorb=absorb)

    def add_records(self, records: Iterable[Record], name: str = "records", job: Job | None = None) -> Report:
        from engine.sources.given import GivenRecords

        return self.take([GivenRecords(records, name)], job)

    def take(
        self, supplies: Sequence[Supply], job: Job | None = None, *, absorb: bool = True, **facts: Any
    ) -> Report:
        """As `add`, from any supply. `facts` go into the report."""
        job, project = job or Job(), self._project
        built = project.catalog.built
        reports = [Report(facts=facts) for _ in supplies]
        with writing(project.folder) as writer:
            intake, first_new = Intake(writer, job), writer.db.next_number("records")
            sources = [intake.store(_batches(*pair, job)) for pair in zip(supplies, reports, strict=True)]
            for source, supply, report in zip(sources, supplies, reports, strict=True):
                outcome = intake.settle(source, supply.name)
                report.close(supply.findings, outcome.added, outcome.updated)
                stored = report.as_stored(supply.findings.file, supply.name)
                intake.describe(source, supply.name, supply.digest(), stored, supply.findings.deleted)
            job.check()
            if built and writer.db.fact("first_new") is None:
                writer.db.set_fact("first_new", first_new)
        if built and absorb:
            project.building.absorb(job)
        return Report.total(reports)

    def status(self, paths: Iterable[str | PathLike[str]]) -> Literal["same", "changed", "unknown"]:
        """Whether the project has all of these files as they are, some of them or older ones, or none."""
        known = self._project.records.db.all("SELECT name, digest FROM sources WHERE NOT removed")
        names, digests = {name for name, _ in known}, {digest for _, digest in known if digest}
        readings = [Reading(Path(path)) for path in paths]
        present = [reading.digest() in digests for reading in readings]
        if all(present):
            return "same"
        return "changed" if any(present) or any(reading.name in names for reading in readings) else "unknown"

    def sources(self, *, removed: bool = False) -> list[Source]:
        """Each import, oldest first; with `removed`, those that were taken out too."""
        rows = self._project.records.db.all(
            "SELECT number, name, time, removed, report FROM sources WHERE ? OR NOT removed ORDER BY number",
            removed,
        )
        return [Source(row[0], row[1], row[2], bool(row[3]), json.loads(row[4])) for row in rows]

    def remove(self, source: int, job: Job | None = None) -> int:
        """Take an import out, and return how many records went with it. The work done on them is kept."""
        return -self._set_removed(source, True, job)

    def restore(self, source: int, job: Job | None = None) -> int:
        return self._set_removed(source, False, job)

    def mark_seen(self) -> None:
        """No record is new any longer."""
        if self._project.records.db.fact("first_new") is not None:
            with writing(self._project.folder) as writer:
                writer.db.all("DELETE FROM facts WHERE name = 'first_new'")

    def _set_removed(self, source: int, removed: bool, job: Job | None) -> int:
        project = self._project
        if source not in [known.number for known in self.sources(removed=True)]:
            raise NotFoundError(f"There is no source {source}. `thematic sources` lists them.")
        before = len(project.records)
        with writing(project.folder) as writer:
            writer.set_removed(source, removed)
        if project.catalog.built and not removed:
            project.building.absorb(job or Job())
        return len(project.records) - before


def _batches(supply: Supply, report: Report, job: Job) -> Iterator[list[Row]]:
    rows = iter(supply)
    while batch := list(islice(rows, _BATCH)):
        report.count(batch)
        job.report(f"Reading {supply.name}", *supply.progress, f"{report.read:,} records")
        yield batch
