"""How authors reword a term: "renal injury", "hepatotoxic", "imatinib"."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product

from engine.labels.forms import irregular_forms, singular
from engine.labels.making.lists import listed, lists

_MOST_WORDS = 4  # of a term whose words are exchanged: longer ones are too rare to be worth their room


def reworded(terms: Iterable[str]) -> set[str]:
    texts = set(terms)
    for pattern, new in _rewordings():
        texts |= {pattern.sub(new, text) for text in texts}
    return texts.union(*map(irregular_forms, texts))


def of_disorder(terms: Iterable[str]) -> Iterator[str]:
    """Each term with its words exchanged for their likes, and as an adjective."""
    for term in terms:
        words = term.lower().split()
        if 1 < len(words) <= _MOST_WORDS:
            words[-1] = singular(words[-1])
            yield from map(" ".join, product(*(_likes().get(word, [word]) for word in words)))
        if len(words) == 1:
            for noun, adjective in lists("terms")["adjectives"]:
                if words[0].endswith(noun) and len(words[0]) > len(noun) + 1:
                    yield words[0].removesuffix(noun) + adjective


def troubles(terms: Iterable[str]) -> Iterator[str]:
    """Any harm to a part that has a disease: "kidney disease" gives "renal damage"."""
    for term in terms:
        *start, last = term.lower().split()
        is_of_a_part = len(start) == 1 or (1 < len(start) < _MOST_WORDS and start[-1] in ("system", "nerve"))
        if is_of_a_part and singular(last) in ("disease", "disorder"):
            parts = (_likes().get(word, [word]) for word in start)
            yield from map(" ".join, product(*parts, lists("terms")["troubles"].split()))


@cache
def _rewordings() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(old, re.IGNORECASE), new) for old, new in lists("terms")["rewordings"]]


@cache
def _likes() -> dict[str, list[str]]:
    return {word: group.split() for group in listed(lists("terms")["alike"]) for word in group.split()}
