"""BibTeX and BibLaTeX, an entry at a time, so that repeated keys and one broken entry do no harm."""

import re
from collections.abc import Iterable, Iterator, Sequence

from engine.records import DETAILS, ORIGINAL_PREFIX, Record
from engine.sources import limits
from engine.sources.batches import Parsing, RecordText
from engine.sources.details import type_code
from engine.sources.fields import make_record, one_line, split_list
from engine.sources.findings import Findings, Placed
from engine.sources.markup import from_latex
from engine.sources.text import check_length
from engine.sources.vendors import TAGS

ORIGINAL = ORIGINAL_PREFIX + "bibtex"  # the entry, but for its abstract

_NAMES = TAGS["bibtex"]
FIELD_OF = {name: field for field, names in reversed(_NAMES.items()) for name in names}
_WORSE_FIRST = [(name, field) for field, names in _NAMES.items() for name in reversed(names)]
_ENTRY = re.compile(r"[\n}][ \t]*@([A-Za-z]+)\s*[{(]")
# A key ends at the comma before the first field. It may hold commas, braces or a link, or be missing.
_KEY = re.compile(
    r"""\s*(\w+://\S*?(?=\s*,\s) | (?: [^,={}\n] | \{[^{}\n]*\} | ,(?![^,={}\n]*=|[ \t]*\n) )*+) \s*,
      | \s*([^\s,={}]+) [ \t]*\n(?!\s*=)""",
    re.X,
)
# Scopus writes names such as "funding_text 1", and Zotero comments between fields.
_NAME = re.compile(r"(?:[\s,]|%.*\n)*+([^=,{}\"\n]{1,60})=\s*")
_BARE = re.compile(r"[^,#{}()\n]*")
_DELIMITER = re.compile(r'[\\{}"](?:(?<=\\).)?', re.S)  # one class at the start makes the search quick
_JOINER = re.compile(r"\s*#\s*")
_SUFFIX_WITHIN = re.compile(r", (Jr\.?|Sr\.?|II|III|IV|2nd|3rd),( .+)")  # where BibTeX wants it
_AND_OR_BRACE = re.compile(r"\s(?:and|AND)\s|;(?=\s)|\\.|[{}]")


class _BrokenEntry(Exception):
    pass


def read_bibtex(blocks: Iterable[str], findings: Findings) -> Parsing:
    return Parsing(_parse, _pieces(blocks, findings), findings)


def _pieces(blocks: Iterable[str], findings: Findings) -> Iterator[RecordText]:
    macros: dict[str, str] = {}
    is_shared = False  # with a piece, which must not see later definitions
    for line, kind, body, is_last in _entries(blocks, findings.file):
        if kind == "string":
            macros, is_shared = dict(macros) if is_shared else macros, False
            try:
                macros |= _fields(body, 0, macros)
            except _BrokenEntry as error:
                findings.reject(f"line {line}", str(error))
        elif kind not in ("comment", "preamble"):
            is_shared = True
            yield RecordText(line, body, (kind, macros, is_last))


def _parse(pieces: Sequence[RecordText], findings: Findings) -> Placed:
    seen: dict[str, object] = {}
    for line, body, (kind, macros, is_last) in pieces:
        key = _KEY.match(body)
        try:
            fields = _fields(body, key.end() if key else 0, macros)
        except _BrokenEntry as error:
            if is_last and str(error) != limits.TOO_DEEP and not re.search(r"\n\s*\}\s*\Z", body):
                findings.lose_last(f"line {line}")
            else:
                findings.reject(f"line {line}", str(error))
            continue
        fields = {name: value for name, value in fields.items() if value.strip()}
        seen.update(fields)
        yield f"line {line}", entry_record(kind, (key[1] or key[2] or "").strip() if key else "", fields)
    for name in seen:
        findings.saw(name, FIELD_OF.get(name, ""))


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


def entry_record(kind: str, key: str, fields: dict[str, str]) -> Record:
    given = {field: fields[name] for name, field in _WORSE_FIRST if name in fields}

    def written(field: str) -> str:
        return given.get(field, "")

    def text(field: str) -> str:
        return one_line(from_latex(given[field])) if field in given else ""

    values = {field: text(field) for field in ("title", "abstract", "year", "journal", "pmid", "doi", "date")}
    if "month" in fields and "date" not in fields and values["date"].isdecimal():
        values["date"] = f"{values['year']}-{values['date']}"
    if fields.get("eprinttype", "").lower() in ("pubmed", "pmid"):
        values["pmid"] = values["pmid"] or fields.get("eprint", "")
    if key:
        values["accession"] = key
    authors = _names(written("authors"))
    lists = {
        "authors": [_SUFFIX_WITHIN.sub(r",\2, \1", one_line(from_latex(name))) for name in authors],
        "subjects": split_list(text("subjects")),
        "keywords": [
            word
            for name in _NAMES["keywords"]
            for word in split_list(one_line(from_latex(fields.get(name, ""))))
        ],
        "mesh": text("mesh").split(";"),
        "publication_types": (text("publication_types") or kind).split(";"),
    }
    extra = {
        field: value for field in given if field in DETAILS and field != "date" and (value := text(field))
    }
    extra["reference_type"] = type_code([kind]) or "GEN"
    if "pages" in extra:
        extra["pages"] = extra["pages"].replace("--", "-")
    if "editors" in extra:
        extra["editors"] = "; ".join(one_line(from_latex(name)) for name in _names(written("editors")))
    if "notes" in extra:
        notes = (note for name in _NAMES["notes"] for note in re.split(r"\n\s*\n", fields.get(name, "")))
        extra["notes"] = "\n".join(filter(None, (one_line(from_latex(note)) for note in notes)))
    if groups := [from_latex(name) for name in authors if re.fullmatch(r"\{[^{}]* [^{}]*\}", name)]:
        extra["group_authors"] = "; ".join(map(one_line, groups))
    others = (f",\n  {name} = {{{value}}}" for name, value in fields.items() if name != "abstract")
    extra[ORIGINAL] = f"@{kind}{{{key}{''.join(others)}\n}}"
    return make_record(values, lists, extra)


def original_of(record: Record) -> tuple[str, str, dict[str, str]]:
    """The type, key and fields of the entry that a record came from. Each is empty if there was none."""
    kind, _, body = record.extra.get(ORIGINAL, "").removeprefix("@").partition("{")
    key = re.split(r",?\n", body, maxsplit=1)[0]
    try:
        return kind, key, _fields(body, len(key), {})
    except _BrokenEntry:
        return kind, key, {}


def _names(people: str) -> list[str]:
    """Parted at each "and" outside braces. Web of Science puts a whole list in a second pair."""
    names, depth, start = [], 0, 0
    for mark in _AND_OR_BRACE.finditer(people):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if mark[0][0] not in "{}\\" and not depth:
            names.append(people[start : mark.start()].strip())
            start = mark.end()
    names.append(people[start:].strip())
    if len(names) == 1 and re.fullmatch(r"\{[^{}]*,[^{}]*\sand\s[^{}]*,[^{}]*\}", names[0]):
        return _names(names[0][1:-1])
    return [name for name in names if name != "others"]
