"""Text in which labels name each record's fields, as a table's columns would."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from engine.records import Record
from engine.sources.batches import Parsing, RecordText
from engine.sources.columns import Entries, field_of, is_known
from engine.sources.fields import pmid_in, real_abstract, unwrapped
from engine.sources.findings import Findings, Placed
from engine.sources.text import pieces_between

_LINK_LINES = re.compile(r"\n(?:Link to |https?://).*")  # Ovid's, after a record
_SOFT_BREAK = re.compile(r"(?<! ) ++\n(?![A-Z][^\n:]*\n[ \t])(?=\S)")  # but not before a label
_HEADLINE = re.compile(r"\n_+\s+(?:Document \d+ of \d+\s+)?(.*)")
_SCOPUS_HEAD = re.compile(
    r"\s*+(?:(?:Scopus\nEXPORT DATE|EID):.*+\s++)?"
    r"(?P<above>(?:.+\n){0,3}?)(?P<title>.+)\n(?P<citation>\(\d{4}\) .*)"
)
_EDITOR = re.compile(r"\s*\[Ed(?:itor|\.)?\]", re.I)


def _without_links(text: str) -> str:
    return _LINK_LINES.sub("", text)


def _without_soft_breaks(text: str) -> str:
    return _SOFT_BREAK.sub(" ", text)


def _trimmed(text: str) -> str:
    return "\n".join(map(str.rstrip, text.split("\n")))


def _with_headline_labelled(text: str) -> str:
    """ProQuest's first line is the title, whether or not a label repeats it. A gap stands before a label."""
    text = _trimmed(text)
    if "\n\n" not in text.strip():
        text = "\n" + text[1:].replace("\n", "\n\n")
    found = _HEADLINE.match(text)
    if not found or ("\n\nProQuest document ID:" not in text and "\n\nPublication " not in text):
        return ""  # its table of contents, or its closing notice
    label, colon, _ = found[1].partition(": ")
    if colon and is_known(label):
        return text
    rest = text[found.end() :]
    return rest if "\n\nTitle: " in rest else f"\n\nTitle: {found[1]}{rest}"


def _with_head_labelled(text: str) -> str:
    """Scopus gives the authors, title, citation and link by their places alone."""
    found = _SCOPUS_HEAD.match(text := _trimmed(text))
    if not found:
        return ""
    names, _, others = found["above"].partition("\n")
    if full_names := re.search("FULL NAMES: (.*)", others):
        names = full_names[1]
    rest = text[found.end() :].replace("\nhttp", "\nURL: http", 1).replace("\nSOURCE: ", "\nDATABASE: ")
    return f"\nAUTHORS: {names}\nTITLE: {found['title']}\nCITATION: {found['citation']}{rest}"


class TextLayout(NamedTuple):
    name: str
    start: str  # the line feed before a record, with what shows that it is that
    label: str  # from the line feed before it. Its one group is the label's name.
    tidied: Callable[[str], str] = str
    tags: tuple[str, ...] = ()  # by which its short labels are known, even where one is missing
    own_sign: str = ""

    @property
    def sign(self) -> str:
        """Of the start of a line."""
        return self.own_sign or self.start.removeprefix(r"\n") + rf"(?:.*+\n){{0,8}}?.*+{self.label}"


