"""The matches of many segments as one index, written straight into arrays that may be files."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Numbers, gather_rows, offsets
from engine.index.compiled import between, in_parts, kernel, places
from engine.index.index import DAMPED, AnyGlossary, Index, Shares
from engine.index.matching import Matches
from engine.index.notation import ALONE, CLOSED, IN_TEXT, IN_TITLE, KEYWORD, KIND_SHIFT, OPENED, Kind
from engine.index.paper.glossary import PaperGlossary
from engine.index.stress import heading_stress
from engine.jobs import Job
from engine.parallel import in_threads
from engine.store.resident import stretches

# Makes a named array of zeros, of this length and type.
Allocate = Callable[[str, int, Any], Array]

# A term is boilerplate when this many records have it only in asides, and they are this share of its records.
_ASIDE_RECORDS, _ASIDE_SHARE = 5, 0.7
_BROKEN_UP = 0.3  # of the uses of terms, that end a run of words. In English prose, over half do
_COUNTED_MARKS = np.array([IN_TITLE, KEYWORD, ALONE, CLOSED, OPENED, IN_TEXT], np.uint8)
_POSTINGS_SORTED_AT_ONCE = 1 << 18
_ROWS_SORTED_AT_ONCE = 1 << 16  # a row's number must fit beside a term, a count and marks in 64 bits


class Part(NamedTuple):
    """A segment's share of an index."""

    matches: Callable[[], Matches]
    rows: Array  # those of its records that are indexed
    positions: Array  # where they go

    def within(self, positions: range) -> "Part":
        kept = (self.positions >= positions.start) & (self.positions < positions.stop)
        return Part(self.matches, self.rows[kept], self.positions[kept])


class Postings(NamedTuple):
    starts: Array
    ends: Array
    items: Array  # the terms of a document, or the documents of a term
    counts: Array
    marks: Array


def in_memory(_name: str, length: int, kind: Any) -> Array:
    return np.zeros(length, kind)


def merge(
    parts: Sequence[Part],
    numbers: Numbers,
    traits: Array,
    glossary: AnyGlossary,
    job: Job,
    threads: int = 1,
    allocate: Allocate = in_memory,
    room: float = 0,
) -> Index:
    """`room` is the share by which the postings, and those of each term, can grow in place."""
    frequency = np.zeros(glossary.size, np.int32)
    for rows, counts in in_threads(frequencies, parts, threads):
        frequency[rows] += counts
    kept = np.flatnonzero(frequency > 1)
    kept = kept[np.argsort(-frequency[kept], kind="stable")]
    term_of = np.full(len(frequency) + 1, -1, np.int32)
    term_of[kept], frequency = np.arange(len(kept)), frequency[kept]

    lengths = np.zeros(len(numbers), np.int64)
    _each(partial(measure_rows, term_of=term_of, lengths=lengths), parts, job, threads)
    starts = offsets(lengths)
    by_doc = _allocated(allocate, "doc", "terms", starts, starts[1:], int(starts[-1] * (1 + room)))
    for docs in stretches(starts):
        within = (part.within(docs) for part in parts)
        _each(partial(write_rows, term_of=term_of, by_doc=by_doc), within, job, threads)

    starts = offsets(frequency + np.ceil(frequency * room).astype(np.int64))
    by_term = _allocated(allocate, "term", "docs", starts, starts[:-1].copy(), int(starts[-1] * (1 + room)))
    for terms in stretches(starts):
        shares = _shared_out(terms, frequency, threads)
        _each(lambda some: transpose(by_doc, by_term, 0, *some), shares, job, threads)

    keys = glossary.keys(kept)
    index = Index(
        numbers.astype(np.int32),
        traits,
        np.ones(len(numbers), bool),
        np.zeros(len(numbers), np.float32),
        by_doc.starts,
        *by_doc[2:],
        *by_term,
        keys,
        np.argsort(keys),
        *_where_runs_tell(shares_of(by_term, keys, glossary, threads), frequency),
        glossary,
    )
    squares = index.rarity**2
    in_parts(lambda docs: measure_lengths(index, squares, docs), len(index), threads)
    return index


def frequencies(part: Part) -> tuple[Array, Array]:
    """Rows of the glossary, and how many of the part's records have each."""
    matches = part.matches()
    frequency = matches.frequency
    if not np.array_equal(part.rows, np.arange(len(matches.starts) - 1)):
        frequency = np.bincount(
            gather_rows(matches.starts, matches.concepts, part.rows)[1], minlength=len(frequency)
        )
    used = np.flatnonzero((frequency > 0) & (matches.rows >= 0))
    return matches.rows[used], frequency[used]


def measure_rows(part: Part, term_of: Array, lengths: Array) -> None:
    matches = part.matches()
    _count_terms(matches, part.rows, part.positions, term_of[matches.rows], lengths)


