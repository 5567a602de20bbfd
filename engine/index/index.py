"""The relation R between terms and documents, as a few flat arrays."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array, Numbers, gather_rows, offsets
from engine.index.notation import SUFFIXES, Kind, split
from engine.lazy import cached_property

if TYPE_CHECKING:
    from scipy import sparse

VERSION = 3  # raise it when the same records would give another index
WORD_BITS = 30
WORD_MASK = (1 << WORD_BITS) - 1
TITLED = int(Kind.TITLE_WORD) << 2 * WORD_BITS  # added to a key, it gives the same term in a title
DAMPED = np.log(np.arange(256, dtype=np.float32).clip(1)) + 1  # what a term's count is worth to a cosine
# A phrase mostly repeats what its two words said, and a title says what a record is about.
_WORTH_OF_KIND = np.array([1, 0.3, 1.3, 0.35, 1], np.float32)


def term_key(kind: int | Array, first: int | Array, second: int | Array = 0) -> int | Array:
    """A term as one integer: its kind and the numbers of its one or two words."""
    return (kind << WORD_BITS | first) << WORD_BITS | second


def term_text(key: int, word: Callable[[int], str]) -> str:
    """A key in the paper's notation."""
    kind, text = key >> 2 * WORD_BITS, word(key >> WORD_BITS & WORD_MASK)
    return f"{text} {word(key & WORD_MASK)}{SUFFIXES[kind]}" if kind & 1 else text + SUFFIXES[kind]


