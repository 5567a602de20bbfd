"""The engine's own sparse products and linkage, held to SciPy's."""

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from engine.levels.joining import joined, joins
from engine.themes.rows import Rows


@pytest.mark.parametrize("seed", range(3))
def test_products_are_those_of_the_dense_tables(seed):
    chance = np.random.default_rng(seed)
    left, right = (chance.integers(4, size=shape) * (chance.random(shape) < 0.2) for shape in [(9, 30)] * 2)
    ours, theirs = (
        Rows.of(each.indptr, each.indices, each.data) for each in map(sparse.csr_array, (left, right))
    )
    assert np.array_equal(ours.times(right.T), left @ right.T)
    assert np.array_equal(ours.times_sparse(theirs.transposed(30), 9).dense(9), left @ right.T)
    assert np.array_equal(ours.times_as_table(theirs.transposed(30), 9), left @ right.T)


@pytest.mark.parametrize(("method", "power"), [("average", 1), ("ward", 2)])
def test_joins_are_scipys(method, power):
    distances = pdist(np.random.default_rng(0).random((60, 4)))
    pairs, heights = joins(squareform(distances) ** power, ward=method == "ward")
    expected = linkage(distances, method)
    np.testing.assert_allclose(heights, expected[:, 2] ** power)
    assert len(set(zip(joined(60, pairs[:-6]), fcluster(expected, 7, "maxclust"), strict=True))) == 7
