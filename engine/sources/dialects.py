"""The tagged formats: how each marks its records, and what its tags mean."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from engine.records import Record
from engine.sources.fields import doi_in, make_record, one_line, pmid_in, year_in

Tags: TypeAlias = dict[str, list[str]]
RETRACTED = "Retracted Publication"

_PMID_NOTE = re.compile(r"(?:\bPMID:? ?|\bPUBMED |pubmed(?:\.ncbi\.nlm\.nih\.gov)?/)(\d{1,9})\b")
_FROM_PUBMED = re.compile(r"\b(medline|pubmed|nlm)\b", re.I)


class Fields:
    """One record's tags. Where several tags are named, the first that has a value is used."""

    def __init__(self, tags: Tags) -> None:
        self._tags = tags

    def all(self, *names: str) -> list[str]:
        for name in names:
            if name in self._tags and any(map(str.strip, self._tags[name])):
                return self._tags[name]
        return []

    def one(self, *names: str) -> str:
        values = self.all(*names)
        return one_line(values[0]) if values else ""

    def each(self, *names: str) -> list[str]:
        return [value for name in names for value in self._tags.get(name, ())]

    def text(self, *names: str) -> str:
        return "\n".join(dict.fromkeys(filter(None, map(one_line, self.all(*names)))))

    def lines(self, *names: str) -> list[str]:
        """EndNote writes a tag once, and then an item a line."""
        return "\n".join(self.all(*names)).split("\n")

    def terms(self, *names: str) -> list[str]:
        """Items parted by semicolons or by new lines. An indented line carries on the one before."""
        return re.split("[;\n]", re.sub("\n[ \t]+", " ", "\n".join(map(str.strip, self.each(*names)))))

    def first(self, parse: Callable[[str], object], *names: str) -> str:
        return next((value.strip() for value in self.each(*names) if parse(value.strip())), "")

    def named(self, tags: Mapping[str, str]) -> dict[str, str]:
        return {name: value for tag, name in tags.items() if tag in self._tags and (value := self.text(tag))}

    def pmid(self, database: Sequence[str], numbers: Sequence[str], notes: Sequence[str]) -> str:
        """An accession number is a PMID only if the record says that it came from MEDLINE."""
        from_pubmed = _FROM_PUBMED.search(" ".join(self.each(*database)))
        if from_pubmed and (number := self.first(pmid_in, *numbers)):
            return number
        for value in self.each(*numbers, *notes):
            # A note that merely mentions a PMID may mean another paper's.
            for line in value.strip().split("\n"):
                found = _PMID_NOTE.search(line)
                if found and (found.start() == 0 or line.startswith("http")):
                    return found[1]
        return self.first(lambda value: value.upper().startswith("MEDLINE:"), *numbers)


@dataclass(frozen=True)
class Dialect:
    name: str
    sign: re.Pattern[str]  # a line that only this format has
    tag: re.Pattern[str]
    convert: Callable[[Fields], Record]
    opening: tuple[str, ...] = ()
    closing: str = ""
    single: tuple[str, ...] = ()  # tags that a record has once: a second starts the next record

    def record(self, tags: Tags) -> Record:
        return self.convert(Fields(tags))

    def is_filler(self, tags: Tags) -> bool:
        return tags.keys().isdisjoint(("TI", "T1", "AB", "N2"))

    def ends_early(self, tags: Tags, endings: Sequence[str], whole_line: bool) -> bool:
        """Whether a file's last record lacks its end. Without an end tag, the others show what to expect."""
        if self.closing:
            return True
        if len(set(endings)) != 1 or endings[0] in tags or "BTI" in tags:
            return False
        return endings[0] == "SO" or (len(endings) > 2 and not whole_line)


_MEDLINE_EXTRA = {
    **{"VI": "volume", "IP": "issue", "PG": "pages", "LA": "language", "PMC": "pmcid"},
    **{"TA": "journal_abbreviation", "LR": "revised", "GN": "notes"},
}