def write_rows(part: Part, term_of: Array, by_doc: Postings) -> None:
    """Each of the part's records, with its terms ascending."""
    matches = part.matches()
    terms, lengths = term_of[matches.rows], by_doc.ends[part.positions] - by_doc.starts[part.positions]
    sorts = np.cumsum(lengths + _POSTINGS_SORTED_AT_ONCE // _ROWS_SORTED_AT_ONCE) // _POSTINGS_SORTED_AT_ONCE
    for some in np.split(np.arange(len(lengths)), np.flatnonzero(np.diff(sorts)) + 1):
        packed = np.empty(lengths[some].sum() + 1, np.uint64)
        _pack(matches, part.rows[some], terms, packed)
        packed[:-1].sort()
        _unpack(packed, part.positions[some], by_doc)


def shares_of(by_term: Postings, keys: Array, glossary: AnyGlossary, threads: int = 1) -> Shares:
    if isinstance(glossary, PaperGlossary):
        rows, whole = np.searchsorted(glossary.term_keys, keys), np.ones(len(keys), np.float16)
        return Shares(glossary.boilerplate[rows], glossary.stress[rows], whole, whole, whole, whole)
    tallies = np.zeros((len(keys), len(_COUNTED_MARKS) + 1), np.int32)
    in_parts(
        lambda terms: _tally(by_term, _COUNTED_MARKS, tallies, terms.start, terms.stop), len(keys), threads
    )
    titled, as_keyword, alone, closed, opened, in_text, repeated = tallies.T
    frequency = by_term.ends - by_term.starts[: len(keys)]
    # Authors repeat their subject and put it in the title. "Significantly" and "think" get neither.
    stress = np.maximum(repeated, titled) / frequency
    headings = np.flatnonzero(keys >> KIND_SHIFT == Kind.HEADING)
    stress[headings] = heading_stress(
        glossary.texts(keys[headings]), frequency[headings], as_keyword[headings]
    )
    in_titles = titled / frequency
    in_titles[headings] = stress[headings] / 2  # a star counts as half
    boilerplate = frequency - in_text >= np.maximum(_ASIDE_RECORDS, _ASIDE_SHARE * frequency)
    shares = (stress, in_titles, closed / frequency, opened / frequency, alone / frequency)
    return Shares(boilerplate, *(share.astype(np.float16) for share in shares))


def _where_runs_tell(shares: Shares, frequency: Array) -> Shares:
    """In text with no stop words or punctuation that we know, hardly a word ends a run. Each then may."""
    if shares.closed.astype(float) @ frequency >= _BROKEN_UP * frequency.sum():
        return shares
    return shares._replace(closed=np.ones_like(shares.closed), opened=np.ones_like(shares.opened))


def measure_lengths(index: Index, squared_rarity: Array, docs: range) -> None:
    rows = index.doc_starts, index.doc_terms, index.doc_counts
    _measure_lengths(rows, squared_rarity, DAMPED**2, index.lengths, docs.start, docs.stop)


def _shared_out(terms: range, frequency: Array, threads: int) -> Iterable[tuple[int, int]]:
    """The bounds of the terms that each thread has to itself. Rare terms cost more for each posting."""
    cost = np.cumsum(frequency[terms.start : terms.stop] * np.log2(np.arange(terms.start, terms.stop) + 64.0))
    bounds = terms.start + np.searchsorted(cost, np.linspace(0, cost[-1:].sum(), threads + 1)[1:-1])
    return pairwise([terms.start, *bounds.tolist(), terms.stop])


def _allocated(
    allocate: Allocate, side: str, items: str, starts: Array, ends: Array, length: int
) -> Postings:
    kinds = {items: np.uint32, "counts": np.uint8, "marks": np.uint8}
    return Postings(starts, ends, *(allocate(f"{side}_{name}", length, kind) for name, kind in kinds.items()))


def _each(work: Callable[[Any], None], tasks: Iterable[Any], job: Job, threads: int) -> None:
    for _ in in_threads(work, tasks, threads):
        job.check()


@kernel
def _count_terms(matches: Matches, rows: Array, positions: Array, terms: Array, lengths: Array) -> None:
    for place in range(len(rows)):
        length = 0
        for at in places(matches.starts, rows[place]):
            length += terms[matches.concepts[at]] >= 0
        lengths[positions[place]] = length


@kernel
def _pack(matches: Matches, rows: Array, terms: Array, packed: Array) -> None:
    count = np.int64(0)
    for place in range(len(rows)):
        for at in places(matches.starts, rows[place]):
            term = np.int64(terms[matches.concepts[at]])
            packed[count] = (place << 32 | term) << 16 | np.int64(matches.counts[at]) << 8 | matches.marks[at]
            count += term >= 0


@kernel
def _unpack(packed: Array, positions: Array, by_doc: Postings) -> None:
    count = 0
    for position in positions:
        for at in between(by_doc.starts, by_doc.ends, position):
            posting = np.int64(packed[count])
            by_doc.items[at], by_doc.counts[at], by_doc.marks[at] = posting >> 16, posting >> 8, posting
            count += 1


@kernel
def transpose(by_doc: Postings, by_term: Postings, first_doc: int, first: int, last: int) -> None:
    """Append the postings of the terms from `first` to before `last`."""
    for doc in range(len(by_doc.ends)):
        for at in between(by_doc.starts, by_doc.ends, doc):
            term = by_doc.items[at]
            if term >= last:
                break
            if term >= first:
                end = np.uint64(by_term.ends[term])
                by_term.items[end], by_term.counts[end] = first_doc + doc, by_doc.counts[at]
                by_term.marks[end] = by_doc.marks[at]
                by_term.ends[term] += 1


@kernel
def _tally(by_term: Postings, counted: Array, tallies: Array, first: int, last: int) -> None:
    """Per term, the postings with each of the counted marks, and then those with more than one use."""
    for term in range(first, last):
        for column in range(len(counted)):
            total, mark = 0, counted[column]
            for at in between(by_term.starts, by_term.ends, term):
                total += by_term.marks[at] & mark > 0
            tallies[term, column] = total
        total = 0
        for at in between(by_term.starts, by_term.ends, term):
            total += by_term.counts[at] > 1
        tallies[term, len(counted)] = total


@kernel
def _measure_lengths(
    rows: tuple[Array, Array, Array], of_term: Array, of_count: Array, lengths: Array, first: int, last: int
) -> None:
    starts, terms, counts = rows
    for doc in range(first, last):
        total = 0.0
        for at in places(starts, doc):
            total += of_term[terms[at]] * of_count[counts[at]]
        lengths[doc] = np.sqrt(total)
