"""A rough order of likeness to the includes, which takes one pass over the index and needs only NumPy."""

import numpy as np

from engine.arrays import Array, Numbers, best_first
from engine.index.index import Index

_EXCLUDES_WEIGHT = -0.5


def rough_order(index: Index, pool: Numbers, examples: Numbers, included: Array) -> Numbers:
    """Rocchio's method."""
    weights = np.zeros(len(index.idf), np.float32)
    for numbers, sign in (examples[included], 1), (examples[~included], _EXCLUDES_WEIGHT):
        terms, counts = index.count(index.positions(numbers))
        weights[terms] += sign * counts / max(len(numbers), 1) * index.idf[terms] ** 2
    scores = index.row_sums(weights) / np.sqrt(np.diff(index.doc_starts) + 1)
    return pool[best_first(scores[index.positions(pool)])]
