"""Where concepts lie in a text that is being shown. It needs no index and no kernel."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from engine.arrays import Array
from engine.index.characters import UNSPACED_BLOCKS
from engine.index.folding import HYPHENS, keys_of, normalised
from engine.index.stream import MOST_WORDS

_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:(?:'|(?<=\d)[.,](?=\d))[A-Za-z0-9]+)*")  # as `_word`, and quicker
_DEFINED = re.compile(r"\s*\((\w[\w-]{1,11}?)s?[),;]")


def concept_spans(text: str, concepts: Sequence[str]) -> list[tuple[int, int]]:
    """In any of their forms, and as the abbreviations that this text gives them. Spans may overlap."""
    pattern = _ASCII_WORD if text.isascii() else _word()
    words = list(pattern.finditer(text)) if concepts else []
    if not words:
        return []
    wanted = _keys_of_concepts(tuple(concepts))
    word_keys, scales = keys_of([word[0] if text.isascii() else normalised(word[0]) for word in words])
    spans: list[tuple[int, int]] = []
    keys = word_keys
    for more in range(min(MOST_WORDS, len(words))):
        for at in np.flatnonzero(wanted.take(wanted.searchsorted(keys), mode="clip") == keys).tolist():
            gaps = (text[one.end() : other.start()] for one, other in pairwise(words[at : at + more + 1]))
            if not any(gap.strip(" \n" + HYPHENS) for gap in gaps):
                spans.append((words[at].start(), words[at + more].end()))
        keys = keys[:-1] * scales[more + 1 :] + word_keys[more + 1 :]
    for short in {match[1] for _, end in spans if (match := _DEFINED.match(text, end))}:
        if short[1:] != short[1:].lower():
            spans += [use.span() for use in re.finditer(rf"(?<!\w){re.escape(short)}s?(?!\w)", text)]
    return spans


@lru_cache(maxsize=8)  # a reader marks the same ones in record after record
def _keys_of_concepts(concepts: tuple[str, ...]) -> Array:
    return np.sort(keys_of(concepts)[0])


@cache
def _word() -> re.Pattern[str]:
    marks = "".join(
        letter for letter in map(chr, range(0x300, 0x1800)) if unicodedata.category(letter)[0] == "M"
    )
    unspaced = "".join(f"{chr(first)}-{chr(last - 1)}" for first, last in UNSPACED_BLOCKS)
    letter = rf"(?:[^\W_{unspaced}\u3040-\u30ff]|[{marks}\u200c\u200d])"
    return re.compile(
        rf"[{unspaced}][{marks}]*|[\u30a1-\u30fa\u30fc]+|{letter}+(?:(?:['’]|(?<=\d)[.,](?=\d)){letter}+)*"
    )
