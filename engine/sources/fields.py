"""Values as vendors spell them, made into a record's fields."""

import re
from collections.abc import Mapping, Sequence
from itertools import filterfalse
from urllib.parse import unquote

from engine.records import Record
from engine.sources.citation_lines import parts_of
from engine.sources.dates import date_in, plain_number, year_in
from engine.sources.markup import without_markup
from engine.sources.mesh import medline_spelling, separate_headings, with_inverted_names

RETRACTED = "Retracted Publication"
NO_TITLE = ("", "[Not Available].", "[Not Available]")  # PubMed's, for a title that it has not translated
NO_TEXT = "it has no title, abstract or keywords"

_DOI = re.compile(r"10\.(?<![\d.]10\.)\d+(?:\.\d+)*/\S+")
_PMID = re.compile(
    r"(?:pmid|pubmed|medline|\S*pubmed[\w.]*/)?[: ]*0*([1-9]\d{0,8})"
    r"(?:[.,]0+|/|\s+\[(?:http.*|pmid\])|,\s*EMBASE .*)?",
    re.I | re.A,
)
_TRIAL = re.compile(
    r"""\b(?:NCT\d{8}|ISRCTN\d{8}|ACTRN\d{14}|ChiCTR[-A-Z]*\d{8,10}|DRKS\d{8}|IRCT\d+N\d+|UMIN\d{9}|KCT\d{7}
    |jRCT[a-z]?\d{9,10}|CTRI/\d{4}/\d+/\d{6}|(?:EUCTR|CTIS)\d{4}-\d{6}-\d\d|PACTR\d{15,16}|TCTR\d{11}|NTR\d{2,4}
    |RBR-[a-z\d]{6,7})\b""",
    re.X,
)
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
_AND = re.compile(r",?\s(?:and|AND|&)\s")
_LEADING_AND = re.compile(r"^\s*+(?:and|&)\s+")
_GROUP = re.compile(
    r"\b(?:Group|Consortium|Collaborati\w+|Collaborators|Committee|Organi[sz]ation|Investigators|Society|"
    r"Network|Association|Institutes?|Council|Cent(?:er|re)s?|Administration|Agency|Department|Ministry|"
    r"Task Force|University)\b"
)
_INITIALS = re.compile(r"(?:[^\W\d_a-z]\.?[ -]?){1,4}|Jr\.?")


def one_line(text: str) -> str:
    return " ".join(text.split())


def unwrapped(text: str) -> str:
    """A paragraph on one line. Unlike `one_line` it leaves the words alone, which is far quicker."""
    return " ".join(filter(None, map(str.strip, text.split("\n"))))


def doi_in(text: str) -> str:
    found = _DOI.search(unquote(text) if "doi.org" in text else text)
    return found[0].rstrip(".,;").lower() if found else ""


def pmid_in(text: str) -> str:
    if text.isascii() and text.isdecimal() and len(text) < 10:
        return text.lstrip("0")
    found = _PMID.fullmatch(plain_number(text.strip()))
    return found[1] if found else ""


def trials_in(text: str) -> str:
    """The numbers that trial registers gave."""
    return "; ".join(dict.fromkeys(_TRIAL.findall(text)))


def plain_title(text: str) -> str:
    return one_line(without_markup(text))


def real_abstract(text: str) -> str:
    """The abstract, or nothing if it is a placeholder such as "[No abstract available]"."""
    text = text.strip()
    return "" if len(text) < 60 and _NOTHING.fullmatch(text) else without_markup(text)


def split_list(text: str) -> list[str]:
    """Keywords or types in one cell. Commas part them only where nothing else does."""
    for separator in ";\n|":
        if separator in text:
            return text.split(separator)
    return with_inverted_names(re.split(r",(?![^(\[]{0,200}[)\]]|\d)", text)) if "," in text else [text]


def is_group(name: str) -> bool:
    """Whether an author's name is that of a body, where the file does not say."""
    return " " in name.partition(",")[0] and bool(_GROUP.search(name.partition(",")[0]))


def split_authors(text: str) -> list[str]:
    """Names in one cell. A body's name may hold "and" and commas."""
    for separator in ";\n|":
        if separator in text:
            *names, last = [_LEADING_AND.sub("", name) for name in text.split(separator)]
            return [*names, *([last] if is_group(last) else _AND.split(last))]
    if is_group(text) and text.count(",") < 2:
        return [text]
    parts = _AND.split(text)
    if len(parts) == 2 and _is_whole_name(parts[1]):  # "Ann Lee, Bo Wu and Cy Day" is not "Lee, Ann and ..."
        return [*_split_at_commas(parts[0]), parts[1]]
    return [name for part in parts for name in _split_at_commas(part, len(parts) > 1)]


def _is_whole_name(text: str) -> bool:
    return "," not in text and " " in text.strip()


def _split_at_commas(text: str, may_be_inverted: bool = False) -> list[str]:
    parts = [part.strip() for part in text.split(",")]
    if len(parts) == 2 and (may_be_inverted or " " not in parts[0] or _INITIALS.fullmatch(parts[1])):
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

    `vendors.toml` explains `accession`, `subjects` and `citation`. A `date` may give the year.
    """
    if "citation" in values:
        parts = parts_of(values["citation"])
        values = {name: parts.pop(name) for name in ("journal", "date") if name in parts} | dict(values)
        if "first_page" in extra:
            parts.pop("pages", None)
        extra.update(parts | extra)
    record = Record(
        one_line(values.get("id", "")),
        plain_title(values.get("title", "")),
        real_abstract(values.get("abstract", "")),
        extra=extra,
    )
    if "year" in values:
        record.year = year_in(values["year"])
    if "date" in values:
        record.year = record.year or year_in(values["date"])
        if (day := date_in(values["date"], record.year)).startswith(str(record.year)):
            extra.setdefault("date", day)
    if "journal" in values:
        record.journal = plain_title(values["journal"])
    if "pmid" in values:
        record.pmid = pmid_in(values["pmid"])
    if "doi" in values:
        record.doi = doi_in(values["doi"])
    if "accession" in values:
        if record.id or record.pmid or record.doi:
            extra["accession"] = one_line(values["accession"])
        else:
            record.id = one_line(values["accession"])
    if "first_page" in extra or "last_page" in extra:
        pages = dict.fromkeys(filter(None, (extra.pop("first_page", ""), extra.pop("last_page", ""))))
        extra.setdefault("pages", "-".join(pages))
    if "accession" in values and (trials := trials_in(values["accession"])):
        extra.setdefault("trial_ids", trials)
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
