"""BibTeX and BibLaTeX, an entry at a time, so that repeated keys and one broken entry do no harm."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress

from engine.records import Record
from engine.sources import limits
from engine.sources.fields import make_record, one_line, split_list
from engine.sources.findings import Findings, Placed
from engine.sources.text import check_length

_ENTRY = re.compile(r"[\n}][ \t]*@([A-Za-z]+)\s*[{(]")
_KEY = re.compile(r"\s*([^,={}\n]*),")
# Scopus writes names such as "funding_text 1", and Zotero comments between fields.
_NAME = re.compile(r"(?:[\s,]|%.*\n)*+([^=,{}\"\n]{1,60})=\s*")
_BARE = re.compile(r"[^,#{}()\n]*")
_DELIMITER = re.compile(r'[\\{}"](?:(?<=\\).)?', re.S)  # one class at the start makes the search quick
_JOINER = re.compile(r"\s*#\s*")
_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        strict=True,
    )
)
_SYMBOL_TABLE = r"""
    ss:ß o:ø O:Ø l:ł L:Ł aa:å AA:Å ae:æ AE:Æ oe:œ OE:Œ i:ı pm:± times:× leq:≤ geq:≥ le:≤ ge:≥ sim:~ less:<
    greater:> endash:– emdash:— degree:° circ:° copyright:© registered:® trademark:™ quotesingle:'
    quoteright:’ quoteleft:‘ quotedblleft:“ quotedblright:” quotedbl:" bar:| backslash:\ asciitilde:~
    asciicircum:^ underscore:_ ldots:… dots:… it: em: bf: rm: sc:
"""
_SYMBOLS = dict(pair.split(":") for pair in _SYMBOL_TABLE.split())
_LATEX = re.compile(
    r"""\\(?P<accent>[`'^~=."]|[urHvdck](?![a-zA-Z]))\s*\{?\\?(?P<letter>[a-zA-Z])
      | \\(?P<escaped>[&%$\#_{}\ ]) | \\(?P<command>[a-zA-Z]+)(?P<argument>\{(?!\}))?
      | \$(?P<formula>[\\^_{<>][^$]{0,200})\$ | [{}]""",
    re.X,
)
_EXTRA = {
    **{"volume": "volume", "number": "issue", "issue": "issue", "pages": "pages", "language": "language"},
    **{"issn": "issn", "publisher": "publisher", "url": "url", "note": "notes", "pmcid": "pmcid"},
}


class _BrokenEntry(Exception):
    pass


def read_bibtex(blocks: Iterable[str], findings: Findings) -> Placed:
    macros: dict[str, str] = {}
    for line, kind, body, is_last in _entries(blocks, findings.file):
        if kind in ("comment", "preamble"):
            continue
        key = _KEY.match(body)
        try:
            fields = _fields(body, key.end() if key else 0, macros)
        except _BrokenEntry as error:
            if is_last and str(error) != limits.TOO_DEEP and not re.search(r"\n\s*\}\s*\Z", body):
                findings.lose_last(f"line {line}")
            else:
                findings.reject(f"line {line}", str(error))
            continue
        if kind == "string":
            macros |= fields
        else:
            yield f"line {line}", _record(kind, key[1].strip() if key else "", fields)


def _entries(blocks: Iterable[str], file: str) -> Iterator[tuple[int, str, str, bool]]:
    """Each entry's line, kind and text, and whether it is the last."""
    text, line, kind = "\n", 0, ""
    for block in blocks:
        text, done = text + block, 0
        for found in _ENTRY.finditer(text, max(0, len(text) - len(block) - 100)):
            if kind:
                yield line + 1, kind, text[done : found.start() + 1], False
            line += text.count("\n", done, found.end()) - (not kind)
            kind, done = found[1].lower(), found.end()
        text = text[done:]
        check_length(text, file, f"line {line + 1}")
    if kind:
        yield line + 1, kind, text, True


def _fields(body: str, at: int, macros: dict[str, str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    while name := _NAME.match(body, at):
        value, at = _value(body, name.end(), macros)
        while joiner := _JOINER.match(body, at):
            more, at = _value(body, joiner.end(), macros)
            value += more
        key = name[1].strip().lower()
        if key in fields and key.startswith("keyword"):
            value = f"{fields.pop(key)};{value}"
        fields.setdefault(key, value)
    if not re.compile(r"(?:[\s,]|%.*\n)*+[})]").match(body, at):
        raise _BrokenEntry("the entry has text that is not a field, or its closing brace is missing")
    return fields


def _value(body: str, at: int, macros: dict[str, str]) -> tuple[str, int]:
    if not body.startswith(("{", '"'), at):
        word = _BARE.match(body, at)[0]  # type: ignore[index]
        return macros.get(word.strip().lower(), word.strip()), at + len(word)
    closing, depth = "}" if body[at] == "{" else '"', 0
    for mark in _DELIMITER.finditer(body, at + 1):
        if mark[0] == closing and not depth:
            return body[at + 1 : mark.start()], mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth > limits.NESTING:
            raise _BrokenEntry(limits.TOO_DEEP)
    raise _BrokenEntry("a brace or a quote in the entry is not closed")


def _record(kind: str, key: str, fields: dict[str, str]) -> Record:
    def text(*names: str) -> str:
        for name in names:
            if fields.get(name):
                return one_line(_plain(fields[name]))
        return ""

    from_pubmed = text("eprinttype").lower() in ("pubmed", "pmid")
    values = {
        "title": text("title", "booktitle"),
        "abstract": text("abstract"),
        "year": text("year", "date"),
        "journal": text("journal", "journaltitle", "booktitle"),
        "pmid": text("pmid", "pubmed_id", "pubmed-id", "pubmed", *["eprint"] * from_pubmed),
        "doi": text("doi"),
    }
    if key:
        values["accession"] = key
    lists = {
        "authors": [name for name in re.split(" (?:and|AND) ", text("author")) if name != "others"],
        "subjects": split_list(text("keywords", "keyword")),
        "keywords": [*split_list(text("author_keywords")), *split_list(text("keywords-plus"))],
        "mesh": text("mesh").split(";"),
        "publication_types": (text("document_type", "type") or kind).split(";"),
    }
    extra = {name: text(field) for field, name in _EXTRA.items() if fields.get(field)}
    if "pages" in extra:
        extra["pages"] = extra["pages"].replace("--", "-")
    return make_record(values, lists, extra)


def _plain(latex: str) -> str:
    """Accents and symbols as characters. A % or a $ stays: exporters often leave them unescaped."""
    return _LATEX.sub(_character, latex) if any(mark in latex for mark in "\\${}") else latex


def _character(found: re.Match[str]) -> str:
    if found["accent"]:
        return unicodedata.normalize("NFC", found["letter"] + _ACCENTS[found["accent"]])
    if found["formula"]:
        return _plain(re.sub(r"(?<!\\)[_^]", "", found["formula"]))
    if not found["command"]:
        return found["escaped"] or ""
    name = found["command"].removeprefix("text")
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    with suppress(KeyError):
        case = "SMALL" if name.islower() else "CAPITAL"
        return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    return "" if found["argument"] else found[0]
