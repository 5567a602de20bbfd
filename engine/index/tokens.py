"""Text to words, each as a hash with its place, for indexing and for matching vocabularies."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets
from engine.index.characters import (
    CAPITALISED,
    CLOSE,
    COMMA,
    HYPHEN,
    LOWER,
    MIXED,
    NUMBER,
    OPEN,
    SLASH,
    SPACE,
    STOP,
    SYMBOL,
    UPPER,
)
from engine.index.compiled import kernel, kernel_part

# Character classes: the gaps, and then these.
APOSTROPHE, DIGIT, SMALL, CAPITAL = range(STOP + 1, STOP + 5)
_GAPS = {
    HYPHEN: "-‐‑‒–\u00ad′",
    SLASH: "/",
    CLOSE: ")]}",
    OPEN: "([{",
    COMMA: ",",
    STOP: ".;:!?—…。",
    APOSTROPHE: "'’",
}
_A, _Z = b"az"
NO_LETTERS, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)  # of the hash, FNV-1a
LAST = 0xFFFF  # characters past the basic plane are symbols


class Tokens(NamedTuple):
    """The words of several texts, end to end. A possessive is its plain word: "Kaposi's" is "kaposi"."""

    starts: Array  # text i has the tokens starts[i]:starts[i + 1]
    hashes: Array  # uint64, of the word in lower case
    begins: Array  # where the word lies in its text
    ends: Array
    gaps: Array  # what lies before it
    shapes: Array


def tokenize(texts: Sequence[str]) -> Tokens:
    return scan(*code_points(texts))


def code_points(texts: Sequence[str]) -> tuple[Array, Array]:
    """The characters of the texts, end to end, and where each text starts."""
    characters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    return characters, offsets(np.fromiter(map(len, texts), np.int64, len(texts)))


def scan(characters: Array, bounds: Array) -> Tokens:
    room = (len(characters) + len(bounds)) // 2 + 1
    tokens = Tokens(
        np.zeros(len(bounds), np.int64),
        *(np.empty(room, kind) for kind in (np.uint64, np.int32, np.int32, np.uint8, np.uint8)),
    )
    _scan(characters, bounds, *character_tables(), tokens)
    return Tokens(tokens.starts, *(column[: tokens.starts[-1]] for column in tokens[1:]))


def spelling(text: str, begin: int, end: int) -> str:
    """A token as the index spells it."""
    return text[begin:end].translate(_character_folding())


@cache
def _character_folding() -> dict[int, int]:
    letters = filter(str.isupper, map(chr, range(0x2D00)))
    return {ord(letter): ord(letter.lower()[0]) for letter in letters} | {ord("’"): ord("'")}


@cache
def character_tables() -> tuple[Array, Array]:
    """The class of each character, and its lower-case form."""
    lower = np.arange(LAST + 1, dtype=np.uint32)
    as_text = lower.view("U1")
    classes = np.full(LAST + 1, SYMBOL, np.uint8)
    classes[np.strings.isalnum(as_text)] = SMALL
    classes[[code for code in range(0x300, 0x1100) if unicodedata.category(chr(code))[0] == "M"]] = SMALL
    classes[np.strings.isupper(as_text)] = CAPITAL
    classes[np.strings.isdigit(as_text)] = DIGIT
    classes[np.strings.isspace(as_text)] = SPACE
    for gap, characters in _GAPS.items():
        classes[list(map(ord, characters))] = gap
    lower[list(_character_folding())] = list(_character_folding().values())
    return classes, lower


@kernel_part
def hashed(word: np.uint64, character: int) -> np.uint64:
    return (word ^ np.uint64(character)) * _PRIME


@kernel_part
def past_plain_letters(characters: Array, at: int, last: int, word: np.uint64) -> tuple[np.uint64, int]:
    """The hash and the place after the letters from a to z that come next. They are most of most words."""
    while at < last and _A <= characters[np.uint64(at)] <= _Z:
        word, at = hashed(word, characters[np.uint64(at)]), at + 1
    return word, at


@kernel
def _scan(characters: Array, bounds: Array, classes: Array, lower: Array, tokens: Tokens) -> None:
    starts, hashes, begins, ends, gaps, shapes = tokens
    count = 0
    for text in range(len(bounds) - 1):
        first, last = bounds[text], bounds[text + 1]
        at, gap = first, STOP
        while at < last:
            kind = classes[characters[at] & LAST] if characters[at] <= LAST else SYMBOL
            if kind < DIGIT:
                if gap < kind <= STOP:
                    gap = kind
                at += 1
                continue

            begin, starts_capital, capitals, smalls, possessive = at, kind == CAPITAL, 0, 0, 0
            word = NO_LETTERS
            while True:
                word, end = past_plain_letters(characters, at, last, word)
                smalls, at = smalls + end - at, end
                if at == last or characters[at] > LAST:
                    break
                kind = classes[characters[at]]
                if kind < DIGIT:
                    # An apostrophe before a letter is part of the word ("don't"), unless it is a final 's.
                    if kind != APOSTROPHE or at + 1 == last or classes[characters[at + 1] & LAST] < SMALL:
                        break
                    is_final = at + 2 == last or classes[characters[at + 2] & LAST] < DIGIT
                    if is_final and lower[characters[at + 1] & LAST] == 0x73:
                        possessive = 2
                        break
                capitals += kind == CAPITAL
                smalls += kind == SMALL
                word = hashed(word, lower[characters[at]])
                at += 1

            if capitals == 0:
                shape = LOWER if smalls else NUMBER
            elif smalls == 0:
                shape = UPPER
            else:
                shape = CAPITALISED if capitals == 1 and starts_capital else MIXED
            hashes[count], gaps[count], shapes[count] = word, gap, shape
            begins[count], ends[count] = begin - first, at - first
            count += 1
            at += possessive
            gap = HYPHEN
        starts[text + 1] = count
