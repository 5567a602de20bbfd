"""Keep a table to one subject. Terms that meet in none of a theme's records belong to two."""

import numpy as np

from engine.arrays import Array
from engine.index.compiled import kernel, places
from engine.index.index import Index
from engine.index.sets import Sets
from engine.themes.pool import Pool

SPARE = 1.5  # terms to offer for each that is wanted
_LEADING, _STRANGERS = 10, 1  # a term must have met all but one of the ten best before it
_WORDS = 4  # of 64 bits each, a bit for each record that is read


def in_company(index: Index, pool: Pool, sets: Sets, is_name: Array, size: int) -> Array:
    """Which of the pool's terms to keep: at most `size` of each set's, and always its name."""
    kept, longest = is_name.copy(), pool.lengths.max(initial=0)
    scratch = (
        np.full(len(index.keys), -1, np.int32),
        np.zeros((longest, _WORDS), np.int64),
        np.zeros(_LEADING, np.int64),
    )
    table = pool.starts, pool.terms.astype(np.int64)
    _keep((index.doc_starts, index.doc_terms), table, (sets.starts, sets.docs), size, scratch, kept)
    return kept


_Rows = tuple[Array, Array]


@kernel
def _keep(
    documents: _Rows, table: _Rows, sets: _Rows, size: int, scratch: tuple[Array, Array, Array], kept: Array
) -> None:
    (doc_starts, doc_terms), (starts, terms), (place_of, holders, leading) = documents, table, scratch
    for row in range(len(starts) - 1):
        first, length, count = starts[row], starts[row + 1] - starts[row], 0
        for place in range(length):
            place_of[terms[first + place]] = place
            count += kept[first + place]
            for word in range(_WORDS):
                holders[place, word] = 0
        for bit in range(min(sets[0][row + 1] - sets[0][row], 64 * _WORDS)):
            for at in places(doc_starts, sets[1][sets[0][row] + bit]):
                if place_of[doc_terms[at]] >= 0:
                    holders[place_of[doc_terms[at]], bit >> 6] |= 1 << (bit & 63)
        led = 0
        for place in range(length):
            place_of[terms[first + place]] = -1
            strangers = 0
            for other in leading[:led]:
                shared = 0
                for word in range(_WORDS):
                    shared |= holders[place, word] & holders[other, word]
                strangers += shared == 0
            if strangers <= _STRANGERS and count < size and not kept[first + place]:
                kept[first + place] = True
                count += 1
            if kept[first + place] and led < _LEADING:
                leading[led] = place
                led += 1
