"""The foci whose concepts are the index's own words and phrases: General, and the proper names among them."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Array, Numbers
from engine.index.index import Index
from engine.index.notation import CONCEPT, SUFFIXES, Kind
from engine.labels.forms import key, words_of

# The words in which any work is reported, whatever its subject.
_REPORTING_WORDS = """
aim analysis analyzed assess assessed associated association background based case ci compared conclusion
confidence data day demonstrate demonstrated determine difference different effect evaluate evaluated
evidence finding following found given group high higher however identified important include included
including increase increased interval investigate investigated level low lower mean method month new number
objective observed outcome paper participant patient performed potential present provide purpose rate ratio
recent reduced related report reported research result revealed role sample sd show showed shown significant
significantly study suggest three time total two use used using value week year
"""
_REPORTING = frozenset(_REPORTING_WORDS.split())
_LEAST_ALONE = 0.2  # of its records: a word that is nearly always part of a phrase is left to the phrase
_JOINING = ("of", "and", "the", "de", "van", "von")


class Terms:
    """An index, read as a `Column` is."""

    def __init__(self, index: Index, eligible: Array) -> None:
        self._index, self.frequency = index, np.where(eligible, index.frequency, 0)

    def count(self, numbers: Numbers, flag: int = 0) -> tuple[Array, Array]:
        terms, counts = self._index.count(self._index.positions(numbers[:0] if flag else numbers))
        kept = np.flatnonzero(self.frequency[terms])
        return terms[kept], counts[kept]

    def holders(self, term: int, flag: int = 0) -> Numbers:
        return np.sort(self._index.numbers[self._index.documents_with(term)])[: 0 if flag else None]

    def names_of(self, terms: Array) -> list[str]:
        return self._index.written(terms)

    def find(self, name: str) -> int:
        return self._index.find(self.notation(name))

    def notation(self, name: str) -> str:
        if not self._index.is_paper:
            return name + CONCEPT
        words = name.lower().split() if "'" in name else words_of(name)
        return " ".join(words) + SUFFIXES[Kind.PHRASE if len(words) > 1 else Kind.WORD]


def eligible_terms(index: Index) -> dict[str, Array]:
    """Which terms may be labels under General, and which under Names."""
    terms = np.flatnonzero((index.kinds <= Kind.PHRASE) & ~index.boilerplate & (index.frequency > 0))
    if not index.is_paper:
        terms = terms[index.alone[terms] >= _LEAST_ALONE]
    general, names = np.zeros((2, len(index.keys)), bool)
    texts = index.written(terms)
    general[terms] = [not _is_reporting(text) for text in texts]
    names[terms] = [text[:1].isupper() and _is_proper(text) for text in texts]
    return {"general": general, "names": names & general}


def distinct(texts: Sequence[str], counts: Array, top: int) -> list[int]:
    """The places of the first terms that repeat no better one, as "carinii" does "pneumocystis carinii"."""
    words, sizes = [f" {key(text)} " for text in texts], counts.tolist()
    shown: list[int] = []
    for place, (term, size) in enumerate(zip(words, sizes, strict=True)):
        if len(shown) == top:
            break
        in_phrase = any(
            term in other and term != other and most >= 0.8 * size
            for other, most in zip(words, sizes, strict=True)
        )
        if not in_phrase and not any(
            _overlap(term, words[better]) and 2 * size >= sizes[better] for better in shown
        ):
            shown.append(place)
    return shown


def _overlap(term: str, other: str) -> bool:
    ours, theirs = term.split(), other.split()
    return term in other or other in term or ours[:1] == theirs[-1:] or ours[-1:] == theirs[:1]


def _is_reporting(text: str) -> bool:
    words = text.lower().split()
    return len(text) < 2 or all(
        word in _REPORTING or word[:-1] in _REPORTING or not any(map(str.isalpha, word)) for word in words
    )


def _is_proper(text: str) -> bool:
    """By its commonest spelling in the records. A short run of capitals is more often a thing than a name."""
    words = text.split()
    is_code = any(map(str.isdigit, text)) or (text.isupper() and len(text) < 3)
    return not is_code and all(word[0].isupper() or word in _JOINING for word in words)
