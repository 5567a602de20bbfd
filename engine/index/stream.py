"""Texts as streams of words, with what each word may be in a term. Nothing here depends on other records."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets
from engine.index.lines import Lines

MOST_WORDS = 8  # in a phrase

# A token's flags. First its role, which says where in a term it may stand.
ROLE = 3
WORD = 0  # anywhere, or alone
LETTER = 1  # anywhere in a phrase: "T cell", "hepatitis B"
NUMBER = 2  # not first: "type 2 diabetes", "trisomy 21"
LINK = 3  # only inside: "quality of life"
# What joins it to the token before. No phrase crosses a break.
JOINT = 12
BREAK, SPACED, HYPHENATED, UNSPACED = 0, 4, 8, 12
# Where it lies.
TITLE = 16
ASIDE = 32  # in a section heading, a text's last line, or a bracket that ends a title
IN_KEYWORD = 64
PLACE = TITLE | ASIDE | IN_KEYWORD
CASE_UNSURE = 128  # its capital may be due to its place

# What a spelling is.
PLAIN, SHORT_FORM, CHARACTER, HEADING = range(4)

_JOINT_BYTES = np.zeros(JOINT + 1, np.uint8)
_JOINT_BYTES[[BREAK, SPACED, HYPHENATED]] = list(b"\n -")
_SURE_VOTES = 8


class Spellings(NamedTuple):
    """Words exactly as they are written, and headings."""

    lines: Lines
    exact: Array  # a hash that tells spellings apart
    keys: Array  # see `folding`
    scales: Array
    sorts: Array

    @classmethod
    def joined(cls, parts: Sequence["Spellings"]) -> "Spellings":
        lines, *columns = zip(*parts, strict=True)
        return cls(Lines.joined(lines), *map(np.concatenate, columns))

    def take(self, rows: Array) -> "Spellings":
        return Spellings(self.lines.take(rows), *(column[rows] for column in self[1:]))


class Stream(NamedTuple):
    starts: Array  # text i has the tokens starts[i]:starts[i + 1]
    words: Array  # rows of `spellings`
    flags: Array
    spellings: Spellings

    def spans(self, begins: Array, lengths: Array) -> "Stream":
        """These runs of tokens, each as a text."""
        starts = offsets(lengths)
        places = np.repeat(begins - starts[:-1], lengths) + np.arange(starts[-1])
        flags = self.flags[places]
        flags[starts[:-1][lengths > 0]] &= 0xFF ^ JOINT
        return Stream(starts, self.words[places], flags, self.spellings)

    def compact(self) -> "Stream":
        """Without the spellings that it does not use."""
        used = np.zeros(len(self.spellings.keys), bool)
        used[self.words] = True
        rows = np.cumsum(used, dtype=np.int32) - 1
        return self._replace(words=rows[self.words], spellings=self.spellings.take(np.flatnonzero(used)))

    def written(self) -> Lines:
        """Each text, which must be one phrase, with its spaces and hyphens."""
        starts, content = self.spellings.lines.take(self.words)
        content[starts[1:-1] - 1] = _JOINT_BYTES[self.flags[1:] & JOINT]
        return Lines.read(content[content > 0].tobytes())

    def keys(self, begins: Array, lengths: Array) -> Array:
        """The key of each of these runs of tokens."""
        keys = np.zeros(len(begins), np.uint64)
        for place in range(lengths.max(initial=0)):
            longer = np.flatnonzero(lengths > place)
            keys[longer] = self.extended(keys[longer], begins[longer] + place)
        return keys

    def extended(self, keys: Array, tokens: Array) -> Array:
        """The keys of some phrases, each with one more token."""
        words = self.words[tokens]
        return keys * self.spellings.scales[words] + self.spellings.keys[words]

    def word_ids(self, begins: Array, lengths: Array) -> Array:
        """A row for each of these runs of tokens, padded with zeros."""
        held = np.arange(MOST_WORDS) < lengths[:, None]
        ids = np.zeros(held.shape, np.int32)
        ids[held] = word_ids(self.spellings.keys[self.words[(begins[:, None] + np.arange(MOST_WORDS))[held]]])
        return ids


def word_ids(keys: Array) -> Array:
    return ((keys ^ keys >> 32) & 0x3FFFFFFF).astype(np.int32) + 1


def votes(flags: Array) -> Array:
    """How much each token says about the way that its word is written."""
    return np.where(flags & CASE_UNSURE, np.uint8(1), np.uint8(_SURE_VOTES))
