"""How much more alike the records of a set are than any two of the collection."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index.compiled import in_parts, kernel, kernel_part, places
from engine.index.index import DAMPED, Index
from engine.index.notation import IN_TITLE
from engine.index.sets import Sets

# Records lie in the order of a hash, so the first are a random sample.
READ_OF_A_SET, _READ_FOR_THE_MEAN = 100, 3000
_RANDOM_PAIRS, _FEWEST_PAIRS = 500, 30  # with fewer, nothing can be said of chance
_TITLE = np.float32(0.7)  # what a term's being in the title adds to its damped count


class Likeness(NamedTuple):
    """For each set, the mean product of two records' tf-idf vectors, each less the collection's mean."""

    subject: Array
    method: Array  # the part of it that lies in study designs and statistics
    own: Array  # the part in the words that the set was chosen by
    error: Array  # the standard deviation of the first two, in a random set of its size


class _WeightedRows(NamedTuple):
    starts: Array
    terms: Array
    counts: Array
    marks: Array
    damped: Array
    worth: Array  # of each term
    mean: Array
    words: Array
    is_method: Array


def likeness(
    index: Index, worth: Array, is_method: Array, sets: Sets, names: Array, threads: int
) -> Likeness:
    """Each set was chosen by one of the terms in `names`."""
    rows, worth = (
        (index.doc_starts, index.doc_terms, index.doc_counts, index.doc_marks),
        worth.astype(np.float32),
    )
    mean = _mean(index, worth)
    vectors = _WeightedRows(*rows, DAMPED, worth, mean, index.words, is_method)
    count, pairs = len(sets), min(len(index) // 2, _RANDOM_PAIRS)
    sets = Sets.joined(
        [sets, Sets(2 * np.arange(pairs + 1), np.arange(2 * pairs, dtype=np.int32), np.zeros(2 * pairs))]
    )
    own_words, out = np.pad(index.words[names], ((0, pairs), (0, 0))), np.zeros((len(sets), 3))
    out[:, 0], out[:, 1] = np.bincount(is_method, mean**2, 2)

    def measure(some: range) -> None:
        scratch = np.zeros((len(worth), 2), np.float32), np.empty(len(worth) + 1, np.uint32)
        span = slice(some.start, some.stop)
        _likeness(vectors, sets.starts[some.start :], sets.docs, own_words[span], scratch, out[span])

    in_parts(measure, len(sets), threads)
    # A few pairs on one subject would swell a plain standard deviation.
    spread = np.quantile(np.abs(out[count:, :2].sum(axis=1)), 0.9) / 1.645 if pairs >= _FEWEST_PAIRS else 0
    read = sets.lengths[:count].clip(2, READ_OF_A_SET)
    return Likeness(*out[:count].T, error=spread * np.sqrt(2 / (read * (read - 1))))  # type: ignore[misc]


def _mean(index: Index, worth: Array) -> Array:
    starts = index.doc_starts[: _READ_FOR_THE_MEAN + 1]
    terms, rows = index.doc_terms[: starts[-1]], row_of_each(starts)
    counts = DAMPED[index.doc_counts[: starts[-1]]] + _TITLE * (index.doc_marks[: starts[-1]] & IN_TITLE)
    values = counts * worth[terms]
    values /= np.sqrt(np.bincount(rows, values**2) + 1e-9)[rows]
    mean = np.bincount(terms, values, len(worth)) / max(len(starts) - 1, 1)
    return mean.astype(np.float32)


@kernel_part
def _value(vectors: _WeightedRows, at: int) -> np.float32:
    count = vectors.damped[vectors.counts[at]] + _TITLE * np.float32(vectors.marks[at] & IN_TITLE)
    return np.float32(count * vectors.worth[vectors.terms[at]])


@kernel
def _likeness(
    vectors: _WeightedRows,
    starts: Array,
    docs: Array,
    own_words: Array,
    scratch: tuple[Array, Array],
    out: Array,
) -> None:
    """`sums` holds, for each term, its values so far and the products of their pairs."""
    sums, met = scratch
    for row in range(len(out)):
        read, listed = docs[starts[row] : min(starts[row + 1], starts[row] + READ_OF_A_SET)], 0
        for doc in read:
            squares = np.float32(1e-9)
            for at in places(vectors.starts, doc):
                squares += _value(vectors, at) * _value(vectors, at)
            scale = np.float32(1 / np.sqrt(squares))
            for at in places(vectors.starts, doc):
                term = met[np.uint64(listed)] = vectors.terms[at]
                value = _value(vectors, at) * scale
                listed += (sums[term, 0] == 0) & (value > 0)
                sums[term, 1] += value * sums[term, 0]
                sums[term, 0] += value
        for term in met[:listed]:
            mean = vectors.mean[term]
            part = 2 * (sums[term, 1] / (len(read) - 1) - mean * sums[term, 0]) / len(read)
            kind = int(vectors.is_method[term])
            if sums[term, 1] > 0 and _shares_a_word(vectors.words[term], own_words[row]):
                out[row, kind] -= mean * mean
                out[row, 2] += part + mean * mean
            else:
                out[row, kind] += part
            sums[term, 0] = sums[term, 1] = 0


@kernel_part
def _shares_a_word(one: Array, other: Array) -> bool:
    for word in one:
        if word == 0:
            break
        for other_word in other:
            if word == other_word:
                return True
    return False
