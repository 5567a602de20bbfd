"""How alike sets of records are: the cosines of their tf-idf centroids."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from engine.arrays import Array, Numbers, gather_rows, offsets, row_of_each
from engine.index.index import DAMPED, Index
from engine.index.notation import Kind
from engine.jobs import Job

_MOST_RECORDS = 40_000  # that are read in all; large sets are sampled evenly
_LEAST_SAMPLE = 20
# Words that weigh less in a centroid of unit length add little, and are dropped. The work grows with the
# square of the sets, so the limit rises between these counts of them.
_FEW_AND_MANY_SETS, _LEAST_WEIGHTS = (1000, 4000), (0.02, 0.05)
_DENSE_SHARE = 0.03  # a word in more centroids than this is quicker to multiply as a dense column
_BLOCK = 200  # rows of cosines at a time; larger arrays cost more to allocate than to fill


def nearest(index: Index, sets: Sequence[Numbers], count: int, job: Job) -> tuple[Array, Array]:
    """For each set, the `count` most like it, best first, and their cosines."""
    centroids = _centroids(index, sets)
    is_dense = np.bincount(centroids.indices, minlength=centroids.shape[1]) > _DENSE_SHARE * len(sets)
    common, rare = centroids[:, is_dense].toarray(), centroids[:, ~is_dense]
    found, values, by_word = [], [], rare.T.tocsr()
    for start in range(0, len(sets), _BLOCK):
        job.report("Comparing the themes", start, len(sets))
        rows = slice(start, start + _BLOCK)
        cosines = common[rows] @ common.T + (rare[rows] @ by_word).toarray()
        np.fill_diagonal(cosines[:, start:], -1)
        best = np.argpartition(cosines, -count, axis=1)[:, -count:].copy()
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1), axis=1), 1)
        found.append(best)
        values.append(np.take_along_axis(cosines, best, 1))
    return np.concatenate(found), np.concatenate(values)


def _centroids(index: Index, sets: Sequence[Numbers]) -> sparse.csr_array:
    """Sets × words, in rows of unit length."""
    most = max(_LEAST_SAMPLE, _MOST_RECORDS // len(sets))
    if sum(map(len, sets)) > _MOST_RECORDS:
        sets = [members[:: len(members) // most + 1] for members in sets]
    samples = [index.positions(members) for members in sets]
    positions, columns = np.unique(np.concatenate(samples), return_inverse=True)
    starts, terms = gather_rows(index.doc_starts, index.doc_terms, positions)
    counts = gather_rows(index.doc_starts, index.doc_counts, positions)[1]
    is_word = (index.kinds == Kind.WORD)[terms]
    rows, terms = row_of_each(starts)[is_word], terms[is_word].astype(np.int32)
    vectors = sparse.csr_array(
        (
            DAMPED[counts[is_word]] * index.idf[terms],
            terms,
            _starts(np.bincount(rows, minlength=len(positions))),
        ),
        shape=(len(positions), len(index.keys)),
    )
    members = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns.astype(np.int32), _starts(list(map(len, samples)))),
        shape=(len(sets), len(positions)),
    )
    centroids = _unit_rows(members @ _unit_rows(vectors))
    centroids.data[centroids.data < np.interp(len(sets), _FEW_AND_MANY_SETS, _LEAST_WEIGHTS)] = 0
    centroids.eliminate_zeros()
    return centroids


def _starts(lengths: Array | list[int]) -> Array:
    """In 32 bits, or SciPy would widen every index."""
    return offsets(np.asarray(lengths)).astype(np.int32)


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.diff(matrix.indptr)
    squares = np.add.reduceat(np.square(matrix.data), matrix.indptr[:-1][lengths > 0])
    matrix.data /= np.repeat(np.sqrt(squares), lengths[lengths > 0])
    return matrix
