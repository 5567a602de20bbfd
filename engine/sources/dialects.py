"""The tagged formats: how each marks its records, and what its tags mean beyond `vendors.toml`."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from engine.records import DETAILS, Record
from engine.sources.dates import date_in, year_and_date, year_in
from engine.sources.details import type_code
from engine.sources.fields import (
    NO_TITLE,
    RETRACTED,
    author_names,
    distinct,
    doi_in,
    make_record,
    one_line,
    plain_title,
    pmid_in,
    real_abstract,
    split_authors,
    trials_in,
    unwrapped,
)
from engine.sources.mesh import medline_spelling
from engine.sources.tagged import Dialect, Tags, joined
from engine.sources.vendors import TAGS, Names

_PMID_NOTE = re.compile(
    r"(?:\bPMID:? ?|\bPUBMED |\bMEDLINE:|pubmed(?:\.ncbi\.nlm\.nih\.gov)?/|^(?=\d+ \[PMID\]))(\d{1,9})\b"
)
_FROM_PUBMED = re.compile(r"\b(medline|pubmed|nlm)\b", re.I)
_ISBN = re.compile(r"(?<![\d-])(?:97[89]-?)?(?:\d-?){9}[\dX](?![\d-])")
_ISSN = re.compile(r"\d{4}-?\d{3}[\dX](?![\d-])")
_GROUP = re.compile(r"(?=.* )(?:[^,]|,,)+,")
_RECURRING = 1 << 13  # journals or lists of types that are remembered
_WORKED_OUT = ("date", "accession")  # by `make_record`


def _items(values: list[str]) -> list[str]:
    return joined(values).split("\n") if "\n" in "".join(values) else values


def _as_list(values: list[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, map(str.strip, _items(values)))))


def _as_lines(values: list[str]) -> str:
    return "\n".join(filter(None, map(str.strip, _items(values))))


def _as_distinct_lines(values: list[str]) -> str:
    return _as_lines(list(dict.fromkeys(values)))


_SHAPES = {
    **dict.fromkeys(("editors", "group_authors", "issn", "isbn"), _as_list),
    **{"notes": _as_lines, "affiliations": _as_distinct_lines},
}


@cache
def _plan(dialect: str) -> list[tuple[str, str, Callable[[list[str]], str] | None]]:
    """Each tag that gives a detail, with that and its shape, if it is no line. The better tag comes later."""
    return [
        (tag, field, _SHAPES.get(field))
        for field, tags in TAGS[dialect].items()
        if field in (*DETAILS, "first_page", "last_page") and field not in _WORKED_OUT
        for tag in reversed(tags)
    ]


def _details(tags: Tags, dialect: str) -> dict[str, str]:
    extra = {}
    for tag, field, shape in _plan(dialect):
        if tag in tags:
            values = tags[tag]
            if len(values) == 1 and "\n" not in values[0]:
                extra[field] = values[0].strip()
            else:
                extra[field] = shape(values) if shape else one_line(" ".join(values))
    if "issn" in extra and not _ISSN.match(extra["issn"]) and _ISBN.search(extra["issn"]):
        extra.setdefault("isbn", extra.pop("issn"))  # most formats have one tag for both
    return extra


def _usual_values(tags: Tags, names: Names) -> dict[str, str]:
    values = {
        "title": tags.one(*names["title"]),
        "abstract": tags.text(*names["abstract"]),
        "year": tags.first(year_in, *names["year"]),
        "journal": tags.one(*names["journal"]),
        "doi": tags.first(doi_in, *names["doi"]),
    }
    if day := tags.first(lambda text: date_in(text, 2000), *names["date"]):
        values["date"] = day
    if accession := tags.one(*names.get("accession", ())):
        values["accession"] = accession
    return values


def _authors(lines: Sequence[str], extra: dict[str, str]) -> list[str]:
    """A line may hold several. EndNote marks a body's name with a comma at its end."""
    names = [name.strip() for line in lines for name in (split_authors(line) if ";" in line else (line,))]
    groups = {
        name: name[:-1].replace(",,", ",") for name in names if name[-1:] == "," and _GROUP.fullmatch(name)
    }
    if not groups:
        return names
    extra["group_authors"] = "; ".join(groups.values())
    return [groups.get(name, name) for name in names]


def _pmid(tags: Tags, database: Sequence[str], numbers: Sequence[str], notes: Sequence[str] = ()) -> str:
    """An accession number is a PMID only if the record says that it came from MEDLINE."""
    if _FROM_PUBMED.search(" ".join(tags.each(*database))) and (number := tags.first(pmid_in, *numbers)):
        return number
    for line in "\n".join(tags.each(*numbers, *notes)).split("\n"):
        # A note that merely mentions a PMID may mean another paper's.
        if found := (_PMID_NOTE.search if line.startswith("http") else _PMID_NOTE.match)(line):
            return found[1]
    return ""


