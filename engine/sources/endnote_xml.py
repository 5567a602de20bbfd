"""EndNote's XML, which Zotero and Mendeley also write. It is read as the RIS that says the same."""

from collections.abc import Iterable

from engine.sources.dialects import RIS
from engine.sources.findings import Findings, Placed
from engine.sources.tagged import Tags
from engine.sources.xml_records import text_of, xml_records

_TAGS = {
    **{"titles/title": "TI", "titles/secondary-title": "T2", "periodical/full-title": "JF", "abstract": "AB"},
    **{"contributors/authors/author": "AU", "dates/year": "PY", "keywords/keyword": "KW", "work-type": "M3"},
    **{"volume": "VL", "number": "IS", "pages": "SP", "isbn": "SN", "language": "LA", "notes": "N1"},
    **{"electronic-resource-num": "DO", "accession-num": "AN", "rec-number": "ID", "custom2": "C2"},
    **{"remote-database-name": "DB", "remote-database-provider": "DP", "urls/related-urls/url": "UR"},
}


def read_endnote_xml(blocks: Iterable[str], findings: Findings) -> Placed:
    for place, element in xml_records(blocks, findings, ("record",)):
        tags = {
            tag: list(filter(str.strip, map(text_of, element.iterfind(path)))) for path, tag in _TAGS.items()
        }
        yield place, RIS.convert(Tags({tag: values for tag, values in tags.items() if values}))
