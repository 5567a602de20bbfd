"""Themes searched as documents, as section 8 of the paper plans, with Salton, Fox and Wu's p-norm."""

import re
from functools import cache
from itertools import groupby, pairwise

import numpy as np

from engine.arrays import Array, offsets, row_of_each
from engine.corpus.query.expressions import wildcard_pattern
from engine.corpus.query.tree import (
    Filter,
    Identifier,
    Operation,
    Proximity,
    Query,
    QueryError,
    Text,
    WithSynonyms,
)
from engine.corpus.query.words import WILDCARDS, folded, patterns_of
from engine.index import stopwords

P = 2
_NOTATION = re.compile(r"!![tpTPc](?=\s|$)")
_POSSESSIVE = re.compile(r"['’]s\b")
_BETWEEN = r"[\x00-\x08\x0b-/:-@\[-`{-\x7f]+"  # not a tab or a line's end, which part one term from another
_LETTER = r"[^\x00-/:-@\[-`{-\x7f]"
_STOP_WORDS = frozenset(stopwords.ENGLISH.split())


def _plain(text: str) -> str:
    return folded(_POSSESSIVE.sub("", _NOTATION.sub("", text))).lower()


def _either_number(word: str) -> tuple[str, str]:
    """A word's stem, and a pattern for the endings of its singular and plural."""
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
        self._text = _plain(lines)
        self._line_starts = offsets(np.fromiter(map(len, self._text.split("\n")), np.int64) + 1)
        self._alphas, self._theme_of, self._count = alphas, row_of_each(starts), len(starts) - 1

    def ranked(self, query: Query) -> tuple[Array, Array]:
        """Which themes satisfy the query as a strict Boolean, and each theme's p-norm similarity to it."""

        @cache
        def ranked(part: Query) -> tuple[Array, Array]:
            if not isinstance(part, Operation):
                alphas = self.alphas(part)
                return alphas > 0, alphas / (alphas.max(initial=0) or 1)
            operands = [each for each in part.operands if not _is_stop_word(each)] or part.operands
            holds, values = map(np.array, zip(*map(ranked, operands), strict=True))
            if part.operator == "NOT":
                return ~holds[0], 1 - values[0]
            if part.operator == "OR":
                return np.logical_or.reduce(holds), np.mean(values**P, axis=0) ** (1 / P)
            return np.logical_and.reduce(holds), 1 - np.mean((1 - values) ** P, axis=0) ** (1 / P)

        return ranked(query)

    def alphas(self, wanted: Query) -> Array:
        """For each theme, the highest alpha of a term that holds these words, or 0."""
        match wanted:
            case Text(text, (), doubt):
                alphas = self._of_phrase(text)
                if doubt and not alphas.any():
                    raise QueryError(doubt)
                return alphas
            case WithSynonyms(typed, others):
                words = [word for word in typed.split() if word.lower() not in _STOP_WORDS] or [typed]
                own = np.min(list(map(self._of_phrase, words)), axis=0)
                return np.max([own, *map(self._of_phrase, others)], axis=0)
            case Proximity(groups, _, ()):
                return np.min([np.max(list(map(self._of_phrase, group)), axis=0) for group in groups], axis=0)
            case Identifier(otherwise=Text() as text):
                return self.alphas(text)
            case Filter(otherwise=Text() as text) if self.alphas(text).any():
                return self.alphas(text)
        raise QueryError("names a field, which records have and themes do not")

    def _of_phrase(self, text: str) -> Array:
        if not (words := patterns_of(_plain(text))):
            raise QueryError("has no letters or digits to search for")
        whole = self._highest(words)
        if len(words) < 3:
            return whole
        # The paper's phrases are pairs of words without stop words, so a long one is held by its pairs.
        runs = [list(run) for stop, run in groupby(words, _STOP_WORDS.__contains__) if not stop]
        parts = [self._highest(piece) for run in runs for piece in (list(map(list, pairwise(run))) or [run])]
        return np.maximum(whole, np.min(parts, axis=0)) if parts else whole

    def _highest(self, words: list[str]) -> Array:
        stem, ending = (
            (words[-1], "") if set(words[-1]).intersection(WILDCARDS) else _either_number(words[-1])
        )
        pattern = _BETWEEN.join(wildcard_pattern(word, _LETTER) for word in [*words[:-1], stem])
        # With its first letters before its own boundary test, `re` skips ahead to them, 20 times as quickly.
        start = re.split(f"[{WILDCARDS}]", words[0] if len(words) > 1 else stem)[0]
        pattern = f"{start}(?<!{_LETTER}{start}){pattern[len(start) :]}{ending}(?!{_LETTER})"
        places = [match.start() for match in re.finditer(pattern, self._text)]
        lines = np.searchsorted(self._line_starts, places, side="right") - 1
        highest = np.zeros(self._count)
        np.maximum.at(highest, self._theme_of[lines], self._alphas[lines])
        return highest


def _is_stop_word(query: Query) -> bool:
    return isinstance(query, Text) and query.text.lower() in _STOP_WORDS
