"""Records as RIS, MEDLINE, CSV, JSON Lines or a list of PMIDs. Each writer returns how many it wrote."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, TextIO

from engine.export.annotations import FIELDS, Annotation, annotated
from engine.export.spreadsheet import write_table
from engine.records import Record
from engine.review.exchange import COLUMN_PREFIX, keyword

if TYPE_CHECKING:
    from engine.export.formats import Request

Tagged = Iterator[tuple[str, Iterable[str]]]
_LISTS = ("authors", "mesh", "keywords", "publication_types")
_COLUMNS = ("id", "pmid", "doi", "title", "abstract", "year", "journal", *_LISTS)
_RIS_EXTRA = {"VL": "volume", "IS": "issue", "SN": "issn", "J2": "journal_abbreviation", "PB": "publisher"}
_RIS_EXTRA |= {"LA": "language", "UR": "url"}
_MEDLINE_EXTRA = {
    "VI": "volume",
    "IP": "issue",
    "PG": "pages",
    "TA": "journal_abbreviation",
    "LA": "language",
}
_MEDLINE_EXTRA |= {"PMC": "pmcid"}
_MEDLINE_LINE = re.compile(r"(.{1,81}|\S+)(?: |$)")
_NAMES_A_PMID = re.compile("pmid|pubmed|http", re.IGNORECASE)


def _ris(record: Record, said: Annotation) -> Tagged:
    first_page, _, last_page = record.extra.get("pages", "").partition("-")
    yield "TY", ["JOUR" if record.journal or record.pmid else "GEN"]
    yield "ID", [record.id]
    yield "TI", [record.title]
    yield "AU", record.authors
    yield "PY", [str(record.year or "")]
    yield "T2", [record.journal]
    yield from ((tag, [record.extra[name]]) for tag, name in _RIS_EXTRA.items() if name in record.extra)
    yield "SP", [first_page]
    yield "EP", [last_page]
    yield "AB", [record.abstract]
    yield "DO", [record.doi]
    yield "AN", [record.pmid]
    yield "DB", ["PubMed" * bool(record.pmid)]
    yield "M3", ["; ".join(record.publication_types)]
    yield "KW", (*record.mesh, *record.subject_keywords, *_keywords(said))
    yield "N1", _notes(record, said)


def _medline(record: Record, said: Annotation) -> Tagged:
    yield ("PMID", [record.pmid]) if record.pmid else ("OID", [record.id])
    yield "DP", [str(record.year or "")]
    yield "TI", [record.title]
    yield "AB", [record.abstract]
    yield "FAU", record.authors
    yield "AU", record.authors
    yield "PT", record.publication_types
    yield "JT", [record.journal]
    yield from ((tag, [record.extra[name]]) for tag, name in _MEDLINE_EXTRA.items() if name in record.extra)
    yield "MH", record.mesh
    yield "OT", (*record.subject_keywords, *_keywords(said))
    yield "GN", _notes(record, said)
    yield "AID", [record.doi and f"{record.doi} [doi]"]


def _keywords(said: Annotation) -> Iterator[str]:
    for name, value in said.items():
        if name == "note":
            yield keyword("noted", "yes")  # so the first note is the reviewer's
        elif isinstance(value, list):
            yield from (keyword(name.removesuffix("s"), each) for each in value)
        else:
            yield keyword(name, value)


def _notes(record: Record, said: Annotation) -> list[str]:
    note = str(said.get("note", ""))
    # Readers take a note that starts with a PMID for the record's own.
    return ["Note: " * bool(_NAMES_A_PMID.match(note)) + note, *record.extra.get("notes", "").split("\n")]


def _lines(tagged: Tagged) -> Iterator[tuple[str, str]]:
    """Each value on one line, so that no text can pose as a tag."""
    for tag, values in tagged:
        for value in values:
            if line := value.strip() if value.isprintable() else " ".join(value.split()):
                yield tag, line


def _ris_text(record: Record, said: Annotation) -> str:
    return "".join([f"{tag}  - {line}\n" for tag, line in _lines(_ris(record, said))]) + "ER  - \n\n"


def _medline_text(record: Record, said: Annotation) -> str:
    def wrapped(tag: str, line: str) -> str:
        return "\n      ".join(_MEDLINE_LINE.findall(line)) if tag in ("TI", "AB") else line

    return (
        "".join([f"{tag:<4}- {wrapped(tag, line)}\n" for tag, line in _lines(_medline(record, said))]) + "\n"
    )


def _json_text(record: Record, said: Annotation) -> str:
    return json.dumps(_flat(record, said)) + "\n"


def _flat(record: Record, said: Annotation) -> dict[str, Any]:
    own = {name: getattr(record, name) for name in _COLUMNS} | {"keywords": record.subject_keywords}
    return own | _extra(record) | {COLUMN_PREFIX + name: value for name, value in said.items()}


def _extra(record: Record) -> dict[str, str]:
    """The file's other columns, but for those of an earlier export, which may be out of date."""
    kept = ((name, value) for name, value in record.extra.items() if not name.startswith(COLUMN_PREFIX))
    return {f"other {name}" if name in _COLUMNS else name: value for name, value in kept}


def _write_each(text: Callable[[Record, Annotation], str], request: Request, file: TextIO) -> int:
    for record, said in annotated(request):
        file.write(text(record, said))
    return len(request.records)


def _write_csv(request: Request, file: TextIO) -> int:
    others: dict[str, str] = {}
    for _, records in request.project.records.batches(request.records):
        request.job.check()
        for record in records:
            others |= _extra(record)
    headers = [*_COLUMNS, *(COLUMN_PREFIX + name for name in FIELDS), *others]
    rows = (map(_flat(record, said).get, headers) for record, said in annotated(request))
    write_table(
        file, headers, (["; ".join(c) if isinstance(c, list | tuple) else c for c in row] for row in rows)
    )
    return len(request.records)


def _write_pmids(request: Request, file: TextIO) -> int:
    batches = request.project.records.batches(request.records)
    pmids = [record.pmid for _, records in batches for record in records if record.pmid]
    file.write("".join(f"{pmid}\n" for pmid in pmids))
    return len(pmids)


WRITERS: dict[str, Callable[[Request, TextIO], int]] = {
    "ris": partial(_write_each, _ris_text),
    "medline": partial(_write_each, _medline_text),
    "jsonl": partial(_write_each, _json_text),
    "csv": _write_csv,
    "pmids": _write_pmids,
}
