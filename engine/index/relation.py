"""An index in the form that the kernels read."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Array
from engine.index.index import Index

# Under this many documents, numbers take 16 bits, so that more of them stay in the processor's cache.
NARROW = 1 << 16


class Relation(NamedTuple):
    doc_starts: Array
    doc_terms: Array
    term_starts: Array
    term_ends: Array
    term_docs: Array
    frequency: Array
    size: int  # N
    x_ln_x: Array  # for 0 to N


_relations: WeakKeyDictionary[Index, Relation] = WeakKeyDictionary()


def relation_of(index: Index) -> Relation:
    if index not in _relations:
        x = np.arange(len(index) + 1.0)
        width = np.uint16 if len(index) < NARROW else np.uint32
        term_docs, frequency = index.term_docs.astype(width, copy=False), index.frequency.astype(width)
        postings = (index.doc_starts, index.doc_terms, index.term_starts, index.term_ends, term_docs)
        _relations[index] = Relation(*postings, frequency, len(index), x * np.log(x.clip(1)))
    return _relations[index]
