"""Sentences from a theme's own records that say what it is about."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.corpus.corpus import Corpus
from engine.records import Record
from engine.themes.model import Theme
from engine.themes.spellings import fold, stems_of

_RECORDS, _CONCEPTS, _OPENING = (
    40,
    12,
    4000,
)  # the best members, their best terms, and characters of each text
_SHORTEST, _LONGEST = 40, 240  # characters of a sentence that is whole and still quick to read
_BREAK = re.compile(
    r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\b(?:vs|al)\.)(?<!\b[ei]\.[ge]\.)\s+(?=[^\sa-z])"
    r"|(?<=[。？！।])\s*|\n\s*\n|\n(?=[A-Z ]{4,}:)"
)
_HEADING = re.compile(r"[A-Z][A-Za-z &/,]{2,30}:\s+(?![a-z])")  # of a structured abstract's part
_DEFINES = re.compile(r"\b(is|are|remains?) (an?|the|one of|among|common|characteri[sz]ed|defined)\b")
# A sentence with these tells of one study, or leans on the sentence before it.
_PARTICULAR = re.compile(
    r"\b(we|our|this|these|here|herein|however|thus|also|were|was|study|aims?)\b|[%=<>±©]|\d\.\d", re.I
)
_DEFINING, _FIRST, _NOT_GENERAL, _UNWIELDY = 1.6, 1.3, 0.6, 0.3  # factors of a sentence's worth
_SAID_ALREADY = 0.5  # of a term's weight, once a chosen sentence has it


class Sentence(NamedTuple):
    number: int  # of its record
    text: str


class _Candidate(NamedTuple):
    sentence: Sentence
    concepts: frozenset[str]
    words: frozenset[str]
    factor: float


def key_sentences(corpus: Corpus, theme: Theme, count: int = 3) -> list[Sentence]:
    """Each is from another record, is rich in the theme's terms, and adds to those before it."""
    weights = {each.terms[0].text.casefold(): max(each.alpha, 0) for each in fold(theme.terms)[:_CONCEPTS]}
    wanted = {concept: stems_of(concept) for concept in weights}
    candidates = []
    for numbers, records in corpus.batches(theme.members[:_RECORDS]):
        for number, record in zip(numbers.tolist(), records, strict=True):
            for text, factor in _sentences(record):
                words = stems_of(lowered := text.casefold())
                # Scripts that put no spaces between words are matched as they are written.
                has = (
                    c for c, stems in wanted.items() if stems <= words or (not c.isascii() and c in lowered)
                )
                candidates.append(_Candidate(Sentence(number, text), frozenset(has), words, factor))
    chosen = list[Sentence]()
    while candidates and len(chosen) < count:
        best = max(
            candidates, key=lambda each: each.factor * (1e-6 + sum(weights[c] for c in sorted(each.concepts)))
        )
        chosen.append(best.sentence)
        weights |= {concept: weights[concept] * _SAID_ALREADY for concept in best.concepts}
        candidates = [
            each
            for each in candidates
            if each.sentence.number != best.sentence.number and not _repeats(each, best)
        ]
    return chosen


def _sentences(record: Record) -> Iterator[tuple[str, float]]:
    """Each with what its form is worth. The title serves where the text has nothing better."""
    parts = _BREAK.split(record.abstract[:_OPENING])
    for place, part in enumerate(parts[:-1] if len(record.abstract) > _OPENING and len(parts) > 1 else parts):
        if text := " ".join(part[heading.end() if (heading := _HEADING.match(part)) else 0 :].split()):
            factor = _NOT_GENERAL ** len(_PARTICULAR.findall(text)[:2])
            factor *= _DEFINING if _DEFINES.search(text) else 1
            factor *= _FIRST if place == 0 else 1
            yield _cut(text), factor * (1 if _SHORTEST <= len(text) <= _LONGEST else _UNWIELDY)
    if record.title:
        yield _cut(record.title), _NOT_GENERAL


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST].rstrip()}…"


def _repeats(one: _Candidate, other: _Candidate) -> bool:
    return 2 * len(one.words & other.words) >= len(one.words | other.words)
