"""The clusters of Eikvil's paper: k-means on tf-idf vectors."""

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.notation import Kind
from engine.jobs import Job
from engine.levels.vectors import Vectors
from engine.themes.rows import Rows


def k_means_places(index: Index, count: int, job: Job) -> Array:
    """The cluster of each record."""
    job.report("k-means")
    from scipy.sparse import csr_array
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    vectors = Vectors(index, np.isin(index.kinds, (Kind.WORD, Kind.HEADING)) & ~index.boilerplate)

    def matrix(rows: Rows) -> csr_array:
        parts = rows.values, rows.columns.astype(np.int32), rows.starts.astype(np.int32)
        return csr_array(parts, shape=(rows.height, vectors.width))

    sample = matrix(vectors.sample)
    distinct = len(np.unique(sample @ np.linspace(1, 2, vectors.width)))
    if distinct < 2:
        return np.zeros(len(index), int)
    with threadpool_limits(1):  # sums then have one order, and the clusters are always the same
        model = KMeans(min(count, distinct), n_init=1, max_iter=40, random_state=0).fit(sample)
        return vectors.extended(model.labels_, lambda rows: model.predict(matrix(rows)), 1, job)
