"""A record as RIS, with each field under the tag that Zotero and EndNote read for its type."""

import re
from collections.abc import Sequence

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
from engine.sources.details import details
from engine.sources.dialects import RIS

_PLAIN_DETAILS = {
    **{"series": "T3", "journal_abbreviation": "J2", "volume": "VL", "issue": "IS", "article_number": "C7"},
    **{"edition": "ET", "publisher": "PB", "publisher_place": "CY", "original_title": "OP", "language": "LA"},
    **{"url": "UR", "trial_ids": "C4"},
}
# What must go when a field is written anew. A tag that also holds another field stays.
_STALE = {
    **{
        field: RIS.names[field]
        for field in ("abstract", "authors", "editors", "publisher", "publisher_place")
    },
    **{
        "title": ("T1",),
        "year": ("Y1",),
        "journal": ("JF", "JO"),
        "keywords": ("MH", "K1"),
        "pages": ("EP",),
    },
}


def ris_text(record: Record, said: Annotation) -> str:
    fields = _fields(record, record.subject_keywords, said)
    if original := original_of(record, RIS):
        read = as_read(original, RIS)
        written = updated(original, _fields(read, read.keywords, {}), fields, _STALE)
        written = _identified(written, record, read)
    else:
        written = [line for field in fields.values() for line in field]
        written[1:1] = lines("ID", record.id)
        written += _accession(record)
    written += [line for line in _zotero_extra(record) if line not in written]
    kinds = [line for line in written if line[0] == "TY"] or fields["reference_type"]
    rest = with_work([line for line in written if line[0] != "TY"], said, "KW", "N1")
    return "".join([f"{tag}  - {value}\n" for tag, value in (kinds[0], *rest)]) + "ER  - \n\n"


def _fields(record: Record, keywords: Sequence[str], said: Annotation) -> Fields:
    found = details(record)
    kind, groups = found["reference_type"], groups_among(record, found)
    first_page, last_page, *_ = (*re.split("[-‐–]+", found.get("pages", ""), maxsplit=1), "")
    holder = "" if kind == "BOOK" and record.journal == record.title else record.journal
    return {
        "reference_type": lines("TY", kind),
        "title": lines("TI", record.title),
        "authors": lines(
            "AU", *(_group(name) if name in groups else with_comma(name) for name in record.authors)
        ),
        "editors": lines("A3" if kind == "BOOK" else "A2", *found.get("editors", "").split("; ")),
        "year": lines("PY", str(record.year or "")),
        "date": lines("DA", found.get("date", "").replace("-", "/")),
        "journal": lines("T2", holder or found.get("conference", "")),
        **{field: lines(tag, found.get(field, "")) for field, tag in _PLAIN_DETAILS.items()},
        "pages": lines("SP", first_page) + lines("EP", last_page),
        "numbers": lines("SN", found.get("isbn", ""), found.get("issn", "")),
        "affiliations": lines("AD", *found.get("affiliations", "").split("\n")),
        "abstract": lines("AB", record.abstract),
        "doi": lines("DO", record.doi),
        "publication_types": lines("M3", "; ".join(record.publication_types)),
        "keywords": lines("KW", *record.mesh, *keywords),
        "notes": lines("N1", *notes_of(found, said)),
    }


def _group(name: str) -> str:
    """The comma at its end keeps a body's name from being turned into a person's."""
    return name.replace(",", ",,") + "," if " " in name else name


def _identified(written: list[Line], record: Record, read: Record) -> list[Line]:
    """With the record's id, unless it would come back anyway."""
    if record.id in ("", read.id or read.pmid or read.doi):
        return written
    return lines("ID", record.id) + [line for line in written if line[0] != "ID"]


def _accession(record: Record) -> list[Line]:
    if record.pmid:
        return lines("AN", record.pmid) + lines("DB", "PubMed")
    found = details(record)
    return lines("AN", found.get("accession", "")) + lines("DB", found.get("database", ""))


def _zotero_extra(record: Record) -> list[Line]:
    """Zotero puts M2 in its Extra field, where it and its citation styles look for these."""
    found = details(record)
    known = {
        "PMID": record.pmid,
        "PMCID": found.get("pmcid"),
        "Event": record.journal and found.get("conference"),
    }
    return lines("M2", *(f"{name}: {value}" for name, value in known.items() if value))
