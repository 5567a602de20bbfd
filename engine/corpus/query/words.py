"""The words of a text as search sees them, for records and queries alike.

SQLite's own tokenizer cuts Hindi at its vowel signs and leaves Chinese uncut. So all that is not ASCII is
folded here, and SQLite only has to cut at ASCII spaces and punctuation.
"""

import re
import unicodedata
from functools import lru_cache

from engine.records import Heading

WILDCARDS = "*?#"
# Two letters that no word has. They make a whole MeSH heading one word, which only that heading matches.
_HEADING, _QUALIFIER = "ǁ", "ǂ"
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_WORD = re.compile(r"[a-z0-9\x80-\U0010ffff]+")
_PATTERN = re.compile(rf"[a-z0-9\x80-\U0010ffff{WILDCARDS}]+")
_NO_WILDCARD = re.compile(r"(?<![a-z])#|#(?![a-z])")  # C#, #1
# Accents, and the vowel points that Hebrew and Arabic mostly leave unwritten.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\ufe00-\ufe0f]")
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul. Each character is a word, so any run of them is a phrase.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
)
# Unicode does not take these apart into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def folded(text: str) -> str:
    return text if text.isascii() else _NOT_ASCII.sub(_fold_match, unicodedata.normalize("NFC", text))


def words_of(text: str) -> list[str]:
    return _WORD.findall(folded(text).lower())


def patterns_of(text: str) -> list[str]:
    """As `words_of`, with wildcards kept in their words."""
    return [
        word
        for word in _PATTERN.findall(_NO_WILDCARD.sub(" ", folded(text).lower()))
        if word.strip(WILDCARDS)
    ]


def heading_word(heading: str, qualifier: str = "", *, major: bool = False) -> str:
    """MEDLINE writes "&" in a qualifier where PubMed wants "and", so both are left out."""
    return (
        f"{_HEADING}{_HEADING if major else ''}{_run_together(heading)}{_QUALIFIER}{_run_together(qualifier)}"
    )


@lru_cache(maxsize=1 << 16)
def _run_together(name: str) -> str:
    return "".join(word for word in words_of(name) if word != "and")


def is_heading_word(word: str) -> bool:
    return word.startswith(_HEADING)


@lru_cache(maxsize=1 << 16)
def heading_words(line: str) -> str:
    """All the words by which one of a record's headings can be asked for."""
    name, starred, qualifiers = Heading.parse(line)
    bare = heading_word(name)
    plain, major = [bare], []
    for qualifier, star in qualifiers:
        ending = _run_together(qualifier)
        plain += bare + ending, f"{_HEADING}{_QUALIFIER}{ending}"
        if starred or star:
            major.append(_HEADING + bare + ending)
    return " ".join([*plain, _HEADING + bare, *major] if starred or major else plain)


def _fold_match(match: re.Match[str]) -> str:
    return _fold(match[0])


@lru_cache(maxsize=1 << 16)
def _fold(run: str) -> str:
    letters = unicodedata.normalize("NFKD", "".join(map(_letter_or_space, run))).casefold()
    plain = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", letters)).translate(_PLAIN_LETTERS)
    return _UNSPACED.sub(r" \g<0> ", "".join(map(_letter_or_space, plain)))


def _letter_or_space(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf":  # a soft hyphen or a joiner lies inside a word
        return ""
    return character if category[0] in "LMN" and character != "ʼ" else " "