_INDENTED = r"\n([A-Z][^\n:]{1,60}?)[ \t]*(?=\n[ \t\xa0]+\S)"
_SCOPUS = r"Scopus *\nEXPORT DATE:.*+\s++(?:[^@\n].*\n){1,4}\(\d{4}\) "
LAYOUTS = (
    TextLayout(
        "cochrane", r"\n(?=Record #\d+ of \d+[ \t]*\n)", r"\n([A-Z]{2,3}):[ \xa0]", tags=("ID", "TI", "US")
    ),
    TextLayout("ovid_text", r"\n(?=<\d+\.? ?>[ \t]*\n)", _INDENTED, _without_links),
    TextLayout("embase_text", r"\n(?=RECORD \d+[ \t]*\n)", _INDENTED, _without_soft_breaks),
    TextLayout(
        "proquest",
        r"\n(?=_{20,}[ \t]*\n)",
        r"\n\n([A-Z][\w/ ()]{1,35}):[ \xa0]+(?!//)",
        _with_headline_labelled,
        own_sign=r"_{20,}+[ \t]*+\n(?:.*+\n){0,8}?[A-Z][\w/ ]{1,35}:[ \xa0]+(?!//)",
    ),
    TextLayout(
        "ebsco_text",
        r"\n(?<![^\n]\n)(?=[A-Z]{2}- .*+\n(?!\n)|TI- )|\n(?=Record: \d+[ \t]*\n)",
        r"\n([A-Z][A-Z\d])- ",
        tags=("TI", "VI", "KP"),
        own_sign=r"TI- .*\n(?:.*\n){0,2}?[A-Z]{2}- ",
    ),
    TextLayout(
        "cnki",
        r"\n(?=DataType: \d|SrcDatabase-来源库:.*\nTitle-)",
        r"\n([A-Za-z]+-[^\s:：]{1,12})[:：]",
    ),
    TextLayout(
        "scopus_text",
        r"\n(?=Scopus *\nEXPORT DATE:)|\n(?:(?<=\nSOURCE: Scopus\n)|(?<=\nSOURCE: Scopus \n))",
        r"\n([A-Z][A-Z/ ]{1,35}): ",
        _with_head_labelled,
        own_sign=_SCOPUS,
    ),
)


def read_labelled(
    layout: TextLayout, blocks: Iterable[str], findings: Findings, chosen: Mapping[str, str]
) -> Parsing:
    pieces = pieces_between(re.compile(layout.start), blocks, findings.file)
    return Parsing(partial(_parse, layout, chosen), pieces, findings)


def _parse(
    layout: TextLayout, chosen: Mapping[str, str], pieces: Sequence[RecordText], findings: Findings
) -> Placed:
    entries, label, start = Entries(chosen, findings), re.compile(layout.label), re.compile(layout.start)
    for line, text, is_last in pieces:
        if not line and not start.match(text):
            continue  # the search that stands above the records
        _, *parts = label.split(layout.tidied(text))
        found = _entries(parts[::2], parts[1::2])
        if is_last and findings.is_cut:
            findings.lose_last(f"line {line + 1}")
            del found[-1:]
        for values in found:
            entry = dict.fromkeys(layout.tags, "") | {
                name: _cell(name, each) for name, each in values.items()
            }
            record = entries.record(_as_proquest_means(entry) if layout.name == "proquest" else entry)
            yield f"line {line + 1}", _finished(record, entry)


def _entries(names: Sequence[str], values: Sequence[str]) -> list[dict[str, list[str]]]:
    """As a rule there is one. Where a separator has been lost, a title that comes first recurs."""
    found: list[dict[str, list[str]]] = []
    previous = ""
    for name, value in zip(names, values, strict=True):
        if not found or (name == names[0] != previous and field_of(name) == "title"):
            found.append({})
        found[-1].setdefault(name, []).append(value.strip())
        previous = name
    return found


def _cell(label: str, values: Sequence[str]) -> str:
    field = field_of(label)
    if field == "abstract":
        return "\n".join(map(unwrapped, values))
    text = "\n".join(filter(None, map(str.strip, "\n".join(values).split("\n"))))
    if field == "authors":
        return ";".join(values) + ";" if len(values) > 1 else re.sub(r"[;,]? {2,}|\n", ";", text)
    return text.replace("[checkword]", "") if text != "-" else ""


def _as_proquest_means(entry: dict[str, str]) -> dict[str, str]:
    """A newspaper's article has its text in place of an abstract, and a journal's name ends in its town."""
    if "Publication title" in entry:
        entry["Publication title"] = entry["Publication title"].partition("; ")[0]
    if not real_abstract(entry.get("Abstract", "")):
        entry.pop("Abstract", None)
    return entry


def _finished(record: Record, entry: Mapping[str, str]) -> Record:
    if editors := [name for name in record.authors if _EDITOR.search(name)]:
        record.authors = tuple(name for name in record.authors if name not in editors)
        record.extra["editors"] = "; ".join(_EDITOR.sub("", name) for name in editors)
    if "MEDLINE" in entry.get("Database", "MEDLINE") and not record.pmid:
        record.pmid = pmid_in(entry.get("Unique Identifier", ""))  # Ovid MEDLINE's name for it
    return record
