"""What a theme is grown from, and what comes of it."""

from typing import NamedTuple

from engine.arrays import Numbers
from engine.settings import DEFAULT, Settings
from engine.themes.model import Theme


class Recipe(NamedTuple):
    """Any mix of seeds."""

    documents: tuple[str, ...] = ()  # ids, PMIDs or DOIs
    text: str = ""
    terms: tuple[str, ...] = ()  # words, phrases or headings, as typed or in the paper's notation
    soft: bool = False
    settings: Settings = DEFAULT


class Growth(NamedTuple):
    formed: bool
    reason: str  # why none formed, or what was left out of the seed
    themes: list[Theme]  # the best and its alternatives; if none formed, the nearest neighbours
    notes: tuple[str, ...] = ()  # sentences: which synonyms were added


class Changes(NamedTuple):
    documents_came: Numbers
    documents_went: Numbers
    terms_came: list[str]
    terms_went: list[str]

    @classmethod
    def between(cls, before: Theme, after: Theme) -> "Changes":
        def only_in(one: Theme, other: Theme) -> tuple[Numbers, list[str]]:
            known, members = {term.term for term in other.terms}, set(other.members.tolist())
            is_new = [number not in members for number in one.members.tolist()]
            return one.members[is_new], [term.term for term in one.terms if term.term not in known]

        (documents_came, terms_came), (documents_went, terms_went) = (
            only_in(after, before),
            only_in(before, after),
        )
        return cls(documents_came, documents_went, terms_came, terms_went)
