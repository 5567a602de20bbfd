"""Where a text defines an abbreviation, as in "hepatocellular carcinoma (HCC)"."""

import numpy as np

from engine.arrays import Array
from engine.index.characters import NUMBER, OPEN, SPACE
from engine.index.compiled import inlined, kernel
from engine.index.stream import MOST_WORDS
from engine.index.tokens import CAPITAL, LAST, SMALL, Tokens, character_tables

_LONGEST_SHORT_FORM = 12
_CLOSINGS = list(map(ord, ")],;"))
_PLURAL = ord("s")


def find_definitions(characters: Array, bounds: Array, tokens: Tokens, shorts: Array) -> tuple[Array, Array]:
    """Those of these tokens that abbreviate the tokens before them, and how many."""
    shorts = shorts[tokens.gaps[shorts] == OPEN]
    text_begins = bounds[np.searchsorted(tokens.starts, shorts, "right") - 1]
    is_closed = np.isin(characters.take(text_begins + tokens.ends[shorts], mode="clip"), _CLOSINGS)
    is_fit = is_closed & (tokens.ends[shorts] - tokens.begins[shorts] <= _LONGEST_SHORT_FORM)
    shorts, text_begins = shorts[is_fit], text_begins[is_fit]
    lengths, letters = np.zeros(len(shorts), np.int64), np.zeros(_LONGEST_SHORT_FORM, np.uint32)
    _measure(characters, *character_tables(), tokens, shorts, text_begins, letters, lengths)
    return shorts[lengths > 0], lengths[lengths > 0]


@kernel
def _measure(
    characters: Array,
    classes: Array,
    lower: Array,
    tokens: Tokens,
    shorts: Array,
    text_begins: Array,
    letters: Array,
    lengths: Array,
) -> None:
    for row in range(len(shorts)):
        short, text, count = shorts[row], characters[text_begins[row] :], 0
        end = tokens.ends[short] - (text[tokens.ends[short] - 1] == _PLURAL)
        for at in range(tokens.begins[short], end):
            letters[count] = lower[text[at] & LAST]
            count += SMALL <= classes[text[at] & LAST] <= CAPITAL
        if count < 2:  # "group (G1)" is a label
            continue
        first = short - 1
        while short - first < min(MOST_WORDS, 2 * count, count + 5) and tokens.gaps[first] <= SPACE:
            first -= 1
        start = _by_initials(text, lower, tokens, first, short, letters[:count])
        if start < 0:
            start = _by_letters(text, lower, tokens, first, short, letters[:count])
        if start >= 0 and tokens.ends[short - 1] - tokens.begins[start] > end - tokens.begins[short] + 1:
            lengths[row] = short - start


@inlined
def _by_initials(text: Array, lower: Array, tokens: Tokens, first: int, short: int, letters: Array) -> int:
    """The first token of a long form that has a word for each letter, or -1."""
    left = len(letters)
    for token in range(short - 1, first - 1, -1):
        if tokens.shapes[token] != NUMBER:
            if left == 0 or lower[text[tokens.begins[token]] & LAST] != letters[left - 1]:
                break
            left -= 1
            if left == 0:
                return token
    return -1


@inlined
def _by_letters(text: Array, lower: Array, tokens: Tokens, first: int, short: int, letters: Array) -> int:
    """The test of Schwartz and Hearst (2003): the letters come in order, and the first starts a word."""
    left = len(letters)
    for token in range(short - 1, first - 1, -1):
        for at in range(tokens.ends[token] - 1, tokens.begins[token] - 1, -1):
            if left and lower[text[at] & LAST] == letters[left - 1]:
                left -= left > 1 or at == tokens.begins[token]
        if left == 0:
            return token
    return -1
