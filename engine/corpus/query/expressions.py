"""The parts of a query as FTS5 expressions, in which all of the person's text is quoted."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import product
from math import prod

from engine.corpus.query.fulltext import COLUMNS, FullText
from engine.corpus.query.parsing import MOST_WAYS
from engine.corpus.query.tree import Indexed, Proximity, QueryError, Text
from engine.corpus.query.words import WILDCARDS, heading_word, is_heading_word, patterns_of

_NOTHING = '""'
_MOST_WILDCARDS = 6  # in one word. Each multiplies the ways in which a word can be tried


class Expressions:
    def __init__(self, index: FullText) -> None:
        self._index = index
        self._spellings = cache(self._spellings_of)

    def of(self, part: Text | Proximity | Indexed) -> str:
        if isinstance(part, Indexed):
            return _either(
                f'"{heading_word(name, part.qualifier, major=part.major)}"' for name in part.headings
            )
        if isinstance(part, Text):
            expression = _either(self._phrases(part.text))
        else:
            groups = [[phrase for text in group for phrase in self._phrases(text)] for group in part.groups]
            # FTS5 also counts the words of the middle groups as lying between the first and the last.
            gap = part.gap + len(groups) - 2
            expression = _either(f"NEAR({' '.join(way)}, {gap})" for way in _ways(groups, part.groups[0][0]))
        columns = " ".join(sorted({column for field in part.fields for column in COLUMNS[field].split()}))
        return f"{{{columns}}}: ({expression})" if columns else expression

    def _phrases(self, text: str) -> list[str]:
        return [" + ".join(way) for way in _ways(list(map(self._spellings, patterns_of(text))), text) if way]

    def _spellings_of(self, pattern: str) -> list[str]:
        stem = pattern.rstrip("*")
        start = re.split(f"[{WILDCARDS}]", stem)[0]
        if start == stem:
            return [f'"{stem}"' if stem == pattern else f'"{stem}" *']
        exact = re.compile(wildcard_pattern(pattern, "."))
        words = self._index.words(start, pattern.replace("?", "*").replace("#", "?"))
        return [f'"{word}"' for word in words if exact.fullmatch(word) and not is_heading_word(word)]


def wildcard_pattern(word: str, letter: str) -> str:
    """A regular expression for a word with wildcards, given one for any letter."""
    if len(re.findall(r"\*|\?+", word)) > _MOST_WILDCARDS:
        raise QueryError(f"has a word with more than {_MOST_WILDCARDS} wildcards")
    word = re.sub(r"\?+", lambda marks: f"#{{0,{len(marks[0])}}}", word.replace("*", "#*"))
    return word.replace("#", letter)


def _ways(choices: list[list[str]], typed: str) -> Iterable[tuple[str, ...]]:
    if prod(map(len, choices)) > MOST_WAYS:
        raise QueryError(
            f"has {typed}, which stands for more than {MOST_WAYS:,} terms. Give more of its letters"
        )
    return product(*choices)


def _either(expressions: Iterable[str]) -> str:
    """Nested in halves, since FTS5 takes long over a flat list of thousands, and refuses a deep one."""
    listed = list(dict.fromkeys(expressions))
    if len(listed) <= 2:
        return " OR ".join(listed) or _NOTHING
    return f"({_either(listed[: len(listed) // 2])}) OR ({_either(listed[len(listed) // 2 :])})"
