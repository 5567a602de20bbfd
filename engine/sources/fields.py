"""Values as vendors spell them, made into a record's fields."""

import re
from collections.abc import Iterator, Mapping, Sequence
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
_PAGES_OF_A_DOI = ("/abstract", "/full", "/pdf", "/epdf", "/meta")  # on its publisher's site
_PMID = re.compile(
    r"(?:pmid|pubmed|medline|\S*pubmed[\w.]*/)?[: ]*0*([1-9]\d{0,8})"
    r"(?:[.,]0+|/|\s+[\[(](?:http.*|pmid\])|,\s*EMBASE .*)?",
    re.I | re.A,
)
_TRIAL = re.compile(
    r"""\b(?:NCT\d{8}|ISRCTN\d{8}|ACTRN\d{14}|ChiCTR[-A-Z]*\d{8,10}|DRKS\d{8}|IRCT\d+N\d+|UMIN\d{9}|KCT\d{7}
    |jRCT[a-z]?\d{9,10}|CTRI/\d{4}/\d+/\d{6}|(?:EUCTR|CTIS)\d{4}-\d{6}-\d\d|PACTR\d{15,16}|TCTR\d{11}|NTR\d{2,4}
    |RBR-[a-z\d]{6,7})\b""",
    re.X,
)
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[<>*^~_#&\[\]])")  # as ClinicalTrials.gov writes its texts
_NOTHING = re.compile(
    r"\W*(no abstract\b.{0,30}|abstract (is )?(not |un)available|(publisher: )?abstract available from the "
    r"publisher|not available|n/?a|nan|null|none( available)?)?\W*",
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
        "...",
        "…",
        "et al.",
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
_EBSCO_NOTICE = re.compile(r"Copyright of .{1,300} is the property of .*", re.S)
# Springer writes names with nothing between them.
_SEAM = re.compile(r"(?<=[^\W\d_A-ZÀ-Þ])(?<!\bMc)(?<!\bMac)(?<!\b[DL][aeiu])(?<!\bVan)(?=[A-ZÀ-ÞŁŠŽČ])")
_AFTER_INITIAL = re.compile(
    r"(?<=[ .,-][A-Z]\.)(?=[^\W\d_][^\W\d_A-Z]|[A-Z]')(?!Jr\b)"
)  # EndNote's "Lee A.Wu B."
_INITIALS = re.compile(r"(?:[^\W\d_a-z]\.?[ -]?){1,4}|Jr\.?")


def one_line(text: str) -> str:
    if text.isprintable() and "  " not in text:  # no other kind of space is printable
        return text.strip()
    return " ".join(text.split())


def unwrapped(text: str) -> str:
    """A paragraph on one line. Unlike `one_line` it leaves the words alone, which is far quicker."""
    if "\n" not in text:
        return text.strip()
    return " ".join(filter(None, map(str.strip, text.split("\n"))))


def doi_in(text: str) -> str:
    """As it is registered, whether it was copied from a link, a web page or LaTeX."""
    found = _DOI.search(unquote(text) if "%" in text else text)
    if not found:
        return ""
    doi = found[0].lower()
    if "&" in doi or "\\" in doi:
        doi = doi.replace("&lt;", "<").replace("&gt;", ">").replace("\\", "")
    doi = doi.rstrip(".,;")
    if doi.endswith(_PAGES_OF_A_DOI) and doi.count("/") > 1:
        doi = doi.rpartition("/")[0]
    return doi.replace("10.1037//", "10.1037/")  # the APA registered both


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
    if text.endswith("(Copyright applies to all Abstracts.)"):
        text = _EBSCO_NOTICE.sub("", text).rstrip()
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
    if text.endswith(".") and _AFTER_INITIAL.search(text) and not _INITIALS.fullmatch(text[:2]):
        return _AFTER_INITIAL.split(text)
    parts = _AND.split(text)
    if len(parts) == 2 and _is_whole_name(parts[1]):  # "Ann Lee, Bo Wu and Cy Day" is not "Lee, Ann and ..."
        return [*_split_at_commas(parts[0]), parts[1]]
    return [name for part in parts for name in _split_at_commas(part, len(parts) > 1)]


def split_run_together(text: str) -> list[str]:
    return split_authors(text) if "," in text or ";" in text else _SEAM.split(text)


def _is_whole_name(text: str) -> bool:
    return "," not in text and " " in text.strip()


def _is_inverted(first: str, second: str) -> bool:
    """Whether these are a surname and given names, as in "Dos Santos, Hugo B.", and not two people."""
    if " " not in first or _INITIALS.fullmatch(second):
        return True
    has_initials = any(map(_INITIALS.fullmatch, first.split()))
    return not has_initials and all(map(_INITIALS.fullmatch, second.split()[1:]))


def _split_at_commas(text: str, may_be_inverted: bool = False) -> list[str]:
    parts = [part.strip() for part in text.split(",")]
    if len(parts) == 2 and (may_be_inverted or _is_inverted(*parts)):
        return [text]
    names: list[str] = []
    for part in parts:
        if names and _INITIALS.fullmatch(part):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names


def distinct(values: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, _each_on_one_line(values)))) if values else ()


def _each_on_one_line(values: Sequence[str]) -> Iterator[str]:
    whole = "".join(values)
    return map(str.strip if whole.isprintable() and "  " not in whole else one_line, values)


def author_names(written: Sequence[str]) -> tuple[str, ...]:
    return tuple(filterfalse(_NO_AUTHOR.__contains__, _each_on_one_line(written)))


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
        one_line(values["id"]) if "id" in values else "",
        plain_title(values["title"]) if "title" in values else "",
        real_abstract(values["abstract"]) if "abstract" in values else "",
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
        record.abstract = _MARKDOWN_ESCAPE.sub("", record.abstract)
    if lists:
        _add_lists(record, lists)
    return record


def _add_lists(record: Record, lists: Mapping[str, Sequence[str]]) -> None:
    record.authors = author_names(lists.get("authors", ()))
    record.publication_types = distinct(lists.get("publication_types", ()))
    mesh, keywords = [*map(medline_spelling, lists.get("mesh", ()))], lists.get("keywords", ())
    if "subjects" in lists:
        headings, others = separate_headings(distinct(lists["subjects"]), bool(record.pmid))
        mesh, keywords = mesh + headings, [*keywords, *others]
    record.mesh, record.keywords = tuple(dict.fromkeys(filter(None, mesh))), distinct(keywords)


def has_text(record: Record) -> bool:
    return bool(record.title or record.abstract or record.mesh or record.keywords)
