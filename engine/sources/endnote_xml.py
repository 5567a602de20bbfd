"""EndNote's XML, which Zotero and Mendeley also write. It is read and kept as the RIS that says the same."""

from collections.abc import Sequence

from engine.sources.batches import RecordText
from engine.sources.details import type_code
from engine.sources.dialects import RIS
from engine.sources.fields import unwrapped
from engine.sources.findings import Findings, Placed
from engine.sources.tagged import Tags
from engine.sources.vendors import TAGS
from engine.sources.xml_records import elements, text_of

_PATHS = [(path, tag) for tag, paths in TAGS["endnote_xml"].items() for path in paths]
_READ = frozenset(("ref-type", *(path.partition("/")[0] for path, _ in _PATHS)))
_IN_LINES = ("N1", "AD", "SN", "KW")  # in which a line is an item


def parse_endnote_xml(pieces: Sequence[RecordText], findings: Findings) -> Placed:
    for place, element in elements(pieces, findings):
        code = type_code(kind.get("name", "") for kind in element.iterfind("ref-type"))
        pairs = [("TY", code)] if code else []
        for path, tag in _PATHS:
            for text in filter(str.strip, map(text_of, element.iterfind(path))):
                text = text.replace("\r", "\n")
                items = map(str.strip, text.split("\n")) if tag in _IN_LINES else [unwrapped(text)]
                pairs += [(tag, item) for item in items if item]
                findings.saw(path, RIS.field_of.get(tag, ""))
        for part in element:
            if part.tag not in _READ and text_of(part).strip():
                findings.saw(part.tag)
        yield place, RIS.record(Tags(pairs), "".join(f"\n{tag}  - {value}" for tag, value in pairs))
