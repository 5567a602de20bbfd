"""Which terms of its table each member of a set has."""

from functools import partial

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index.compiled import in_parts, kernel, places
from engine.index.index import Index
from engine.index.sets import Sets
from engine.store.resident import stretches
from engine.themes.pool import Pool


def tally(index: Index, pool: Pool, sets: Sets, threads: int) -> tuple[Sets, Array]:
    """The sets with their scores by equation 3.13, and for each term the share of its set that has it."""
    scores, holders = np.zeros(len(sets.docs)), np.zeros(len(pool.terms), np.int64)
    table = pool.starts, pool.terms.astype(np.int64), pool.weights

    def tally_some(docs: range, rows: range) -> None:
        place_of = np.full(len(index.keys), -1, np.int32)
        documents = index.doc_starts, index.doc_terms, docs.start, docs.stop
        _tally(documents, table, (sets.starts, sets.docs, scores), place_of, holders, rows.start, rows.stop)

    for docs in stretches(index.doc_starts):
        in_parts(partial(tally_some, docs), len(sets), threads)
    return Sets(sets.starts, sets.docs, scores), holders / sets.lengths[row_of_each(pool.starts)]


_Rows = tuple[Array, Array, Array]


@kernel
def _tally(
    documents: tuple[Array, Array, int, int],
    table: _Rows,
    sets: _Rows,
    place_of: Array,
    holders: Array,
    first: int,
    last: int,
) -> None:
    doc_starts, doc_terms, first_doc, last_doc = documents
    (table_starts, terms, weights), (starts, docs, scores) = table, sets
    for row in range(first, last):
        for place in places(table_starts, row):
            place_of[terms[place]] = place
        for member in places(starts, row):
            if not first_doc <= docs[member] < last_doc:
                continue
            for at in places(doc_starts, docs[member]):
                held = place_of[doc_terms[at]]
                if held >= 0:
                    scores[member] += weights[held]
                    holders[held] += 1
        for place in places(table_starts, row):
            place_of[terms[place]] = -1
