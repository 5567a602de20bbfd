"""The places in a record where publishers put their own words. Texts come in pairs: title, abstract."""

import numpy as np

from engine.arrays import Array
from engine.index import characters
from engine.index.tokens import Tokens

_HEADING_WORDS = 4
_CLOSING_WORDS = 24


def asides(texts: list[str], tokens: Tokens, text_of: Array) -> Array:
    return _in_headings_and_endings(tokens, text_of) | _in_title_notes(texts, tokens, text_of)


def _in_headings_and_endings(tokens: Tokens, text_of: Array) -> Array:
    text_lengths = np.diff(tokens.starts)
    is_title = np.arange(len(text_lengths)) & 1 == 0
    clause_starts = np.flatnonzero(tokens.gaps == characters.STOP)
    clause_lengths = np.diff(clause_starts, append=len(text_of))
    is_heading = (clause_lengths <= _HEADING_WORDS) & ~is_title[text_of[clause_starts]]

    closing = np.where(is_title, 0, np.minimum(_CLOSING_WORDS, text_lengths // 5))
    brackets = np.flatnonzero(tokens.gaps == characters.OPEN)
    texts = text_of[brackets]
    rest = tokens.starts[texts + 1] - brackets
    ends_title = is_title[texts] & (rest > 1) & (rest <= _HEADING_WORDS)
    closing[texts[ends_title]] = rest[ends_title]
    stretches = np.column_stack((text_lengths - closing, closing)).ravel()
    return np.repeat(is_heading, clause_lengths) | np.repeat(np.arange(len(stretches)) & 1 == 1, stretches)


def _in_title_notes(texts: list[str], tokens: Tokens, text_of: Array) -> Array:
    """Tokens in the square brackets that follow a title: "[published erratum appears in ...]"."""
    noted = np.zeros(len(text_of), bool)
    for number, title in enumerate(texts[::2]):
        if title.endswith(("]", "].")) and (begin := title.rfind("[")) > 0:
            span = slice(*tokens.starts[2 * number : 2 * number + 2])
            noted[span] = tokens.begins[span] > begin
    return noted
