"""A bibliographic record, whatever it was read from."""

from dataclasses import dataclass, field
from typing import NamedTuple

# Starts the keywords that our own exports write, so that they never come back as subject terms.
OWN_KEYWORD_PREFIX = "thematic:"


@dataclass(slots=True)
class Record:
    id: str = ""
    title: str = ""
    abstract: str = ""
    year: int | None = None
    authors: tuple[str, ...] = ()
    journal: str = ""
    mesh: tuple[str, ...] = ()  # in MEDLINE's spelling: "*Pentamidine", "Pentamidine/*adverse effects/blood"
    keywords: tuple[str, ...] = ()
    publication_types: tuple[str, ...] = ()
    pmid: str = ""
    doi: str = ""
    extra: dict[str, str] = field(default_factory=dict)  # volume, issue, pages, and any other column

    @property
    def subject_keywords(self) -> tuple[str, ...]:
        return tuple(word for word in self.keywords if not word.lower().startswith(OWN_KEYWORD_PREFIX))


class Heading(NamedTuple):
    descriptor: str
    starred: bool
    qualifiers: tuple[tuple[str, bool], ...]  # each with whether it is starred

    @classmethod
    def parse(cls, text: str) -> "Heading":
        descriptor, *qualifiers = (part.strip() for part in text.split("/"))
        return cls(
            descriptor.strip("*"),
            "*" in descriptor,
            tuple((qualifier.strip("*"), "*" in qualifier) for qualifier in qualifiers if qualifier),
        )


class Headline(NamedTuple):
    """What a list shows of a record."""

    id: str
    title: str
    year: int | None
