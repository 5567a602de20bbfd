"""How like a subject each document is: a tf-idf cosine in which words with one stem count as one."""

from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np

from engine.arrays import Array, gather_rows, offsets, row_of_each
from engine.index.compiled import between, kernel, places
from engine.index.index import Index
from engine.index.notation import IN_TITLE, KEYWORD
from engine.themes.growing.vectors import Vector

STEM = 6  # letters
PROMINENT = IN_TITLE | KEYWORD  # it counts as one more use
_STEM_SHARE = 0.55  # of what a word counts for. The rest is for its own form
_PIVOT = 0.38  # the share of the usual length in a document's, since a plain cosine favours short ones
_OVERLAP = 0.3  # of the documents with a rarer form of a word, those that have the commonest form too
_FOR_PROMINENT = 1.2  # in a seed, on top of that use
_FLATTER = 0.35  # the power of its idf that a seed's term loses: the rarest are details, and not its subject
_MOST_USES = 256
_USES = np.arange(_MOST_USES + 1)
# What so many uses are worth, as in BM25. Repeats tell more for a few typed words than for a whole text.
WORTH, WORTH_TO_WORDS = (_USES * (k1 + 1) / (_USES + k1) for k1 in (0.85, 2.8))
_LEAST_LINK = 0.08  # of a document's length. A lighter term links it to no other

_spaces: "WeakKeyDictionary[Index, Space]" = WeakKeyDictionary()


def space_of(index: Index) -> "Space":
    if index not in _spaces:
        _spaces[index] = Space(proxy(index))
    return _spaces[index]


class _WeightedPostings(NamedTuple):
    starts: Array
    ends: Array
    docs: Array
    counts: Array
    marks: Array


class Space:
    def __init__(self, index: Index) -> None:
        self._index, count = index, len(index.keys)
        heads, words = index.heads
        stems = heads >> np.uint64(8 * (8 - STEM))
        letters = stems.astype(">u8").view(np.uint8).reshape(-1, 8)[:, -STEM:]
        has_stem = ((letters >= ord("a")) & (letters <= ord("z"))).all(axis=1)
        self._stems, firsts = np.unique(stems[has_stem], return_index=True)
        self._words, self._starts = words[has_stem], np.append(firsts, has_stem.sum())
        self._stem_of = np.full(count, -1, np.int32)
        self._stem_of[self._words] = row_of_each(self._starts)

        frequency = index.frequency[self._words].astype(np.float64)
        total, most = (ufunc.reduceat(frequency, firsts) for ufunc in (np.add, np.maximum))
        holders = (total - _OVERLAP * (total - most)).clip(max=len(index))
        self._stem_weights = np.log((1 + len(index)) / (1 + holders)) + 1
        self._leaders, self._as_stem = np.arange(count, dtype=np.int32), index.rarity.copy()
        self._leaders[self._words] = self._words[self._starts[self._stem_of[self._words]]]
        self._as_stem[self._words] = self._stem_weights[self._stem_of[self._words]]
        usual = index.lengths[index.live].mean() if index.live.any() else 1
        self._scales = index.live / ((1 - _PIVOT) * index.lengths.astype(np.float64) + _PIVOT * usual + 1e-9)

    def of_documents(self, docs: Array, shares: Array | None = None) -> Vector:
        """Their centroid."""
        index, (starts, terms, counts, marks) = self._index, rows_of(self._index, docs)
        rows, is_prominent = row_of_each(starts), marks & PROMINENT > 0
        values = WORTH[counts.astype(np.int64) + is_prominent] * np.where(is_prominent, _FOR_PROMINENT, 1)
        values *= index.rarity[terms] * index.idf[terms] ** -_FLATTER
        scales = (1 if shares is None else shares) / np.sqrt(np.bincount(rows, values**2, len(docs)) + 1e-18)
        return Vector(terms, values * scales[rows]).summed()

    def family(self, terms: Array) -> Array:
        """These terms, and the other words that have their stems."""
        stems = self._stem_of[terms]
        return np.union1d(terms, gather_rows(self._starts, self._words, stems[stems >= 0])[1])

    def closeness(self, vector: Vector, worth: Array, pooling: float = 1) -> Array:
        """Of every document, by position. With less `pooling`, a word's other forms count for less."""
        index, own_weights = self._index, self._index.rarity[vector.terms]
        stems, shares = self._stem_of[vector.terms], vector.values / own_weights.clip(1e-9)
        is_pooled = self._is_pooled(stems) & (own_weights > 0)
        pooled, at = np.unique(stems[is_pooled], return_inverse=True)
        pooled_values = np.bincount(at, shares[is_pooled], len(pooled)) * self._stem_weights[pooled] ** 2
        starts, words = gather_rows(self._starts, self._words, pooled)

        own_values = vector.values * own_weights * (1 - is_pooled * pooling * _STEM_SHARE)
        values = np.append(own_values, pooling * _STEM_SHARE * pooled_values)
        starts = np.append(np.arange(len(vector.terms)), len(vector.terms) + starts)
        terms = np.append(vector.terms, words).astype(np.int64)
        postings = _WeightedPostings(
            index.term_starts, index.term_ends, index.term_docs, index.term_counts, index.term_marks
        )
        sums, uses = np.zeros(len(index)), np.zeros(len(index), np.uint16)
        _add_up(postings, (starts, terms, values), worth, uses, sums)
        sums *= self._scales
        return sums

    def cosines(self, docs: Array) -> Array:
        """Of each of these documents with each other one. Their lightest terms are left out, for speed."""
        index = self._index
        rows = index.doc_starts, index.doc_terms, index.doc_counts, index.doc_marks
        room = int((index.doc_starts[docs + 1] - index.doc_starts[docs]).sum())
        found = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32)
        weights = index.rarity, self._leaders, self._as_stem
        count = _heavy_stems(rows, docs.astype(np.int64), weights, WORTH, found)
        stems, holders, values = (each[:count] for each in found)
        order = np.argsort(stems.astype(np.int64) * len(docs) + holders)
        cosines = np.zeros((len(docs), len(docs)), np.float32)
        _add_products(stems[order], holders[order].view(np.uint32), values[order], cosines)
        return cosines + cosines.T

    def _is_pooled(self, stems: Array) -> Array:
        return (stems >= 0) & (self._starts[stems + 1] - self._starts[stems] > 1)


