"""A segment: some records as a stream of words. It is made once, from those records alone."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, gather_rows, offsets
from engine.index.folding import exact_keys, keys_of, normalised
from engine.index.lines import Lines
from engine.index.notation import heading_terms, keyword_term
from engine.index.numbering import Numbering, firsts
from engine.index.reading import Definitions, Reader
from engine.index.record_facts import facts_of
from engine.index.stream import (
    CASE_UNSURE,
    HEADING,
    IN_KEYWORD,
    LETTER,
    PLAIN,
    SHORT_FORM,
    WORD,
    Spellings,
    Stream,
)
from engine.records import Heading, Record


class Segment(NamedTuple):
    hashes: Array  # per record, of its content
    traits: Array
    stream: Stream  # a text for each record: its title, abstract, keywords and headings
    definitions: Definitions

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Segment":
        text, definitions = Reader().read(records)
        subjects = _read_subjects(records)
        if len(subjects.words):
            owners = np.searchsorted(text.starts, definitions.begins, "right") - 1
            definitions = definitions._replace(begins=definitions.begins + subjects.starts[owners])
            text = _interleaved(text, subjects)
        return cls(*facts_of(records), text, definitions)

    @classmethod
    def joined(cls, parts: Sequence["Segment"]) -> "Segment":
        if len(parts) == 1:
            return parts[0]
        pool = SpellingPool()
        rows = [pool.add(part.stream.spellings) for part in parts]
        before = offsets(np.array([len(part.stream.words) for part in parts]))
        columns = []
        for (hashes, traits, stream, defined), row, shift in zip(parts, rows, before, strict=False):
            moved = defined._replace(begins=defined.begins + shift, shorts=row[defined.shorts])
            columns.append((hashes, traits, np.diff(stream.starts), row[stream.words], stream.flags, *moved))
        hashes, traits, lengths, words, flags, *definitions = map(np.concatenate, zip(*columns, strict=True))
        stream = Stream(offsets(lengths), words, flags, pool.spellings())
        return cls(hashes, traits, stream, Definitions(*definitions))

    def take(self, rows: Array) -> "Segment":
        """Some of the records, in this order."""
        old, defined = self.stream, self.definitions
        stream = old.spans(old.starts[rows], np.diff(old.starts)[rows])
        starts, kept = gather_rows(
            np.searchsorted(defined.begins, old.starts), np.arange(len(defined.begins)), rows
        )
        begins = defined.begins[kept] + np.repeat(stream.starts[:-1] - old.starts[rows], np.diff(starts))
        used = np.zeros(len(old.spellings.keys), bool)
        used[stream.words] = used[defined.shorts[kept]] = True
        new_rows = np.cumsum(used, dtype=np.int32) - 1
        stream = stream._replace(
            words=new_rows[stream.words], spellings=old.spellings.take(np.flatnonzero(used))
        )
        defined = Definitions(begins, defined.lengths[kept], new_rows[defined.shorts[kept]])
        return Segment(self.hashes[rows], self.traits[rows], stream, defined)


class SpellingPool:
    """The spellings of several segments, each once."""

    def __init__(self) -> None:
        self._numbering = Numbering()
        self._parts: list[Spellings] = []

    def __len__(self) -> int:
        return len(self._numbering.keys)

    def add(self, spellings: Spellings) -> Array:
        """Their rows in the pool."""
        known = len(self)
        rows = self._numbering.number(spellings.exact)
        self._parts.append(spellings.take(firsts(rows, known)))
        return rows

    def spellings(self) -> Spellings:
        return Spellings.joined(self._parts)


def _read_subjects(records: Sequence[Record]) -> Stream:
    """Headings. An author keyword or a starred descriptor comes again, as the concept that it may name."""
    rows: dict[tuple[str, bool], int] = {}

    @cache
    def of_heading(text: str) -> list[int]:
        terms = [rows.setdefault((term, True), len(rows)) for term in heading_terms(text)]
        if "*" in text:
            terms.append(~rows.setdefault((Heading.parse(text).descriptor, False), len(rows)))
        return terms

    @cache
    def of_keyword(text: str) -> list[int]:
        forms = (keyword_term(text), True), (normalised(text).strip("*! "), False)
        return [~rows.setdefault(form, len(rows)) for form in forms]

    marked: list[int] = []  # a keyword's rows have their bits inverted
    starts = [0]
    for record in records:
        for text in record.subject_keywords if record.keywords else ():
            marked += of_keyword(text)
        for text in record.mesh:
            marked += of_heading(text)
        starts.append(len(marked))
    texts, is_heading = [text for text, _ in rows], np.array([heading for _, heading in rows], bool)
    words = np.array(marked, np.int32)
    in_keyword = words < 0
    words[in_keyword] = ~words[in_keyword]
    flags = np.where(is_heading[words], WORD, LETTER) | np.where(in_keyword, IN_KEYWORD | CASE_UNSURE, 0)
    exact = exact_keys(texts)
    keys = exact.copy()
    keys[~is_heading] = keys_of([text for text, heading in rows if not heading])[0]
    sorts = np.where(is_heading, HEADING, PLAIN).astype(np.uint8)
    sorts[[row for (text, heading), row in rows.items() if not heading and text[1:2].isupper()]] = SHORT_FORM
    spellings = Spellings(Lines.of(texts), exact + is_heading, keys, np.ones(len(rows), np.uint64), sorts)
    return Stream(np.array(starts), words, flags.astype(np.uint8), spellings)


def _interleaved(first: Stream, second: Stream) -> Stream:
    """Each text of the first, followed by its partner in the second."""
    lengths = np.column_stack((np.diff(first.starts), np.diff(second.starts))).ravel()
    is_second = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
    words, flags = np.empty(len(is_second), np.int32), np.empty(len(is_second), np.uint8)
    words[~is_second], words[is_second] = first.words, second.words + len(first.spellings.keys)
    flags[~is_second], flags[is_second] = first.flags, second.flags
    spellings = Spellings.joined([first.spellings, second.spellings])
    return Stream(first.starts + second.starts, words, flags, spellings)
