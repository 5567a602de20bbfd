"""Terms that mean their concept, but belong to its focus only in some records. MeSH's tree tells which."""

import re
from collections.abc import Mapping, Sequence

from engine.labels.forms import key, uninverted
from engine.labels.making import variants
from engine.labels.making.lists import words
from engine.labels.mesh import Descriptor
from engine.labels.shipped import BITS
from engine.labels.vocabulary import PLAIN, NamedConcept, Trait

_FOODS, _CELL_PHYSIOLOGY, _SIDE_EFFECTS = ("J02",), ("G04",), ("C25.100.",)
_PSYCHOTHERAPY, _THE_MIND = ("F04.754",), ("F01.058", "F02.463")
_WOUNDS, _FLUIDS = ("C26",), ("A12",)
_ADDICTIONS_AND_MODELS = ("C25.775", "E05.598.500")
# Anatomy, diseases, chemicals, behaviour, physiology, and how care is organised and judged.
_NO_PROCEDURES = ("A", "C", "D", "F01", "G04", "G05", "G12", "N04.590.233", "N05")
_NAMES_ITS_CAUSE = re.compile("drug|induced|toxi|chemical|syndrome", re.IGNORECASE)


def mark_settings(concepts: Sequence[NamedConcept], descriptors: Sequence[Descriptor]) -> None:
    """Give such terms the trait by which their records are asked."""
    # MeSH has Cell Hypoxia beside Hypoxia.
    names = (text for row in descriptors if row.under(_CELL_PHYSIOLOGY) for text in (row.name, *row.terms))
    phrases = (key(uninverted(text)).partition(" ") for text in names)
    of_cells = {rest for first, _, rest in phrases if first in ("cell", "cellular")}
    of_cells.update(list(variants.of_disorder(of_cells - {""})))
    for concept, row in zip(concepts, descriptors, strict=False):
        for at, term in enumerate(concept.synonyms):
            is_word = " " not in term.text and term.trait != Trait.SYMBOL
            if concept.foci == BITS["Anatomy"] and row.under(_FOODS) and row.under(("A18",)):
                trait = Trait.FOOD
            elif concept.foci & BITS["Symptoms"] and key(term.text) in of_cells:
                trait = Trait.OF_CELLS
            elif is_word and concept.foci and key(row.name) == f"{key(term.text)} therapy":
                trait = Trait.ALSO_ELSE  # immunosuppression is a state too
            elif term.trait == Trait.WORD and row.under(_FLUIDS):
                trait = Trait.NONE  # serum is at home among chemicals, as other parts of the body are not
            elif is_word and row.under(_WOUNDS) and key(term.text) in words("terms", "troubles"):
                trait = Trait.OF_CELLS  # "injury"
            elif is_word and row.under(_PSYCHOTHERAPY) and row.under(_THE_MIND) and concept.foci:
                trait = Trait.THERAPY
            elif row.under(_SIDE_EFFECTS) and _is_harm_of_any_cause(term.text, row):
                trait = Trait.OTHER_CAUSE
            elif (
                concept.foci == BITS["Procedures"] and term.trait == Trait.NONE and row.under(_NO_PROCEDURES)
            ):
                trait = Trait.ALSO_ELSE
            else:
                continue
            concept.synonyms[at] = term._replace(trait=trait)


def mark_other_senses(concepts: Sequence[NamedConcept], descriptors: Sequence[Descriptor]) -> None:
    """Mark the parts that lie far in the tree from their last word, as "dendritic spine" does."""
    rows = list(zip(concepts, descriptors, strict=False))
    homes = {
        key(term.text): {tree[:3] for tree in row.trees}
        for concept, row in rows
        for term in concept.synonyms
        if term.trait in (Trait.WORD, Trait.VERB) and term.odds < PLAIN and row.under(("A",))
    }
    for concept, row in rows:
        own = {tree[:3] for tree in row.trees}
        for at, term in enumerate(concept.synonyms):
            start, _, last = key(term.text).rpartition(" ")
            # A fatty liver is still a liver, and the bones of the foot are in a foot.
            is_head = start and row.under(("A",)) and not re.search(", | of ", term.text)
            if is_head and own.isdisjoint(homes.get(last, own)):
                concept.synonyms[at] = term._replace(ends_otherwise=True)


def noxious(descriptors: Sequence[Descriptor], further: Mapping[str, list[str]]) -> set[str]:
    """The words for which an addiction or an animal model is named, as "alloxan diabetes" is."""
    return {
        key(text).partition(" ")[0]
        for row in descriptors
        if row.under(_ADDICTIONS_AND_MODELS)
        for text in (row.name, *row.terms, *further.get(row.id, ()))
    }


def _is_harm_of_any_cause(text: str, row: Descriptor) -> bool:
    """The heading blames a drug, and the term does not."""
    return "induced" in row.name.lower() and " " in text and not _NAMES_ITS_CAUSE.search(text)
