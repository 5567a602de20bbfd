"""Numbers as small pictures made of characters."""

from collections.abc import Sequence
from math import ceil

_HEIGHTS = " ▁▂▃▄▅▆"  # taller blocks would run into the row above


def sparkline(values: Sequence[float | None]) -> str:
    """A dot stands for a value that is not known."""
    steps = (len(_HEIGHTS) - 1) / (max(filter(None, values), default=0) or 1)
    return "".join("·" if value is None else _HEIGHTS[ceil(round(value * steps, 6))] for value in values)


def bar(share: float, width: int) -> str:
    """In half cells, which more terminals have than eighths."""
    halves = round(2 * width * min(max(share, 0), 1))
    return "━" * (halves // 2) + "╸" * (halves % 2)
