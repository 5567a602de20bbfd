"""Tell a text's format from its content, and read it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from posixpath import normpath, splitext

from engine.errors import InputError, NumberListError
from engine.records import Record
from engine.sources import headers, labelled, pubmed_text, tables
from engine.sources.batches import Parsing
from engine.sources.dialects import DIALECTS
from engine.sources.fields import one_line
from engine.sources.findings import Findings, Placed
from engine.sources.tagged import read_tagged
from engine.sources.text import check_length

_HEAD = 200_000
_XML = re.compile(r"\s*<[?!A-Za-z]")
_WEB_PAGE = re.compile(r"<(!doctype )?html", re.I)
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*(\{|\]\s*\Z))')
_ABOVE_JSON = re.compile(r"\s*(```|//|#|/\*).*\n")
_SIGNS = {
    **{dialect.name: dialect.sign for dialect in DIALECTS},
    **{layout.name: layout.sign for layout in labelled.LAYOUTS},
    "bibtex": r"[ \t]*@[A-Za-z]+\s*[{(](?:.*+\n[\s,]*|[^\n=]*,\s*)?[\w-]+\s*=",
}
_WEAK_SIGNS = {dialect.name: dialect.weak_sign for dialect in DIALECTS if dialect.weak_sign}
_PLAIN_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown", ".rst")
_TITLE_LENGTH = 400
_READ = (
    "PubMed, RIS, EndNote, Ovid, Web of Science, BibTeX, CSV, xlsx, JSON, XML, Parquet or a folder of texts"
)


def read_text(
    blocks: Iterator[str],
    findings: Findings,
    columns: Mapping[str, str],
    member: str = "",
) -> tuple[str, Parsing]:
    """The format's name and the records. Only a `member` of a folder or archive may be plain prose."""
    head = ""
    while len(head.lstrip()) < _HEAD and (block := next(blocks, None)) is not None:
        head += block
        check_length(head, findings.file)
    blocks, head = chain([head], blocks), head[:_HEAD]
    if not head.strip():
        raise InputError(findings.file, "the file is empty")
    prose = bool(member) and splitext(member)[1].lower() in _PLAIN_SUFFIXES
    if _XML.match(head) and (found := _read_xml(head, blocks, findings, columns)):
        return found
    if _JSON.match(head):
        from engine.sources.json_records import read_json

        return "jsonl", read_json(head, blocks, findings, columns)
    if not prose and (above := _ABOVE_JSON.match(head)) and _JSON.match(head, above.end()):
        cause = "JSON cannot start with a comment or a code fence. Take it out"
        raise InputError(findings.file, cause, "line 1")
    kind, mark = _first_sign(head)
    # A table's cell may hold a tagged line, and a tagged record a line that looks like a header.
    if not kind and not prose and (separator := headers.separator_by_row(head)):
        return "csv", tables.read_by_row(separator, blocks, findings, columns)
    may_be_table = not prose or headers.may_have_header(head, columns)
    layout = headers.find_layout(head[:mark], columns) if may_be_table else None
    if layout and (layout[1].known > 1 or not (kind or prose)):
        return "csv", tables.read_delimited(*layout, blocks, findings)
    if kind:
        return kind, _read_marked(kind, head, blocks, findings, columns)
    if prose:
        return "text_folder", Parsing.done(_read_prose(member, blocks, findings), findings)
    raise _foreign(head, findings.file, columns)


def _first_sign(head: str) -> tuple[str, int | None]:
    """The format whose sign comes first, and where."""
    text = "\n" + head
    marks = {
        name: found.start() for name, sign in _SIGNS.items() if (found := re.search(f"\n(?:{sign})", text))
    }
    if (mark := pubmed_text.find_start(head)) is not None:
        marks["pubmed_text"] = mark
    if marks:
        kind = min(marks, key=marks.__getitem__)
        return kind, marks[kind]
    for name, sign in _WEAK_SIGNS.items():
        if found := re.search(f"\n(?:{sign})", text):
            return name, found.start()
    return "", None


def _read_marked(
    kind: str,
    head: str,
    blocks: Iterable[str],
    findings: Findings,
    columns: Mapping[str, str],
) -> Parsing:
    if kind == "bibtex":
        from engine.sources.bibtex import read_bibtex

        return read_bibtex(blocks, findings)
    if kind == "pubmed_text":
        return pubmed_text.read_pubmed_text(blocks, findings)
    for layout in labelled.LAYOUTS:
        if layout.name == kind:
            return labelled.read_labelled(layout, blocks, findings, columns)
    return read_tagged(next(dialect for dialect in DIALECTS if dialect.name == kind), head, blocks, findings)


def _read_xml(
    head: str, blocks: Iterable[str], findings: Findings, columns: Mapping[str, str]
) -> tuple[str, Parsing] | None:
    from engine.sources import endnote_xml, jats, other_xml, pubmed_xml, xml_records, zotero_rdf

    if re.search(r"<(Pubmed(Book)?Article(Set)?|MedlineCitation|DeleteCitation)[\s>/]", head):
        return "pubmed_xml", pubmed_xml.read_pubmed_xml(blocks, findings)
    if "<rdf:RDF" in head and "zotero.org/namespaces" in head:
        return "zotero_rdf", Parsing.done(zotero_rdf.read_zotero_rdf(blocks, findings), findings)
    if _WEB_PAGE.search(head[:1000]):
        return None
    prefixes = xml_records.prefixes_in(head)
    if "<records>" in head and "<ref-type" in head:
        kind, names, parser = "endnote_xml", ["record"], partial(endnote_xml.parse_endnote_xml)
    elif re.search(r"<article-meta[\s>]", head):
        kind, names, parser = "jats", ["article"], partial(jats.parse_jats, prefixes)
    elif names := other_xml.record_elements(head, columns):
        kind, parser = "xml", partial(other_xml.parse_xml, prefixes, columns)
    else:
        return None
    return kind, Parsing(parser, xml_records.xml_pieces(blocks, findings, names), findings)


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
        if _WEB_PAGE.search(head[:1000]):
            return InputError(file, "this is a web page, not an export")
        return InputError(file, "no element of this XML is recognised as a title or an abstract")
    if re.fullmatch(r"(?i:pmids?)?[\d\s,;]+", head):
        return NumberListError(file, "this is a list of numbers, and holds no text.")
    if cells := headers.first_row(head):
        return headers.no_text_column(file, cells, columns)
    return InputError(file, f"this is in no format that Thematic reads ({_READ})", "line 1")
