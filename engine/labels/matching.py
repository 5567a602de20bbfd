"""The terms that records have, in their text, their MeSH or their keywords, and the evidence for each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets
from engine.labels import cues, definitions, lexicon, senses
from engine.labels.folding import Folded, fold
from engine.labels.forms import uninverted
from engine.labels.lexicon import Spans
from engine.labels.model import Passage, Use
from engine.labels.senses import Matched
from engine.labels.vocabulary import Provenance, Vocabulary
from engine.records import Record

# Ovid writes the two-letter codes.
_QUALIFIERS = {
    Use.THERAPY: re.compile(r"\b(therapeutic use|drug therapy|tu|dt)\b"),
    Use.ADVERSE: re.compile(r"\b(adverse effects|poisoning|toxicity|chemically induced|ae|po|to|ci)\b"),
}
_MOST_HEADINGS = 200_000  # that are remembered: with their qualifiers, PubMed has millions
_WORD = re.compile(r"\w+")


class _Mentions(NamedTuple):
    text: Folded
    found: Spans
    matched: Matched
    places: Array  # the place in `matched` of each term that was found, and then of each heading's


class LabelMatcher:
    """Threads may share one."""

    def __init__(self, vocabulary: Vocabulary, key: str = "") -> None:
        """With a key that no other vocabulary has, later runs need not compile this one."""
        arrays = lexicon.compiled(vocabulary, key)
        self.vocabulary, self._table = vocabulary, lexicon.table_of(arrays)
        self._spellings = definitions.ConceptWords(arrays["starts"], arrays["words"])
        self._descriptor = cache(self._read_descriptor)
        self._heading = lru_cache(_MOST_HEADINGS)(self._read_heading)

    def match(self, records: Sequence[Record]) -> Matched:
        return self._read(records).matched

    def passages(self, record: Record, thresholds: Array) -> Iterator[tuple[int, Passage]]:
        """Each concept that the record has, with where it has it. The passages have no label yet."""
        text, found, matched, places = self._read([record])
        counts = (matched.evidence > thresholds[matched.terms])[places].tolist()
        concepts, texts = self.vocabulary.concepts[matched.terms[places]].tolist(), found.texts
        begins, ends, shorts = text.tokens.begins, text.tokens.ends, np.full(len(texts), -1)
        definitions.short_forms(text, found, shorts)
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
        found, starts = lexicon.find(self._table, text), text.tokens.starts
        terms = found.terms[np.isin(found.firsts, starts) & np.isin(found.lasts + 1, starts)]
        return terms[self.vocabulary["origins"][terms] != Provenance.BORROWED]  # Paxlovid is not ritonavir

    def _read(self, records: Sequence[Record]) -> _Mentions:
        text, facts = fold([*chain.from_iterable(map(_texts, records))]), self.vocabulary.facts
        found = lexicon.find(self._table, text)
        lists = [
            [*chain.from_iterable(map(self._heading, each.mesh))] if each.mesh else () for each in records
        ]
        headings = np.fromiter(chain.from_iterable(lists), np.int32)
        owners = np.append(
            found.texts // cues.TEXTS, np.repeat(np.arange(len(records)), list(map(len, lists)))
        )
        weighed = senses.weigh(
            facts,
            owners << 32 | np.append(found.terms, headings >> 2),
            cues.read(text, found, facts, self._spellings),
            headings & 3,
            np.diff(text.tokens.starts[:: cues.TEXTS]),
        )
        return _Mentions(text, found, *weighed)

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
        terms = lexicon.find(self._table, fold([uninverted(name)])).terms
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
