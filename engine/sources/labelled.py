"""Text in which a separator starts each record and labels name its fields, as a table's columns would."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from engine.records import Record
from engine.sources.batches import Parsing, Piece
from engine.sources.columns import Entries, key_of
from engine.sources.fields import pmid_in, unwrapped
from engine.sources.findings import Findings, Placed
from engine.sources.text import pieces_between
from engine.sources.vendors import COLUMNS


class Labelling(NamedTuple):
    name: str
    separator: str
    label: str  # its one group is the label's name

    @property
    def sign(self) -> str:
        return rf"{self.separator}[ \t]*\n\s*(?:.*\n\s*){{0,3}}?(?<=\n){self.label}"


_INDENTED = r"([A-Z][^\n:]{1,60}?)[ \t]*(?=\n[ \t\xa0]+\S)"
LAYOUTS = (
    Labelling("cochrane", r"Record #\d+ of \d+", r"([A-Z]{2,3}):[ \xa0]"),
    Labelling("ovid_text", r"<\d+\.? ?>", _INDENTED),
    Labelling("embase_text", r"RECORD \d+", _INDENTED),
    Labelling("proquest", r"_{20,}", r"([A-Z][\w/ ]{1,35}):[ \xa0]+(?!//)"),
)
_LINK_LINES = re.compile(r"\n(?:Link to |https?://).*")  # Ovid's, after a record
_EDITOR = re.compile(r"\s*\[Ed(?:itor|\.)?\]", re.I)
_COCHRANE_SIGN = {"ID": "", "TI": "", "US": ""}  # by which its tags are known, even where one is missing


def read_labelled(
    layout: Labelling, blocks: Iterable[str], findings: Findings, chosen: Mapping[str, str]
) -> Parsing:
    pieces = pieces_between(re.compile(rf"\n(?={layout.separator}[ \t]*\n)"), blocks, findings.file)
    return Parsing(partial(_parse, layout, chosen), pieces, findings)


def _parse(
    layout: Labelling, chosen: Mapping[str, str], pieces: Sequence[Piece], findings: Findings
) -> Placed:
    entries, label = Entries(chosen, findings), re.compile(f"\n{layout.label}")
    for line, text, is_last in pieces:
        if not re.match(f"\n{layout.separator}", text):
            continue  # the search that stands above the records
        _, *parts = label.split(_LINK_LINES.sub("", text) if layout.name == "ovid_text" else text)
        values: dict[str, list[str]] = {}
        for name, value in zip(parts[::2], parts[1::2], strict=True):
            values.setdefault(name, []).append(value.strip())
        entry = {name: _cell(name, given) for name, given in values.items()}
        if layout.name == "cochrane":
            entry = _COCHRANE_SIGN | entry
        if is_last and findings.is_cut:
            findings.lose_last(f"line {line + 1}")
        elif layout.name != "proquest" or entries.has_text(entry):  # its last part is a notice
            yield f"line {line + 1}", _finished(entries.record(entry), entry)


def _cell(label: str, values: Sequence[str]) -> str:
    meaning = COLUMNS.get(key_of(label))
    field = meaning.field if meaning else ""
    if field == "abstract":
        return "\n".join(map(unwrapped, values))
    text = "\n".join(filter(None, map(str.strip, "\n".join(values).split("\n"))))
    if field == "authors":
        return ";".join(values) + ";" if len(values) > 1 else re.sub(r"[;,]? {2,}|\n", ";", text)
    return text.replace("[checkword]", "") if text != "-" else ""


def _finished(record: Record, entry: Mapping[str, str]) -> Record:
    if editors := [name for name in record.authors if _EDITOR.search(name)]:
        record.authors = tuple(name for name in record.authors if name not in editors)
        record.extra["editors"] = "; ".join(_EDITOR.sub("", name) for name in editors)
    if "MEDLINE" in entry.get("Database", "MEDLINE") and not record.pmid:
        record.pmid = pmid_in(entry.get("Unique Identifier", ""))  # Ovid MEDLINE's name for it
    return record
