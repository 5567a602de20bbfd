"""The terms that records have, in their text, their MeSH or their keywords, and the evidence for each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets
from engine.labels import cues, definitions, senses
from engine.labels.folding import Text, fold
from engine.labels.forms import uninverted
from engine.labels.lexicon import Found, Lexicon
from engine.labels.model import Passage, Use
from engine.labels.usage import CERTAIN
from engine.labels.vocabulary import Trait, Vocabulary
from engine.records import Record

# Ovid writes the two-letter codes.
_QUALIFIERS = {
    Use.THERAPY: re.compile(r"\b(therapeutic use|drug therapy|tu|dt)\b"),
    Use.ADVERSE: re.compile(r"\b(adverse effects|poisoning|toxicity|chemically induced|ae|po|to|ci)\b"),
}
_WORD = re.compile(r"\w+")
_AS_KEYWORD = 15  # an author's keyword is seldom a verb or a figure of speech


class Matched(NamedTuple):
    """Record i has the terms terms[starts[i]:starts[i + 1]], ascending. They depend on that record alone."""

    starts: Array
    terms: Array
    evidence: Array
    uses: Array  # the `Use` of each


class _Reading(NamedTuple):
    text: Text
    found: Found
    texts: Array  # the text that each lies in
    uses: senses.Uses
    pairs: Array  # the place in `uses` of each term that was found, and then of each heading's
    qualifiers: Array  # the `Use` of each of `uses`


class Matcher:
    """Threads may share one."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._lexicon = vocabulary, Lexicon(vocabulary)
        self._descriptor = cache(self._read_descriptor)
        self._heading = cache(self._read_heading)

    def match(self, records: Sequence[Record]) -> Matched:
        reading = self._read(records)
        uses = reading.uses
        starts = offsets(np.bincount(uses.records, minlength=len(records)))
        return Matched(starts, uses.terms, uses.evidence, reading.qualifiers)

    def passages(self, record: Record, thresholds: Array) -> Iterator[tuple[int, Passage]]:
        """Each concept that the record has, with where it has it. The passages have no label yet."""
        text, found, texts, uses, pairs, _ = self._read([record])
        counts = (uses.evidence > thresholds[uses.terms])[pairs].tolist()
        concepts = self.vocabulary.concepts[uses.terms[pairs]].tolist()
        begins, ends, shorts = text.tokens.begins, text.tokens.ends, np.full(len(texts), -1)
        definitions.short_forms(text, found, texts, shorts)
        fields, abbreviated = (("title", record.title), ("abstract", record.abstract)), set()
        keyword_starts = offsets(np.array([len(word) + 1 for word in record.subject_keywords], np.int64))
        for place in np.flatnonzero(counts[: len(texts)]).tolist():
            begin, end = int(begins[found.firsts[place]]), int(ends[found.lasts[place]])
            if texts[place] == len(fields):
                word = record.subject_keywords[np.searchsorted(keyword_starts, begin, side="right") - 1]
                yield concepts[place], Passage("keywords", record.keywords.index(word), 0, len(word), "")
                continue
            field, whole = fields[texts[place]]
            yield concepts[place], Passage(field, 0, begin, end, "")
            if shorts[place] >= 0:
                abbreviated.add(
                    (concepts[place], whole[begins[found.lasts[place] + 1] : ends[shorts[place]]])
                )
        for field, whole in fields if abbreviated else ():
            for concept, begin, end in _uses_of(sorted(abbreviated), whole):
                yield concept, Passage(field, 0, begin, end, "")
        items = (item for item, heading in enumerate(record.mesh) for _ in self._heading(heading))
        for item, concept in zip(items, concepts[len(texts) :], strict=True):
            yield concept, Passage("mesh", item, 0, len(record.mesh[item]), "")

    def terms_of(self, phrase: str) -> Array:
        """The terms that a whole phrase is, as it is typed, in capitals or with a capital."""
        text = fold([phrase, phrase.upper(), phrase.title()])
        found, starts = self._lexicon.find(text), text.tokens.starts
        return found.terms[np.isin(found.firsts, starts) & np.isin(found.lasts + 1, starts)]

    def _read(self, records: Sequence[Record]) -> _Reading:
        vocabulary, lexicon = self.vocabulary, self._lexicon
        text = fold([*chain.from_iterable(map(_texts, records))])
        found = lexicon.find(text)
        texts = np.searchsorted(text.tokens.starts, found.firsts, side="right") - 1
        traits = vocabulary["traits"][found.terms]
        concepts = vocabulary.concepts[found.terms]
        local = cues.local_evidence(text, found, vocabulary, texts)
        local[(texts % 3 == 2) & (traits < Trait.SYMBOL) & (local == 0)] = _AS_KEYWORD
        verdicts = np.zeros(len(texts), np.uint8)
        definitions.judge(text, found, texts, concepts, lexicon.words, lexicon.word_starts, verdicts)
        verdicts[(traits != Trait.SYMBOL) & (traits != Trait.GENE)] = definitions.UNDEFINED

        lists = [[*chain.from_iterable(map(self._heading, record.mesh))] for record in records]
        owners = np.repeat(np.arange(len(records), dtype=np.int32), list(map(len, lists)))
        headings = np.fromiter(chain.from_iterable(lists), np.int32, len(owners))
        uses, pairs = senses.weigh(
            vocabulary,
            np.concatenate((texts // 3, owners)),
            np.concatenate((found.terms, headings >> 2)),
            np.concatenate((local, np.full(len(owners), 2 * CERTAIN, np.int16))),
            np.pad(verdicts, (0, len(owners))),
            np.diff(text.tokens.starts[::3]),
        )
        uses.evidence[pairs[len(texts) :]] = CERTAIN
        qualifiers = np.zeros(len(uses.terms), np.uint8)
        np.bitwise_or.at(qualifiers, pairs[len(texts) :], (headings & 3).astype(np.uint8))
        return _Reading(text, found, texts, uses, pairs, qualifiers)

    @cached_property
    def _headings(self) -> dict[str, list[int]]:
        terms, found = self.vocabulary.term_starts[: self.vocabulary["headings"][0]], dict[str, list[int]]()
        for name, term in zip(self.vocabulary.terms(terms), terms.tolist(), strict=True):
            found.setdefault(name.lower(), []).append(term)
        return found

    def _read_heading(self, heading: str) -> tuple[int, ...]:
        """Its terms, each with its `Use` in the two lowest bits."""
        descriptor, _, qualifiers = heading.partition("/")
        use = _use(qualifiers)
        return tuple([term << 2 | use for term in self._descriptor(descriptor.strip("* "))])

    def _read_descriptor(self, name: str) -> list[int]:
        """A current heading is its concept, and any gene or drug in it. An old one is read as text."""
        vocabulary, named = self.vocabulary, self._headings.get(name.lower(), [])
        if named and not vocabulary["implies"][vocabulary.concepts[named[0]]]:
            return named
        terms = self._lexicon.find(fold([uninverted(name)])).terms
        return list({*named, *terms[vocabulary["odds"][terms] >= 0].tolist()})


def _uses_of(abbreviations: list[tuple[int, str]], text: str) -> Iterator[tuple[int, int, int]]:
    """The concept and the span of each use, in one pass: a very long record defines hundreds."""
    by_first_word = defaultdict(list)
    for concept, short in abbreviations:
        singular = short.removesuffix("s")
        if first := _WORD.search(singular):
            pattern = re.compile(rf"{re.escape(singular[first.start() :])}s?(?!\w)")
            by_first_word[first[0]].append((concept, pattern))
            by_first_word[f"{first[0]}s"].append((concept, pattern))
    for word in _WORD.finditer(text):
        for concept, pattern in by_first_word.get(word[0], ()):
            if use := pattern.match(text, word.start()):
                yield concept, *use.span()


def _texts(record: Record) -> tuple[str, str, str]:
    return record.title, record.abstract, ";".join(record.subject_keywords) if record.keywords else ""


@cache
def _use(qualifiers: str) -> int:
    return sum(use.value for use, pattern in _QUALIFIERS.items() if pattern.search(qualifiers.lower()))
