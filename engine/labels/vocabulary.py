"""Concepts and the terms that stand for them, and their packed form."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.labels.abbreviations import long_form
from engine.labels.forms import is_abbreviation, key, word_families


class Rule(IntEnum):
    """How text must write a term for it to count."""

    ANY = 0  # in any case and number
    WORD = 1  # not in capitals, where "CAT" and "RAT" are abbreviations
    LOWER = 2  # in lower case: a turkey
    NAME = 3  # with a capital, and not inflected: Turkey, SOX2, Sox2
    SYMBOL = 4  # in the case that the vocabulary has: "AIDS", "eGFR"
    CUED_NAME = 5  # beside a word that says that a gene is meant: "insulin promoter"
    CUED_SYMBOL = 6  # the same, in the vocabulary's case: "WAS mutations"


class Synonym(NamedTuple):
    text: str
    rule: Rule = Rule.ANY


@dataclass
class Concept:
    name: str
    synonyms: list[Synonym]
    foci: int = 1  # a bit for each focus. With none, its terms only keep shorter ones from matching.
    is_heading: bool = True  # a MeSH heading or keyword that is its name stands for it
    implies: list[int] = field(default_factory=list)  # as a combination implies each of its drugs


Vocabulary = Mapping[str, Array]


def pack(concepts: Sequence[Concept], stems: Sequence[str] = (), stem_foci: int = 0) -> Vocabulary:
    """Flat arrays, which load many times faster than objects do."""
    synonyms = [_distinct(concept.synonyms) for concept in concepts]
    flat = [synonym for some in synonyms for synonym in some]
    inflected = (text for text, rule in flat if rule not in (Rule.NAME, Rule.CUED_SYMBOL))
    implied = [(number, other) for number, concept in enumerate(concepts) for other in concept.implies]
    return {
        "names": to_lines(concept.name for concept in concepts),
        "foci": np.array([concept.foci for concept in concepts], np.uint16),
        "is_heading": np.array([concept.is_heading for concept in concepts], bool),
        "term_counts": np.array(list(map(len, synonyms)), np.int32),
        "terms": to_lines(synonym.text for synonym in flat),
        "rules": np.array([synonym.rule for synonym in flat], np.uint8),
        "spelled_out": np.array([_is_spelled_out(term, some) for some in synonyms for term in some], bool),
        "families": to_lines(word_families(inflected)),
        "implied": np.array(implied, np.int32).reshape(-1, 2),
        "stems": to_lines(stems),
        "stem_foci": np.array([stem_foci], np.uint16),
    }


def to_lines(texts: Iterable[str]) -> Array:
    joined = "".join([text.replace("\n", " ") + "\n" for text in texts])
    return np.frombuffer(bytearray(joined.encode(errors="replace")), np.uint8)


def from_lines(lines: Array) -> list[str]:
    return lines.tobytes().decode().split("\n")[:-1]


def _distinct(synonyms: Iterable[Synonym]) -> list[Synonym]:
    kept: dict[tuple[str, Rule], Synonym] = {}
    for synonym in synonyms:
        if folded := key(synonym.text):
            kept.setdefault((folded if synonym.rule <= Rule.LOWER else synonym.text, synonym.rule), synonym)
    return list(kept.values())


def _is_spelled_out(term: Synonym, others: Sequence[Synonym]) -> bool:
    """Whether a term is an abbreviation of another. Only then can a text be seen to define it differently."""
    return is_abbreviation(term.text) and any(
        term.text not in other.text and long_form(term.text, other.text)
        for other in others
        if " " in other.text
    )