def _medline(fields: Fields) -> Record:
    pmid = fields.one("PMID")
    values = {
        "id": "" if pmid else fields.one("OID"),
        "title": fields.one("TI", "BTI", "TT"),
        "abstract": fields.text("AB", "OAB"),
        "year": fields.one("DP", "DEP"),
        "journal": fields.one("JT", "TA", "BTI"),
        "pmid": pmid,
        "doi": fields.first(lambda value: value.endswith("[doi]"), "AID", "LID"),
    }
    lists = {
        "authors": fields.all("FAU", "AU", "CN"),
        "mesh": fields.each("MH"),
        "keywords": [word.lstrip("*") for word in fields.each("OT")],
        "publication_types": fields.each("PT") + [RETRACTED] * bool(fields.each("RIN")),
    }
    return make_record(values, lists, fields.named(_MEDLINE_EXTRA))


_RIS_EXTRA = {
    **{"VL": "volume", "IS": "issue", "SP": "first_page", "EP": "last_page", "LA": "language", "SN": "issn"},
    **{"PB": "publisher", "UR": "url", "N1": "notes", "DB": "database"},
}


def _ris(fields: Fields) -> Record:
    abstracts = [text for text in fields.all("AB", "N2") if not text.lstrip().startswith("Copyright of ")]
    values = {
        "title": fields.one("TI", "T1", "CT", "BT", "TT", "ST"),
        "abstract": "\n".join(dict.fromkeys(filter(None, map(one_line, abstracts)))),
        "year": fields.first(year_in, "PY", "Y1", "DA", "YR"),
        "journal": fields.one("JF", "T2", "JO", "JA", "J2", "J1"),
        "pmid": fields.first(pmid_in, "PM", "PMID")
        or fields.pmid(("DB", "DP"), ("AN", "ID"), ("C2", "C3", "C5", "U2", "N1", "M2", "UR"))
        or _vendors_pmid(fields),
        "doi": fields.first(doi_in, "DO", "DI", "DOI", "L3", "M3")
        or fields.first(lambda link: "doi.org/10." in link, "UR", "L2"),
    }
    if accession := fields.one("ID", "AN"):
        values["accession"] = accession
    kinds = [kind for kind in fields.terms("M3") if not doi_in(kind)]
    lists = {
        "authors": fields.lines("AU", "A1"),
        "subjects": fields.terms("KW", "K1"),
        "mesh": fields.terms("MH"),
        "publication_types": kinds,
    }
    return make_record(values, lists, fields.named(_RIS_EXTRA))


def _vendors_pmid(fields: Fields) -> str:
    """Scopus and Embase each keep it in a custom field, and Ovid in its link to a MEDLINE record."""
    database = fields.one("DB").lower()
    if database.startswith("ovid medline") and (found := re.search(r"&AN=(\d+)\b", fields.text("L2", "UR"))):
        return found[1]
    return fields.one({"scopus": "C2", "embase": "C5"}.get(database, ""))


_ENDNOTE_EXTRA = {
    **{"V": "volume", "N": "issue", "P": "pages", "G": "language", "@": "issn", "I": "publisher"},
    **{"U": "url", "Z": "notes", "~": "database"},
}


def _endnote(fields: Fields) -> Record:
    values = {
        "title": fields.one("T", "Q"),
        "abstract": fields.text("X"),
        "year": fields.first(year_in, "D", "8"),
        "journal": fields.one("J", "B"),
        "pmid": fields.pmid(("~", "W"), ("M",), ("Z", "U", "2")),
        "doi": fields.first(doi_in, "R") or fields.first(lambda link: "doi.org/10." in link, "U"),
    }
    if accession := fields.one("M", "F"):
        values["accession"] = accession
    lists = {
        "authors": fields.lines("A"),
        "subjects": fields.terms("K"),
        "publication_types": fields.all("9", "0"),
    }
    return make_record(values, lists, fields.named(_ENDNOTE_EXTRA))


_OVID_EXTRA = {
    "VO": "volume",
    "IP": "issue",
    "PG": "pages",
    "LG": "language",
    "DB": "database",
    "SO": "citation",
}


