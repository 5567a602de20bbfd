"""Documents scored against weighted terms: by presence (equation 3.13), or by closeness (a cosine)."""

from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Array
from engine.index.compiled import between, in_parts, kernel, places
from engine.index.index import DAMPED, Index
from engine.index.sets import Sets

_ROOM = 200_000


class Queries(NamedTuple):
    starts: Array
    terms: Array
    values: Array


class _Postings(NamedTuple):
    starts: Array
    ends: Array
    docs: Array
    counts: Array
    worth: Array  # of each count
    scale: Array  # of each document


_postings: WeakKeyDictionary[Index, _Postings] = WeakKeyDictionary()


def scores_above(index: Index, queries: Queries, floors: Array, threads: int = 1) -> Sets:
    """For each query, the documents in which the values of the terms present add up to over its floor."""
    postings = _by_count(index)._replace(worth=np.ones(len(DAMPED)), scale=_ones(len(index)))
    return _search(postings, queries, floors, threads)


def closeness_above(index: Index, queries: Queries, floor: float, threads: int = 1) -> Sets:
    """For each query, a vector of length one, the documents whose tf-idf cosine with it is over the floor."""
    weighted = queries._replace(values=queries.values * index.rarity[queries.terms])
    floors = np.full(len(queries.starts) - 1, floor)
    return _search(_by_count(index), weighted, floors, threads)


def closeness_to(index: Index, terms: Array, values: Array) -> Array:
    """Every document's tf-idf cosine with one vector, times the vector's length."""
    query = uniform(Queries(np.array([0, len(terms)]), terms, values * index.rarity[terms]))
    sums = np.zeros(len(index))
    _add_up(_by_count(index), query, sums)
    sums *= _by_count(index).scale
    return sums


def scored(index: Index, queries: Queries, sets: Sets, threads: int = 1) -> Sets:
    """The sets again, each document with the sum of its set's values over the terms that it has."""
    scores, queries = np.zeros(len(sets.docs)), uniform(queries)

    def score_some(rows: range) -> None:
        documents, value_of = (index.doc_starts, index.doc_terms), np.zeros(len(index.keys))
        _score_each(documents, queries, (sets.starts, sets.docs, scores), value_of, rows.start, rows.stop)

    in_parts(score_some, len(sets), threads)
    return Sets(sets.starts, sets.docs, scores)


def uniform(queries: Queries) -> Queries:
    """One set of types, so that a kernel compiles once."""
    return Queries(*map(np.ascontiguousarray, queries, (np.int64, np.int32, np.float64)))


@lru_cache(maxsize=2)
def _ones(count: int) -> Array:
    return np.ones(count)


def _by_count(index: Index) -> _Postings:
    if index not in _postings:
        scale = 1 / index.lengths.astype(np.float64).clip(1e-9)
        _postings[index] = _Postings(
            index.term_starts,
            index.term_ends,
            index.term_docs,
            index.term_counts,
            DAMPED.astype(float),
            scale,
        )
    return _postings[index]


def _search(postings: _Postings, queries: Queries, floors: Array, threads: int) -> Sets:
    queries, floors = uniform(queries), floors.astype(np.float64).clip(0)

    def search_some(rows: range) -> list[Sets]:
        sums, room = np.zeros(len(postings.scale)), len(postings.scale) + 1 + _ROOM * (len(rows) > 1)
        parts, first = [], rows.start
        while first < rows.stop:
            out = np.zeros(rows.stop - first + 1, np.int64), np.empty(room, np.int32), np.empty(room)
            some = queries._replace(starts=queries.starts[first:])
            done = _search_each(postings, some, floors[first : rows.stop], sums, out)
            end = out[0][done]
            parts.append(Sets(out[0][: done + 1], out[1][:end], out[2][:end]))
            first += done
        return parts

    return Sets.joined([part for parts in in_parts(search_some, len(floors), threads) for part in parts])


@kernel
def _add_up(postings: _Postings, query: Queries, sums: Array) -> None:
    for place in range(len(query.terms)):
        term, value = query.terms[place], query.values[place]
        for at in between(postings.starts, postings.ends, term):
            sums[postings.docs[at]] += value * postings.worth[postings.counts[at]]


@kernel
def _search_each(
    postings: _Postings, queries: Queries, floors: Array, sums: Array, out: tuple[Array, Array, Array]
) -> int:
    """Fills `out` with (starts, documents, scores) while it has room. Returns the queries done."""
    starts, docs, scores = out
    for row in range(len(floors)):
        first = touched = kept = starts[row]
        if first + len(sums) >= len(docs):
            return row
        for place in range(queries.starts[row], queries.starts[row + 1]):
            term, value = queries.terms[place], queries.values[place]
            holders = postings.docs[postings.starts[term] : postings.ends[term]]
            counts = postings.counts[postings.starts[term] :]
            for at in range(len(holders) if value > 0 else 0):
                doc = docs[np.uint64(touched)] = holders[at]
                touched += sums[doc] == 0
                sums[doc] += value * postings.worth[counts[at]]
        for place in range(first, touched):
            doc = np.uint32(docs[np.uint64(place)])
            score = sums[doc] * postings.scale[doc]
            sums[doc], docs[np.uint64(kept)], scores[np.uint64(kept)] = 0, doc, score
            kept += score > floors[row]
        starts[row + 1] = kept
    return len(floors)


@kernel
def _score_each(
    documents: tuple[Array, Array],
    queries: Queries,
    sets: tuple[Array, Array, Array],
    value_of: Array,
    first: int,
    last: int,
) -> None:
    (doc_starts, doc_terms), (starts, docs, scores) = documents, sets
    for row in range(first, last):
        for place in range(queries.starts[row], queries.starts[row + 1]):
            value_of[queries.terms[place]] = queries.values[place]
        for place in range(starts[row], starts[row + 1]):
            score = 0.0
            for at in places(doc_starts, docs[place]):
                term = doc_terms[at]
                score += value_of[term]
            scores[place] = score
        for place in range(queries.starts[row], queries.starts[row + 1]):
            value_of[queries.terms[place]] = 0
