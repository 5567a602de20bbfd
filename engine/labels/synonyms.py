"""From typed words to MeSH's concepts and their other names. It needs neither a project nor numba."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets
from engine.labels import shipped
from engine.labels.forms import plural, singular, words_of
from engine.labels.vocabulary import from_lines

_LONGEST_TERM = 6  # words
_AS_SPACES = bytes.maketrans(b"-/", b"  ")


class Meaning(NamedTuple):
    typed: str  # the words of the text that name it, in lower case
    name: str  # its heading: "Myocardial Infarction"
    terms: list[str]  # what it is called in running text, its own name first


def meanings(text: str) -> list[Meaning]:
    """The concepts that a short text names, in its order. Where two overlap, the longer wins."""
    words, found, first = words_of(text), [], 0
    while first < len(words):
        ends = range(min(first + _LONGEST_TERM, len(words)), first, -1)
        meaning = next(filter(None, (_meaning(words[first:end]) for end in ends)), None)
        if meaning:
            found.append(meaning)
        first += len(meaning.typed.split()) if meaning else 1
    return found


def _meaning(words: list[str]) -> Meaning | None:
    folded, lines, starts, names = _terms()
    for last in dict.fromkeys((words[-1], singular(words[-1]), plural(words[-1]))):
        at = folded.find(f"\n{' '.join([*words[:-1], last])}\n".encode())
        if at >= 0:
            concept = int(np.searchsorted(starts, at, side="right")) - 1
            terms = from_lines(lines[starts[concept] : starts[concept + 1]])
            return Meaning(" ".join(words), names[concept], terms)
    return None


@cache
def _terms() -> tuple[bytes, Array, Array, list[str]]:
    """The terms as lines, folded and as written, with where each concept's lines start, and its name."""
    with np.load(shipped.PACKED) as packed:
        lines, headings = packed["terms"], int(packed["is_heading"].sum())
        firsts, names = offsets(packed["term_counts"][:headings]), from_lines(packed["names"])
    starts = np.append(0, np.flatnonzero(lines == ord("\n")) + 1)[firsts]
    return b"\n" + lines[: starts[-1]].tobytes().lower().translate(_AS_SPACES), lines, starts, names
