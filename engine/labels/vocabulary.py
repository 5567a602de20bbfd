"""Concepts and the terms that stand for them, and their packed form."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets, row_of_each
from engine.index import characters
from engine.index.lines import Lines

# Odds are in tenths of a natural logarithm. A term counts in a record where they end above zero.
SURE = 60  # only a definition in the record can overrule such a term
TECHNICAL = 35  # a word that only specialists use
PLAIN = 20  # a word that a dictionary gives one sense
FALSE_FRIEND = -45  # a word that usually means something else


class Case(IntFlag):
    """How the first word of a term may be written."""

    LOWER = 1 << characters.LOWER
    CAPITALISED = 1 << characters.CAPITALISED
    UPPER = 1 << characters.UPPER
    MIXED = 1 << characters.MIXED
    NUMBER = 1 << characters.NUMBER
    WORD = LOWER | CAPITALISED
    ANY = WORD | UPPER | MIXED | NUMBER


class Trait(IntEnum):
    """What else a term could be, which decides what evidence bears on it."""

    NONE = 0
    WORD = 1  # a word in another sense, or part of a proper name
    VERB = 2  # that, or a verb
    SYMBOL = 3  # an abbreviation of something else
    GENE = 4  # a gene's symbol or name that could be anything else
    DISORDER = 5  # nothing, but it may be turned round: "cancer of the breast"
    PLACE = 6  # a person, or part of another name
    SUBSTANCE = 7  # a drug that is also in the body or in the world, as insulin and lithium are
    SALT = 8  # part of the name of the chemical beside it: "pravastatin sodium"
    ACTION = 9  # what something does, and no class of drugs: "antiviral activity"
    FOOD = 10  # a word, a verb, or what is eaten and no part of a body: fruit
    OF_CELLS = 11  # a state of cells, and no symptom: hypoxia
    THERAPY = 12  # a state of mind, or what is abused or causes disease: mindfulness, nicotine
    OTHER_CAUSE = 13  # harm that no drug did: "liver injury"
    ABUSED = 14  # a drug that is also taken as no medicine: morphine
    ALSO_ELSE = 15  # a procedure that is also a behaviour or a phenomenon: "coping strategies"


class Provenance(IntEnum):
    GIVEN = 0  # by the vocabulary
    VARIANT = 1  # made by a rule of rewording, or a gene's alias
    BORROWED = 2  # another concept's, which mentions this one


class Synonym(NamedTuple):
    text: str
    case: int = Case.ANY  # with none, it is only a name to show
    odds: int = SURE  # that it means its concept, before any record is seen
    trait: Trait = Trait.NONE
    in_medicine: int = 0  # what is added to its odds in a record that is plainly biomedical
    origin: Provenance = Provenance.GIVEN
    ends_otherwise: bool = False  # its last word is another concept's, in another sense: "dendritic spine"


@dataclass
class NamedConcept:
    synonyms: list[Synonym]  # the first is its name
    id: str = ""
    foci: int = 1  # a bit for each focus. With none, it only hides shorter terms and keeps others company.
    home: int = -1  # its row of `company`
    implies: bool = False  # its name is also a term of others: of a gene, or of each drug of a combination

    @property
    def name(self) -> str:
        return self.synonyms[0].text


class Facts(NamedTuple):
    """What kernels read of a vocabulary."""

    concepts: Array  # these are by term
    odds: Array
    in_medicine: Array
    traits: Array
    origins: Array
    ends_otherwise: Array
    foci: Array  # and these by concept
    homes: Array
    company: Array


def pack(concepts: Sequence[NamedConcept], headings: int, company: Array | None = None) -> dict[str, Array]:
    """Flat arrays. The first `headings` concepts are also found by their names in a record's MeSH."""
    terms = [synonym for concept in concepts for synonym in concept.synonyms]
    return {
        "ids": Lines.of([concept.id for concept in concepts]).content,
        "foci": np.array([concept.foci for concept in concepts], np.uint16),
        "homes": np.array([concept.home for concept in concepts], np.int32),
        "implies": np.array([concept.implies for concept in concepts], bool),
        "term_counts": np.array([len(concept.synonyms) for concept in concepts], np.int32),
        "headings": np.array([headings]),
        "terms": Lines.of([term.text for term in terms]).content,
        "cases": np.array([term.case for term in terms], np.uint8),
        "odds": np.clip([term.odds for term in terms], -100, SURE).astype(np.int8),
        "in_medicine": np.array([term.in_medicine for term in terms], np.int8),
        "origins": np.array([term.origin for term in terms], np.uint8),
        "ends_otherwise": np.array([term.ends_otherwise for term in terms], bool),
        "traits": np.array([term.trait for term in terms], np.uint8),
        "company": np.zeros((1, 1), np.int8) if company is None else company,
    }


class Vocabulary:
    """A packed vocabulary. Each array is unpacked when it is first wanted."""

    def __init__(self, arrays: Mapping[str, Array] | Path) -> None:
        self._packed, self._arrays = arrays, dict[str, Array]()

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            # The file is not kept open, since a forked process would share its position.
            packed = self._packed
            with np.load(packed) if isinstance(packed, Path) else nullcontext(packed) as arrays:
                self._arrays[name] = arrays[name]
        return self._arrays[name]

    @cached_property
    def term_starts(self) -> Array:
        """Concept c has the terms term_starts[c]:term_starts[c + 1]."""
        return offsets(self["term_counts"])

    @cached_property
    def concepts(self) -> Array:
        """The concept of each term."""
        return row_of_each(self.term_starts)

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.concepts, *(self[name] for name in Facts._fields[1:]))

    @property
    def is_symbol(self) -> Array:
        return (self["traits"] == Trait.SYMBOL) | (self["traits"] == Trait.GENE)

    @cached_property
    def lines(self) -> Lines:
        return Lines.read(self["terms"].tobytes())

    def terms(self, terms: Array) -> list[str]:
        return self.lines.take(terms).texts()

    def names(self, concepts: Array) -> list[str]:
        return self.terms(self.term_starts[concepts])

    def ids(self, concepts: Array) -> list[str]:
        return Lines.read(self["ids"].tobytes()).take(concepts).texts()
