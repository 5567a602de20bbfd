"""The General focus, whose concepts are the words and phrases of the index."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Array, Numbers
from engine.index.index import Index
from engine.index.notation import SUFFIXES, Kind, split
from engine.labels.forms import singular, words_of


class Words:
    """An index, read as `Occurrences` are."""

    candidates_per_label = 5  # most repeat a better one

    def __init__(self, index: Index) -> None:
        self._index = index
        self.starts, self.concepts = index.doc_starts, index.doc_terms.view(np.int32)
        self.frequency = index.frequency

    def rows(self, numbers: Numbers) -> Array:
        return self._index.positions(numbers)

    def may_label(self, terms: Array) -> Array:
        return (self._index.kinds[terms] <= Kind.PHRASE) & ~self._index.boilerplate[terms]

    def count(self, numbers: Numbers) -> tuple[Array, Array]:
        return self._index.count(self.rows(numbers))

    def count_uses(self, numbers: Numbers, terms: Array, uses: Sequence[int]) -> list[Array]:
        return [np.zeros(len(terms), np.int64) for _ in uses]

    def holders(self, term: int, use: int = 0) -> Numbers:
        return np.sort(self._index.numbers[self._index.documents_with(term)])[: 0 if use else None]

    def name(self, term: int) -> str:
        return split(self._index.texts([term])[0])[0]

    def find(self, name: str) -> int:
        return self._index.find(term_of(name))

    def named(self, terms: Array, counts: Array, top: int) -> dict[int, str]:
        """Leave out terms that repeat a better one: "carinii" after "pneumocystis carinii"."""
        texts = [split(text)[0] for text in self._index.texts(terms)]
        words = [tuple(map(singular, text.split())) for text in texts]
        sizes = counts.tolist()
        in_phrases: dict[str, int] = {}
        for phrase, size in zip(words, sizes, strict=True):
            for word in phrase if len(phrase) > 1 else ():
                in_phrases[word] = max(size, in_phrases.get(word, 0))
        shown: dict[int, str] = {}
        for place, (term, size) in enumerate(zip(words, sizes, strict=True)):
            if len(term) == 1 and in_phrases.get(term[0], 0) >= 0.8 * size:
                continue
            if not any(_repeats(term, words[better], size / sizes[better]) for better in shown):
                shown[place] = texts[place]
                if len(shown) == top:
                    break
        return shown


def term_of(name: str) -> str:
    """A label in the paper's notation."""
    words = name.lower().split() if "'" in name else words_of(name)
    return " ".join(words) + SUFFIXES[Kind.PHRASE if len(words) > 1 else Kind.WORD]


def _repeats(term: tuple[str, ...], better: tuple[str, ...], ratio: float) -> bool:
    overlaps = term[0] == better[-1] or term[-1] == better[0]
    is_part = (len(term) == 1 and term[0] in better) or (len(better) == 1 and better[0] in term)
    return term == better or ((overlaps or is_part) and ratio >= 0.5)
