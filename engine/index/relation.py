"""An index in the form that the kernels read."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Array
from engine.index.index import Index


class Relation(NamedTuple):
    doc_starts: Array
    doc_terms: Array
    term_starts: Array
    term_docs: Array
    frequency: Array
    size: int  # N
    x_ln_x: Array  # for 0 to N


_relations: WeakKeyDictionary[Index, Relation] = WeakKeyDictionary()


def relation_of(index: Index) -> Relation:
    if index not in _relations:
        x = np.arange(len(index) + 1.0)
        postings = (index.doc_starts, index.doc_terms, index.term_starts, index.term_docs)
        _relations[index] = Relation(*postings, index.frequency, len(index), x * np.log(x.clip(1)))
    return _relations[index]
