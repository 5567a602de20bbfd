"""The best few of some hundreds of values. Counting them all is quicker than branching on each."""

from typing import Any

import numpy as np

from engine.arrays import Array
from engine.index.compiled import kernel_part

SPARE = 64  # places that an array of values needs past its last
_MOST_PASSES, _NEAR_ENOUGH = 30, 4


@kernel_part
def bracket(values: Array, listed: int, count: int, guess: float) -> tuple[Any, Any]:
    """(low, high): under `count` of the values are over high. That many are over low, or else low is 0."""
    for place in range(np.uint64(SPARE)):
        values[np.uint64(listed) + place] = 0
    low, high, middle = np.float32(0), np.float32(np.inf), np.float32(guess)
    over_low, over_high = np.int32(listed), np.int32(0)
    for _ in range(_MOST_PASSES):
        over = np.int32(0)
        for place in range(np.uint64(listed + SPARE - 1 & -SPARE)):
            over = np.int32(over + np.int32(values[place] > middle))
        low, over_low = (middle, over) if over >= count else (low, over_low)
        high, over_high = (high, over_high) if over >= count else (middle, over)
        if over_low - over_high <= _NEAR_ENOUGH or over_low <= count or low > 0.99 * high:
            break
        middle = (low + high) * np.float32(0.5) if high < np.inf else low * np.float32(2)
    return low, high


@kernel_part
def _swap(things: Array, values: Array, one: int, other: int) -> None:
    a, b = np.uint64(one), np.uint64(other)
    things[a], values[a], things[b], values[b] = things[b], values[b], things[a], values[a]


@kernel_part
def _is_better(things: Array, values: Array, one: int, other: int) -> bool:
    a, b = np.uint64(one), np.uint64(other)
    return (values[a] > values[b]) | (values[a] == values[b]) & (things[a] < things[b])


@kernel_part
def keep_best(things: Array, values: Array, listed: int, count: int, guess: float) -> int:
    """Bring the `count` things of highest value to the front, in no order. Ties go to the lower thing.

    Returns how many there are, since a value must be above 0. `guess` is near the lowest of them.
    """
    low, high = bracket(values, listed, count, guess)
    kept = 0
    for place in range(np.uint64(listed)):
        thing, value = things[place], values[place]
        things[np.uint64(kept)], values[np.uint64(kept)] = thing, value
        kept += value > low
    if kept <= count:
        return kept
    sure = 0 * kept  # a literal 0 would have what it is passed to compiled twice
    for at in range(kept):
        is_sure = values[np.uint64(at)] > high
        _swap(things, values, sure, at)
        sure += is_sure
    for taken in range(sure, count):
        best = taken
        for at in range(taken + 1, kept):
            best = at if _is_better(things, values, at, best) else best
        _swap(things, values, taken, best)
    return count
