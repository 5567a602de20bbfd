"""When two records are the same paper, and when they only look it."""

import re
import unicodedata
from difflib import SequenceMatcher
from hashlib import blake2b

from engine.records import Record

CITATION = "title, year and first author"
OWN_ID = "id and title"
CONTENT = "content"  # the rule that joins records which have no identifier, and read the same

_WORD = re.compile(r"[^\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_NOTICES = frozenset(
    [
        "reply",
        "replies",
        "response",
        "erratum",
        "errata",
        "corrigendum",
        "correction",
        "corrections",
        "retraction",
        "retracted",
        "comment",
        "commentary",
        "comments",
        "re",
        "addendum",
        "author",
        "authors",
    ]
)
# A title made of these alone says nothing about which paper it is.
_GENERIC = _NOTICES | frozenset(
    [
        "editorial",
        "editor",
        "editors",
        "letter",
        "letters",
        "introduction",
        "preface",
        "foreword",
        "book",
        "review",
        "reviews",
        "news",
        "note",
        "notes",
        "discussion",
        "abstract",
        "abstracts",
        "obituary",
        "in",
        "memoriam",
        "brief",
        "guest",
        "invited",
        "respond",
        "responds",
        "untitled",
        "no",
        "title",
        "not",
        "available",
        "case",
        "report",
        "special",
        "issue",
        "this",
        "the",
        "to",
        "a",
        "an",
        "of",
        "from",
        "and",
        "s",
    ]
)
_NUMERAL = re.compile(r"\d+|[ivx]{1,4}|one|two|three|first|second|third")


