"""Which formats there are, and the one call that writes any of them."""

from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from engine.arrays import Numbers
from engine.errors import UnknownFormatError
from engine.export.files import new_file
from engine.export.request import Request
from engine.snapshot import Snapshot


class Format(NamedTuple):
    suffix: str
    unit: str  # what is counted on writing it
    about: str


FORMATS = {
    "ris": Format(".ris", "record", "RIS, for a reference manager"),
    "medline": Format(".nbib", "record", "MEDLINE text"),
    "bibtex": Format(".bib", "record", "BibTeX, for LaTeX"),
    "xlsx": Format(".xlsx", "record", "An Excel workbook"),
    "csv": Format(".csv", "record", "CSV, for a spreadsheet"),
    "jsonl": Format(".jsonl", "record", "JSON Lines"),
    "pmids": Format(".txt", "PMID", "A list of PMIDs"),
    "decisions": Format(".csv", "row", "Decisions, notes and tags"),
    "studies": Format(".csv", "row", "Included studies, with their charted data"),
    "exclusions": Format(".csv", "row", "Full texts excluded, with reasons"),
    "searches": Format(".csv", "row", "Each source and what it gave"),
    "themes": Format(".csv", "row", "Table of themes"),
    "terms": Format(".csv", "row", "Each theme's terms"),
    "years": Format(".csv", "row", "Themes against years"),
    "labels": Format(".csv", "row", "Themes against a focus's labels"),
    "mentions": Format(".csv", "row", "Each record's concepts"),
    "graphml": Format(".graphml", "theme", "The themes as a network, in GraphML"),
    "vosviewer": Format(".json", "theme", "The map, for VOSviewer"),
    "html": Format(".html", "theme", "Report, as one HTML page"),
}
_OTHER_NAMES = {
    "nbib": "medline",
    "bib": "bibtex",
    "excel": "xlsx",
    "ndjson": "jsonl",
    "pmid": "pmids",
    "txt": "pmids",
    "htm": "html",
    "report": "html",
}


def format_for(path: str | PathLike[str] | None, format: str | None) -> str:
    """The format that was named, or else the one that the file's name implies."""
    given = (format or Path(path or "").suffix).lower().lstrip(".")
    name = _OTHER_NAMES.get(given, given)
    if name not in FORMATS:
        cause = f"There is no format '{format}'" if format else f"{path}: the name does not tell the format"
        raise UnknownFormatError(f"{cause}. The formats are {', '.join(FORMATS)}.")
    return name


def export(
    snapshot: Snapshot,
    path: str | PathLike[str],
    numbers: Numbers | None = None,
    format: str | None = None,
    overwrite: bool = False,
    **options: Any,
) -> int:
    """Write a file, and return how many records, rows or themes it has. `options` are those of `Request`."""
    name = format_for(path, format)
    with new_file(path, overwrite=overwrite) as file:
        return write(Request(snapshot, numbers, **options), name, file)


def write(request: Request, format: str, file: TextIO) -> int:
    """A table is CSV, unless the file's name ends in .xlsx."""
    unit = FORMATS[format].unit
    if format == "html":
        from engine.export.report import write_report

        return write_report(request, file)
    if unit == "theme":
        from engine.export import networks

        return networks.WRITERS[format](request, file)
    if unit == "row":
        return _write_rows(request, format, file)
    from engine.export.citations import WRITERS

    return WRITERS[format](request, file)


def _write_rows(request: Request, format: str, file: TextIO) -> int:
    from engine.export.spreadsheet import write_table
    from engine.export.tables import TABLES

    headers, rows = TABLES[format](request)
    if str(getattr(file, "name", "")).lower().endswith(FORMATS["xlsx"].suffix):
        from engine.export.workbook import write_workbook

        write_workbook(file.buffer, headers, rows)
    else:
        write_table(file, headers, rows)
    return len(rows)
