"""The concepts that records have, through their text, their MeSH, their keywords or a field."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers, gather_rows, offsets
from engine.labels.abbreviations import defined_after, uses
from engine.labels.forms import uninverted
from engine.labels.mentions import Reader
from engine.labels.model import Passage, Use
from engine.records import Record

# Ovid writes the two-letter codes.
_QUALIFIERS = {
    Use.THERAPY: re.compile(r"\b(therapeutic use|drug therapy|tu|dt)\b"),
    Use.ADVERSE: re.compile(r"\b(adverse effects|poisoning|toxicity|chemically induced|ae|po|to|ci)\b"),
}
_TEXTS = ("title", "abstract")


class Pairs(NamedTuple):
    """Distinct pairs of record and concept, in the order of the records."""

    numbers: Numbers
    concepts: Array
    uses: Array

    @classmethod
    def joined(cls, parts: Iterable["Pairs"]) -> "Pairs":
        nothing = (np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.uint8))
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    @classmethod
    def distinct(cls, numbers: Numbers, concepts: Array, uses: Array | int = 0) -> "Pairs":
        keys = np.sort(numbers.astype(np.int64) << 32 | concepts << 2 | uses)
        firsts = np.flatnonzero(np.diff(keys >> 2, prepend=-1))
        uses = np.bitwise_or.reduceat((keys & 3).astype(np.uint8), firsts)
        return cls((keys[firsts] >> 32).astype(np.int32), keys[firsts].astype(np.int32) >> 2, uses)


class _Numbered(dict[str, int]):
    def __init__(self, number: Callable[[str], int]) -> None:
        self._number = number

    def __missing__(self, text: str) -> int:
        self[text] = number = self._number(text)
        return number

    def of_each(self, numbers: Numbers, lists: Sequence[Sequence[str]]) -> tuple[Numbers, Array]:
        """For every item of every record's list, the record and the item's number."""
        owners = np.repeat(numbers, list(map(len, lists)))
        return owners, np.fromiter(map(self.__getitem__, chain.from_iterable(lists)), np.int32, len(owners))


class FieldMatcher:
    """The values of one field as concepts. "Smith, J. A." and "SMITH JA" are one."""

    def __init__(self, field: str) -> None:
        self.names: list[str] = []
        self._field = field
        self._folded: dict[str, int] = {}
        self._concepts = _Numbered(self._concept)

    def match(self, numbers: Numbers, records: Sequence[Record]) -> Pairs:
        values = list(map(attrgetter(self._field), records))
        owners, concepts = self._concepts.of_each(
            numbers, [*zip(values)] if self._field == "journal" else values
        )
        return Pairs.distinct(owners[concepts >= 0], concepts[concepts >= 0])

    def _concept(self, value: str) -> int:
        if not (folded := field_key(value)):
            return -1
        concept = self._folded.setdefault(folded, len(self.names))
        if concept == len(self.names):
            self.names.append(value)
        elif value > self.names[concept]:  # whatever the order of the records, and "Lancet" over "LANCET"
            self.names[concept] = value
        return concept


def field_key(value: str) -> str:
    return value.casefold().replace(" ", "").replace(".", "").replace(",", "")


class ConceptMatcher:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._subjects = _Numbered(self._subject)  # a heading or keyword: its row, and its `Use` in two bits
        self._rows: dict[str, int] = {}
        self._unread: list[str] = []
        self._row_starts, self._row_concepts = np.zeros(1, np.int64), np.zeros(0, np.int32)

    @property
    def names(self) -> list[str]:
        return self._reader.names

    def match(self, numbers: Numbers, records: Sequence[Record]) -> Pairs:
        mentions = self._reader.read([*chain.from_iterable(map(attrgetter(*_TEXTS), records))], len(_TEXTS))
        lists = [
            record.mesh + record.subject_keywords if record.keywords else record.mesh for record in records
        ]
        owners, subjects = self._subjects.of_each(numbers, lists)
        places, concepts = self._concepts_of(subjects)
        found = (
            np.concatenate((numbers[mentions.texts // len(_TEXTS)], owners[places])),
            np.concatenate((mentions.concepts, concepts)),
            np.concatenate((np.zeros(len(mentions.texts), np.int32), subjects[places] & 3)),
        )
        places, concepts = self._reader.with_implied(found[1])
        return Pairs.distinct(found[0][places], concepts, found[2][places])

    def passages(self, record: Record) -> Iterator[tuple[int, Passage]]:
        """Each concept that the record has, with where it has it."""
        texts = [getattr(record, field) for field in _TEXTS]
        spans = []
        mentions = self._reader.read(texts, len(texts))
        for text, begin, end, concept in zip(*(column.tolist() for column in mentions), strict=True):
            spans.append((concept, _TEXTS[text], 0, begin, end))
            if short := defined_after(texts[text], begin, end):
                for field, whole in zip(_TEXTS, texts, strict=True):
                    spans += [(concept, field, 0, *span) for span in uses(short, whole)]
        for field, subjects in (("mesh", record.mesh), ("keywords", record.subject_keywords)):
            places, concepts = self._concepts_of(
                np.array([self._subjects[text] for text in subjects], np.int32)
            )
            for subject, concept in zip(map(subjects.__getitem__, places), concepts.tolist(), strict=True):
                spans.append((concept, field, getattr(record, field).index(subject), 0, len(subject)))
        spans = list(dict.fromkeys(spans))
        places, concepts = self._reader.with_implied(np.array([span[0] for span in spans], np.int32))
        for place, concept in zip(places.tolist(), concepts.tolist(), strict=True):
            yield concept, Passage._make((*spans[place][1:], self.names[concept]))

    def _subject(self, text: str) -> int:
        heading, _, qualifiers = text.partition("/")
        use = _use(qualifiers)
        row = self._rows.get(heading)
        if row is None:
            row = self._rows[heading] = len(self._rows)
            self._unread.append(heading.strip("* "))
        return row << 2 | use

    def _concepts_of(self, subjects: Array) -> tuple[Array, Array]:
        """The concepts of these headings and keywords, each with the place of its subject."""
        if self._unread:
            self._read_subjects()
        starts, concepts = gather_rows(self._row_starts, self._row_concepts, subjects >> 2)
        return np.repeat(np.arange(len(subjects)), np.diff(starts)), concepts

    def _read_subjects(self) -> None:
        """A current heading is its concept. An old one, or an author's keyword, is read as text."""
        named = np.array([self._reader.headings.get(text.lower(), -1) for text in self._unread], np.int32)
        others = np.flatnonzero(named < 0)
        mentions = self._reader.read([uninverted(self._unread[row]) for row in others.tolist()])
        rows = np.concatenate((np.flatnonzero(named >= 0), others[mentions.texts]))
        concepts = np.concatenate((named[named >= 0], mentions.concepts))[np.argsort(rows, kind="stable")]
        ends = offsets(np.bincount(rows, minlength=len(named)))[1:] + self._row_starts[-1]
        self._row_starts = np.concatenate((self._row_starts, ends))
        self._row_concepts = np.concatenate((self._row_concepts, concepts))
        self._unread = []


@cache
def _use(qualifiers: str) -> int:
    return sum(use.value for use, pattern in _QUALIFIERS.items() if pattern.search(qualifiers.lower()))
