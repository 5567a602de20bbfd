"""Abbreviations that a text defines, as in "Pneumocystis carinii pneumonia (PCP)"."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.characters import CLOSE, HYPHEN, LOWER, OPEN, STOP
from engine.index.compiled import kernel, kernel_part
from engine.labels.folding import Folded
from engine.labels.lexicon import Spans

UNDEFINED, AGREES, DIFFERS, OTHER_CONCEPT = range(4)
_LONGEST = 10  # characters of an abbreviation
_A, _Z = b"az"


class ConceptWords(NamedTuple):
    """The words of concept c's terms have the keys words[starts[c]:starts[c + 1]], cut to 32 bits."""

    starts: Array
    words: Array


@kernel_part
def long_form(text: Folded, number: int, first: int, last: int) -> int:
    """The first token of what the tokens in brackets abbreviate, or -1.

    This is the test of Schwartz and Hearst (2003): the letters come in order, and the first starts a word.
    """
    tokens, characters, offset = text.tokens, text.characters, text.bounds[number]
    begin, end = offset + tokens.begins[first], offset + tokens.ends[last]
    is_closed = last + 1 == tokens.starts[number + 1] or tokens.gaps[last + 1] >= CLOSE
    if tokens.gaps[first] != OPEN or not is_closed or end - begin > _LONGEST:
        return -1
    if tokens.shapes[first] == LOWER and first == last:
        return -1
    end -= characters[end - 1] == ord("s")
    while begin < end and not _A <= characters[begin] | 32 <= _Z:
        begin += 1
    token, furthest = first - 1, first - min(end - begin + 5, 2 * (end - begin))
    at = offset + tokens.ends[token]
    for place in range(end - 1, begin - 1, -1):
        letter = characters[place] | 32
        while _A <= letter <= _Z:
            at -= 1
            if at < offset + tokens.begins[token]:
                if token == furthest or tokens.gaps[token] == STOP:
                    return -1
                token -= 1
                at = offset + tokens.ends[token] - 1
            if characters[at] | 32 == letter and (place > begin or at == offset + tokens.begins[token]):
                break
    return token if begin < end else -1


@kernel_part
def verdict(text: Folded, found: Spans, concepts: Array, spellings: ConceptWords, place: int) -> int:
    """Whether the words before a term in brackets spell out its concept."""
    short, concept, number = int(found.firsts[place]), concepts[found.terms[place]], int(found.texts[place])
    last = _hyphenated(text, number, int(found.lasts[place]))  # "single-cell RNA sequencing (scRNA-seq)"
    first = long_form(text, number, short, last)
    if first < 0:
        return UNDEFINED
    known = 0
    for token in range(first, short):
        for word in range(spellings.starts[concept], spellings.starts[concept + 1]):
            if spellings.words[word] == np.uint32(text.keys[token]):
                known += 1
                break
    # "Human immune deficiency virus" is no term, but is near enough to one to be HIV.
    result = AGREES if 2 * known >= short - first else DIFFERS
    for other in range(place - 1, -1, -1):
        if found.lasts[other] < first:
            break
        if concepts[found.terms[other]] == concept and (
            found.lasts[other] == short - 1 or last > found.lasts[place]
        ):
            return AGREES
        if found.firsts[other] <= first and found.lasts[other] >= short - 1:
            result = OTHER_CONCEPT
    return result


@kernel_part
def _hyphenated(text: Folded, number: int, last: int) -> int:
    """The last token that hyphens join to this one."""
    while last + 1 < text.tokens.starts[number + 1] and text.tokens.gaps[last + 1] == HYPHEN:
        last += 1
    return last


@kernel
def short_forms(text: Folded, found: Spans, lasts: Array) -> None:
    """For each term that was found, the last token of the abbreviation that follows and stands for it."""
    for place in range(len(lasts)):
        number, first = int(found.texts[place]), int(found.lasts[place]) + 1
        last = _hyphenated(text, number, first)
        if (
            first < text.tokens.starts[number + 1]
            and long_form(text, number, first, last) >= found.firsts[place]
        ):
            lasts[place] = last
