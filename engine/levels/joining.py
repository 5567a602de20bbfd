"""Agglomerative clustering, by chains of nearest neighbours."""

import numpy as np

from engine.arrays import Array


def joins(distances: Array, *, ward: bool = False) -> tuple[Array, Array]:
    """By average linkage or Ward's: an item of each of the two clusters of every join, and their distance.

    The closest come first. `distances` is overwritten, and for Ward's linkage holds squares.
    """
    np.fill_diagonal(distances, np.inf)
    sizes, gone = np.ones(len(distances)), np.zeros(len(distances))
    chain: list[int] = []
    made: list[tuple[int, int, float]] = []
    while len(made) < len(distances) - 1:
        chain = chain or [int(gone.argmin())]
        one, row = chain[-1], distances[chain[-1]] + gone
        nearest = int(row.argmin())
        if len(chain) < 2 or row[nearest] < row[chain[-2]]:
            chain.append(nearest)
            continue
        other, chain = chain[-2], chain[:-2]
        made.append((one, other, row[other]))
        extra = sizes if ward else 0  # the formula of Lance and Williams
        row = (sizes[one] + extra) * row + (sizes[other] + extra) * distances[other] - extra * row[other]
        distances[other] = distances[:, other] = row / (sizes[one] + sizes[other] + extra)
        sizes[other], gone[one] = sizes[one] + sizes[other], np.inf
    table = np.array(sorted(made, key=lambda join: join[2])).reshape(-1, 3)
    return table[:, :2].astype(np.int64), table[:, 2]


def joined(count: int, pairs: Array) -> Array:
    """The cluster of each of `count` items after these joins, numbered from 0."""
    into = np.arange(count)
    into[pairs[:, 0]] = pairs[:, 1]
    while (into[into] != into).any():
        into = into[into]
    return np.unique(into, return_inverse=True)[1]
