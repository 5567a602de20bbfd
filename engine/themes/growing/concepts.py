"""The terms of an index that stand for one concept."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.notation import CONCEPT, Kind, keyword_term
from engine.themes import wording
from engine.themes.growing.likeness import STEM
from engine.themes.lexicon import lexicon_of

_METHODS = re.compile(rf"\b(?:{'|'.join(map(str.strip, wording.METHODS.split(',')))})s?\b", re.IGNORECASE)
# Endings that make a disease, an operation or an enzyme of a word: "pancreatitis" is no form of "pancreatic".
_ANOTHER_THING = re.compile(r"(itis|oma|tomy|ase)s?$", re.IGNORECASE)
_ENDING = 3  # letters at the end of a word that its other forms may lack


def named_by(index: Index, names: Iterable[str]) -> Array:
    """The terms that are any of these names as a whole, in the text or as a heading."""
    return found_in(index, (form for name in names for form in (name + CONCEPT, keyword_term(name))))


def with_forms(index: Index, terms: Array) -> Array:
    """Each with its abbreviation or long form and, if it is a word, with its other endings."""
    found = [terms, named_by(index, filter(None, index.abbreviations(terms)))]
    for text in index.written(terms[index.kinds[terms] == Kind.WORD]):
        family = index.words_starting([text[: max(STEM, len(text) - _ENDING)]] if len(text) >= STEM else [])
        found.append(family[[_are_forms(text, other) for other in index.written(family)]])
    return np.unique(np.concatenate(found))


def covered_by(index: Index, terms: Array) -> Array:
    """What a ban on these concepts removes: their words, forms and abbreviations, and their phrases."""
    if not len(terms) or index.is_paper:
        return terms
    names = [text.partition("!")[0] for text in index.written(terms)]
    words = named_by(index, (word for name in names for word in re.findall(r"\w+", name)))
    wholes = with_forms(index, np.union1d(terms, named_by(index, names)))
    parts = np.union1d(wholes, with_forms(index, words))
    ids = index.words[parts]
    # A phrase of only these words and plain ones, such as "systematic literature study", is the same.
    rows = np.flatnonzero(np.isin(index.words, ids[ids != 0]).any(axis=1))
    own, plain = np.isin(index.words[rows], np.append(ids, 0)), _are_plain(index, index.words[rows])
    is_made_of = (own | plain).all(axis=1) & (own & ~plain & (index.words[rows] != 0)).any(axis=1)
    holding = np.flatnonzero(
        lexicon_of(index).holding(index.written(wholes[index.kinds[wholes] != Kind.HEADING]))
    )
    return np.unique(np.concatenate([parts, rows[is_made_of], holding]))


def are_methods(index: Index, terms: Array) -> Array:
    """Which are a study's design or statistics, or have one in them: "meta-analysis of randomized trials"."""
    has_one = [bool(_METHODS.search(name)) for name in index.written(terms)]
    return lexicon_of(index).is_method[terms] | np.array(has_one, bool)


def holders(index: Index, terms: Array) -> Array:
    """A mask of the documents that have any of these terms."""
    mask = np.zeros(len(index), bool)
    for term in terms.tolist():
        mask[index.documents_with(term)] = True
    return mask


def texts_of(index: Index, concepts: Sequence[Array]) -> list[list[str]]:
    return [index.texts(terms) for terms in concepts]


def found_in(index: Index, texts: Iterable[str]) -> Array:
    found = index.find_all(texts) if (texts := list(texts)) else np.zeros(0, np.int64)
    return np.unique(found[found >= 0])


def _are_plain(index: Index, ids: Array) -> Array:
    return np.isin(ids, index.words[lexicon_of(index).is_plain])


def _are_forms(first: str, second: str) -> bool:
    shared = max(STEM, len(first) - _ENDING, len(second) - 2 * _ENDING)
    are_alike = first[:shared].lower() == second[:shared].lower()
    return are_alike and _ANOTHER_THING.findall(first) == _ANOTHER_THING.findall(second)
