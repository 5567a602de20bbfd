"""Numbers as small pictures made of characters."""

from collections.abc import Sequence
from math import ceil

_HEIGHTS = " ▁▂▃▄▅▆"  # taller blocks would run into the row above


def sparkline(values: Sequence[float | None]) -> str:
    """None, where there is too little to tell, is a dot."""
    highest, steps = max(filter(None, values), default=1), len(_HEIGHTS) - 1
    return "".join("·" if value is None else _HEIGHTS[ceil(value / highest * steps)] for value in values)


def bar(share: float, width: int) -> str:
    """In half cells, which more terminals have than eighths."""
    halves = round(2 * width * min(max(share, 0), 1))
    return "━" * (halves // 2) + "╸" * (halves % 2)
