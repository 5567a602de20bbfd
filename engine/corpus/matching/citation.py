"""A record's fields without what vendors add to them or spell in their own ways."""

import re
import unicodedata
from functools import cached_property
from typing import NamedTuple

from engine.records import Record
from engine.sources.fields import is_group


def _set_of(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Words by which a title says that it is about another paper.
_NOTICES = _set_of(
    """reply replies response erratum errata corrigendum correction corrections retraction comment
    commentary comments re addendum author authors"""
)
# A title made of these alone says nothing about which paper it is.
_GENERIC = _NOTICES | _set_of(
    """editorial editor editors letter letters introduction preface foreword book review reviews news note
    notes discussion abstract abstracts obituary in memoriam brief guest invited respond responds untitled
    no title not available case report special issue retracted department error
    this the to a an of from and s"""
)
_NOT_NAMES = _set_of("van von der den de del da di la le jr sr et al anonymous anon no authors listed the")
_DATABASES = _set_of("embase medline pubmed scopus cinahl psycinfo")  # under a "source" taken for the journal
_JOURNAL_FILLERS = _set_of("the of and for in on de la le des du der und fur et y e d l")
_LONGEST_TITLE, _LONGEST_ABSTRACT, _MOST_AUTHORS = 500, 5000, 12  # more would cost time and tell no more
_LAST_LATIN = "\u024f"

_WORD = re.compile(r"[^\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
# "[Review] [37 refs]", "[Erratum appears in …", a title in its own language, "(Structured abstract)".
_TAG = re.compile(
    r"(?<=[\s.?!\]])\[(?!part\b)(?:[^\[\]]|\[[^\[\]]*\])*\]?[\s.]*$"
    r"|\sORIGINAL \(NON-ENGLISH\) TITLE.*"
    r"|\((?:\w+ abstract|brief record|review|author's transl)\)(?=[\s.\]]*$)",
    re.I,
)
_RETRACTED = re.compile(r"^retracted( article)?\s*:", re.I)
_NUMBER = re.compile(r"\d{1,9}")
_RUN = re.compile(r"(\d{1,9})(?: ?[-/\u2013] ?(\d{1,9}))?")
_LONGEST_NUMBERING = 30  # characters of a volume or an issue. More is an address or a meeting, out of place.
_NO_NUMBERING = re.compile(r"\W*(sup|conf|spec|pt|part|[a-z]{3}-\d|\d+-[a-z]{3})", re.I)
_PAGE_COUNT = re.compile(r"\W*\d+ ?(pp?\.?|pages?)\W*$")
_GREEK = str.maketrans(
    {chr(code): unicodedata.name(chr(code)).split()[-1].lower() for code in range(ord("α"), ord("ω") + 1)}
)
_PAGES = re.compile(r"([^\d\-\u2010-\u2015]*)(\d{0,9})([^\-\u2010-\u2015]*)\D*(\d{0,9})")
_PAGE_WORD = re.compile(r"^\s*(pp|p\.|p )\.?")
FRONT_MATTER = "roman"
_FRONT_MATTER = re.compile(r"[ivx]+(-+[ivx]+)?$", re.I)
_MONTH = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I)
_JOURNAL_GLOSS = re.compile(r"\s[:=]\s|\s*[(\[]|\. ?Conference\b")


def words(text: str) -> list[str]:
    if text.isascii():
        return _WORD.findall(text.lower())
    parted = unicodedata.normalize("NFKD", text.casefold())
    return _WORD.findall("".join(c for c in parted if not unicodedata.combining(c)))


def letters(text: str) -> bytes:
    """The text without case, accents, spaces or punctuation, in which vendors differ."""
    if text.isascii():
        return text.encode().lower().translate(None, _ASCII_MARKS)
    return "".join(words(text)).encode()


def in_other_script(text: str) -> bool:
    """Whether it is mostly not in Latin letters, so that it cannot be compared with what is."""
    return 2 * sum(letter > _LAST_LATIN for letter in text) > len(text) and not text.isascii()


def untagged(title: str) -> str:
    title = title[:_LONGEST_TITLE]
    if not title.isascii() and not in_other_script(title):
        title = title.translate(_GREEK)  # as most vendors spell them out
    if title.startswith(("RETRACTED", "Retracted")):
        title = _RETRACTED.sub("", title)
    while ("[" in title or "(" in title) and (shorter := _TAG.sub("", title)) != title and letters(shorter):
        title = shorter
    return title


def is_generic(title: str) -> bool:
    """Whether many papers have such a title. Scripts without spaces have long titles of one word."""
    parts = words(title)
    return _GENERIC.issuperset(parts) or (len(parts) == 1 and parts[0].isascii())


def surname(record: Record) -> str:
    """The last word of the first author's name in "Berg, J van den", "van den Berg J" or "J. Berg"."""
    if not record.authors:
        return ""
    family, comma, _ = record.authors[0].partition(",")
    if comma and family.isascii() and family.isalpha():  # most names, and a million are read in an import
        return family.lower()
    parts = family.split()
    while not comma and len(parts) > 1 and _is_suffix(parts[-1]):
        parts.pop()
    return "".join(words(" ".join(parts))[-1:])


def _is_suffix(part: str) -> bool:
    initials = part.isupper() and (len(part) < 4 or "." in part)
    return initials or part.rstrip(".") in ("Jr", "Sr", "2nd", "3rd")


def _name_parts(name: str) -> list[str]:
    """Without initials. Vendors disagree on which part is the surname, so all parts count alike."""
    first, *others = name.replace(",", " ").split() or [""]
    parts = words(" ".join([first, *(part for part in others if not _is_suffix(part))]))
    return [part for part in parts if (len(part) > 1 or not part.isascii()) and part not in _NOT_NAMES]


def first_number(text: str) -> int | None:
    found = _NUMBER.search(text)
    return int(found[0]) if found else None


def numbers_in(numbering: str) -> frozenset[int]:
    """Of a volume or an issue, such as "1-2". A supplement's own number, or a date, is none."""
    if numbering.isdecimal() and len(numbering) < 10:
        return frozenset([int(numbering)]) - {0}
    if len(numbering) > _LONGEST_NUMBERING or _NO_NUMBERING.match(numbering):
        return frozenset()
    found = _RUN.search(numbering)
    return frozenset(map(int, filter(None, found.groups()))) - {0} if found else frozenset()


class Pages(NamedTuple):
    first: int  # 0 if unknown, as in "Suppl-29"
    last: int
    series: str  # the letter of "S44", "e1272" or "100A", or FRONT_MATTER

    @classmethod
    def parse(cls, text: str) -> "Pages":
        if _FRONT_MATTER.match(text):
            return cls(0, 0, FRONT_MATTER)
        parts = _PAGES.match(text.rpartition(":")[2])  # "Suppl 2:27-8"
        if (
            not parts or _MONTH.search(text) or _PAGE_COUNT.match(text)
        ):  # a spreadsheet takes "1-9" for a date
            return cls(0, 0, "")
        before, first, after, last = parts.groups()
        if len(last) < len(first):
            last = first[: len(first) - len(last)] + last
        letter = _PAGE_WORD.sub("", before).strip()[:1] or after[:1].upper()
        start = int(first or 0)
        return cls(start, max(start, int(last or 0)), letter if letter.isalpha() else "")

    @property
    def length(self) -> int:
        return self.last - self.first + 1


class Citation:
    """What is compared of a record. The dearer parts are worked out when they are first needed."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.title = untagged(record.title)
        self.letters = letters(self.title)
        self.is_cut = self.title.endswith(("…", "..."))  # as Google Scholar cuts long titles
        self.volume = numbers_in(record.extra.get("volume", ""))
        self.issue = numbers_in(record.extra.get("issue", ""))
        self.pages = Pages.parse(record.extra.get("pages", ""))

    @cached_property
    def title_words(self) -> frozenset[str]:
        return frozenset(words(self.title))

    @cached_property
    def notices(self) -> frozenset[str]:
        """In the middle of a title, "response" and "correction" are ordinary words."""
        parts = words(self.title)
        return _NOTICES.intersection(parts[:4] + parts[-3:])

    @cached_property
    def is_generic(self) -> bool:
        return is_generic(self.title)

    @property
    def in_supplement(self) -> bool:
        """Where meetings' abstracts are printed, often under the title of a paper in the same volume."""
        place = (self.record.extra.get("volume", ""), self.record.extra.get("issue", ""), self.record.doi)
        return self.pages.series in ("S", "s", "A") or "sup" in " ".join(place).lower()

    @cached_property
    def names(self) -> list[list[str]]:
        return list(filter(None, map(_name_parts, self.record.authors[:_MOST_AUTHORS])))

    @property
    def kind_of_authors(self) -> tuple[bool, bool]:
        """Whether they are all bodies, and whether they are in another script."""
        authors = self.record.authors[:_MOST_AUTHORS]
        return all(map(is_group, authors)), in_other_script("".join(authors))

    @cached_property
    def journals(self) -> list[list[str]]:
        """The words of each name that the journal goes by."""
        journal = self.record.journal[:_LONGEST_TITLE]
        if journal.lower() in _DATABASES:
            return []
        names = (journal, _JOURNAL_GLOSS.split(journal)[0], self.record.extra.get("journal_abbreviation", ""))
        parted = (
            [word for word in words(name) if word not in _JOURNAL_FILLERS] for name in dict.fromkeys(names)
        )
        return list(filter(None, parted))

    @cached_property
    def abstract_words(self) -> frozenset[str]:
        return frozenset(words(self.record.abstract[:_LONGEST_ABSTRACT]))
