"""Records in each format. A writer returns how many it wrote."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TextIO

from engine.export.annotations import FIELDS, Annotation, annotated
from engine.export.bibtex import Bibliography
from engine.export.medline import medline_text
from engine.export.request import Request
from engine.export.ris import ris_text
from engine.export.spreadsheet import write_table
from engine.records import ORIGINAL_PREFIX, Record
from engine.review.exchange import COLUMN_PREFIX, asreview_label
from engine.sources import bibtex
from engine.sources.dialects import DIALECTS
from engine.sources.fields import unwrapped
from engine.sources.markup import from_latex

_LISTS = ("authors", "mesh", "keywords", "publication_types")
_COLUMNS = ("id", "pmid", "doi", "title", "abstract", "year", "journal", *_LISTS)
_LABEL = "asreview_label"
_OWN_TAG = re.compile("(?:PMID|PMCID|Event): ")  # what our RIS adds for Zotero


def _annotated(request: Request) -> Iterator[tuple[Record, Annotation]]:
    return annotated(request.seen, request.themes, request.records, request.job)


def _flat(record: Record, said: Annotation) -> dict[str, Any]:
    own = {name: getattr(record, name) for name in _COLUMNS} | {"keywords": record.subject_keywords}
    return own | _others(record) | {COLUMN_PREFIX + name: value for name, value in said.items()}


def _others(record: Record) -> dict[str, str]:
    """All else that came in, but for the columns of an earlier export, which may be out of date."""
    kept = ((name, value) for name, value in record.columns.items() if not name.startswith(COLUMN_PREFIX))
    others = {f"other {name}" if name in _COLUMNS else name: value for name, value in kept}
    for name, value in _unused_tags(record):
        others[name] = f"{others[name]}\n{value}" if name in others else value
    return others


def _unused_tags(record: Record) -> Iterator[tuple[str, str]]:
    for dialect in DIALECTS:
        if original := record.extra.get(ORIGINAL_PREFIX + dialect.name):
            for tag, value in dialect.field.findall("\n" + original):
                if tag not in dialect.field_of and not (tag == "M2" and _OWN_TAG.match(value)):
                    yield f"{dialect.name} tag {tag}", unwrapped(value)
    if bibtex.ORIGINAL in record.extra:
        for name, value in bibtex.original_of(record)[2].items():
            if name not in bibtex.FIELD_OF:
                yield f"bibtex field {name}", unwrapped(from_latex(value))


def _json_text(record: Record, said: Annotation) -> str:
    return json.dumps(_flat(record, said)) + "\n"


def _write_each(text: Callable[[Record, Annotation], str], request: Request, file: TextIO) -> int:
    for record, said in _annotated(request):
        file.write(text(record, said))
    return len(request.records)


def _write_bibtex(request: Request, file: TextIO) -> int:
    return _write_each(Bibliography().text, request, file)


def _cells(record: Record, said: Annotation) -> dict[str, Any]:
    cells = _flat(record, said)
    if label := asreview_label(said):
        cells[_LABEL] = label
    return {name: "; ".join(cell) if isinstance(cell, list | tuple) else cell for name, cell in cells.items()}


def _longest_cells(request: Request) -> dict[str, int]:
    """The table's columns, each with the length of its longest text."""
    longest = dict.fromkeys((*_COLUMNS, *(COLUMN_PREFIX + name for name in FIELDS)), 0)
    for record, said in _annotated(request):
        for name, cell in _cells(record, said).items():
            longest[name] = max(longest.get(name, 0), len(cell) if isinstance(cell, str) else 0)
    return longest


def _write_csv(request: Request, file: TextIO) -> int:
    headers = list(_longest_cells(request))
    write_table(file, headers, (list(map(_cells(*pair).get, headers)) for pair in _annotated(request)))
    return len(request.records)


def _write_xlsx(request: Request, file: TextIO) -> int:
    """Text that is too long for a cell goes on in the next columns."""
    from engine.export.workbook import CELL_CHARACTERS, write_workbook

    longest = _longest_cells(request)
    parts = [(name, start) for name in longest for start in range(0, longest[name] or 1, CELL_CHARACTERS)]

    def row(cells: dict[str, Any]) -> list[object]:
        whole = ((cells.get(name), start) for name, start in parts)
        return [
            cell[start : start + CELL_CHARACTERS] if isinstance(cell, str) else cell for cell, start in whole
        ]

    headers = [f"{name}, part {start // CELL_CHARACTERS + 1}" if start else name for name, start in parts]
    write_workbook(file.buffer, headers, (row(_cells(*pair)) for pair in _annotated(request)))
    return len(request.records)


def _write_pmids(request: Request, file: TextIO) -> int:
    batches = request.snapshot.corpus.batches(request.records)
    pmids = [record.pmid for _, records in batches for record in records if record.pmid]
    file.write("".join(f"{pmid}\n" for pmid in pmids))
    return len(pmids)


WRITERS: dict[str, Callable[[Request, TextIO], int]] = {
    "ris": partial(_write_each, ris_text),
    "medline": partial(_write_each, medline_text),
    "bibtex": _write_bibtex,
    "jsonl": partial(_write_each, _json_text),
    "csv": _write_csv,
    "xlsx": _write_xlsx,
    "pmids": _write_pmids,
}
