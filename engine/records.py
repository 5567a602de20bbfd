"""A bibliographic record, whatever it was read from."""

from dataclasses import dataclass, field
from typing import NamedTuple

# Starts the keywords that our own exports write, so that they never come back as subject terms.
OWN_KEYWORD_PREFIX = "thematic:"
# Starts a key of `Record.extra`, such as "@ris", that holds the record as its file spelt it, for exports.
ORIGINAL_PREFIX = "@"
ORIGINALS = frozenset(
    ORIGINAL_PREFIX + name
    for name in ("ris", "medline", "refworks", "endnote", "ovid_tagged", "wos", "bibtex")
)
# The keys of `Record.extra` that cite a work. Notes and affiliations are lines; other lists part at "; ".
DETAILS = (
    *("reference_type", "date", "volume", "issue", "pages", "article_number", "journal_abbreviation"),
    *("editors", "group_authors", "series", "edition", "publisher", "publisher_place", "conference"),
    *("original_title", "language", "issn", "isbn", "pmcid", "trial_ids", "accession", "database", "url"),
    *("affiliations", "notes", "times_cited", "revised"),
)


@dataclass(slots=True)
class Record:
    id: str = ""
    title: str = ""
    abstract: str = ""
    year: int | None = None
    authors: tuple[str, ...] = ()
    journal: str = ""  # or the book or proceedings that hold the work
    mesh: tuple[str, ...] = ()  # in MEDLINE's spelling: "*Pentamidine", "Pentamidine/*adverse effects/blood"
    keywords: tuple[str, ...] = ()
    publication_types: tuple[str, ...] = ()
    pmid: str = ""
    doi: str = ""
    extra: dict[str, str] = field(default_factory=dict)  # `DETAILS`, `ORIGINALS`, and a table's own columns

    @property
    def subject_keywords(self) -> tuple[str, ...]:
        return tuple(word for word in self.keywords if not word.lower().startswith(OWN_KEYWORD_PREFIX))

    @property
    def columns(self) -> dict[str, str]:
        """What a person may see, filter or count of `extra`."""
        return {name: value for name, value in self.extra.items() if name not in ORIGINALS}


class Heading(NamedTuple):
    descriptor: str
    starred: bool
    qualifiers: tuple[tuple[str, bool], ...]  # each with whether it is starred

    @classmethod
    def parse(cls, text: str) -> "Heading":
        descriptor, *others = map(str.strip, text.split("/"))
        qualifiers = tuple([(other.strip("*"), "*" in other) for other in others if other])
        return cls(descriptor.strip("*"), "*" in descriptor, qualifiers)


class Headline(NamedTuple):
    """What a list shows of a record."""

    id: str
    title: str
    year: int | None
