"""A key for each word that its case, number and British or American spelling do not change.

Keys are polynomial hashes, so the key of several words is that of their letters run together:
"IL-6", "IL 6" and "IL6" are one term.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.compiled import inlined, kernel
from engine.index.tokens import Tokens, code_points, scan

_BASE = np.uint64(0x100000001B3)
_LONGEST = 255  # letters of a word that are read
_POWERS = np.cumprod(np.append(np.uint64(1), np.full(_LONGEST + 8, _BASE)))
_ALPHA, _OMEGA = ord("α"), ord("ω")
_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma
sigma tau upsilon phi chi psi omega"""
_RESPELLED = 6  # letters from which spelling is evened out; shorter words are often symbols
_A, _C, _E, _F, _H, _I, _K, _O, _P, _R, _S, _U, _V, _X, _Y, _Z = b"acefhikoprsuvxyz"
_ZERO, _NINE = b"09"


class Text(NamedTuple):
    """Several texts, end to end, as words."""

    characters: Array
    bounds: Array  # where each text starts
    tokens: Tokens
    keys: Array  # for each token
    scales: Array  # what a key is multiplied by when this token is put after it


def fold(texts: Sequence[str]) -> Text:
    return fold_characters(*code_points(texts))


def fold_characters(characters: Array, bounds: Array) -> Text:
    tokens = scan(characters, bounds)
    text = Text(characters, bounds, tokens, *np.empty((2, len(tokens.begins)), np.uint64))
    _fold(text, *_tables(), _POWERS, np.empty(_LONGEST + 8, np.uint32))
    return text


def keys_of(terms: Sequence[str]) -> list[int]:
    """The key of each whole term."""
    text, keys = fold(terms), np.zeros(len(terms), np.uint64)
    _join(text.tokens.starts, text.keys, text.scales, keys)
    return list(keys.tolist())


@cache
def _tables() -> tuple[Array, Array]:
    """Each character in lower case and without its accent, and the names of the Greek letters."""
    plain = np.arange(0x10000, dtype=np.uint32)
    for code in range(0x530):
        letter = chr(code).lower()[0]
        plain[code] = ord(unicodedata.normalize("NFKD", letter)[0] if code < 0x250 else letter)
    return plain, np.array(_GREEK.split(), "U8").view(np.uint32).reshape(-1, 8)


@kernel
def _fold(text: Text, plain: Array, greek: Array, powers: Array, word: Array) -> None:
    characters, starts, begins, ends = (
        text.characters,
        text.tokens.starts,
        text.tokens.begins,
        text.tokens.ends,
    )
    for number in range(len(starts) - 1):
        offset = text.bounds[number]
        for token in range(starts[number], starts[number + 1]):
            size, digits = 0, 0
            for at in range(offset + begins[token], offset + ends[token]):
                letter = plain[characters[at] & 0xFFFF]
                digits += letter <= _NINE
                if _ALPHA <= letter <= _OMEGA:
                    for place in range(8):
                        word[size] = greek[letter - _ALPHA, place]
                        size += word[size] != 0
                else:
                    word[size] = letter
                    size += 1
                if size >= _LONGEST:
                    break
            if digits == 0:
                last = offset + ends[token] - 1
                size = _singular(word, size, characters[last] >= _A, characters[last - 1] < _A)
                size = _respelled(word, size) if size >= _RESPELLED else _arabic(word, size)
            key = np.uint64(0)
            for place in range(size):
                key = key * _BASE + np.uint64(word[place])
            text.keys[token], text.scales[token] = key, powers[size]


@inlined
def _singular(word: Array, size: int, ends_small: bool, after_capital: bool) -> int:
    """The length of the stem that a word shares with its plural. "NSAIDs" is a plural, and "AIDS" is not."""
    if size <= 3 or (size < _RESPELLED and not ends_small):
        return size
    if word[size - 1] == _S:
        before = word[size - 2]
        if (ends_small and after_capital) or (before != _S and before != _U and before != _I):
            size -= 1
        elif size > _RESPELLED and before == _I and word[size - 3] == _S:
            return size - 2  # metastasis, metastases
    before = word[size - 2]
    if word[size - 1] == _Y and size > 3:
        word[size - 1] = _I
    elif word[size - 1] == _E and size > 3:
        is_ending = before in (_S, _X, _H, _I, _A)
        size -= is_ending or size > _RESPELLED
    return size


@inlined
def _respelled(word: Array, size: int) -> int:
    """Haem, oedem, tumour, sulph, leuk and -ize become hem, edem, tumor, sulf, leuc and -ise."""
    kept, word[size] = 0, 0
    for place in range(size):
        letter, following = word[place], word[place + 1]
        previous = word[kept - 1] if kept else 0
        if (following == _E and letter in (_A, _O)) or (
            letter == _U and previous == _O and following == _R and kept > 2
        ):
            continue
        if letter == _H and previous == _P:
            word[kept - 1] = _F
        else:
            word[kept] = _S if letter == _Z else _C if letter == _K else letter
            kept += 1
    return kept


@inlined
def _arabic(word: Array, size: int) -> int:
    """The Roman numerals I to IV become digits."""
    if size > 3 or word[0] != _I:
        return size
    if size == 2 and word[1] == _V:
        word[0] = _ZERO + 4
    elif word[size - 1] == _I and word[size // 2] == _I:
        word[0] = _ZERO + size
    else:
        return size
    return 1


@kernel
def _join(starts: Array, keys: Array, scales: Array, joined: Array) -> None:
    for term in range(len(joined)):
        for token in range(starts[term], starts[term + 1]):
            joined[term] = joined[term] * scales[token] + keys[token]
