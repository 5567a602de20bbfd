"""The relation R between terms and documents, as a few flat arrays."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from engine.arrays import Array, Numbers, gather_rows, offsets
from engine.index.glossary import Glossary, places_in
from engine.index.notation import KIND_SHIFT, Kind, split
from engine.index.packing import packed, unpacked
from engine.index.paper.glossary import PaperGlossary

if TYPE_CHECKING:
    from scipy import sparse

DAMPED = np.log(np.arange(256, dtype=np.float32).clip(1)) + 1  # what a term's count is worth to a cosine
_HEAD_BYTES = 8  # of a word, by which it is looked up


AnyGlossary: TypeAlias = Glossary | PaperGlossary


def glossary_from(arrays: Mapping[str, Array], prefix: str = "") -> AnyGlossary:
    if f"{prefix}term_keys" in arrays:
        return unpacked(PaperGlossary, arrays, prefix)
    return unpacked(Glossary, arrays, prefix)


class Shares(NamedTuple):
    """What the whole collection says of each term. `Index` describes them."""

    boilerplate: Array
    stress: Array
    titled: Array
    closed: Array
    opened: Array
    alone: Array

    def take(self, terms: Array) -> Shares:
        return Shares._make(share[terms] for share in self)


@dataclass(frozen=True, eq=False)
class Index:
    """Documents lie in the order of a hash of their content, and terms by frequency and then by key.

    Whatever breaks ties by position is therefore blind to the order in which records came. Only what has
    been added since the index was last merged lies out of that order, at the end.
    """

    numbers: Numbers  # the record at each position
    traits: Array  # see `notation`
    live: Array  # a record that has gone keeps its position until the next merge, but is in no postings
    lengths: Array  # of each document's vector of damped counts times rarity
    doc_starts: Array
    doc_terms: Array  # ascending within a document
    doc_counts: Array  # how often the document has the term; themes use presence only
    doc_marks: Array  # see `notation`
    term_starts: Array
    term_ends: Array  # a term may have room after its postings
    term_docs: Array  # ascending within a term
    term_counts: Array
    term_marks: Array
    keys: Array
    key_order: Array
    boilerplate: Array  # per term: it is found in headings, copyright lines and the like
    stress: Array  # the share of its documents that repeat it, have it in the title or star it
    titled: Array  # … that have it in the title
    closed: Array  # … in which it ends a run of words
    opened: Array  # … in which it starts one
    alone: Array  # … that have it outside any longer term
    glossary: AnyGlossary

    def __len__(self) -> int:
        return len(self.numbers)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Index:
        own = (arrays[field.name] for field in fields(cls)[:-1])
        return cls(*own, glossary_from(arrays, "glossary-"))  # type: ignore[call-arg, arg-type]

    def arrays(self) -> dict[str, Array]:
        own = {field.name: getattr(self, field.name) for field in fields(self)[:-1]}
        return own | packed(self.glossary, "glossary-")

    def trimmed(self) -> Index:
        """Without the room for more documents that a stored index has."""
        used = slice(self.doc_starts[-1])
        return replace(
            self,
            doc_terms=self.doc_terms[used],
            doc_counts=self.doc_counts[used],
            doc_marks=self.doc_marks[used],
        )

    @property
    def is_paper(self) -> bool:
        """Whether it has the paper's terms rather than concepts."""
        return self.glossary.is_paper

    @property
    def shares(self) -> Shares:
        return Shares(*(getattr(self, name) for name in Shares._fields))

    @cached_property
    def frequency(self) -> Array:
        """n_t, the number of documents that hold each term."""
        return (self.term_ends - self.term_starts[:-1]).astype(np.int32)

    @cached_property
    def kinds(self) -> Array:
        return (self.keys >> KIND_SHIFT).astype(np.uint8)

    @cached_property
    def words(self) -> Array:
        """`words_of` every term."""
        return self.glossary.word_ids(self.keys)

    @cached_property
    def idf(self) -> Array:
        return (np.log((1 + len(self)) / (1 + self.frequency)) + 1).astype(np.float32)

    @cached_property
    def rarity(self) -> Array:
        """What each term is worth to closeness: its idf, by its kind. Boilerplate is worth nothing."""
        return self.idf * self.glossary.worth(self.keys) * ~self.boilerplate

    def positions(self, numbers: Numbers) -> Array:
        """Where these records lie, in the order given. Records that are not indexed are left out."""
        numbers = np.asarray(numbers, np.int64)
        positions = self._position_of[numbers[(numbers >= 0) & (numbers < len(self._position_of))]]
        return positions[positions >= 0]

    def terms_of(self, position: int) -> Array:
        return self.doc_terms[self.doc_starts[position] : self.doc_starts[position + 1]]

    def documents_with(self, term: int) -> Array:
        return self.term_docs[self.term_starts[term] : self.term_ends[term]]

    def postings(self, terms: Array) -> tuple[Array, Array, Array, Array]:
        """Where each of these terms starts, and then their documents, counts and marks, end to end."""
        starts, places = self._places_of(terms)
        return starts, self.term_docs[places], self.term_counts[places], self.term_marks[places]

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
        starts, places = self._places_of(terms)
        holders = self.term_docs[places]
        sums = np.bincount(holders, np.repeat(values, np.diff(starts)), len(self)).astype(
            np.float64, copy=False
        )
        return sums if docs is None else sums[docs]

    def texts(self, terms: Iterable[int] | Array) -> list[str]:
        """As terms are stored: "type 2 diabetes!!c", "pneumocystis!!t", "pentamidine!adverse effects"."""
        return self.glossary.texts(self.keys[np.asarray(terms, np.int64)])

    def written(self, terms: Iterable[int] | Array) -> list[str]:
        """As the records most often write them."""
        return [split(text)[0] for text in self.texts(terms)]

    def abbreviations(self, terms: Iterable[int] | Array) -> list[str]:
        """The short form of each term, its long form if it is the short one, or nothing."""
        return self.glossary.other_names(self.keys[np.asarray(terms, np.int64)])

    def words_of(self, terms: Iterable[int] | Array) -> Array:
        """A row for each term, with an id for each of its words and then zeros."""
        return self.glossary.word_ids(self.keys[np.asarray(terms, np.int64)])

    def words_starting(self, prefixes: Iterable[str]) -> Array:
        """The single words that start with any of these, ascending. Only eight bytes are compared."""
        heads, words = self.heads
        starts = [prefix.lower().encode(errors="replace")[:_HEAD_BYTES] for prefix in prefixes]
        lowest, highest = (
            np.frombuffer(b"".join(start.ljust(_HEAD_BYTES, pad) for start in starts), ">u8")
            for pad in (b"\0", b"\xff")
        )
        first, last = np.searchsorted(heads, lowest), np.searchsorted(heads, highest, "right")
        return np.unique(np.concatenate([words[:0], *(words[a:b] for a, b in zip(first, last, strict=True))]))

    def find(self, term: str) -> int:
        """The number of a term as `texts` writes it, or -1. A concept is found in any of its forms."""
        return int(self.find_all([term])[0])

    def find_all(self, terms: Iterable[str]) -> Array:
        terms = list(terms)
        found = self.find_keys(self.glossary.keys_of(terms))
        if len(lost := np.flatnonzero(found < 0)) and isinstance(self.glossary, Glossary):
            found[lost] = self.find_keys(self.glossary.keys_of([terms[at] for at in lost], other_names=True))
        return found

    def find_keys(self, keys: Array) -> Array:
        return places_in(self.keys, keys, self.key_order)

    def first(self, count: int) -> Index:
        """The first documents, with their own N and n_t. Nothing long is copied, and no term is dropped."""
        low, high = self.term_starts[:-1], self.term_ends
        while (low < high).any():  # a binary search of every term's postings
            middle = (low + high) // 2
            is_before = (low < high) & (self.term_docs.take(middle, mode="clip") < count)
            low, high = np.where(is_before, middle + 1, low), np.where(is_before, high, middle)
        per_document = {
            name: getattr(self, name)[:count] for name in ("numbers", "traits", "live", "lengths")
        }
        return replace(self, **per_document, doc_starts=self.doc_starts[: count + 1], term_ends=low).trimmed()

    def subset(self, positions: Array) -> Index:
        """Some of the documents as a collection of their own, with its own N and n_t."""
        from scipy import sparse

        positions = np.unique(positions)
        starts, terms = gather_rows(self.doc_starts, self.doc_terms, positions)
        counts, marks = (
            gather_rows(self.doc_starts, part, positions)[1] for part in (self.doc_counts, self.doc_marks)
        )
        parts = (marks.astype(np.uint16) << 8 | counts, terms.view(np.int32), starts.astype(np.int32))
        matrix = sparse.csr_array(parts, shape=(len(positions), len(self.keys)))
        return assemble(
            self.numbers[positions], self.traits[positions], matrix, self.keys, self.shares, self.glossary
        )

    def _places_of(self, terms: Array) -> tuple[Array, Array]:
        terms = np.asarray(terms, np.int64)
        lengths = self.frequency[terms]
        starts = offsets(lengths)
        return starts, np.repeat(self.term_starts[terms] - starts[:-1], lengths) + np.arange(starts[-1])

    @cached_property
    def _position_of(self) -> Array:
        positions = np.full(self.numbers.max(initial=-1) + 1, -1, np.int32)
        live = np.flatnonzero(self.live)
        positions[self.numbers[live]] = live
        return positions

    @cached_property
    def heads(self) -> tuple[Array, Array]:
        """The first bytes of the words as numbers, ascending, and whose they are."""
        words = np.flatnonzero(self.kinds == Kind.WORD)
        content, begins, ends = self.glossary.spans(self.keys[words])
        heads: Array = np.zeros(len(words), np.uint64)
        lower = np.frombuffer(bytes(range(256)).lower(), np.uint8)
        for place in range(_HEAD_BYTES if len(words) else 0):
            heads = heads << 8 | lower[content.take(begins + place, mode="clip")] * (begins + place < ends)
        order = np.argsort(heads)
        return heads[order], words[order]


