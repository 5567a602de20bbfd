"""Which terms of its table each member of a set has."""

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index.compiled import in_parts, kernel, places
from engine.index.index import Index
from engine.index.sets import Sets
from engine.themes.pool import Pool


def tally(index: Index, pool: Pool, sets: Sets, threads: int) -> tuple[Sets, Array]:
    """The sets with their scores by equation 3.13, and for each term the share of its set that has it."""
    scores, holders = np.zeros(len(sets.docs)), np.zeros(len(pool.terms), np.int64)
    table = pool.starts, pool.terms.astype(np.int64), pool.weights

    def tally_some(rows: range) -> None:
        place_of = np.full(len(index.keys), -1, np.int32)
        members = sets.starts, sets.docs, scores
        _tally((index.doc_starts, index.doc_terms), table, members, place_of, holders, rows.start, rows.stop)

    in_parts(tally_some, len(sets), threads)
    return Sets(sets.starts, sets.docs, scores), holders / sets.lengths[row_of_each(pool.starts)]


_Rows = tuple[Array, Array, Array]


@kernel
def _tally(
    documents: tuple[Array, Array],
    table: _Rows,
    sets: _Rows,
    place_of: Array,
    holders: Array,
    first: int,
    last: int,
) -> None:
    (doc_starts, doc_terms), (table_starts, terms, weights), (starts, docs, scores) = documents, table, sets
    for row in range(first, last):
        for place in places(table_starts, row):
            place_of[terms[place]] = place
        for member in places(starts, row):
            for at in places(doc_starts, docs[member]):
                held = place_of[doc_terms[at]]
                if held >= 0:
                    scores[member] += weights[held]
                    holders[held] += 1
        for place in places(table_starts, row):
            place_of[terms[place]] = -1
