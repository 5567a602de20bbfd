"""Which formats there are, and the one call that writes any of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from engine.arrays import Numbers
from engine.errors import ThematicError
from engine.export.files import new_file
from engine.jobs import Job
from engine.levels.model import THEMES

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.catalog import Catalog
    from engine.services.reviewing import Reviewing


class Format(NamedTuple):
    suffix: str
    unit: str  # what is counted on writing it
    about: str


FORMATS = {
    "ris": Format(".ris", "record", "RIS, for a reference manager"),
    "medline": Format(".nbib", "record", "MEDLINE text"),
    "csv": Format(".csv", "record", "CSV, for a spreadsheet"),
    "jsonl": Format(".jsonl", "record", "JSON Lines"),
    "pmids": Format(".txt", "PMID", "A list of PMIDs"),
    "decisions": Format(".csv", "row", "Decisions, notes and tags"),
    "themes": Format(".csv", "row", "Table of themes"),
    "terms": Format(".csv", "row", "Each theme's terms"),
    "years": Format(".csv", "row", "Themes against years"),
    "labels": Format(".csv", "row", "Themes against a focus's labels"),
    "html": Format(".html", "theme", "Report, as one HTML page"),
}
_OTHER_NAMES = {
    "nbib": "medline",
    "ndjson": "jsonl",
    "pmid": "pmids",
    "txt": "pmids",
    "htm": "html",
    "report": "html",
}


@dataclass
class Request:
    """What to export. Tables and the report take the themes that hold any of the records."""

    project: Project
    numbers: Numbers | None = None  # None is all of them
    name: str = ""  # of that selection
    catalog: Catalog | None = None
    level: str = THEMES
    focus: str = ""
    reviewer: str | None = None  # whose decisions; None is the person at the keyboard
    team: bool = False  # everybody's, in place of one reviewer's
    job: Job = field(default_factory=Job)

    @property
    def records(self) -> Numbers:
        return self.project.records.numbers() if self.numbers is None else self.numbers

    @property
    def themes(self) -> Catalog:
        return self.catalog or self.project.catalog

    @property
    def reviewing(self) -> Reviewing:
        return self.project.reviewing.as_reviewer(self.reviewer)


def format_for(path: str | PathLike[str] | None, format: str | None) -> str:
    """The format that was named, or else the one that the file's name implies."""
    given = (format or Path(path or "").suffix).lower().lstrip(".")
    name = _OTHER_NAMES.get(given, given)
    if name not in FORMATS:
        cause = f"There is no format '{format}'" if format else f"{path}: the name does not tell the format"
        raise ThematicError(f"{cause}. Give --format with one of {', '.join(FORMATS)}.")
    return name


def export(
    project: Project,
    path: str | PathLike[str],
    numbers: Numbers | None = None,
    format: str | None = None,
    overwrite: bool = False,
    **options: Any,
) -> int:
    """Write a file, and return how many records, rows or themes it has. `options` are those of `Request`."""
    name = format_for(path, format)
    with new_file(path, overwrite=overwrite) as file:
        return write(Request(project, numbers, **options), name, file)


def write(request: Request, format: str, file: TextIO) -> int:
    unit = FORMATS[format].unit
    if unit == "theme":
        from engine.export.report import write_report

        return write_report(request, file)
    if unit == "row":
        from engine.export.spreadsheet import write_table
        from engine.export.tables import TABLES

        headers, rows = TABLES[format](request)
        write_table(file, headers, rows)
        return len(rows)
    from engine.export.citations import WRITERS

    return WRITERS[format](request, file)
