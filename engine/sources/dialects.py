"""The tagged formats: how each marks its records, and what its tags mean."""

import re
from collections.abc import Sequence

from engine.records import Record
from engine.sources.fields import doi_in, make_record, pmid_in, unwrapped, year_in
from engine.sources.tagged import Dialect, Tags

RETRACTED = "Retracted Publication"

_PMID_NOTE = re.compile(r"(?:\bPMID:? ?|\bPUBMED |\bMEDLINE:|pubmed(?:\.ncbi\.nlm\.nih\.gov)?/)(\d{1,9})\b")
_FROM_PUBMED = re.compile(r"\b(medline|pubmed|nlm)\b", re.I)


def _pmid(tags: Tags, database: Sequence[str], numbers: Sequence[str], notes: Sequence[str] = ()) -> str:
    """An accession number is a PMID only if the record says that it came from MEDLINE."""
    if _FROM_PUBMED.search(" ".join(tags.each(*database))) and (number := tags.first(pmid_in, *numbers)):
        return number
    for line in "\n".join(tags.each(*numbers, *notes)).split("\n"):
        # A note that merely mentions a PMID may mean another paper's.
        found = _PMID_NOTE.search(line)
        if found and (found.start() == 0 or line.startswith("http")):
            return found[1]
    return ""


_MEDLINE_EXTRA = {
    **{"VI": "volume", "IP": "issue", "PG": "pages", "LA": "language", "PMC": "pmcid"},
    **{"TA": "journal_abbreviation", "LR": "revised", "GN": "notes"},
}


def _medline(tags: Tags) -> Record:
    pmid = tags.one("PMID")
    values = {
        "id": "" if pmid else tags.one("OID"),
        "title": tags.one("TI", "BTI", "TT"),
        "abstract": tags.text("AB", "OAB"),
        "year": tags.one("DP", "DEP"),
        "journal": tags.one("JT", "TA", "BTI"),
        "pmid": pmid,
        "doi": tags.first(lambda value: value.endswith("[doi]"), "AID", "LID"),
    }
    lists = {
        "authors": tags.all("FAU", "AU", "CN"),
        "mesh": tags.all("MH"),
        "keywords": [word.lstrip("*") for word in tags.all("OT")],
        "publication_types": tags.all("PT") + [RETRACTED] * ("RIN" in tags),
    }
    return make_record(values, lists, tags.named(_MEDLINE_EXTRA))


_RIS_EXTRA = {
    **{"VL": "volume", "IS": "issue", "SP": "first_page", "EP": "last_page", "LA": "language", "SN": "issn"},
    **{"PB": "publisher", "UR": "url", "N1": "notes", "DB": "database"},
}


def _ris(tags: Tags) -> Record:
    abstracts = [text for text in tags.all("AB", "N2") if not text.lstrip().startswith("Copyright of ")]
    values = {
        "title": tags.one("TI", "T1", "CT", "BT", "TT", "ST"),
        "abstract": "\n".join(dict.fromkeys(filter(None, map(unwrapped, abstracts)))),
        "year": tags.first(year_in, "PY", "Y1", "DA", "YR"),
        "journal": tags.one("JF", "T2", "JO", "JA", "J2", "J1"),
        "pmid": tags.first(pmid_in, "PM", "PMID")
        or _pmid(tags, ("DB", "DP"), ("AN",), ("C2", "C3", "C5", "U2", "N1", "M2", "UR"))
        or _vendors_pmid(tags),
        "doi": tags.first(doi_in, "DO", "DI", "DOI", "L3", "M3")
        or tags.first(lambda link: "doi.org/10." in link, "UR", "L2"),
    }
    if accession := tags.one("ID", "AN"):
        values["accession"] = accession
    kinds = [kind for kind in tags.terms("M3") if not doi_in(kind)]
    lists = {
        "authors": tags.lines("AU", "A1"),
        "subjects": tags.terms("KW", "K1"),
        "mesh": tags.terms("MH"),
        "publication_types": kinds,
    }
    return make_record(values, lists, tags.named(_RIS_EXTRA))


def _vendors_pmid(tags: Tags) -> str:
    """Scopus and Embase each keep it in a custom field, and Ovid in its link to a MEDLINE record."""
    database = tags.one("DB").strip().lower()
    if database.startswith("ovid medline"):
        found = re.search(r"&AN=(\d+)\b", " ".join(tags.each("L2", "UR")))
        return found[1] if found else tags.one("ID")
    return tags.one({"scopus": "C2", "embase": "C5"}.get(database, ""))


_ENDNOTE_EXTRA = {
    **{"V": "volume", "N": "issue", "P": "pages", "G": "language", "@": "issn", "I": "publisher"},
    **{"U": "url", "Z": "notes", "~": "database"},
}


def _endnote(tags: Tags) -> Record:
    values = {
        "title": tags.one("T", "Q"),
        "abstract": tags.text("X"),
        "year": tags.first(year_in, "D", "8"),
        "journal": tags.one("J", "B"),
        "pmid": _pmid(tags, ("~", "W"), ("M",), ("Z", "U", "2")),
        "doi": tags.first(doi_in, "R") or tags.first(lambda link: "doi.org/10." in link, "U"),
    }
    if accession := tags.one("M", "F"):
        values["accession"] = accession
    lists = {
        "authors": tags.lines("A"),
        "subjects": tags.terms("K"),
        "publication_types": tags.all("9", "0"),
    }
    return make_record(values, lists, tags.named(_ENDNOTE_EXTRA))