def _ovid(fields: Fields) -> Record:
    values = {
        "title": fields.one("TI", "OT"),
        "abstract": fields.text("AB"),
        "year": fields.first(year_in, "YR", "DP") or _year_of_citation(fields.one("SO")),
        "journal": fields.one("JN") or fields.one("SO").split(". ")[0],
        "pmid": fields.one("PM").partition(" ")[0] or fields.pmid(("DB", "ST"), ("UI", "AN"), ()),
        "doi": fields.first(doi_in, "DO", "DI"),
    }
    if accession := fields.one("UI", "AN"):
        values["accession"] = accession
    lists = {
        "authors": fields.lines("FA", "AU"),
        "subjects": [term for line in fields.each("MH", "SH") for term in re.split("[;\n]", line)],
        "keywords": fields.terms("KW", "ID"),
        "publication_types": fields.terms("PT"),
    }
    return make_record(values, lists, fields.named(_OVID_EXTRA))


def _year_of_citation(citation: str) -> str:
    """In "Journal. 12(3):1999-2004, 2018 Mar." the year follows a comma."""
    years = re.findall(r", (?:[A-Z][a-z]{2} )?(\d{4})\b(?![-(])", citation)
    return years[-1] if years else ""


_WOS_EXTRA = {
    **{"VL": "volume", "IS": "issue", "BP": "first_page", "EP": "last_page", "LA": "language", "SN": "issn"},
    **{"PU": "publisher", "TC": "times_cited"},
}


def _web_of_science(fields: Fields) -> Record:
    values = {
        "title": fields.one("TI"),
        "abstract": fields.text("AB"),
        "year": fields.first(year_in, "PY", "EA", "PD"),
        "journal": fields.one("SO"),
        "pmid": fields.one("PM") or fields.pmid((), ("UT",), ()),
        "doi": fields.one("DI"),
    }
    if accession := fields.one("UT"):
        values["accession"] = accession
    lists = {
        "authors": fields.lines("AF", "AU"),
        "keywords": fields.terms("DE", "ID"),
        "subjects": fields.terms("MH"),
        "publication_types": fields.terms("DT"),
    }
    return make_record(values, lists, fields.named(_WOS_EXTRA))


def _line(pattern: str) -> re.Pattern[str]:
    return re.compile("\n" + pattern, re.M)


# Exports pad a tag to four columns. Hand-edited files do not, so the usual tags are known without it.
# A word processor may have put its own spaces and dashes in.
_LOOSE = r"(?=(?:TY|ER|TI|T1|AB|N2|AU|A1|PY|KW|DO|JO|JF|T2|PMID|MH|DP|JT)[ \t]*[-–—]\s)"
_DASHED = (
    rf"(?:(?=[A-Z][A-Z0-9 \xa0]{{3}}[-–—])|{_LOOSE})([A-Z][A-Z0-9]{{1,3}})[ \t\xa0]*[-–—](?:[ \t\xa0]|$)"
)

RIS = Dialect(
    "ris", _line(r"[ \t]*TY[ \t]*-[ \t]"), _line(rf"(?:[ \t]+(?=TY  -))?{_DASHED}"), _ris, ("TY",), "ER"
)
DIALECTS = (
    RIS,
    Dialect(
        "ovid_tagged",
        _line(r"<\d+\. ?>\s*\n[A-Z]{2}  - "),
        _line(r"(<(?=\d+\. ?>)|[A-Z][A-Z0-9](?=[ \xa0]{2}[-–—]))(?:[ \xa0]{2}[-–—])?"),
        _ovid,
        ("<",),
    ),
    Dialect("medline", _line(r"(PMID ?|OID |PMC |TI  )- "), _line(_DASHED), _medline, single=("PMID", "TI")),
    Dialect("endnote", _line("%0 [A-Z]"), _line(r"%([^\sa-z%])(?:[ \xa0]|$)"), _endnote, ("0",)),
    Dialect(
        "wos",
        _line(r"(FN .*\s+VR \d|PT [A-Z]\s*\n[A-Z][A-Z0-9] )"),
        _line(r"([A-Z][A-Z0-9])(?:[ \xa0]|$)"),
        _web_of_science,
        ("PT",),
        "ER",
    ),
)