def rows_of(index: Index, docs: Array) -> tuple[Array, Array, Array, Array]:
    """Where each of these documents starts, and then their terms, counts and marks, end to end."""
    docs = np.asarray(docs, np.int64)
    lengths = index.doc_starts[docs + 1] - index.doc_starts[docs]
    starts = offsets(lengths)
    at = np.repeat(index.doc_starts[docs] - starts[:-1], lengths) + np.arange(starts[-1])
    return starts, index.doc_terms[at].astype(np.int64), index.doc_counts[at], index.doc_marks[at]


@kernel
def _add_up(
    postings: _WeightedPostings, groups: tuple[Array, Array, Array], worth: Array, uses: Array, sums: Array
) -> None:
    """Add to each document's sum, for each group of terms, its value times the worth of their uses there."""
    starts, terms, values = groups
    docs, counts, marks = postings.docs, postings.counts, postings.marks
    for group in range(len(values)):
        value, members = values[group], terms[starts[group] : starts[group + 1]]
        if len(members) == 1:
            for at in between(postings.starts, postings.ends, members[0]):
                sums[docs[at]] += value * worth[counts[at] + (marks[at] & PROMINENT > 0)]
            continue
        for term in members:
            for at in between(postings.starts, postings.ends, term):
                uses[docs[at]] = min(uses[docs[at]] + counts[at] + (marks[at] & PROMINENT > 0), _MOST_USES)
        for term in members:
            for at in between(postings.starts, postings.ends, term):
                sums[docs[at]] += value * worth[uses[docs[at]]]
                uses[docs[at]] = 0


@kernel
def _heavy_stems(
    rows: tuple[Array, Array, Array, Array],
    docs: Array,
    weights: tuple[Array, Array, Array],
    worth: Array,
    found: tuple[Array, Array, Array],
) -> int:
    """List the stem, the document's place and the weight of each term that is heavy enough to link it."""
    (starts, terms, counts, marks), (rarity, leaders, as_stem), (stems, holders, values) = (
        rows,
        weights,
        found,
    )
    count = 0
    for row in range(len(docs)):
        squared = 0.0
        for at in places(starts, docs[row]):
            squared += (worth[counts[at] + (marks[at] & PROMINENT > 0)] * rarity[terms[at]]) ** 2
        scale = 1 / np.sqrt(squared + 1e-18)
        for at in places(starts, docs[row]):
            term, share = terms[at], worth[counts[at] + (marks[at] & PROMINENT > 0)] * scale
            stems[count], holders[count], values[count] = leaders[term], row, share * as_stem[term]
            count += share * rarity[term] > _LEAST_LINK
    return count


@kernel
def _add_products(stems: Array, holders: Array, values: Array, cosines: Array) -> None:
    """To each document's cosines with those before it. The lists ascend by stem, and then by document."""
    first = 0
    for at in range(len(stems)):
        if stems[at] != stems[first]:
            first = at
        row, value = cosines[holders[at]], values[at]
        for other in range(np.uint64(first), np.uint64(at)):
            row[holders[other]] += value * values[other]
        row[holders[at]] = 0
