"""Levels in which each record has one place: the Overview's broad groups, and k-means."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy import sparse

from engine.arrays import Array, row_of_each
from engine.index.compiled import in_parts
from engine.index.index import Index, unit_tfidf
from engine.index.notation import Kind
from engine.index.sets import Sets
from engine.jobs import Job

NOWHERE = -1
_SAMPLE = 40_000  # documents that groups are fitted to. The first ones are a random sample
_MOST_THEMES = 1000
_LARGEST = 0.32  # share of the documents. If a group has more, more groups are tried
_AXES, _ROUNDS, _SMOOTHING = 30, 4, 0.05


class _Vectors:
    """Documents as tf-idf vectors of their words and subject headings."""

    def __init__(self, index: Index, *, stressed: bool = True) -> None:
        self.index = index
        usable = np.isin(index.kinds, (Kind.WORD, Kind.HEADING)) & ~index.boilerplate
        fewest = 2 if len(index) < 2000 else 3 * max(1, len(index) // _SAMPLE)
        self._columns = np.flatnonzero(usable & (index.frequency >= fewest))
        stress = index.stress[self._columns].astype(np.float32) if stressed else np.float32(1)
        self._worth = index.idf[self._columns] * np.sqrt(stress + np.float32(0.1))
        self.sample = self.rows(0, min(len(index), _SAMPLE))

    def rows(self, first: int, last: int) -> sparse.csr_array:
        return unit_tfidf(self.index.matrix(first, last)[:, self._columns], self._worth)

    def extended(self, places: Array, place: Callable[[sparse.csr_array], Array], job: Job) -> Array:
        """The places of the sample, and then of all other documents. One with no words has none."""
        parts = [np.where(np.diff(self.sample.indptr) > 0, places, NOWHERE)]
        for first in range(_SAMPLE, len(self.index), _SAMPLE):
            job.report("Grouping", first, len(self.index))
            rows = self.rows(first, min(first + _SAMPLE, len(self.index)))
            parts.append(np.where(np.diff(rows.indptr) > 0, place(rows), NOWHERE))
        return np.concatenate(parts)


def overview(index: Index, members: Sets, cores: Sets, most: int, threads: int, job: Job) -> Array:
    """The group of each document. Like themes start a group together, and then documents move freely."""
    vectors = _Vectors(index)
    sample, size = vectors.sample, vectors.sample.shape[0]
    spread = members.take(np.linspace(0, len(members) - 1, min(len(members), _MOST_THEMES)).astype(int))
    centroids = _unit(spread.where(spread.docs < size).matrix(size) @ sample)
    weighted = sparse.diags_array(np.sqrt(spread.lengths, dtype=np.float32)) @ centroids
    cores, most = cores.where(cores.docs < size), min(most, len(spread))

    first = min(most, max(round(len(spread) ** 0.6), 6))
    for count in range(first, most + 1, 3):
        model = _NaiveBayes(sample, count, threads)
        starts = _unit(_indicator(_ward(centroids, count), count) @ weighted)
        groups = model.times(starts.T.toarray(order="C")).argmax(axis=1)
        for _ in range(_ROUNDS):
            job.report("Grouping")
            fits = model.fits(groups)
            groups = fits.argmax(axis=1)
        # A group must open to some theme. The documents of one that does not go to their next best.
        is_open = np.ones(count, bool)
        while len(empty := np.setdiff1d(groups, homes(cores, groups))) and is_open.sum() > 1:
            is_open[empty[np.bincount(groups)[empty].argmin()]] = False
            groups = np.where(is_open, fits, -np.inf).argmax(axis=1)
        if np.bincount(groups).max() <= size * _LARGEST:
            break
    return vectors.extended(
        groups, lambda rows: np.where(is_open, rows @ model.logs, -np.inf).argmax(axis=1), job
    )


def k_means(index: Index, count: int, job: Job) -> Array:
    """The cluster of each document, as in Eikvil's paper: k-means on tf-idf vectors."""
    job.report("k-means")
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    vectors = _Vectors(index, stressed=False)
    distinct = len(np.unique(vectors.sample @ np.linspace(1, 2, vectors.sample.shape[1])))
    if distinct < 2:
        return np.zeros(len(index), int)
    with threadpool_limits(1):  # sums then have one order, and the clusters are always the same
        model = KMeans(min(count, distinct), n_init=1, max_iter=40, random_state=0).fit(vectors.sample)
        return vectors.extended(model.labels_, model.predict, job)


