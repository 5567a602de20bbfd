"""Titles and abstracts as a stream of words, with what each may be in a term."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets, row_of_each
from engine.index import characters, stopwords
from engine.index.asides import asides
from engine.index.definitions import find_definitions
from engine.index.folding import keys_of, normalised
from engine.index.lines import NEWLINE, Lines
from engine.index.numbering import Numbering, firsts
from engine.index.stream import (
    ASIDE,
    BREAK,
    CASE_UNSURE,
    CHARACTER,
    HYPHENATED,
    LETTER,
    LINK,
    NUMBER,
    PLAIN,
    SHORT_FORM,
    SPACED,
    TITLE,
    UNSPACED,
    WORD,
    Spellings,
    Stream,
)
from engine.index.tokens import Tokens, code_points
from engine.index.words import scan_words
from engine.records import Record

_RECORDS_AT_ONCE = 500
_LONGEST_WORD = 60  # longer runs of letters are sequences or encoded data
_LONGEST_NUMBER = 4
_FEWEST_WITH_ASIDES = 40  # words. A shorter abstract has no headings and no closing line
_LINKS = ("of", "and")
_PREFIXES = ("anti", "inter", "intra", "multi", "non", "pre", "re", "semi", "sub")
_DROPPED = 4  # one more role
_JOINT_OF_GAP = np.array([HYPHENATED, SPACED] + [BREAK] * 5 + [BREAK | CASE_UNSURE], np.uint8)


class Definitions(NamedTuple):
    """The abbreviations that records define."""

    begins: Array  # of the long form, in the stream; ascending
    lengths: Array
    shorts: Array  # rows of the spellings


class Reader:
    """Reads records a few at a time, so that their arrays stay in the processor's cache."""

    def __init__(self) -> None:
        self._numbering = Numbering()
        self._spellings: list[Spellings] = []
        self._roles = self._languages = self._sorts = np.zeros(0, np.uint8)  # of each spelling so far
        self._tokens = 0

    def read(self, records: Sequence[Record]) -> tuple[Stream, Definitions]:
        starts = range(0, len(records) or 1, _RECORDS_AT_ONCE)
        parts = [self._read(records[start : start + _RECORDS_AT_ONCE]) for start in starts]
        lengths, words, flags, *definitions = map(np.concatenate, zip(*parts, strict=True))
        return Stream(offsets(lengths), words, flags, Spellings.joined(self._spellings)), Definitions(
            *definitions
        )

    def _read(self, records: Sequence[Record]) -> tuple[Array, ...]:
        """The length of each record, the words and flags of all, and their `Definitions`."""
        texts = [normalised(text) for record in records for text in (record.title, record.abstract)]
        letters, bounds = code_points(texts)
        tokens = scan_words(letters, bounds)
        text_of = row_of_each(tokens.starts)
        words = self._numbering.number(tokens.hashes)
        self._learn(*_spell(letters, bounds, tokens, text_of, firsts(words, len(self._roles))))
        role, is_short = self._roles.take(words), self._sorts.take(words) == SHORT_FORM
        shorts, lengths = find_definitions(letters, bounds, tokens, np.flatnonzero(is_short))

        stops = np.flatnonzero(stopwords.stopped(self._languages.take(words), text_of, len(texts)))
        role[stops] = _roles_of_stop_words(tokens, stops, role[stops])
        # "ALL" and "WHO" are words in a record that defines them, and so is "in" of "in vitro fertilisation".
        doubtful = stops[is_short[stops]]
        uses, definitions = (
            (text_of[at] >> 1).astype(np.int64) << 32 | words[at] for at in (doubtful, shorts)
        )
        role[doubtful[np.isin(uses, definitions)]] = WORD
        starts = offsets(lengths)
        spelt_out = np.repeat(shorts - starts[1:], lengths) + np.arange(starts[-1])
        role[spelt_out[role[spelt_out] == _DROPPED]] = LETTER
        role[shorts] = _DROPPED

        kept = role != _DROPPED
        flags = role | _JOINT_OF_GAP.take(tokens.gaps) | _places(texts, tokens, text_of)
        flags[1:][(tokens.ends[:-1] == tokens.begins[1:]) & (tokens.gaps[1:] == characters.HYPHEN)] |= (
            UNSPACED
        )
        flags[1:] &= kept[:-1] * np.uint8(UNSPACED) | np.uint8(0xFF ^ UNSPACED)
        at = np.flatnonzero(kept)
        defined = self._tokens + np.searchsorted(at, shorts - lengths), lengths, words[shorts]
        self._tokens += len(at)
        return np.diff(np.searchsorted(at, tokens.starts[::2])), words[at], flags[at], *defined

    def _learn(self, spellings: Spellings, roles: Array, languages: Array) -> None:
        self._spellings.append(spellings)
        self._roles, self._languages = np.append(self._roles, roles), np.append(self._languages, languages)
        self._sorts = np.append(self._sorts, spellings.sorts)


def _spell(
    letters: Array, bounds: Array, tokens: Tokens, text_of: Array, at: Array
) -> tuple[Spellings, Array, Array]:
    """These tokens as spellings, with the role of each and the stop lists that have it."""
    lengths, shapes = tokens.ends[at] - tokens.begins[at], tokens.shapes[at]
    starts = offsets(np.minimum(lengths, _LONGEST_WORD) + 1)
    places = np.repeat(bounds[text_of[at]] + tokens.begins[at] - starts[:-1], np.diff(starts))
    content = letters.take(places + np.arange(starts[-1]), mode="clip")
    content[starts[1:] - 1] = NEWLINE
    joined = content.tobytes().decode("utf-32-le")
    lowered = joined.lower().replace("’", "'").split("\n")[:-1]
    lists = _stop_lists()
    languages = np.array([lists.get(word, 0) for word in lowered], np.uint8)

    roles = np.where((lengths == 1) & (shapes != characters.UNSPACED), LETTER, WORD).astype(np.uint8)
    roles[shapes == characters.NUMBER] = _DROPPED
    roles[[row for row in np.flatnonzero(roles == _DROPPED).tolist() if _is_number(lowered[row])]] = NUMBER
    roles[[row for row in np.flatnonzero(languages).tolist() if lowered[row] in _LINKS]] = LINK
    keys, scales = keys_of(joined.split("\n")[:-1])
    roles[np.isin(keys, keys_of(_PREFIXES)[0]) & (shapes != characters.UPPER)] = LETTER
    roles[lengths > _LONGEST_WORD] = _DROPPED
    sorts = np.where(shapes == characters.UNSPACED, CHARACTER, PLAIN).astype(np.uint8)
    is_symbol = (shapes == characters.CAPITALISED) & ((lengths == 2) | (content[starts[1:] - 2] <= ord("9")))
    is_short = is_symbol | np.isin(
        shapes, (characters.UPPER, characters.MIXED)
    )  # "Cd", "Nrf2", "HCC", "mRNA"
    sorts[is_short & (roles == WORD)] = SHORT_FORM
    return Spellings(Lines.read(joined.encode()), tokens.hashes[at], keys, scales, sorts), roles, languages


def _is_number(word: str) -> bool:
    return len(word) <= _LONGEST_NUMBER and word.isdigit()


@cache
def _stop_lists() -> dict[str, int]:
    lists = stopwords.stop_lists()
    contractions = {f"{word}'s": 1 for word in stopwords.ENGLISH.split()}
    return lists | contractions | dict.fromkeys(stopwords.HINDI.split(), 1)


def _roles_of_stop_words(tokens: Tokens, at: Array, usual: Array) -> Array:
    """Most are dropped. Not so those of "quality of life", "vitamin A" and "over-the-counter"."""
    gaps = tokens.gaps[at]
    roles = np.full(len(at), _DROPPED, np.uint8)
    roles[(usual == LETTER) & (tokens.shapes[at] == characters.UPPER) & (gaps <= characters.SPACE)] = NUMBER
    is_hyphenated = (gaps == characters.HYPHEN) | (tokens.gaps.take(at + 1, mode="wrap") == characters.HYPHEN)
    roles[is_hyphenated] = LETTER
    roles[usual == LINK] = LINK
    return roles


def _places(texts: list[str], tokens: Tokens, text_of: Array) -> Array:
    lengths = np.diff(tokens.starts)
    is_title = np.arange(len(texts)) % 2 == 0
    aside = np.repeat(
        np.where(is_title | (lengths >= _FEWEST_WITH_ASIDES), ASIDE, 0).astype(np.uint8), lengths
    )
    title = np.repeat(np.where(is_title, TITLE | CASE_UNSURE, 0).astype(np.uint8), lengths)
    return title | aside * asides(texts, tokens, text_of)
