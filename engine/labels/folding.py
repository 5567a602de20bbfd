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
from engine.index.compiled import inlined, kernel, kernel_part
from engine.index.tokens import Tokens, code_points, scan

_BASE = np.uint64(0x100000001B3)
_LONGEST = 255  # letters of a word that are read
_POWERS = np.cumprod(np.append(np.uint64(1), np.full(_LONGEST + 8, _BASE)))
_MOST_RECENT = 1 << 14  # words whose keys are remembered
_ALPHA, _MU, _OMEGA = map(ord, "αμω")
_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma
sigma tau upsilon phi chi psi omega"""
_RESPELLED = 6  # letters from which spelling is evened out; shorter words are often symbols
_A, _C, _E, _F, _H, _I, _K, _O, _P, _R, _S, _U, _V, _X, _Y, _Z = b"acefhikoprsuvxyz"
_ZERO, _NINE = b"09"


class Folded(NamedTuple):
    """Several texts, end to end, as words."""

    characters: Array
    bounds: Array  # where each text starts
    tokens: Tokens
    keys: Array  # for each token
    scales: Array  # what a key is multiplied by when this token is put after it


def fold(texts: Sequence[str]) -> Folded:
    return fold_characters(*code_points(texts))


def fold_characters(characters: Array, bounds: Array) -> Folded:
    tokens = scan(characters, bounds)
    text = Folded(characters, bounds, tokens, *np.empty((2, len(tokens.begins)), np.uint64))
    recent = np.zeros((min(_MOST_RECENT, 1 << len(text.keys).bit_length()), 3), np.uint64)
    _fold(text, *_tables(), _POWERS, np.empty(_LONGEST + 8, np.uint32), recent)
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
def _fold(text: Folded, plain: Array, greek: Array, powers: Array, word: Array, recent: Array) -> None:
    """Most words were met a moment ago. A row of `recent` has one's hash, key and scale."""
    characters, tokens, mask = text.characters, text.tokens, np.uint64(len(recent) - 1)
    for number in range(len(tokens.starts) - 1):
        offset = text.bounds[number]
        for token in range(np.uint64(tokens.starts[number]), np.uint64(tokens.starts[number + 1])):
            begin, end = offset + tokens.begins[token], offset + tokens.ends[token]
            ends_small, after_capital = characters[end - 1] >= _A, characters[max(end - 2, begin)] < _A
            written = tokens.hashes[token] + np.uint64(ends_small + 2 * after_capital)
            row = (written ^ written >> np.uint64(32)) & mask
            if recent[row, 0] != written:
                size, has_digit = _spell(characters, begin, end, plain, greek, word)
                if not has_digit:
                    size = _singular(word, size, ends_small, after_capital)
                    size = _respelled(word, size) if size >= _RESPELLED else _arabic(word, size)
                key = np.uint64(0)
                for place in range(size):
                    key = key * _BASE + np.uint64(word[place])
                recent[row, 0], recent[row, 1], recent[row, 2] = written, key, powers[size]
            text.keys[token], text.scales[token] = recent[row, 1], recent[row, 2]


@kernel_part
def _spell(
    characters: Array, begin: int, end: int, plain: Array, greek: Array, word: Array
) -> tuple[int, bool]:
    """Write out a word in plain letters. Returns their number, and whether a digit is among them."""
    size, has_digit = 0, False
    for at in range(begin, end):
        letter = plain[characters[at] & 0xFFFF]
        has_digit |= letter <= _NINE
        is_unit = letter == _MU and end - at == 2 and at == begin  # 5 μs is no Mus
        if _ALPHA <= letter <= _OMEGA and not is_unit:
            for place in range(8):
                word[size] = greek[letter - _ALPHA, place]
                size += word[size] != 0
        else:
            word[size] = letter
            size += 1
        if size >= _LONGEST:
            break
    return size, has_digit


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
        size -= is_ending or (size > _RESPELLED and before != _E)  # a refugee is no refuge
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
