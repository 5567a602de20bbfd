"""Writes the same records in each format that can be imported."""

import csv
import json
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

from engine.records import Record

_SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE_LINKS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
_COLUMNS = ("pmid", "title", "abstract")


def _rows(records: list[Record]) -> list[tuple[str, ...]]:
    """No brace, backslash or line break is left, so that no format needs them escaped."""
    return [
        (str(number), *(re.sub(r"[{}\\\s]+", " ", text) for text in (record.title, record.abstract)))
        for number, record in enumerate(records, 1)
    ]


def _tagged(frame: str, head: str, tail: str, records: list[Record], path: Path) -> None:
    quote = escape if head.startswith("<") else str
    entries = (frame.format(*map(quote, row)) for row in _rows(records))
    path.write_text(head + "".join(entries) + tail, encoding="utf-8")


def _csv(records: list[Record], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([_COLUMNS, *_rows(records)])


def _json_lines(records: list[Record], path: Path) -> None:
    path.write_text(
        "".join(json.dumps(dict(zip(_COLUMNS, row, strict=True))) + "\n" for row in _rows(records))
    )


def _workbook(records: list[Record], path: Path) -> None:
    rows = (
        "<row>" + "".join(f'<c t="inlineStr"><is><t>{escape(cell)}</t></is></c>' for cell in row) + "</row>"
        for row in (_COLUMNS, *_rows(records))
    )
    link = _PACKAGE_LINKS + f'<Relationship Id="r1" Type="{_LINKS}/{{}}" Target="{{}}"/></Relationships>'
    parts = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{_SHEETS}" xmlns:r="{_LINKS}">'
        '<sheets><sheet name="Records" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/worksheets/sheet1.xml": f'<worksheet xmlns="{_SHEETS}"><sheetData>{"".join(rows)}'
        "</sheetData></worksheet>",
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


def _folder(records: list[Record], path: Path) -> None:
    path.mkdir()
    for number, title, abstract in _rows(records):
        (path / f"{number}.txt").write_text(f"{title}\n{abstract}\n", encoding="utf-8")


WRITERS: dict[str, Callable[[list[Record], Path], None]] = {
    "CSV": _csv,
    "MEDLINE": partial(_tagged, "PMID- {}\nDP  - 1991\nTI  - {}\nAB  - {}\n\n", "", ""),
    "PubMed XML": partial(
        _tagged,
        "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><ArticleTitle>{}</ArticleTitle>"
        "<Abstract><AbstractText>{}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>\n",
        "<PubmedArticleSet>\n",
        "</PubmedArticleSet>\n",
    ),
    "RIS": partial(_tagged, "TY  - JOUR\nID  - {}\nTI  - {}\nAB  - {}\nER  - \n\n", "", ""),
    "EndNote": partial(_tagged, "%0 Journal Article\n%M {}\n%T {}\n%X {}\n\n", "", ""),
    "Ovid": partial(_tagged, "<{0}. >\nVN  - Ovid Technologies\nUI  - {0}\nTI  - {1}\nAB  - {2}\n\n", "", ""),
    "Web of Science": partial(
        _tagged,
        "PT J\nTI {1}\nAB {2}\nUT WOS:{0}\nER\n\n",
        "FN Clarivate Analytics Web of Science\nVR 1.0\n",
        "EF\n",
    ),
    "BibTeX": partial(_tagged, "@article{{key{},\n  title = {{{}}},\n  abstract = {{{}}}\n}}\n\n", "", ""),
    "JSON Lines": _json_lines,
    "xlsx": _workbook,
    "a folder": _folder,
}