_OVID_EXTRA = {
    "VO": "volume",
    "IP": "issue",
    "PG": "pages",
    "LG": "language",
    "DB": "database",
    "SO": "citation",
}


def _ovid(tags: Tags) -> Record:
    values = {
        "title": tags.one("TI", "OT"),
        "abstract": tags.text("AB"),
        "year": tags.first(year_in, "YR", "DP") or _year_of_citation(tags.text("SO")),
        "journal": tags.one("JN") or tags.text("SO").split(". ")[0],
        "pmid": tags.one("PM").partition(" ")[0]
        or _pmid(tags, ("DB" if "DB" in tags else "ST",), ("UI", "AN")),
        "doi": tags.first(doi_in, "DO", "DI"),
    }
    if accession := tags.one("UI", "AN"):
        values["accession"] = accession
    lists = {
        "authors": tags.lines("FA", "AU"),
        "subjects": [term for line in tags.each("MH", "SH") for term in re.split("[;\n]", line)],
        "keywords": tags.terms("KW", "ID"),
        "publication_types": tags.terms("PT"),
    }
    return make_record(values, lists, tags.named(_OVID_EXTRA))


def _year_of_citation(citation: str) -> str:
    """In "Journal. 12(3):1999-2004, 2018 Mar." the year follows a comma."""
    years = re.findall(r", (?:[A-Z][a-z]{2} )?(\d{4})\b(?![-(])", citation)
    return years[-1] if years else ""


_WOS_EXTRA = {
    **{"VL": "volume", "IS": "issue", "BP": "first_page", "EP": "last_page", "LA": "language", "SN": "issn"},
    **{"PU": "publisher", "TC": "times_cited"},
}


def _web_of_science(tags: Tags) -> Record:
    values = {
        "title": tags.one("TI"),
        "abstract": tags.text("AB"),
        "year": tags.first(year_in, "PY", "EA", "PD"),
        "journal": tags.text("SO"),
        "pmid": tags.one("PM") or _pmid(tags, (), ("UT",)),
        "doi": tags.one("DI"),
    }
    if accession := tags.one("UT"):
        values["accession"] = accession
    lists = {
        "authors": tags.lines("AF", "AU"),
        "keywords": tags.terms("DE", "ID"),
        "subjects": tags.terms("MH"),
        "publication_types": tags.terms("DT"),
    }
    return make_record(values, lists, tags.named(_WOS_EXTRA))


# Exports pad a tag to four columns. Hand-edited files do not, so the usual tags are known without it,
# and a word processor may have put in its own spaces and dashes.
_DASH = r"[ \t\xa0]*+[-–—](?:[ \t\xa0]|$)"
_USUAL = r"(?:TY|ER|TI|T1|AB|N2|AU|A1|PY|KW|DO|JO|JF|T2|DOI|PMID|MH|DP|JT)[ \t]*[-–—]"
_SHORT_TAG = rf"(?=[A-Z][A-Z0-9][ \xa0]{{2}}[-–—]|{_USUAL})([A-Z][A-Z0-9]{{1,3}}+){_DASH}"
_LONG_TAG = rf"(?=[A-Z][A-Z0-9 \xa0]{{3}}[-–—]|{_USUAL})([A-Z][A-Z0-9]{{1,3}}+){_DASH}"
_BARE_TAG = r"([A-Z][A-Z0-9])(?:[ \xa0]|$)"
_MEDLINE_TAGS = "FAU|AU|MH|AB|AID|LID|PMID|TI|DP|JT|OT|PT|TA|VI|IP|PG|LA|PMC|LR|DEP|OAB|OID|BTI|TT|CN|RIN|GN"

RIS = Dialect("ris", f"[ \t]*TY{_DASH}", _SHORT_TAG, f"[ \t]*TY{_DASH}", _ris, closing=f"[ \t]*ER{_DASH}")
DIALECTS = (
    RIS,
    Dialect("ovid_tagged", r"<\d+\.? ?>\s*\n[A-Z]{2}  - ", _SHORT_TAG, r"<\d+\.? ?>[ \t]*$", _ovid),
    Dialect(
        "medline",
        "(?:PMID ?|OID |PMC |TI  )- ",
        _LONG_TAG,
        rf"PMID{_DASH}|PMC - .*\nPMID-|OID - .*\nPMID-|OID(?<=\n\nOID) - ",
        _medline,
        wanted=rf"(?=[A-Z])({_MEDLINE_TAGS})(?:  - | - |- |{_DASH})",
        last_tag="SO",
    ),
    Dialect("refworks", r"RT [A-Z].*\n[A-Z][A-Z0-9] ", _BARE_TAG, "RT ", _ris),
    Dialect("endnote", "%0 [A-Z]", r"%([^\sa-z%])(?:[ \xa0]|$)", "%0 ", _endnote),
    Dialect(
        "wos",
        r"FN .*\s+VR \d|PT [A-Z]\s*\n[A-Z][A-Z0-9] ",
        _BARE_TAG,
        "PT ",
        _web_of_science,
        closing=r"ER[ \t]*$",
    ),
)
