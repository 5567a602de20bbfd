"""Themes searched as documents, as section 8 of the paper plans, with Salton, Fox and Wu's p-norm."""

import re
from itertools import groupby, pairwise

import numpy as np

from engine.arrays import Array, offsets, row_of_each
from engine.index import stopwords
from engine.index.notation import SUFFIXES, split
from engine.themes.query import Query, QueryError, Text

P = 2
_WORD = re.compile(r"[^\W_]+(?:'[^\W\d_]+)*")
_STOP_WORDS = frozenset(stopwords.ENGLISH.split())


def _words(text: str) -> list[str]:
    """The words of a query, or of a term in the paper's notation, as the index spells them."""
    return [word.removesuffix("'s") for word in _WORD.findall(split(text)[0].lower().replace("’", "'"))]


def _either_number(word: str) -> tuple[str, str]:
    """A word's stem, and a pattern for the endings of its singular and plural. The index does not stem."""
    for plural, singular in (("ies", "y"), ("sses", "ss"), ("uses", "us"), ("s", "")):
        for ending in (plural, singular):
            stem = word[: len(word) - len(ending)]
            # "aids" and "news" are no plurals, and "il" has none.
            if word.endswith(ending) and len(stem) > (3 if plural == "s" else 1) and stem[-1].isalpha():
                return stem, f"(?:{plural}|{singular})"
    return word, ""


class ThemeTexts:
    """The terms of many themes as the lines of one text, which is quicker to scan than to index."""

    def __init__(self, lines: str, alphas: Array, starts: Array) -> None:
        """Theme i has the lines, and the alphas, starts[i]:starts[i + 1]."""
        for suffix in filter(None, SUFFIXES):
            lines = lines.replace(f"{suffix}\n", "\n")
        self._text = lines.replace("’", "'")
        self._line_starts = offsets(np.fromiter(map(len, self._text.split("\n")), np.int64) + 1)
        self._alphas, self._theme_of, self._count = alphas, row_of_each(starts), len(starts) - 1

    def ranked(self, query: Query) -> tuple[Array, Array]:
        """Which themes satisfy the query as a strict Boolean, and each theme's p-norm similarity to it."""
        if isinstance(query, Text):
            alphas = self.alphas(query)
            return alphas > 0, alphas / (alphas.max(initial=0) or 1)
        operands = [each for each in query.operands if not _is_stop_word(each)] or query.operands
        holds, values = map(np.array, zip(*map(self.ranked, operands), strict=True))
        if query.operator == "NOT":
            return ~holds[0], 1 - values[0]
        if query.operator == "OR":
            return np.logical_or.reduce(holds), np.mean(values**P, axis=0) ** (1 / P)
        return np.logical_and.reduce(holds), 1 - np.mean((1 - values) ** P, axis=0) ** (1 / P)

    def alphas(self, wanted: Text) -> Array:
        """For each theme, the highest alpha of a term that holds these words, or 0."""
        words = _words(wanted.text)
        if wanted.field:
            raise QueryError(f"names the field {wanted.field}, which records have and themes do not")
        if not words:
            raise QueryError("has no letters or digits to search for")
        whole = self._highest(words, wanted.prefix)
        if len(words) < 3:
            return whole
        # Phrases are indexed as pairs of words without stop words, so a long one is held by its pairs.
        runs = [list(run) for stop, run in groupby(words, _STOP_WORDS.__contains__) if not stop]
        pieces = [piece for run in runs for piece in (list(map(list, pairwise(run))) or [run])]
        parts = [self._highest(piece, wanted.prefix and piece is pieces[-1]) for piece in pieces]
        return np.maximum(whole, np.min(parts, axis=0)) if parts else whole

    def _highest(self, words: list[str], prefix: bool) -> Array:
        stem, ending = (words[-1], "") if prefix else _either_number(words[-1])
        first, *later = map(re.escape, [*words[:-1], stem])
        # With the word before its own boundary test, `re` skips ahead to it, which is 20 times as quick.
        pattern = r"(?:'s)?[^\w\n]+".join([rf"{first}(?<![^\W_]{first})", *later])
        pattern += "" if prefix else rf"{ending}(?![^\W_])"
        places = [match.start() for match in re.finditer(pattern, self._text)]
        lines = np.searchsorted(self._line_starts, places, side="right") - 1
        highest = np.zeros(self._count)
        np.maximum.at(highest, self._theme_of[lines], self._alphas[lines])
        return highest


def _is_stop_word(query: Query) -> bool:
    return isinstance(query, Text) and not query.prefix and query.text.lower() in _STOP_WORDS
