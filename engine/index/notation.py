"""How terms are written, and where terms lie in a text."""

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


SUFFIXES = ("!!t", "!!p", "!!T", "!!P", "")  # the paper's
CONCEPT = "!!c"
KIND_SHIFT = 60  # a term's key has its kind above this bit

# The marks of a term in a record.
IN_TITLE = 1
KEYWORD = 2  # its authors gave it as one
ALONE = 4  # some use lies in no longer term
CLOSED = 8  # its last use ends a run of words, as a noun does and an adjective does not
OPENED = 16  # its last use starts one
IN_TEXT = 32  # some use lies outside the places where publishers put their own words

# The traits of a record.
NOTICE = 1  # a letter, an erratum, an editorial or the like
HAS_ABSTRACT = 2
HAS_MESH = 4

_BETWEEN_WORDS = r"(?:['’][sS])?[\s\-‐‑‒–′'’/()\[\]{}]+"


def split(term: str) -> tuple[str, Kind]:
    """A term's text and kind. A heading's text is all of it: "pentamidine!adverse effects*"."""
    if term.endswith(CONCEPT):
        return term[:-3], Kind.PHRASE if " " in term else Kind.WORD
    if term[-3:] in SUFFIXES[: Kind.HEADING]:
        return term[:-3], Kind(SUFFIXES.index(term[-3:]))
    return term, Kind.HEADING


def is_paper(terms: Iterable[str]) -> bool:
    """Whether these are the paper's terms, which only an index of those can score exactly."""
    return any(term[-3:] in SUFFIXES[: Kind.HEADING] for term in terms)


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
    from engine.index.marking import concept_spans

    terms = tuple(terms)
    pattern = _any_of(terms)
    found = [match.span(1) for match in pattern.finditer(text)] if pattern else []
    found += concept_spans(text, [split(term)[0] for term in terms if term.endswith(CONCEPT)])
    spans: list[tuple[int, int]] = []
    for begin, end in sorted(found):
        if spans and begin <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((begin, end))
    return spans


@lru_cache(maxsize=8)
def _any_of(terms: tuple[str, ...]) -> re.Pattern[str] | None:
    texts = {split(term)[0] for term in terms if is_paper([term])}
    choices = "|".join(map(words_pattern, sorted(texts, key=len, reverse=True)))
    # The look-ahead lets phrases overlap: "pneumocystis carinii" and "carinii pneumonia".
    return re.compile(rf"(?<![^\W_])(?=({choices})(?![^\W_]))", re.IGNORECASE) if texts else None
