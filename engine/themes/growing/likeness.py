"""How like a subject each document is: a tf-idf cosine in which words with one stem count as one."""

from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np
from scipy import sparse

from engine.arrays import Array, gather_rows, offsets, row_of_each
from engine.index.compiled import between, kernel
from engine.index.index import Index
from engine.index.notation import IN_TITLE, KEYWORD
from engine.themes.growing.vectors import Vector

STEM = 6  # letters
PROMINENT = IN_TITLE | KEYWORD  # it counts as one more use
_OWN_FORM = 0.45  # what a word counts for, where its stem counts for the rest
_PIVOT = 0.38  # the share of the usual length in a document's, since a plain cosine favours short ones
_OVERLAP = 0.3  # of the documents with a rarer form of a word, those that have the commonest form too
_MOST_USES = 256
_USES = np.arange(_MOST_USES + 1)
# What so many uses are worth, as in BM25. Repeats tell more for a few typed words than for a whole text.
WORTH, WORTH_TO_WORDS = (_USES * (k1 + 1) / (_USES + k1) for k1 in (1.5, 2.8))
_TERMS_LINKED = 40  # of a document, on average, that link it to others

_spaces: "WeakKeyDictionary[Index, Space]" = WeakKeyDictionary()


def space_of(index: Index) -> "Space":
    if index not in _spaces:
        _spaces[index] = Space(proxy(index))
    return _spaces[index]


class _Postings(NamedTuple):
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
        usual = index.lengths[index.live].mean() if index.live.any() else 1
        self._scales = index.live / ((1 - _PIVOT) * index.lengths.astype(np.float64) + _PIVOT * usual + 1e-9)

    def of_documents(self, docs: Array, shares: Array | None = None) -> Vector:
        """Their centroid."""
        starts, terms, values = self._rows(docs)
        rows = row_of_each(starts)
        values *= self._index.rarity[terms]
        scales = (1 if shares is None else shares) / np.sqrt(np.bincount(rows, values**2, len(docs)) + 1e-18)
        return Vector(terms, values * scales[rows]).summed()

    def family(self, terms: Array) -> Array:
        """These terms, and the other words that have their stems."""
        stems = self._stem_of[terms]
        return np.union1d(terms, gather_rows(self._starts, self._words, stems[stems >= 0])[1])

    def closeness(self, vector: Vector, worth: Array) -> Array:
        """Of every document, by position."""
        index, own_weights = self._index, self._index.rarity[vector.terms]
        stems, shares = self._stem_of[vector.terms], vector.values / own_weights.clip(1e-9)
        is_pooled = self._is_pooled(stems) & (own_weights > 0)
        pooled, places = np.unique(stems[is_pooled], return_inverse=True)
        pooled_values = np.bincount(places, shares[is_pooled], len(pooled)) * self._stem_weights[pooled] ** 2
        starts, words = gather_rows(self._starts, self._words, pooled)

        own_values = vector.values * own_weights * np.where(is_pooled, _OWN_FORM, 1)
        values = np.append(own_values, (1 - _OWN_FORM) * pooled_values)
        starts = np.append(np.arange(len(vector.terms)), len(vector.terms) + starts)
        terms = np.append(vector.terms, words).astype(np.int64)
        postings = _Postings(
            index.term_starts, index.term_ends, index.term_docs, index.term_counts, index.term_marks
        )
        sums, uses = np.zeros(len(index)), np.zeros(len(index), np.uint16)
        _add_up(postings, (starts, terms, values), worth, uses, sums)
        sums *= self._scales
        return sums

    def cosines(self, docs: Array) -> Array:
        """Of each of these documents with each other one. Their lightest terms are left out, for speed."""
        starts, terms, values = self._rows(docs)
        rows, stems = row_of_each(starts), self._stem_of[terms]
        is_pooled = self._is_pooled(stems)
        values *= self._index.rarity[terms]
        values[is_pooled] *= self._stem_weights[stems[is_pooled]] / self._index.rarity[terms[is_pooled]].clip(
            1e-9
        )
        terms[is_pooled] = self._words[self._starts[stems[is_pooled]]]
        values /= np.sqrt(np.bincount(rows, values**2, len(docs)) + 1e-18)[rows]
        most = _TERMS_LINKED * len(docs)
        kept = values >= (np.partition(values, -most)[-most] if len(values) > most else 0)
        used, columns = np.unique(terms[kept], return_inverse=True)
        parts = (
            values[kept].astype(np.float32),
            columns,
            offsets(np.bincount(rows[kept], minlength=len(docs))),
        )
        vectors = sparse.csr_array(parts, shape=(len(docs), len(used)))
        cosines = (vectors @ vectors.T).toarray()
        np.fill_diagonal(cosines, 0)
        return cosines

    def _is_pooled(self, stems: Array) -> Array:
        return (stems >= 0) & (self._starts[stems + 1] - self._starts[stems] > 1)

    def _rows(self, docs: Array) -> tuple[Array, Array, Array]:
        starts, terms, counts, marks = rows_of(self._index, docs)
        return starts, terms, WORTH[counts.astype(np.int64) + (marks & PROMINENT > 0)]


def rows_of(index: Index, docs: Array) -> tuple[Array, Array, Array, Array]:
    """Where each of these documents starts, and then their terms, counts and marks, end to end."""
    docs = np.asarray(docs, np.int64)
    lengths = index.doc_starts[docs + 1] - index.doc_starts[docs]
    starts = offsets(lengths)
    places = np.repeat(index.doc_starts[docs] - starts[:-1], lengths) + np.arange(starts[-1])
    return starts, index.doc_terms[places].astype(np.int64), index.doc_counts[places], index.doc_marks[places]


@kernel
def _add_up(
    postings: _Postings, groups: tuple[Array, Array, Array], worth: Array, uses: Array, sums: Array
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