@dataclass(frozen=True, eq=False)
class Index:
    """Documents lie in the order of a hash of their content, and terms by frequency and then by text.

    Whatever breaks ties by position is therefore blind to the order in which records came.
    """

    numbers: Numbers  # the record at each position
    doc_starts: Array
    doc_terms: Array  # ascending within a document
    doc_counts: Array  # how often the document has the term; themes use presence only
    lengths: Array  # of each document's vector of damped counts times rarity
    term_starts: Array
    term_docs: Array  # ascending within a term
    term_counts: Array
    keys: Array
    key_order: Array
    boilerplate: Array  # per term: it is found in headings, copyright lines and the like
    stress: Array  # per term: the share of its documents that repeat it, have it in the title or star it
    word_starts: Array
    word_bytes: Array  # words and headings, sorted

    def __len__(self) -> int:
        return len(self.numbers)

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def frequency(self) -> Array:
        """n_t, the number of documents that hold each term."""
        return np.diff(self.term_starts).astype(np.int32)

    @cached_property
    def kinds(self) -> Array:
        return (self.keys >> 2 * WORD_BITS).astype(np.uint8)

    @cached_property
    def idf(self) -> Array:
        return (np.log((1 + len(self)) / (1 + self.frequency)) + 1).astype(np.float32)

    @cached_property
    def rarity(self) -> Array:
        """What each term is worth to closeness: its idf, by its kind. Boilerplate is worth nothing."""
        return self.idf * _WORTH_OF_KIND[self.kinds] * ~self.boilerplate

    def salience(self, terms: Array, shares: Array) -> Array:
        """How well each term would serve as the name of some documents, of which it has this share."""
        return (self.stress[terms] + np.float32(0.02)) ** 0.8 * self.idf[terms] * shares**0.7

    def in_titles(self, terms: Array) -> Array:
        """The share of each term's documents that have it in the title. A star counts as half."""
        distinct, places = np.unique(terms, return_inverse=True)
        plain, title = (self.find_keys(self.keys[distinct] & ~TITLED | bit) for bit in (0, TITLED))
        shares = self.frequency[title] * (title >= 0) / self.frequency[plain]
        return np.where(self.kinds[distinct] == Kind.HEADING, self.stress[distinct] / 2, shares)[places]

    def positions(self, numbers: Numbers) -> Array:
        """Where these records lie, in the order given. Records that are not indexed are left out."""
        numbers = np.asarray(numbers, np.int64)
        positions = self._position_of[numbers[(numbers >= 0) & (numbers < len(self._position_of))]]
        return positions[positions >= 0]

    def terms_of(self, position: int) -> Array:
        return self.doc_terms[self.doc_starts[position] : self.doc_starts[position + 1]]

    def documents_with(self, term: int) -> Array:
        return self.term_docs[self.term_starts[term] : self.term_starts[term + 1]]

    def count(self, positions: Array) -> tuple[Array, Array]:
        """The terms that these documents hold, ascending, and how many of the documents hold each."""
        counts = np.zeros(len(self.keys), np.int64) if len(positions) * 500 > len(self.keys) else None
        if counts is None:
            return np.unique(gather_rows(self.doc_starts, self.doc_terms, positions)[1], return_counts=True)
        for some in np.array_split(positions, len(positions) // 20_000 + 1):
            counts += np.bincount(
                gather_rows(self.doc_starts, self.doc_terms, some)[1], minlength=len(counts)
            )
        terms = np.flatnonzero(counts)
        return terms, counts[terms]

    def row_sums(self, values: Array, worth_of_count: Array | None = None) -> Array:
        """For each document, the sum of these per-term values over its terms."""
        sums = np.zeros(len(self))
        for first in range(0, len(self), 2000):
            starts = self.doc_starts[first : first + 2001]
            span = slice(starts[0], starts[-1])
            each = values.take(self.doc_terms[span])
            each = each if worth_of_count is None else each * worth_of_count.take(self.doc_counts[span])
            totals = np.add.reduceat(np.append(each, 0), starts[:-1] - starts[0])
            sums[first : first + 2000] = totals * (np.diff(starts) > 0)
        return sums

    def sums_over(self, terms: Array, values: Array, docs: Array | None = None) -> Array:
        """For each document, or each of `docs`, the sum of the values of those of these terms that it has."""
        starts, holders = gather_rows(self.term_starts, self.term_docs, terms)
        sums = np.bincount(holders, np.repeat(values, np.diff(starts)), len(self)).astype(
            np.float64, copy=False
        )
        return sums if docs is None else sums[docs]

    def texts(self, terms: Iterable[int] | Array) -> list[str]:
        return [term_text(key, self._word) for key in self.keys[np.asarray(terms, np.int64)].tolist()]

    def find(self, term: str) -> int:
        """The number of a term in the paper's notation, or -1."""
        text, kind = split(term)
        parts = text.split(" ", 1) if kind in (Kind.PHRASE, Kind.TITLE_PHRASE) else [text]
        words = [self._word_number(part) for part in parts]
        return -1 if -1 in words else int(self.find_keys(np.array([term_key(int(kind), *words)]))[0])

    def find_all(self, terms: Iterable[str]) -> Array:
        return np.fromiter(map(cache(self.find), terms), np.int64)

    def find_keys(self, keys: Array) -> Array:
        if not len(self.keys):
            return np.full(len(keys), -1)
        places = np.searchsorted(self.keys, keys, sorter=self.key_order)
        terms = self.key_order[np.minimum(places, len(self.keys) - 1)]
        return np.where(self.keys[terms] == keys, terms, -1)

    def matrix(self, first: int = 0, last: int | None = None) -> sparse.csr_array:
        """Documents × terms, holding counts: all documents, or those from `first` to before `last`."""
        from scipy import sparse

        starts = self.doc_starts[first : None if last is None else last + 1]
        span = slice(starts[0], starts[-1])
        parts = (
            self.doc_counts[span],
            self.doc_terms[span].view(np.int32),
            (starts - starts[0]).astype(np.int32),
        )
        return sparse.csr_array(parts, shape=(len(starts) - 1, len(self.keys)))

    def subset(self, positions: Array) -> Index:
        """Some of the documents as a collection of their own, with its own N and n_t."""
        positions = np.unique(positions)
        per_term = (self.keys, self.boilerplate, self.stress)
        return assemble(
            self.numbers[positions], self.matrix()[positions], *per_term, self.word_starts, self.word_bytes
        )

    @cached_property
    def _position_of(self) -> Array:
        positions = np.full(self.numbers.max(initial=-1) + 1, -1, np.int32)
        positions[self.numbers] = np.arange(len(self))
        return positions

    @cached_property
    def _words(self) -> tuple[memoryview, memoryview]:
        return self.word_starts.data, self.word_bytes.data

    def _word(self, number: int) -> str:
        starts, content = self._words
        return str(content[starts[number] : starts[number + 1]], "utf-8")

    def _word_number(self, word: str) -> int:
        known = range(len(self.word_starts) - 1)
        number = bisect_left(known, word, key=self._word)
        return number if number in known and self._word(number) == word else -1


def unit_tfidf(counts: sparse.csr_array, idf: Array) -> sparse.csr_array:
    vectors = type(counts)(
        (DAMPED[counts.data] * idf[counts.indices], counts.indices, counts.indptr), counts.shape
    )
    lengths = np.sqrt(vectors.power(2).sum(axis=1)).clip(1e-9)
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def assemble(
    numbers: Numbers,
    counts: sparse.csr_array,
    keys: Array,
    boilerplate: Array,
    stress: Array,
    word_starts: Array,
    word_bytes: Array,
) -> Index:
    """Number the terms and make their postings. A term in one document can join no theme, and is dropped."""
    frequency = np.zeros(len(keys), np.int32)
    np.add.at(frequency, counts.indices, np.int32(1))
    kept = np.flatnonzero(frequency > 1)
    kept = kept[np.argsort(keys[kept])]
    by_frequency = np.argsort(-frequency[kept], kind="stable")
    kept = kept[by_frequency]
    counts = counts[:, kept]
    counts.sort_indices()
    postings = counts.tocsc()
    index = Index(
        numbers=numbers.astype(np.int32),
        doc_starts=counts.indptr.astype(np.int64),
        doc_terms=counts.indices.astype(np.int32, copy=False).view(np.uint32),
        doc_counts=counts.data,
        lengths=np.zeros(len(numbers), np.float32),
        term_starts=offsets(frequency[kept]),
        term_docs=postings.indices.astype(np.int32, copy=False).view(np.uint32),
        term_counts=postings.data,
        keys=keys[kept],
        key_order=np.argsort(by_frequency),
        boilerplate=boilerplate[kept],
        stress=stress[kept],
        word_starts=word_starts,
        word_bytes=word_bytes,
    )
    index.lengths[:] = np.sqrt(index.row_sums(index.rarity**2, DAMPED**2))
    return index
