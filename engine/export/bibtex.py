"""Records as BibTeX, in UTF-8. LaTeX's special characters are escaped, so that text stays text."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import count
from urllib.parse import quote

from engine.export.annotations import Annotation
from engine.export.tagging import Fields, Line, groups_among, lines, notes_of, updated, with_comma, with_work
from engine.records import Record
from engine.sources.bibtex import entry_record, original_of
from engine.sources.dates import MONTHS
from engine.sources.details import details
from engine.sources.vendors import TAGS, TYPES

_PLAIN_DETAILS = {
    **{"volume": "volume", "issue": "number", "article_number": "eid", "series": "series"},
    **{"edition": "edition", "publisher_place": "address", "conference": "eventtitle", "issn": "issn"},
    **{"isbn": "isbn", "language": "language", "pmcid": "pmcid", "journal_abbreviation": "shortjournal"},
    **{"original_title": "origtitle", "affiliations": "affiliation"},
}
_HOLDERS = {"article": "journal", "book": "series", "misc": "howpublished"}  # for the others, booktitle
_PUBLISHERS = {"phdthesis": "school", "techreport": "institution"}
_CLASSIC_TYPES = (
    "article",
    "book",
    "incollection",
    "inproceedings",
    "phdthesis",
    "techreport",
    "unpublished",
)
_STALE = {
    **{field: TAGS["bibtex"][field] for field in ("notes", "publisher", "issue", "publisher_place")},
    **{"keywords": ("keyword", "author_keywords", "keywords-plus", "mesh"), "journal": ("journaltitle",)},
}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "@": "{@}"}
)
_CAPITALS_WITHIN = re.compile(r"\b[^\W_]+[A-Z][^\W_]*")  # which a style would make small
_KEY = re.compile(r"[A-Za-z\d][\w:./+-]*", re.A)
_ANY_KEY = re.compile(r"[^\s,={}()\\%#\"]+")  # documents cite the keys that came in, so those stay
_MONTH_MACROS = frozenset(month.lower() for month in MONTHS)


class Bibliography:
    """Gives each entry a key that no earlier one has."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._suffixes: dict[str, count[int]] = {}

    def text(self, record: Record, said: Annotation) -> str:
        kind, key, original = original_of(record)
        if not kind:
            kind = TYPES.get(details(record)["reference_type"], ("misc",))[0]
            kind = kind if kind in _CLASSIC_TYPES else "misc"
        fields = _fields(record, kind, record.subject_keywords, said)
        if original:
            read = entry_record(kind, key, original)
            written = updated(list(original.items()), _fields(read, kind, read.keywords, {}), fields, _STALE)
        else:
            written = [line for field in fields.values() for line in field]
        work = [(name, _escaped(value)) for name, value in with_work([], said, "keywords", "annote")]
        written += [line for line in work if line[0] == "keywords"]
        at = next((at for at, line in enumerate(written) if line[0] == "annote"), len(written))
        written[at:at] = [line for line in work if line[0] == "annote"]
        body = "".join(f",\n  {name} = {_delimited(name, value)}" for name, value in _gathered(written))
        return f"@{kind}{{{self._free(key if _ANY_KEY.fullmatch(key) else _new_key(record))}{body}\n}}\n\n"

    def _free(self, wanted: str) -> str:
        key = wanted
        while key.lower() in self._taken:
            key = f"{wanted}-{next(self._suffixes.setdefault(wanted, count(2)))}"
        self._taken.add(key.lower())
        return key


def _new_key(record: Record) -> str:
    """The id where nothing else would bring it back, and else the first author and the year."""
    if not (record.pmid or record.doi) and _KEY.fullmatch(record.id):
        return record.id
    name = "".join(record.authors[:1]).partition(",")[0]
    name = max((word for word in name.split() if not word.isupper()), key=len, default=name)
    return (re.sub("[^A-Za-z]", "", unicodedata.normalize("NFKD", name))[:30] or "record") + str(
        record.year or ""
    )


def _fields(record: Record, kind: str, keywords: Sequence[str], said: Annotation) -> Fields:
    found = details(record)
    groups = groups_among(record, found)

    def field(name: str, value: str) -> list[Line]:
        return lines(name, _escaped(value))

    holder = (
        "" if record.journal == record.title or (kind == "book" and "series" in found) else record.journal
    )
    month = MONTHS[int(found["date"][5:7]) - 1].lower() if "date" in found else ""
    editors = filter(None, found.get("editors", "").split("; "))
    return {
        "title": lines("title", _CAPITALS_WITHIN.sub(r"{\g<0>}", _escaped(record.title))),
        "authors": lines("author", " and ".join(_name(name, name in groups) for name in record.authors)),
        "editors": lines("editor", " and ".join(_name(name, False) for name in editors)),
        "journal": field(_HOLDERS.get(kind, "booktitle"), holder),
        "year": lines("year", str(record.year or "")),
        "date": lines("month", month) + lines("date", found.get("date", "")),
        "pages": field("pages", re.sub("[-‐–]+", "--", found.get("pages", ""))),
        "publisher": field(_PUBLISHERS.get(kind, "publisher"), found.get("publisher", "")),
        **{detail: field(name, found.get(detail, "")) for detail, name in _PLAIN_DETAILS.items()},
        "doi": lines("doi", _address(record.doi)),
        "pmid": lines("pmid", record.pmid),
        "url": lines("url", _address(found.get("url", "").partition(" ")[0])),
        "abstract": field("abstract", record.abstract),
        "publication_types": field("document_type", "; ".join(record.publication_types)),
        "keywords": field("keywords", "; ".join((*record.mesh, *keywords))),
        "notes": lines("annote", *map(_escaped, notes_of(found, said))),
    }


def _name(name: str, is_group: bool) -> str:
    if is_group or " and " in name or name.count(",") > 2:
        return f"{{{_escaped(name)}}}"
    family, *others = with_comma(name).split(", ")
    return _escaped(", ".join([family, *reversed(others)]))  # "Lee, Jr, Al": the given names come last


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _address(text: str) -> str:
    """Styles set a DOI or a link as it stands, so nothing is escaped, but for what would end the field."""
    return re.sub(r"[{}\\]", lambda found: quote(found[0]), text)


def _gathered(written: Sequence[Line]) -> list[Line]:
    """A field may stand only once."""
    values: dict[str, list[str]] = {}
    for name, value in written:
        values.setdefault(re.sub(r"[^\w:.+-]", "_", name), []).append(value)
    return [
        (name, ("\n\n" if name == "annote" else "; ").join(dict.fromkeys(parts)))
        for name, parts in values.items()
    ]


def _delimited(name: str, value: str) -> str:
    return value if name == "month" and value in _MONTH_MACROS else f"{{{value}}}"
