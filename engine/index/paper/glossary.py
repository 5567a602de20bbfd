"""The paper's terms as keys and as text."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.lines import Lines
from engine.index.notation import KIND_SHIFT, SUFFIXES, Kind, split
from engine.index.stream import MOST_WORDS

WORD_BITS = KIND_SHIFT // 2
WORD_MASK = (1 << WORD_BITS) - 1
TITLED = int(Kind.TITLE_WORD) << KIND_SHIFT  # added to a key, it gives the same term in a title
# A phrase mostly repeats what its two words said, and a title says what a record is about.
_WORTH_OF_KIND = np.array([1, 0.3, 1.3, 0.35, 1], np.float32)


def term_key(kind: int | Array, first: int | Array, second: int | Array = 0) -> int | Array:
    """A term as one integer: its kind and the numbers of its one or two words."""
    return (kind << WORD_BITS | first) << WORD_BITS | second


def term_text(key: int, word: Callable[[int], str]) -> str:
    """A key in the paper's notation."""
    kind, text = key >> KIND_SHIFT, word(key >> WORD_BITS & WORD_MASK)
    return f"{text} {word(key & WORD_MASK)}{SUFFIXES[kind]}" if kind & 1 else text + SUFFIXES[kind]


class PaperGlossary(NamedTuple):
    """It answers what `Glossary` does."""

    lines: Lines  # words and headings, sorted
    word_hashes: Array
    term_keys: Array  # a row for each term, ascending
    boilerplate: Array
    stress: Array

    @property
    def is_paper(self) -> bool:
        return True

    @property
    def size(self) -> int:
        return len(self.term_keys)

    def keys(self, rows: Array) -> Array:
        return self.term_keys[rows]

    def texts(self, keys: Array) -> list[str]:
        word = cache(self._reader())
        return [term_text(key, word) for key in keys.tolist()]

    def keys_of(self, terms: Sequence[str]) -> Array:
        word, known = self._reader(), range(len(self.word_hashes))

        @cache
        def number_of(text: str) -> int:
            number = bisect_left(known, text, key=word)
            return number if number in known and word(number) == text else -1

        def key_of(term: str) -> int | Array:
            text, kind = split(term)
            parts = text.split(" ", 1) if kind in (Kind.PHRASE, Kind.TITLE_PHRASE) else [text]
            numbers = list(map(number_of, parts))
            return -1 if -1 in numbers else term_key(int(kind), *numbers)

        return np.fromiter(map(key_of, terms), np.int64, len(terms))

    def other_names(self, keys: Array) -> list[str]:
        return [""] * len(keys)

    def word_ids(self, keys: Array) -> Array:
        ids = np.zeros((len(keys), MOST_WORDS), np.int32)
        ids[:, 0] = (keys >> WORD_BITS & WORD_MASK) + 1
        ids[:, 1] = np.where(keys >> KIND_SHIFT & Kind.PHRASE, (keys & WORD_MASK) + 1, 0)
        return ids

    def worth(self, keys: Array) -> Array:
        return _WORTH_OF_KIND[keys >> KIND_SHIFT]

    def spans(self, keys: Array) -> tuple[Array, Array, Array]:
        rows = keys >> WORD_BITS & WORD_MASK
        return self.lines.content, self.lines.starts[rows], self.lines.starts[rows + 1] - 1

    def _reader(self) -> Callable[[int], str]:
        starts, content = self.lines.starts.data, self.lines.content.data
        return lambda number: str(content[starts[number] : starts[number + 1] - 1], "utf-8")