def _doi_link(tags: Tags, *names: str) -> str:
    return tags.first(lambda link: "doi.org/10." in link, *names)


def _medline(tags: Tags, dialect: str) -> Record:
    """Its tags mean one thing each, and files of it are large, so it goes without `make_record`."""
    names, extra = TAGS[dialect], _details(tags, dialect)
    title, written_date = tags.one(*names["title"]), tags.one(*names["year"])
    if title.strip() in NO_TITLE:
        title = tags.one("TT") or title
    authors = tags.all(*names["authors"])
    if "CN" in tags:
        person = "FAU" if "FAU" in tags else "AU"
        authors = [name for tag, name in tags.pairs if tag in (person, "CN")]
    types = tags.get("PT", [])
    year, day = year_and_date(written_date)
    if day:
        extra["date"] = day
    if "BTI" in tags:
        extra["reference_type"] = "CHAP" if "TI" in tags else "BOOK"
    if "trial_ids" in extra and (trials := trials_in(extra.pop("trial_ids"))):
        extra["trial_ids"] = trials
    return Record(
        "" if "PMID" in tags else one_line(tags.one("OID")),
        plain_title(title),
        real_abstract(tags.text(*names["abstract"])),
        year,
        author_names(authors),
        _journal_name(tags.one(*names["journal"])),
        tuple(dict.fromkeys(filter(None, map(medline_spelling, tags["MH"])))) if "MH" in tags else (),
        distinct([word.lstrip("*") for word in tags["OT"]]) if "OT" in tags else (),
        _types(*types, RETRACTED) if "RIN" in tags else _types(*types),
        pmid_in(tags.one("PMID")),
        doi_in(tags.first(_is_marked_doi, *names["doi"]) or _doi_link(tags, *names["doi"])),
        extra,
    )


def _is_marked_doi(value: str) -> bool:
    return value.endswith("[doi]")


@lru_cache(_RECURRING)
def _types(*written: str) -> tuple[str, ...]:
    return distinct(written)


_journal_name = lru_cache(_RECURRING)(plain_title)


def _ris(tags: Tags, dialect: str) -> Record:
    names = TAGS[dialect]
    values, extra = _usual_values(tags, names), _details(tags, dialect)
    abstracts = [
        text for text in tags.all(*names["abstract"]) if not text.lstrip().startswith("Copyright of ")
    ]
    values["abstract"] = "\n".join(dict.fromkeys(filter(None, map(unwrapped, abstracts))))
    values["doi"] = values["doi"] or _doi_link(tags, "UR", "L2")
    values["pmid"] = (
        tags.first(pmid_in, *names["pmid"])
        or _pmid(tags, ("DB", "DP"), ("AN",), ("C2", "C3", "C5", "U1", "U2", "N1", "M2", "UR"))
        or _vendors_pmid(tags)
    )
    if dialect == "refworks":
        _name_type(extra)
    kind = extra.get("reference_type")
    if kind == "JOUR":  # EndNote puts the date of the online version in ET, and Ovid cited authors in A2
        extra.pop("edition", None)
        extra.pop("editors", None)
    elif kind == "BOOK" and "A3" in tags:
        extra["editors"] = "; ".join(map(one_line, tags.lines("A3")))
    elif not values["journal"] and values["title"] != tags.one("BT"):
        values["journal"] = tags.one("BT")
    if trials := trials_in(" ".join(tags.each("C3", "C4", "AN", "T2", "JA", "UR"))):
        extra["trial_ids"] = trials
    lists = {
        "authors": _authors(tags.lines(*names["authors"]), extra),
        "subjects": tags.terms(*names["subjects"]),
        "mesh": tags.terms("MH"),
        "publication_types": [kind for kind in tags.terms("M3") if not doi_in(kind)],
    }
    return make_record(values, lists, extra)


def _name_type(extra: dict[str, str], *others: str) -> None:
    if code := type_code(others) or type_code([extra.get("reference_type", "")]):
        extra["reference_type"] = code
    else:
        extra.pop("reference_type", None)


def _vendors_pmid(tags: Tags) -> str:
    """Scopus and Embase each keep it in a custom field, and Ovid in its link to a MEDLINE record."""
    database = tags.one("DB").strip().lower()
    if database.startswith("ovid medline"):
        found = re.search(r"&AN=(\d+)\b", " ".join(tags.each("L2", "UR")))
        return found[1] if found else tags.one("ID")
    return tags.one({"scopus": "C2", "embase": "C5"}.get(database, ""))


