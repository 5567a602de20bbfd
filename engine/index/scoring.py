"""Documents scored against weighted terms: by presence (equation 3.13), or by closeness (a cosine)."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.compiled import between, in_parts, kernel
from engine.index.index import DAMPED, Index
from engine.index.sets import Sets

_ROOM = 200_000  # documents found, besides those of one query
_Postings = tuple[Array, Array, Array]  # where each term starts and ends, and the documents


class Queries(NamedTuple):
    starts: Array
    terms: Array
    values: Array


def scores_above(index: Index, queries: Queries, floors: Array, threads: int = 1) -> Sets:
    """For each query, the documents in which the values of the terms present add up to over its floor."""
    # One set of types, so that the kernel compiles once.
    queries = Queries(*map(np.ascontiguousarray, queries, (np.int64, np.int32, np.float64)))
    postings, floors = (
        (index.term_starts, index.term_ends, index.term_docs),
        floors.astype(np.float64).clip(0),
    )

    def search_some(rows: range) -> list[Sets]:
        sums, room = np.zeros(len(index)), len(index) + 1 + (_ROOM if len(rows) > 1 else 0)
        parts, first = [], rows.start
        while first < rows.stop:
            out = np.zeros(rows.stop - first + 1, np.int64), np.empty(room, np.int32), np.empty(room)
            some = queries._replace(starts=queries.starts[first:])
            done = _search_each(postings, some, floors[first : rows.stop], sums, out)
            end = out[0][done]
            parts.append(Sets(out[0][: done + 1], out[1][:end].copy(), out[2][:end].copy()))
            first += done
        return parts

    return Sets.joined([part for parts in in_parts(search_some, len(floors), threads) for part in parts])


def closeness_to(index: Index, terms: Array, values: Array) -> Array:
    """Every document's tf-idf cosine with one vector, times the vector's length."""
    postings = index.term_starts, index.term_ends, index.term_docs
    values, sums = (values * index.rarity[terms]).astype(np.float64), np.zeros(len(index))
    _add_up(postings, index.term_counts, DAMPED.astype(np.float64), terms.astype(np.int32), values, sums)
    return sums * (1 / index.lengths.astype(np.float64).clip(1e-9))


@kernel
def _add_up(
    postings: _Postings, counts: Array, worth: Array, terms: Array, values: Array, sums: Array
) -> None:
    starts, ends, docs = postings
    for place in range(len(terms)):
        for at in between(starts, ends, terms[place]):
            sums[docs[at]] += values[place] * worth[counts[at]]


@kernel
def _search_each(
    postings: _Postings, queries: Queries, floors: Array, sums: Array, out: tuple[Array, Array, Array]
) -> int:
    """Fills `out` with (starts, documents, scores) while it has room. Returns the queries done."""
    (term_starts, term_ends, holders), (starts, docs, scores) = postings, out
    for row in range(len(floors)):
        first = touched = kept = starts[row]
        if first + len(sums) >= len(docs):
            return row
        for place in range(queries.starts[row], queries.starts[row + 1]):
            value = queries.values[place]
            if value > 0:
                for at in between(term_starts, term_ends, queries.terms[place]):
                    doc = docs[np.uint64(touched)] = holders[at]
                    touched += sums[doc] == 0
                    sums[doc] += value
        for place in range(first, touched):
            doc = np.uint32(docs[np.uint64(place)])
            score = sums[doc]
            sums[doc], docs[np.uint64(kept)], scores[np.uint64(kept)] = 0, doc, score
            kept += score > floors[row]
        starts[row + 1] = kept
    return len(floors)
