"""Text to whole words: "PM2.5" and "SARS-CoV-2" are one each, and so is a character of an unspaced script."""

import unicodedata
from functools import cache
from typing import Any

import numpy as np

from engine.arrays import Array
from engine.index.characters import (
    CAPITALISED,
    COMMA,
    HYPHEN,
    LOWER,
    MIXED,
    NUMBER,
    SPACE,
    STOP,
    SYMBOL,
    UNSPACED,
    UNSPACED_BLOCKS,
    UPPER,
)
from engine.index.compiled import inlined, kernel
from engine.index.tokens import (
    APOSTROPHE,
    CAPITAL,
    DIGIT,
    LAST,
    NO_LETTERS,
    SMALL,
    Tokens,
    character_tables,
    hashed,
    past_plain_letters,
)

# More classes of character: one that is a word, one that marks such a character, and one of a foreign word.
_CHARACTER, _MARK, _KATAKANA = range(CAPITAL + 1, CAPITAL + 4)
_HIRAGANA = slice(0x3040, 0x30A0)  # endings and particles, which part the words of Japanese
_KATAKANA_BLOCK = slice(0x30A1, 0x3100)
_PARTICLES = "的了吗呢吧啊"
_FULL_STOP = ord(".")


def scan_words(characters: Array, bounds: Array) -> Tokens:
    """As `tokens.scan`, but a hash tells cases apart, and a possessive keeps its ending."""
    room = len(characters) + 1
    tokens = Tokens(
        np.zeros(len(bounds), np.int64),
        *(np.empty(room, kind) for kind in (np.uint64, np.int32, np.int32, np.uint8, np.uint8)),
    )
    _scan(characters, bounds, _classes(), tokens)
    return Tokens(tokens.starts, *(column[: tokens.starts[-1]] for column in tokens[1:]))


@cache
def _classes() -> Array:
    classes = character_tables()[0].copy()
    for first, last in UNSPACED_BLOCKS:
        block = classes[first:last]
        block[block == SMALL] = _CHARACTER
    for first, last in UNSPACED_BLOCKS[:3]:
        classes[[code for code in range(first, last) if unicodedata.category(chr(code))[0] == "M"]] = _MARK
    classes[_KATAKANA_BLOCK] = _KATAKANA
    classes[_HIRAGANA] = classes[list(map(ord, _PARTICLES + "・"))] = COMMA
    classes[list(map(ord, "\u200c\u200d"))] = SMALL  # the joiners of Indic and Persian words
    classes[list(map(ord, "।॥؟۔"))] = STOP
    classes[LAST] = SYMBOL
    return classes


@inlined
def _class_at(characters: Array, classes: Array, at: int, last: int) -> Any:
    return np.int64(classes[min(characters[np.uint64(at)], LAST)]) if at < last else STOP


@inlined
def _is_joined(characters: Array, classes: Array, at: int, last: int, has_letters: bool) -> bool:
    """Whether the word goes on past the sign at this place."""
    before = _class_at(characters, classes, at - 1, last)
    sign, after = _class_at(characters, classes, at, last), _class_at(characters, classes, at + 1, last)
    if sign == APOSTROPHE:
        return SMALL <= after <= CAPITAL
    if sign != HYPHEN:
        return (characters[at] == _FULL_STOP or sign == COMMA) and before == DIGIT and after == DIGIT
    if after == DIGIT or (SMALL <= after <= CAPITAL and not has_letters):  # "IL-6", "5-HT"
        return True
    if before == SMALL or after != CAPITAL:  # "anti-PD-1"
        return False
    at += 1
    while SMALL <= _class_at(characters, classes, at, last) <= CAPITAL:
        at += 1
    at += _class_at(characters, classes, at, last) == HYPHEN
    return _class_at(characters, classes, at, last) == DIGIT  # "PD-L1", "SARS-CoV-2"


@kernel
def _scan(characters: Array, bounds: Array, classes: Array, tokens: Tokens) -> None:
    starts, hashes, begins, ends, gaps, shapes = tokens
    count = 0
    for text in range(len(bounds) - 1):
        first, last = bounds[text], bounds[text + 1]
        at, gap = first, STOP
        while at < last:
            opening = _class_at(characters, classes, at, last)
            if opening < DIGIT:
                gap = max(gap, opening if opening <= STOP else HYPHEN)
                at += 1
                continue

            begin, capitals, smalls, kind = at, 0, 0, opening
            word = NO_LETTERS
            while True:
                capitals += kind == CAPITAL
                smalls += kind == SMALL
                word, at = hashed(word, characters[np.uint64(at)]), at + 1
                if opening <= CAPITAL:
                    word, end = past_plain_letters(characters, at, last, word)
                    smalls, at = smalls + end - at, end
                kind = _class_at(characters, classes, at, last)
                if opening > CAPITAL:
                    if kind != (_KATAKANA if opening == _KATAKANA else _MARK):
                        break
                elif not DIGIT <= kind <= CAPITAL and (
                    kind == SPACE or not _is_joined(characters, classes, at, last, capitals + smalls > 0)
                ):
                    break

            if opening > CAPITAL:
                shape = LOWER if opening == _KATAKANA else UNSPACED
            elif capitals == 0:
                shape = LOWER if smalls else NUMBER
            elif smalls == 0:
                shape = UPPER
            else:
                shape = CAPITALISED if capitals == 1 and opening == CAPITAL else MIXED
            hashes[count], gaps[count], shapes[count] = word, gap, shape
            begins[count], ends[count] = begin - first, at - first
            count += 1
            gap = HYPHEN
        starts[text + 1] = count