def _endnote(tags: Tags, dialect: str) -> Record:
    names = TAGS[dialect]
    values, extra = _usual_values(tags, names), _details(tags, dialect)
    values["pmid"] = _pmid(tags, ("~", "W"), ("M",), ("Z", "U", "2"))
    values["doi"] = values["doi"] or _doi_link(tags, "U")
    _name_type(extra)
    lists = {
        "authors": _authors(tags.lines(*names["authors"]), extra),
        "subjects": tags.terms(*names["subjects"]),
        "publication_types": tags.all(*names["publication_types"]),
    }
    return make_record(values, lists, extra)


def _ovid(tags: Tags, dialect: str) -> Record:
    names = TAGS[dialect]
    values, extra = _usual_values(tags, names), _details(tags, dialect)
    if citation := tags.text(*names["citation"]):
        values["citation"] = extra["citation"] = citation
        if not values["journal"]:
            values["journal"] = citation.split(". ")[0]
    values["pmid"] = tags.one("PM").partition(" ")[0] or _pmid(
        tags, ("DB" if "DB" in tags else "ST",), ("UI", "AN")
    )
    lists = {
        "authors": _authors(tags.lines(*names["authors"]), extra),
        "subjects": [term for line in tags.each(*names["subjects"]) for term in re.split("[;\n]", line)],
        "keywords": tags.terms(*names["keywords"]),
        "publication_types": tags.terms(*names["publication_types"]),
    }
    return make_record(values, lists, extra)


def _web_of_science(tags: Tags, dialect: str) -> Record:
    names = TAGS[dialect]
    values, extra = _usual_values(tags, names), _details(tags, dialect)
    values["pmid"] = tags.one("PM") or _pmid(tags, (), ("UT",))
    for field in ("affiliations", "editors", "group_authors"):  # an indented line is another one
        if field in extra:
            items = filter(None, map(str.strip, tags.lines(*names[field])))
            extra[field] = ("\n" if field == "affiliations" else "; ").join(items)
    lists = {
        "authors": [*tags.lines(*names["authors"]), *tags.lines(*names["group_authors"])],
        "keywords": tags.terms(*names["keywords"]),
        "subjects": tags.terms(*names["subjects"]),
        "publication_types": tags.terms(*names["publication_types"]),
    }
    _name_type(extra, *lists["publication_types"])
    return make_record(values, lists, extra)


# Exports pad a tag to four columns. Hand-edited files do not, so the usual tags are known without it,
# and a word processor may have put in its own spaces and dashes.
_DASH = r"[ \t\xa0]*+[-–—](?:[ \t\xa0]|$)"
_USUAL = r"(?:TY|ER|TI|T1|AB|N2|AU|A1|PY|KW|DO|JO|JF|T2|DOI|PMID|MH|DP|JT|E?ISSN|ISBN)[ \t]*[-–—]"
_SHORT_TAG = (
    rf"(?:[ \t]+(?=TY{_DASH}))?(?=[A-Z][A-Z0-9][ \xa0]{{2}}[-–—]|{_USUAL})([A-Z][A-Z0-9]{{1,4}}+){_DASH}"
)
_LONG_TAG = rf"(?=[A-Z][A-Z0-9 \xa0]{{3}}[-–—]|{_USUAL})([A-Z][A-Z0-9]{{1,4}}+){_DASH}"
_BARE_TAG = r"([A-Z][A-Z0-9])(?:[ \xa0]|$)"

RIS = Dialect(
    "ris",
    f"[ \t]*TY{_DASH}",
    _SHORT_TAG,
    _ris,
    "TY",
    closing=rf"[ \t]*ER{_DASH}[ \t]*(?:\nNL  - .*)?",  # Ovid writes the journal's abbreviation after the end
    weak_sign="ER  -",
)
MEDLINE = Dialect(
    "medline",
    "(?:PMID ?|OID |PMC |OWN )- ",
    _LONG_TAG,
    _medline,
    "PMID",
    ("OID", "PMC"),
    last_tag="SO",
    weak_sign="TI  - ",
    wrap="\n      ",
)
DIALECTS = (
    RIS,
    Dialect(
        "ovid_tagged", r"<\d+\.? ?>\s*\n[A-Z]{2}  - ", _SHORT_TAG, _ovid, "UI", separator=r"<\d+\.? ?>[ \t]*$"
    ),
    MEDLINE,
    Dialect("refworks", r"RT [A-Z].*\n+[A-Z][A-Z0-9] ", _BARE_TAG, _ris, "RT"),
    Dialect(
        "endnote", "%0 [A-Z]", r"%([^\sa-z%])(?:[ \xa0]|$)", _endnote, "0", weak_sign=r"%[A-Z] .*\n%[A-Z] "
    ),
    Dialect(
        "wos",
        r"FN .*\s+VR \d|PT [A-Z]\s*\n[A-Z][A-Z0-9] ",
        _BARE_TAG,
        _web_of_science,
        "PT",
        closing=r"ER[ \t]*$",
    ),
)
