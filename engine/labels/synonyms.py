"""From typed words to MeSH's concepts and their other names. It needs neither a project nor numba."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.labels import shipped
from engine.labels.forms import plural, singular, uninverted, words_of
from engine.labels.vocabulary import Origin

_LONGEST_TERM = 6  # words
_LEAST_ODDS = -10  # below which a term is more often something else, as "ALL" and "lead" are
_PUNCTUATION = str.maketrans(dict.fromkeys("-/,()", " "))


class Meaning(NamedTuple):
    typed: str  # the words of the text that name it, in lower case
    name: str  # its heading: "Myocardial Infarction"
    terms: list[str]  # what it is called in running text, its own name first


def meanings(text: str) -> list[Meaning]:
    """The concepts that a short text names, in its order. Where two overlap, the longer wins."""
    words, found, first = words_of(text), [], 0
    while first < len(words):
        ends = range(min(first + _LONGEST_TERM, len(words)), first, -1)
        named = next(filter(None, (meaning(" ".join(words[first:end])) for end in ends)), None)
        if named:
            found.append(named)
        first += len(named.typed.split()) if named else 1
    return found


def meaning(phrase: str) -> Meaning | None:
    """The concept that a whole phrase or heading names, in any case and number."""
    *start, last = words_of(phrase) or [""]
    known, usable = _terms()
    forms = (" ".join([*start, form]) for form in (last, singular(last), plural(last)))
    term = next((known[form] for form in forms if form in known), None)
    if term is None:
        return None
    vocabulary = shipped.vocabulary()
    concept = vocabulary.concepts[term]
    own = np.arange(*vocabulary.term_starts[concept : concept + 2])
    [name] = vocabulary.terms(own[:1])
    others = vocabulary.terms(own[usable[own] & (vocabulary["origins"][own] == Origin.GIVEN)])
    return Meaning(" ".join([*start, last]), name, list(dict.fromkeys([uninverted(name), *others])))


@cache
def _terms() -> tuple[dict[str, int], np.ndarray]:
    """Headings and their terms, in lower case and without punctuation; and which may stand in text."""
    vocabulary = shipped.vocabulary()
    names = vocabulary.term_starts[: vocabulary["headings"][0] + 1]
    end = names[-1]
    usable = (vocabulary["cases"][:end] > 0) & (vocabulary["origins"][:end] != Origin.BORROWED)
    usable &= vocabulary["odds"][:end] + vocabulary["in_medicine"][:end].astype(int) >= _LEAST_ODDS
    text = vocabulary["terms"][: vocabulary.lines.starts[end]].tobytes().decode().lower()
    lines = text.replace("'s", "").translate(_PUNCTUATION).replace("  ", " ").replace(" \n", "\n").split("\n")
    terms = np.concatenate((np.flatnonzero(usable)[::-1], names[-2::-1])).tolist()  # the last wins
    return dict(zip(map(lines.__getitem__, terms), terms, strict=True)), usable
