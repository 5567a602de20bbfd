"""From typed words to MeSH's concepts and their other names. It needs neither a project nor numba."""

import zlib
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.labels import shipped
from engine.labels.forms import plural, singular, uninverted, words_of
from engine.labels.vocabulary import Provenance, Vocabulary

_LONGEST_TERM = 6  # words
_LEAST_ODDS = -10  # below which a term is more often something else, as "ALL" and "lead" are


class Meaning(NamedTuple):
    typed: str  # the words of the text that name it, in lower case
    name: str  # its heading: "Myocardial Infarction"
    terms: list[str]  # what it is called in running text, its own name first
    foci: int = 0  # the `shipped.BITS` of those that it belongs to


def meanings(text: str) -> list[Meaning]:
    """The concepts that a short text names, in its order. Where two overlap, the longer wins."""
    words, found, first = words_of(text), [], 0
    while first < len(words):
        ends = range(min(first + _LONGEST_TERM, len(words)), first, -1)
        named = next(filter(None, (meaning(" ".join(words[first:end])) for end in ends)), None)
        if named:
            found.append(named)
        first += len(named.typed.split()) if named else 1
    return found


def meaning(phrase: str) -> Meaning | None:
    """The concept that a whole phrase or heading names, in any case and number."""
    *start, last = words_of(phrase) or [""]
    vocabulary = shipped.vocabulary()
    hashes = vocabulary["typed_hashes"]
    for form in (last, singular(last), plural(last)):
        typed = " ".join([*start, form])
        at = int(np.searchsorted(hashes, np.uint32(_hash(typed))))
        term = vocabulary["typed_terms"][at : at + 1]
        if (
            at < len(hashes)
            and hashes[at] == _hash(typed)
            and words_of(vocabulary.terms(term)[0]) == typed.split()
        ):
            concept = int(np.searchsorted(vocabulary.term_starts, term[0], side="right")) - 1
            own = np.arange(*vocabulary.term_starts[concept : concept + 2])
            [name], given = vocabulary.terms(own[:1]), vocabulary["origins"][own] == Provenance.GIVEN
            others = vocabulary.terms(own[given & _is_plain(vocabulary, own)])
            terms = list(dict.fromkeys([uninverted(name), *others]))
            return Meaning(" ".join([*start, last]), name, terms, int(vocabulary["foci"][concept]))
    return None


def typed_index(vocabulary: Vocabulary) -> dict[str, Array]:
    """What `meaning` searches: a hash of each heading and of each of its terms, ascending."""
    names = vocabulary.term_starts[: vocabulary["headings"][0] + 1]
    terms = np.arange(names[-1])
    terms = np.concatenate(
        (
            names[:-1],
            terms[_is_plain(vocabulary, terms) & (vocabulary["origins"][terms] != Provenance.BORROWED)],
        )
    )
    hashes = np.array([_hash(" ".join(words_of(text))) for text in vocabulary.terms(terms)], np.uint32)
    hashes, firsts = np.unique(hashes, return_index=True)
    return {"typed_hashes": hashes, "typed_terms": terms[firsts].astype(np.int32)}


def _is_plain(vocabulary: Vocabulary, terms: Array) -> Array:
    odds = vocabulary["odds"][terms] + vocabulary["in_medicine"][terms].clip(0).astype(int)
    return (vocabulary["cases"][terms] > 0) & (odds >= _LEAST_ODDS)


def _hash(typed: str) -> int:
    return zlib.crc32(typed.encode(errors="replace"))