def assemble(
    numbers: Numbers,
    traits: Array,
    counts: sparse.csr_array,
    keys: Array,
    shares: Shares,
    glossary: AnyGlossary,
) -> Index:
    """Number the terms and make their postings. A term in one document can join no theme, and is dropped.

    A count may have marks in its second byte.
    """
    frequency = np.zeros(len(keys), np.int32)
    np.add.at(frequency, counts.indices, np.int32(1))
    kept = np.flatnonzero(frequency > 1)
    kept = kept[np.argsort(keys[kept])]
    by_frequency = np.argsort(-frequency[kept], kind="stable")
    kept = kept[by_frequency]
    counts = counts[:, kept]
    counts.sort_indices()
    postings = counts.tocsc()
    term_starts = offsets(frequency[kept])

    def rows_of(matrix: sparse.csr_array | sparse.csc_array) -> tuple[Array, Array, Array]:
        items = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
        return items, matrix.data.astype(np.uint8, copy=False), (matrix.data >> np.uint8(8)).astype(np.uint8)

    index = Index(
        numbers.astype(np.int32),
        traits,
        np.ones(len(numbers), bool),
        np.zeros(len(numbers), np.float32),
        counts.indptr.astype(np.int64),
        *rows_of(counts),
        term_starts,
        term_starts[1:],
        *rows_of(postings),
        keys[kept],
        np.argsort(by_frequency),
        *shares.take(kept),
        glossary,
    )
    index.lengths[:] = np.sqrt(index.row_sums(index.rarity**2, DAMPED**2))
    return index