def _unaccented(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def words(text: str) -> list[str]:
    return _WORD.findall(_unaccented(text))


def letters(text: str) -> bytes:
    """The text without case, accents, spaces or punctuation, in which vendors differ."""
    if text.isascii():
        return text.encode().lower().translate(None, _ASCII_MARKS)
    return "".join(words(text)).encode()


def surname(record: Record) -> str:
    """The last word of the first author's name in "Berg, J van den", "van den Berg J" or "J. Berg"."""
    if not record.authors:
        return ""
    family, comma, _ = record.authors[0].partition(",")
    parts = family.split()
    while not comma and len(parts) > 1 and _is_suffix(parts[-1]):
        parts.pop()
    return "".join(words(" ".join(parts))[-1:])


def _is_suffix(part: str) -> bool:
    return (part.isupper() and (len(part) < 4 or "." in part)) or part.rstrip(".") in (
        "Jr",
        "Sr",
        "2nd",
        "3rd",
    )


def key(*parts: bytes) -> int:
    return int.from_bytes(blake2b(b"\n".join(parts), digest_size=8).digest(), "big", signed=True)


def keys(record: Record) -> tuple[str, int, int | None]:
    """The id that a record asks for, a key of its title, and one of its title, year and first author."""
    title = letters(record.title)
    citation = None
    if title and record.year and (author := surname(record)):
        citation = key(title, b"%d" % record.year, author.encode())
    name = record.id or record.pmid or record.doi or _content_id(record)
    return name, key(title or letters(record.abstract)), citation


def _content_id(record: Record) -> str:
    content = "\n".join((record.title, " ".join(record.abstract.split()), str(record.year), surname(record)))
    return "r" + blake2b(content.encode(), digest_size=6).hexdigest()


def identifiers_differ(one: Record, other: Record) -> bool:
    return _differ(one.pmid, other.pmid) or _differ(one.doi, other.doi)


def same_by(one: Record, other: Record) -> str:
    """The rule by which two records are one paper, or "" if none holds."""
    if identifiers_differ(one, other):
        return ""
    if one.pmid and one.pmid == other.pmid:
        return "PMID"
    if one.doi and one.doi == other.doi:
        return "" if _share_only_a_doi(one, other) else "DOI"
    (name, title, citation), (other_name, other_title, other_citation) = keys(one), keys(other)
    if title != other_title:
        return ""
    if citation is not None and citation == other_citation and not doubt(one, other):
        return CITATION
    if name != other_name or _differ(one.year, other.year) or _differ(surname(one), surname(other)):
        return ""
    if _placed_apart(one, other):
        return ""
    if not one.id and not other.id:
        return CONTENT if one == other or (one.abstract and not _differ(one.journal, other.journal)) else ""
    # Two files may both number their rows from 1.
    return OWN_ID if len(words(one.title)) > 3 or not _abstracts_differ(one, other) else ""


def contradiction(one: Record, other: Record) -> str:
    if _placed_apart(one, other):
        return "the volume or first page differs"
    return "the abstracts differ" if _abstracts_differ(one, other) else ""


def doubt(one: Record, other: Record) -> str:
    """Why records with the same title, year and first author may still be two papers."""
    if reason := contradiction(one, other):
        return reason
    title = words(one.title)
    vouched = (one.abstract and other.abstract) or (_first_page(one) and _first_page(other))
    if (len(title) == 1 and title[0].isascii()) or _GENERIC.issuperset(title):
        return "" if vouched else "many papers have such a title"
    return ""


def resemblance(one: Record, other: Record) -> str:
    """Why a person should look at two records that were not joined, or "" if there is no reason."""
    if one.pmid and one.pmid == other.pmid:
        return "same PMID, but the DOIs differ"
    if identifiers_differ(one, other):
        return ""
    if one.doi and one.doi == other.doi:
        return "same DOI, but the titles differ"
    if (
        not one.title
        or not other.title
        or abs((one.year or 0) - (other.year or 0)) * bool(one.year and other.year) > 1
    ):
        return ""
    author = bool(surname(one)) and surname(one) == surname(other)
    year = one.year is not None and one.year == other.year
    if letters(one.title) != letters(other.title):
        close = author and _closeness(one.title, other.title) >= 0.85
        return "same first author, and nearly the same title" if close else ""
    if author and year:
        return doubt(one, other) or f"same {CITATION}"
    if _GENERIC.issuperset(words(one.title)) or _abstracts_differ(one, other):
        return ""
    if author or year:
        return f"same title and {'first author' if author else 'year'}"
    return "same title and abstract" if one.abstract and other.abstract else ""


def _differ(one: object, other: object) -> bool:
    return bool(one and other and one != other)


def _share_only_a_doi(one: Record, other: Record) -> bool:
    """The abstracts of a conference often share a DOI, and so may a letter and its reply."""
    titles = set(words(one.title)), set(words(other.title))
    if not all(titles) or letters(one.title) == letters(other.title):
        return False
    if (titles[0] ^ titles[1]) & (_NOTICES - {"retracted"}) and bool(titles[0] & _NOTICES) != bool(
        titles[1] & _NOTICES
    ):
        return True
    if all(any(map(_NUMERAL.fullmatch, own - rest)) for own, rest in (titles, titles[::-1])):
        return True
    return _overlap(*titles) < 0.7 and (
        _differ(surname(one), surname(other)) or _abstracts_differ(one, other)
    )


def _placed_apart(one: Record, other: Record) -> bool:
    volumes = (re.match(r"\d*", record.extra.get("volume", ""))[0] for record in (one, other))  # type: ignore[index]
    return _differ(*volumes) or _differ(_first_page(one), _first_page(other))


def _first_page(record: Record) -> str:
    found = re.search(r"[1-9]\d*", record.extra.get("pages", ""))
    return found[0] if found else ""


def _abstracts_differ(one: Record, other: Record) -> bool:
    if not one.abstract or not other.abstract or one.abstract == other.abstract:
        return False
    return _overlap(set(words(one.abstract[:5000])), set(words(other.abstract[:5000]))) < 0.5


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(1, min(len(one), len(other)))


def _closeness(one: str, other: str) -> float:
    shorter, longer = sorted((letters(one)[:400], letters(other)[:400]), key=len)
    if len(shorter) >= 20 and shorter in longer:  # a subtitle, or a translation, is left off
        return 1
    return SequenceMatcher(None, shorter, longer, autojunk=False).ratio()
