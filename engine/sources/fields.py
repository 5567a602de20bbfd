"""Values as vendors spell them, made into a record's fields."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import filterfalse
from urllib.parse import unquote

from engine.records import Record
from engine.sources.mesh import medline_spelling, separate_headings, with_inverted_names

NO_TEXT = "it has no title, abstract or keywords"

_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|2[01]\d\d)(?:[01]\d(?:[0-3]\d)?)?(?!\d)")
_SHORT_DATE = re.compile(r"(?:\d\d?/\d\d?/|\d\d?\.\d\d?\.|\d\d?[- ][A-Za-z]{3}[- ])(\d\d)(?: .*)?")
_SERIAL_DATE = re.compile(r"([1-5]\d{4})(?:[.,]\d+)?")  # days since 1900, as spreadsheets count them
_EXPONENT = re.compile(r"(\d)[.,](\d+)[Ee]\+?0?(\d)")
_GROUPED = re.compile(r"\d{1,3}(?:[,.' \xa0\u202f]\d{3})+")
_DOI = re.compile(r"10\.(?<![\d.]10\.)\d+(?:\.\d+)*/\S+")
_PMID = re.compile(
    r"(?:pmid|pubmed|medline|\S*pubmed[\w.]*/)?[: ]*0*([1-9]\d{0,8})(?:[.,]0+|/)?", re.I | re.A
)
_TYPESETTING = re.compile(r"<((?:jats:)?(?:i|em|italic|sub|sup|inf|scp)|jats:\w+)>([^<]*)</\1>", re.I)
_NOTHING = re.compile(
    r"\W*(no abstract\b.{0,30}|abstract (is )?(not |un)available|(publisher: )?abstract available from the "
    r"publisher|not available|n/?a|nan|null|none)?\W*",
    re.I,
)
_NO_AUTHOR = frozenset(
    (
        "",
        "NA",
        "N/A",
        "[Anonymous]",
        "[Anonymous],",
        "Anonymous",
        "[No author name available]",
        "[No authors listed]",
    )
)
_INITIALS = re.compile(r"(?:[^\W\d_a-z]\.?[ -]?){1,4}|Jr\.?")


def one_line(text: str) -> str:
    return " ".join(text.split())


def unwrapped(text: str) -> str:
    """A paragraph on one line. Unlike `one_line` it leaves the words alone, which is far quicker."""
    return " ".join(filter(None, map(str.strip, text.split("\n"))))


def year_in(text: str) -> int | None:
    text = _plain_number(text)
    if found := _YEAR.search(text):
        return int(found[1])
    if found := _SHORT_DATE.fullmatch(text):
        return int(found[1]) + (1900 if int(found[1]) > 40 else 2000)
    if found := _SERIAL_DATE.fullmatch(text):
        return (date(1899, 12, 30) + timedelta(int(found[1]))).year
    return None


def doi_in(text: str) -> str:
    found = _DOI.search(unquote(text) if "doi.org" in text else text)
    return found[0].rstrip(".,;").lower() if found else ""


def pmid_in(text: str) -> str:
    if text.isascii() and text.isdecimal() and len(text) < 10:
        return text.lstrip("0")
    found = _PMID.fullmatch(_plain_number(text.strip()))
    return found[1] if found else ""


def _plain_number(text: str) -> str:
    """Spreadsheets write 12,345,678 and 1.2345678E+07. Where they have rounded, the digits are gone."""
    if text[:2].isascii() and text[:4].isdecimal():
        return text
    text = unicodedata.normalize("NFKC", text)
    if (found := _EXPONENT.fullmatch(text)) and len(found[2]) >= int(found[3]):
        return (found[1] + found[2])[: int(found[3]) + 1]
    return re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text


def plain_title(text: str) -> str:
    return one_line(_without_typesetting(text))


def real_abstract(text: str) -> str:
    """The abstract, or nothing if it is a placeholder such as "[No abstract available]"."""
    text = text.strip()
    return "" if len(text) < 60 and _NOTHING.fullmatch(text) else _without_typesetting(text)


def _without_typesetting(text: str) -> str:
    if "<" not in text or "</" not in text:  # one character is found far more quickly than two
        return text
    return _TYPESETTING.sub(r"\2", _TYPESETTING.sub(r"\2", text))


def split_list(text: str) -> list[str]:
    """Keywords or types in one cell. Commas part them only where nothing else does."""
    for separator in ";\n|":
        if separator in text:
            return text.split(separator)
    return with_inverted_names(re.split(r",(?![^(\[]{0,200}[)\]]|\d)", text)) if "," in text else [text]


def split_authors(text: str) -> list[str]:
    for separator in (";", "\n", "|", " and "):
        if separator in text:
            return text.split(separator)
    parts = [part.strip() for part in text.split(",")]
    if len(parts) == 2 and (" " not in parts[0] or _INITIALS.fullmatch(parts[1])):
        return [text]  # "Surname, Given"
    names: list[str] = []
    for part in parts:
        if names and _INITIALS.fullmatch(part):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names


def _distinct(values: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(" ".join, map(str.split, values))))) if values else ()


def make_record(
    values: Mapping[str, str], lists: Mapping[str, Sequence[str]], extra: dict[str, str]
) -> Record:
    """A record from raw text under the names of `Record`'s fields.

    Two more names are understood: `accession` is the id of a record that has no better one, and `subjects`
    are keywords among which there may be MeSH headings.
    """
    record = Record(
        one_line(values.get("id", "")),
        plain_title(values.get("title", "")),
        real_abstract(values.get("abstract", "")),
        extra=extra,
    )
    if "year" in values:
        record.year = year_in(values["year"])
    if "journal" in values:
        record.journal = one_line(values["journal"])
    if "pmid" in values:
        record.pmid = pmid_in(values["pmid"])
    if "doi" in values:
        record.doi = doi_in(values["doi"])
    if "accession" in values:
        if record.id or record.pmid or record.doi:
            extra["accession"] = one_line(values["accession"])
        else:
            record.id = one_line(values["accession"])
    if "first_page" in extra:
        pages = dict.fromkeys(filter(None, (extra.pop("first_page"), extra.pop("last_page", ""))))
        extra.setdefault("pages", "-".join(pages))
    if lists:
        _add_lists(record, lists)
    return record


def _add_lists(record: Record, lists: Mapping[str, Sequence[str]]) -> None:
    names = map(" ".join, map(str.split, lists.get("authors", ())))
    record.authors = tuple(filterfalse(_NO_AUTHOR.__contains__, names))
    record.publication_types = _distinct(lists.get("publication_types", ()))
    mesh, keywords = [*map(medline_spelling, lists.get("mesh", ()))], lists.get("keywords", ())
    if "subjects" in lists:
        headings, others = separate_headings(_distinct(lists["subjects"]), bool(record.pmid))
        mesh, keywords = mesh + headings, [*keywords, *others]
    record.mesh, record.keywords = tuple(dict.fromkeys(filter(None, mesh))), _distinct(keywords)


def has_text(record: Record) -> bool:
    return bool(record.title or record.abstract or record.mesh or record.keywords)
