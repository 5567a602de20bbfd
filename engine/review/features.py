"""Records as vectors for the learning queue: several views of each, so that none drowns the others."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import linalg, sparse

from engine.arrays import Array, offsets, row_of_each
from engine.index.stopwords import ENGLISH
from engine.jobs import Job
from engine.records import Heading, Record

T = TypeVar("T")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # in Chinese and Japanese, each character counts as a word
_MARKS = "\u0300-\u036f\u0900-\u0963\u0980-\u0dff"  # accents and Indic vowel signs, which `\w` leaves out
_WORD = re.compile(rf"[\w{_MARKS}]{{2,}}|[{_UNSPACED}]")
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_STOP_WORDS = frozenset(ENGLISH.split())
_PIECE_LETTERS = 5  # "nephr" joins nephritis and glomerulonephritis, in any language
_TOPICS, _SPARE_TOPICS, _TOPIC_ROUNDS = 55, 25, 4  # a randomised SVD needs spare directions to converge
_ROWS_PER_REPORT = 8  # under a millisecond's work
_TOPIC_RECORDS = 2500  # enough to find the topics of any number


class View(NamedTuple):
    share: float  # its weight in the similarity between two records
    rarity: float  # the power of the inverse document frequency
    counted: bool = True  # a repeated term counts for more
    diluted: bool = False  # terms that no other record has make a record less like all of them


_SUBJECT_WORDS = View(0.12, 0.8, counted=False)
_ALL_WORDS = View(0.47, 0.5)  # "we", "were" and "should" tell a trial from a review or an opinion
_PIECES = View(0.16, 1.4)
_PAIRS = View(0.27, 1.0)
_WORDS_AND_PAIRS = View(0.41, 1.0, diluted=True)
_TITLE = View(0.13, 1.0)
_HEADINGS = View(0.12, 0.5)  # common headings, such as those for study design, say most about eligibility
_AUTHORS = View(0.04, 1.0)  # one study is often reported several times
_TYPES = View(0.05, 0.5)


def vectors(records: Sequence[Record], job: Job | None = None) -> sparse.csr_array:
    """A row for each record. The product of two rows is their similarity, from 0 to 1."""
    report = (job or Job()).report

    def paced(rows: Iterable[T]) -> Iterator[T]:
        """A report lets the listener hold this work up while it answers a key."""
        for place, row in enumerate(rows):
            if place % _ROWS_PER_REPORT == 0:
                report("Learning")
            yield row

    titles = [_words(record.title) for record in paced(records)]
    texts = (title + _words(record.abstract) for title, record in zip(titles, records, strict=True))
    starts, terms, spelt = _numbered(paced(texts))
    words, pairs = _counts(starts, terms, len(spelt)), _pairs(starts, terms, len(spelt))
    kept = [at for at, word in enumerate(spelt) if word not in _STOP_WORDS]
    views = (
        (_SUBJECT_WORDS, words[:, kept]),
        (_ALL_WORDS, words),
        (_PIECES, words[:, kept] @ _counted(_pieces(spelt[at]) for at in paced(kept))),
        (_PAIRS, pairs),
        (_WORDS_AND_PAIRS, sparse.hstack([words, pairs], format="csr")),
        (_TITLE, _counted(map(_title_terms, paced(titles)))),
        (_HEADINGS, _counted(map(_headings, paced(records)))),
        (_AUTHORS, _counted(map(_author_key, record.authors) for record in paced(records))),
        (_TYPES, _counted(map(str.lower, record.publication_types) for record in paced(records))),
    )
    return _scaled(sparse.hstack([_weighted(part, view) for view, part in views], format="csr"), 1)


def topics(rows: sparse.csr_array) -> Array:
    """Unit vectors in latent semantic space, where records with few words in common can be close."""
    chance = np.random.default_rng(0)
    basis = rows[chance.permutation(rows.shape[0])[:_TOPIC_RECORDS]]
    directions = chance.standard_normal((basis.shape[0], _TOPICS + _SPARE_TOPICS), np.float32)
    for _ in range(_TOPIC_ROUNDS):
        directions = linalg.qr(basis @ (basis.T @ directions), mode="economic")[0]
    axes = basis.T @ directions
    rotation = linalg.eigh(axes.T @ axes)[1][:, ::-1]
    places = (rows @ axes) @ rotation[:, 1:_TOPICS]  # the first topic is what all records share
    return places / np.linalg.norm(places, axis=1, keepdims=True).clip(1e-9)


def _words(text: str) -> list[str]:
    spaced = text if text.isascii() else _UNSPACED_CHARACTER.sub(r" \g<0> ", text)
    return _WORD.findall(spaced.lower())


def _pieces(word: str) -> list[str]:
    return [f" {word} "[at : at + _PIECE_LETTERS] for at in range(max(len(word) + 3 - _PIECE_LETTERS, 1))]


def _title_terms(title: list[str]) -> list[str]:
    words = [word for word in title if word not in _STOP_WORDS]
    return [*(word[:_PIECE_LETTERS] for word in words), *map(" ".join, pairwise(words))]


def _headings(record: Record) -> list[str]:
    names = (*(Heading.parse(text).descriptor for text in record.mesh), *record.subject_keywords)
    return list(dict.fromkeys(map(str.lower, names)))


def _author_key(name: str) -> str:
    """The surname and first initial, on which "Surname, Given" and "Surname GI" agree."""
    surname, given, *_ = *re.findall(r"\w+", name.lower()), "", ""
    return f"{surname} {given[:1]}"


def _numbered(rows: Iterable[Iterable[str]]) -> tuple[Array, Array, list[str]]:
    """Where each row starts, the number of each term in turn, and the terms by number."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    terms: list[int] = []
    starts = [0]
    for row in rows:
        terms.extend(map(numbers.__getitem__, row))
        starts.append(len(terms))
    return np.array(starts), np.array(terms, np.int32), list(numbers)


def _counted(rows: Iterable[Iterable[str]]) -> sparse.csr_array:
    starts, terms, spelt = _numbered(rows)
    return _counts(starts, terms, len(spelt))


def _counts(starts: Array, terms: Array, width: int) -> sparse.csr_array:
    places = terms.astype(np.int32), starts.astype(np.int32)
    matrix = sparse.csr_array((np.ones(len(terms), np.float32), *places), (len(starts) - 1, width))
    matrix.sum_duplicates()
    return matrix


def _pairs(starts: Array, terms: Array, width: int) -> sparse.csr_array:
    """Counts of neighbouring words."""
    pairs = (terms[:-1] * np.int64(width) + terms[1:])[np.diff(row_of_each(starts)) == 0]
    used, numbers = np.unique(pairs, return_inverse=True)
    return _counts(offsets((np.diff(starts) - 1).clip(0)), numbers, len(used))


def _weighted(counts: sparse.csr_array, view: View) -> sparse.csr_array:
    """Tf-idf, without what only one record has."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    idf = (np.log((1 + counts.shape[0]) / (1 + frequency)) + 1) ** view.rarity
    if not view.diluted:
        idf[frequency == 1] = 0
    weights = idf.astype(np.float32)[counts.indices]
    if view.counted:
        weights *= 1 + np.log(counts.data)
    weighted = _scaled(sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape), view.share)
    return weighted[:, np.flatnonzero(frequency > 1)]


def _scaled(matrix: sparse.csr_array, squared_length: float) -> sparse.csr_array:
    rows = row_of_each(matrix.indptr)
    matrix.data *= np.sqrt(squared_length / np.bincount(rows, matrix.data**2).clip(1e-9))[rows]
    return matrix
