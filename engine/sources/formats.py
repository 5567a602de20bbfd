"""Tell a text's format from its content, and read it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from posixpath import normpath, splitext

from engine.errors import InputError
from engine.records import Record
from engine.sources import tables
from engine.sources.dialects import DIALECTS
from engine.sources.fields import one_line
from engine.sources.findings import Findings, Placed
from engine.sources.tagged import read_tagged
from engine.sources.text import check_length

_HEAD = 200_000
_XML = re.compile(r"\s*<[?!A-Za-z]")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*(\{|\]\s*\Z))')
_BIBTEX = re.compile(r"\n[ \t]*@[A-Za-z]+\s*[{(](?:[^\n,]*,\s*)?[\w-]+\s*=")
_PLAIN_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown", ".rst")
_TITLE_LENGTH = 400
_READ = "PubMed, RIS, EndNote, Ovid, Web of Science, BibTeX, CSV, xlsx, JSON, or a folder of text files"


def read_text(
    blocks: Iterator[str], findings: Findings, columns: Mapping[str, str], member: str = ""
) -> tuple[str, Placed]:
    """The format's name and the records. Only a `member` of a folder or archive may be plain prose."""
    head = ""
    while len(head.lstrip()) < _HEAD and (block := next(blocks, None)) is not None:
        head += block
        check_length(head, findings.file)
    blocks, head = chain([head], blocks), head[:_HEAD]
    if not head.strip():
        raise InputError(findings.file, "the file is empty")
    prose = bool(member) and splitext(member)[1].lower() in _PLAIN_SUFFIXES
    if _XML.match(head) and (found := _read_xml(head, blocks, findings)):
        return found
    if _JSON.match(head):
        from engine.sources.json_records import read_json

        return "jsonl", read_json(head, blocks, findings, columns)
    signs = {dialect.name: dialect.find_sign(head) for dialect in DIALECTS}
    signs["bibtex"] = _BIBTEX.search("\n" + head)
    marks = {name: sign.start() for name, sign in signs.items() if sign}
    kind = min(marks, key=marks.__getitem__, default="")
    # A table's cell may hold a tagged line, and a tagged record a line that looks like a header.
    may_be_table = not prose or tables.may_have_header(head, columns)
    layout = tables.find_layout(head[: marks.get(kind)], columns) if may_be_table else None
    if layout and (layout[1].known > 1 or not (kind or prose)):
        return "csv", tables.read_delimited(*layout, blocks, findings)
    if kind == "bibtex":
        from engine.sources.bibtex import read_bibtex

        return kind, read_bibtex(blocks, findings)
    if kind:
        return kind, read_tagged(next(d for d in DIALECTS if d.name == kind), blocks, findings)
    if prose:
        return "text_folder", _read_prose(member, blocks, findings)
    raise _foreign(head, findings.file, columns)


def _read_xml(head: str, blocks: Iterable[str], findings: Findings) -> tuple[str, Placed] | None:
    if re.search(r"<(Pubmed(Book)?Article(Set)?|MedlineCitation|DeleteCitation)[\s>/]", head):
        from engine.sources.pubmed_xml import read_pubmed_xml

        return "pubmed_xml", read_pubmed_xml(blocks, findings)
    if "<records>" in head and "<ref-type" in head:
        from engine.sources.endnote_xml import read_endnote_xml

        return "endnote_xml", read_endnote_xml(blocks, findings)
    return None


def _read_prose(member: str, blocks: Iterable[str], findings: Findings) -> Placed:
    """The first line is the title, unless it is a paragraph."""
    text = ""
    for block in blocks:
        text += block
        check_length(text, findings.file)
    title, _, body = text.strip().partition("\n")
    if len(title) > _TITLE_LENGTH:
        title, body = title[:100].rsplit(" ", 1)[0] + "…", text
    name = splitext(normpath(member))[0]
    yield "", Record(one_line(name), one_line(re.sub("^#+ ", "", title)), body.strip())


def _foreign(head: str, file: str, columns: Mapping[str, str]) -> InputError:
    if _XML.match(head):
        page = re.search(r"<(!doctype )?html", head[:1000], re.I)
        return InputError(
            file,
            "this is a web page, not an export" if page else "this XML is neither PubMed's nor EndNote's",
        )
    if re.fullmatch(r"(?i:pmids?)?[\d\s,;]+", head):
        return InputError(
            file, f"this is a list of numbers. If they are PMIDs, run `thematic fetch --ids {file}`"
        )
    if re.match(r"\s*(```|//|#|/\*).*\n\s*[\[{]", head):
        return InputError(file, "JSON cannot start with a comment or a code fence. Take it out", "line 1")
    if cells := tables.first_row(head):
        return tables.no_header(file, cells, columns)
    return InputError(file, f"this is in no format that Thematic reads ({_READ})", "line 1")
