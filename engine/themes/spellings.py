"""Fold the many terms that spell one concept: title and text, plural, MeSH, a phrase and its words."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from engine.index.notation import Kind, split
from engine.themes.model import Term

_PLACES = ("text", "text", "title", "title", "MeSH")
_MOSTLY_IN_PHRASE = 0.6  # of a word's alpha
_WORD = re.compile(r"[^\s\-/,()']+")
_PLURAL = re.compile(r"(?<=..)(?:ies|y|(?<![sui])e?s|(?<=[su]s)es|e)$")


class Concept(NamedTuple):
    label: str
    where: str  # "text", "title", "MeSH", or several of them
    alpha: float  # of its best term, as is the weight
    weight: float
    terms: tuple[Term, ...]

    @property
    def share(self) -> float:
        """Of the members, that have its commonest term."""
        return max(term.share for term in self.terms)


class Spelling(NamedTuple):
    text: str  # without its suffix, qualifier or star
    kind: Kind
    stems: frozenset[str]


@lru_cache(maxsize=1 << 16)
def spelling_of(term: str) -> Spelling:
    text, kind = split(term)
    text = text.rpartition("!")[0] or text if kind == Kind.HEADING else text
    return Spelling(text, kind, stems_of(text))


def in_words(term: str) -> tuple[str, str]:
    """A term without the paper's notation, and where a record has it."""
    text, kind = split(term)
    return text.replace("!*", "*").rstrip("!").replace("!", "/"), _PLACES[kind]


def stems_of(text: str) -> frozenset[str]:
    return frozenset(_PLURAL.sub("", word) for word in _WORD.findall(text.lower().replace("'s", "")))


def same_words(terms: Sequence[Term]) -> dict[frozenset[str], list[Term]]:
    """The terms by their words, in any order and number. The best comes first, here and in each list."""
    groups: dict[frozenset[str], list[Term]] = {}
    for term in terms:
        groups.setdefault(spelling_of(term.term).stems, []).append(term)
    return groups


def fold(terms: Sequence[Term]) -> list[Concept]:
    """A row for each concept, by alpha."""
    groups = same_words(terms)
    phrases = [(stems, found[0].alpha) for stems, found in groups.items() if len(stems) == 2]
    rows: dict[frozenset[str], list[Term]] = {}
    for stems, found in groups.items():
        least = _MOSTLY_IN_PHRASE * found[0].alpha
        home = next((phrase for phrase, alpha in phrases if stems < phrase and alpha >= least), stems)
        rows.setdefault(home, []).extend(found)
    concepts = []
    for stems, found in rows.items():
        found.sort(key=lambda term: -term.alpha)
        places = {_PLACES[spelling_of(term.term).kind] for term in found}
        where = " ".join(place for place in dict.fromkeys(_PLACES) if place in places)
        label = spelling_of(groups[stems][0].term).text
        concepts.append(Concept(label, where, found[0].alpha, found[0].weight, tuple(found)))
    return concepts