def completed(index: Index, places: Array, count: int, job: Job) -> Array:
    """The places again, with each document that had none in the group that fits it best."""
    vectors = _Vectors(index)
    known = np.flatnonzero(places[:_SAMPLE] != NOWHERE)
    model = _NaiveBayes(vectors.sample[known], count, 1)
    model.fits(places[known])

    def place(rows: sparse.csr_array) -> Array:
        return (rows @ model.logs).argmax(axis=1)

    return np.where(places == NOWHERE, vectors.extended(place(vectors.sample), place, job), places)


def homes(cores: Sets, places: Array) -> Array:
    """For each theme, the place that holds most of its core."""
    width = int(places.max(initial=0)) + 2
    votes = np.bincount(cores.rows * width + places[cores.docs] + 1, minlength=len(cores) * width)
    votes = votes.reshape(-1, width)[:, 1:]
    return np.where(votes.any(axis=1), votes.argmax(axis=1), NOWHERE)


class _NaiveBayes:
    def __init__(self, vectors: sparse.csr_array, count: int, threads: int) -> None:
        self._count, self._threads = count, threads
        bounds = np.linspace(0, vectors.shape[0], 9).astype(int).tolist()
        self._bands = [(slice(a, b), vectors[a:b]) for a, b in pairwise(bounds)]
        self._vectors, self._rows = vectors, row_of_each(vectors.indptr)
        self.logs = np.zeros((vectors.shape[1], count), np.float32)

    def times(self, table: Array) -> Array:
        def multiply(bands: range) -> Array:
            return np.vstack([self._bands[band][1] @ table for band in bands])

        return np.vstack(in_parts(multiply, len(self._bands), self._threads))

    def fits(self, groups: Array) -> Array:
        """Documents × groups, as log-likelihoods. Each is left out of its own group, or it would stay."""
        vectors, own = self._vectors, groups.astype(np.int32)[self._rows]
        cells = vectors.indices * np.int32(self._count) + own
        counts = np.bincount(cells, vectors.data, self.logs.size).astype(np.float32).reshape(self.logs.shape)
        counts += _SMOOTHING
        totals = counts.sum(axis=0)
        self.logs = np.log(counts / totals)
        fits = self.times(self.logs)
        without = (counts.take(cells) - vectors.data).clip(_SMOOTHING) / totals.take(own)
        fits[np.arange(len(groups)), groups] = np.bincount(
            self._rows, vectors.data * np.log(without), len(groups)
        )
        return fits


def _ward(centroids: sparse.csr_array, count: int) -> Array:
    """Ward's linkage along the centroids' main axes, which is where related themes agree."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from threadpoolctl import threadpool_limits

    if count == centroids.shape[0]:
        return np.arange(count)
    with threadpool_limits(1):
        strengths, axes = np.linalg.eigh((centroids @ centroids.T).toarray().astype(np.float64))
    # The strongest axis is what all themes share.
    points = axes[:, -_AXES:-1] * np.sqrt(strengths[-_AXES:-1].clip(0))
    points /= np.linalg.norm(points, axis=1, keepdims=True).clip(1e-9)
    return fcluster(linkage(points, "ward"), count, "maxclust") - 1


def _indicator(places: Array, count: int) -> sparse.csr_array:
    ones = np.ones(len(places), np.float32)
    return sparse.csr_array((ones, (places, np.arange(len(places)))), shape=(count, len(places)))


def _unit(rows: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(np.bincount(row_of_each(rows.indptr), rows.data**2, rows.shape[0])).clip(1e-9)
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows
