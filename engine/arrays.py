"""Array types, and the row operations that several layers need without SciPy."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
# Record numbers: a project's own, stable integers. They are how any set of records is passed around.
Numbers: TypeAlias = Array

_LONG_ROW = 150  # values. Longer rows are quicker to copy one by one, and that needs no room for their places


def offsets(lengths: Array) -> Array:
    """Where each row starts, and the last one ends, when rows of these lengths lie end to end."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def gather_rows(starts: Array, values: Array, rows: Array) -> tuple[Array, Array]:
    """The chosen rows of a compressed sparse matrix, as new (starts, values)."""
    rows = np.asarray(rows, np.int64)
    lengths = starts[rows + 1] - starts[rows]
    new_starts = offsets(lengths)
    if new_starts[-1] > _LONG_ROW * len(rows):
        spans = map(slice, starts[rows].tolist(), starts[rows + 1].tolist())
        return new_starts, np.concatenate([values[span] for span in spans])
    return new_starts, values[np.repeat(starts[rows] - new_starts[:-1], lengths) + np.arange(new_starts[-1])]


def row_of_each(starts: Array) -> Array:
    """For every value of a compressed sparse matrix, the row that it lies in."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def renumbered(values: Array) -> tuple[Array, Array]:
    """The distinct values, ascending, and the place of each value among them. None is negative or vast."""
    is_met = np.zeros(int(values.max(initial=0)) + 1, bool)
    is_met[values] = True
    return np.flatnonzero(is_met), (np.cumsum(is_met) - 1)[values]


def best_first(scores: Array, count: int | None = None) -> Array:
    """Positions of the `count` highest scores, highest first. Ties go to the lower position."""
    if count is None or count >= len(scores):
        return np.argsort(-scores, kind="stable")
    if count <= 0:
        return np.zeros(0, np.int64)
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]
