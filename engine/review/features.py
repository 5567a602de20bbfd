"""Records as vectors for the learning queue: several views of each, so that none drowns the others."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.arrays import Array, gather_rows, offsets, row_of_each
from engine.index.index import Index
from engine.index.notation import Kind, split
from engine.records import Record

_STEM_LETTERS = 4  # "rand" joins randomised and randomly, in any language
_PIECE_LETTERS = 5  # "nephr" joins nephritis and glomerulonephritis


class Credits(NamedTuple):
    """What the queue uses of a record that the index does not have."""

    authors: Sequence[str]
    publication_types: Sequence[str]

    @classmethod
    def of(cls, record: Record) -> "Credits":
        return cls(record.authors, record.publication_types)


class View(NamedTuple):
    share: float  # its weight in the similarity between two records
    rarity: float  # the power of the inverse document frequency
    counted: bool = True  # a repeated term counts for more


_WORDS = View(0.24, 0.8, counted=False)
_STEMS = View(0.18, 1.2)
_PIECES = View(0.14, 1.4)
_PHRASES = View(0.10, 1.0)
_TITLE = View(0.11, 1.0)
_HEADINGS = View(0.26, 0.5)  # common headings, such as those for study design, say most about eligibility
_AUTHORS = View(0.06, 1.0)  # one study is often reported several times
_TYPES = View(0.05, 0.5)


def vectors(index: Index, positions: Array, credits: Sequence[Credits]) -> sparse.csr_array:
    """A row for each of these documents. The product of two rows is their similarity, from 0 to 1."""
    starts, terms = gather_rows(index.doc_starts, index.doc_terms, positions)
    used, columns = np.unique(terms, return_inverse=True)
    counts = gather_rows(index.doc_starts, index.doc_counts, positions)[1].astype(np.float32)
    matrix = sparse.csr_array((counts, columns, starts), shape=(len(positions), len(used)))

    def of_kind(*kinds: Kind) -> Array:
        return np.flatnonzero(np.isin(index.kinds[used], kinds))

    words = of_kind(Kind.WORD)
    spelt = [split(term)[0] for term in index.texts(used[words])]
    views = (
        (_WORDS, matrix[:, words]),
        (_STEMS, matrix[:, words] @ _incidence([word[:_STEM_LETTERS]] for word in spelt)),
        (_PIECES, matrix[:, words] @ _incidence(map(_pieces, spelt))),
        (_PHRASES, matrix[:, of_kind(Kind.PHRASE)]),
        (_TITLE, matrix[:, of_kind(Kind.TITLE_WORD, Kind.TITLE_PHRASE)]),
        (_HEADINGS, matrix[:, of_kind(Kind.HEADING)]),
        (_AUTHORS, _incidence(set(map(_author_key, each.authors)) for each in credits)),
        (_TYPES, _incidence(set(map(str.lower, each.publication_types)) for each in credits)),
    )
    return _scaled(sparse.hstack([_weighted(part, view) for view, part in views], format="csr"), 1)


def _weighted(counts: sparse.csr_array, view: View) -> sparse.csr_array:
    """Tf-idf, without what only one record has."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    idf = (np.log((1 + counts.shape[0]) / (1 + frequency)) + 1) ** view.rarity * (frequency > 1)
    counts.data = (idf[counts.indices] * (1 + np.log(counts.data) * view.counted)).astype(np.float32)
    return _scaled(counts, view.share)


def _scaled(matrix: sparse.csr_array, squared_length: float) -> sparse.csr_array:
    rows = row_of_each(matrix.indptr)
    matrix.data *= np.sqrt(squared_length / np.bincount(rows, matrix.data**2).clip(1e-9))[rows]
    return matrix


def _incidence(rows: Iterable[Iterable[str]]) -> sparse.csr_array:
    columns: dict[str, int] = {}
    held = [[columns.setdefault(key, len(columns)) for key in sorted(row)] for row in rows]
    indices = np.array([column for row in held for column in row], np.int32)
    starts = offsets(np.array(list(map(len, held)), np.int64))
    return sparse.csr_array((np.ones(len(indices), np.float32), indices, starts), (len(held), len(columns)))


def _pieces(word: str) -> list[str]:
    return [f" {word} "[at : at + _PIECE_LETTERS] for at in range(max(len(word) + 3 - _PIECE_LETTERS, 1))]


def _author_key(name: str) -> str:
    """The surname and first initial, on which "Surname, Given" and "Surname GI" agree."""
    surname, given, *_ = *re.findall(r"\w+", name.lower()), "", ""
    return f"{surname} {given[:1]}"
