"""EndNote's XML, which Zotero and Mendeley also write. It is read as the RIS that says the same."""

from collections.abc import Sequence

from engine.sources.batches import Piece
from engine.sources.details import type_code
from engine.sources.dialects import RIS
from engine.sources.findings import Findings, Placed
from engine.sources.tagged import Tags
from engine.sources.xml_records import elements, text_of

_TAGS = {
    **{"titles/title": "TI", "titles/secondary-title": "T2", "periodical/full-title": "JF", "abstract": "AB"},
    **{"contributors/authors/author": "AU", "dates/year": "PY", "keywords/keyword": "KW", "work-type": "M3"},
    **{"volume": "VL", "number": "IS", "pages": "SP", "isbn": "SN", "language": "LA", "notes": "N1"},
    **{"electronic-resource-num": "DO", "accession-num": "AN", "rec-number": "ID", "custom2": "C2"},
    **{"remote-database-name": "DB", "remote-database-provider": "DP", "urls/related-urls/url": "UR"},
    **{
        "contributors/secondary-authors/author": "A2",
        "titles/tertiary-title": "T3",
        "titles/alt-title": "J2",
    },
    **{
        "dates/pub-dates/date": "DA",
        "publisher": "PB",
        "pub-location": "CY",
        "edition": "ET",
        "custom7": "C7",
    },
    **{"auth-address": "AD", "orig-pub": "OP", "urls/web-urls/url": "UR", "research-notes": "N1"},
}
_READ = frozenset(path.partition("/")[0] for path in (*_TAGS, "ref-type"))


def parse_endnote_xml(pieces: Sequence[Piece], findings: Findings) -> Placed:
    for place, element in elements(pieces, findings):
        code = type_code(kind.get("name", "") for kind in element.iterfind("ref-type"))
        pairs = [("TY", code)] if code else []
        for path, tag in _TAGS.items():
            for text in filter(str.strip, map(text_of, element.iterfind(path))):
                pairs.append((tag, text.replace("\r", "\n")))
                findings.saw(path, RIS.field_of.get(tag, ""))
        for part in element:
            if part.tag not in _READ and text_of(part).strip():
                findings.saw(part.tag)
        yield place, RIS.convert(Tags(pairs), RIS.name)
