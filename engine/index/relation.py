"""An index in the form that the kernels read."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Array
from engine.index.index import Index

# The commonest terms have most of the postings. As bits, they cost nothing until a document is in doubt.
COMMON = 63


class Relation(NamedTuple):
    doc_starts: Array
    doc_terms: Array
    term_starts: Array
    term_docs: Array
    frequency: Array
    common: Array  # per document, a bit for each of the COMMON first terms
    x_ln_x: Array  # for 0 to N


_relations: WeakKeyDictionary[Index, Relation] = WeakKeyDictionary()


def relation_of(index: Index) -> Relation:
    if index not in _relations:
        common = np.zeros(len(index), np.int64)
        for term in range(min(COMMON, len(index.keys))):
            common[index.documents_with(term)] |= 1 << term
        x = np.arange(len(index) + 1.0)
        postings = (index.doc_starts, index.doc_terms, index.term_starts, index.term_docs)
        _relations[index] = Relation(*postings, index.frequency, common, x * np.log(x.clip(1)))
    return _relations[index]
