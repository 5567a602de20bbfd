"""The paper's way of writing terms, and where terms lie in a text."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

from engine.records import Heading


class Kind(IntEnum):
    WORD = 0
    PHRASE = 1
    TITLE_WORD = 2
    TITLE_PHRASE = 3
    HEADING = 4  # MeSH, or an author keyword


SUFFIXES = ("!!t", "!!p", "!!T", "!!P", "")
_BETWEEN_WORDS = r"(?:['’][sS])?[\s\-‐‑‒–′'’/()\[\]{}]+"


def split(term: str) -> tuple[str, Kind]:
    """A term's text and kind. A heading's text is all of it: "pentamidine!adverse effects*"."""
    if term[-3:] in SUFFIXES[: Kind.HEADING]:
        return term[:-3], Kind(SUFFIXES.index(term[-3:]))
    return term, Kind.HEADING


def heading_terms(text: str) -> list[str]:
    """The terms of one MeSH heading: with and without each qualifier, and each again if starred."""
    heading = Heading.parse(text.lower())
    parts = [("", heading.starred), *heading.qualifiers]
    return [
        f"{heading.descriptor}!{qualifier}{star}"
        for qualifier, starred in parts
        for star in (("", "*") if starred else ("",))
    ]


def keyword_term(keyword: str) -> str:
    return f"{keyword.lower().strip('*! ')}!"


def words_pattern(words: str) -> str:
    """A regular expression for a word or phrase of the index, as running text may write it."""
    return _BETWEEN_WORDS.join(re.escape(word).replace("'", "['’]") for word in words.split())


def mark_terms(text: str, terms: Iterable[str]) -> list[tuple[int, int]]:
    """The spans of the text that are words or phrases among these terms."""
    pattern = _any_of(tuple(terms))
    spans: list[tuple[int, int]] = []
    for match in pattern.finditer(text) if pattern else ():
        begin, end = match.span(1)
        if spans and begin <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((begin, end))
    return spans


@lru_cache(maxsize=8)
def _any_of(terms: tuple[str, ...]) -> re.Pattern[str] | None:
    texts = {text for text, kind in map(split, terms) if kind != Kind.HEADING}
    choices = "|".join(map(words_pattern, sorted(texts, key=len, reverse=True)))
    # The look-ahead lets phrases overlap: "pneumocystis carinii" and "carinii pneumonia".
    return re.compile(rf"(?<![^\W_])(?=({choices})(?![^\W_]))", re.IGNORECASE) if texts else None
