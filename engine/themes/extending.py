"""A vast collection's themes are found among its first records, and all the others then join them.

Records lie in the order of a hash, so those are a random sample. Time and memory then grow only with the
members of the themes that are kept.
"""

from weakref import WeakKeyDictionary

from engine.arrays import Array, row_of_each
from engine.index.index import Index
from engine.themes.crossing import crossed
from engine.themes.emphasis import Uses, Wordings, emphasis
from engine.themes.holding import Held, held_e_step
from engine.themes.pool import Pool

MOST_SEARCHED = 1_000_000  # records

_samples: WeakKeyDictionary[Index, Index] = WeakKeyDictionary()


def searched(index: Index) -> Index:
    """Its terms have the same numbers as in the whole index. The paper's method reads every record."""
    if len(index) > MOST_SEARCHED and not index.is_paper and index not in _samples:
        _samples[index] = index.first(MOST_SEARCHED)
    return _samples.get(index, index)


def extended(uses: Uses, pool: Pool, wordings: Wordings, pairs: Array) -> Held:
    """One more E step for each theme. Its row of `pairs` has its two subjects, or its one twice."""
    each = emphasis(uses, wordings)
    is_name = (pool.terms[:, None] == wordings.names[pairs][row_of_each(pool.starts)]).any(axis=1)
    return held_e_step(uses, pool, is_name, crossed(each.take(pairs[:, 0]), each.take(pairs[:, 1])))
