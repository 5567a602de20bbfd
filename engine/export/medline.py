"""A record as MEDLINE text."""

import re
from collections.abc import Mapping, Sequence

from engine.export.annotations import Annotation
from engine.export.tagging import (
    Fields,
    Line,
    as_read,
    groups_among,
    lines,
    notes_of,
    original_of,
    updated,
    with_comma,
    with_work,
)
from engine.records import Record
from engine.sources.dates import MONTHS
from engine.sources.details import details
from engine.sources.dialects import MEDLINE

_PLAIN_DETAILS = {
    **{"original_title": "TT", "journal_abbreviation": "TA", "volume": "VI", "issue": "IP", "pages": "PG"},
    **{"series": "CTI", "edition": "EN", "publisher": "PB", "publisher_place": "PL", "language": "LA"},
    **{"pmcid": "PMC"},
}
_LISTED_DETAILS = {"editors": "FED", "issn": "IS", "isbn": "ISBN", "trial_ids": "SI"}
# MEDLINE has no tag for the type of a work, so reference managers tell it by these publication types.
_TYPES = {
    **{"BOOK": "Book", "CHAP": "Book Chapter", "THES": "Academic Dissertation", "RPRT": "Technical Report"},
    **{"NEWS": "Newspaper Article", "CONF": "Conference Paper"},
}
_STALE = {"editors": ("ED",), "authors": ("FAU", "AU", "CN", "AUID"), "abstract": ("OAB",)}
_LINE = re.compile(r"(.{1,81}|.+?)(?:(?<=\S) (?=\S)|$)")  # a break stands for exactly one space
_INDENT = "\n      "


def medline_text(record: Record, said: Annotation) -> str:
    fields = _fields(record, record.subject_keywords, said)
    if original := original_of(record, MEDLINE):
        read = as_read(original, MEDLINE)
        written = updated(original, _fields(read, read.keywords, {}), fields, _STALE)
        written.sort(key=lambda line: line[0] != "PMID")
    else:
        written = [line for field in fields.values() for line in field]
    written = with_work(written, said, "OT", "GN")
    return "".join([f"{tag:<4}- {_wrapped(tag, value)}\n" for tag, value in written]) + "\n"


def _fields(record: Record, keywords: Sequence[str], said: Annotation) -> Fields:
    found = details(record)
    kind, types = found["reference_type"], list(record.publication_types)
    if kind in _TYPES and _TYPES[kind] not in types:
        types.append(_TYPES[kind])
    holder = "" if kind == "BOOK" and record.journal == record.title else record.journal
    number = found.get("article_number")
    return {
        "id": lines("PMID", record.pmid) or lines("OID", record.id),
        "date": lines("DP", _date(record, found)),
        "title": lines("BTI" if kind == "BOOK" else "TI", record.title),
        "abstract": lines("AB", record.abstract),
        "authors": _authors(record, found),
        "affiliations": lines("AD", *found.get("affiliations", "").split("\n")),
        "publication_types": lines("PT", *types),
        "journal": lines("BTI" if kind == "CHAP" else "JT", holder),
        **{field: lines(tag, found.get(field, "")) for field, tag in _PLAIN_DETAILS.items()},
        **{field: lines(tag, *found.get(field, "").split("; ")) for field, tag in _LISTED_DETAILS.items()},
        "article_number": lines("LID", f"{number} [pii]" if number else ""),
        "mesh": lines("MH", *record.mesh),
        "keywords": lines("OT", *keywords),
        "notes": lines("GN", *notes_of(found, said)),
        "doi": lines("AID", record.doi and f"{record.doi} [doi]"),
    }


def _date(record: Record, found: Mapping[str, str]) -> str:
    if "date" not in found:
        return str(record.year or "")
    year, month, *day = map(int, found["date"].split("-"))
    return " ".join(map(str, (year, MONTHS[month - 1], *day)))


def _authors(record: Record, found: Mapping[str, str]) -> list[Line]:
    groups, written = groups_among(record, found), []
    for name in record.authors:
        written += lines("CN", name) if name in groups else lines("FAU", with_comma(name)) + lines("AU", name)
    return written


def _wrapped(tag: str, value: str) -> str:
    if "\n" in value:
        return _INDENT.join(filter(None, map(str.strip, value.split("\n"))))
    return _INDENT.join(_LINE.findall(value)) if tag in ("TI", "AB") else value
