"""Numbers as small pictures made of characters."""

from collections.abc import Sequence

_HEIGHTS = " ▁▂▃▄▅▆"  # taller blocks would run into the row above


def sparkline(counts: Sequence[int]) -> str:
    highest = max([1, *counts])
    return "".join(_HEIGHTS[-(-count * (len(_HEIGHTS) - 1) // highest)] for count in counts)


def bar(share: float, width: int) -> str:
    """In half cells, which more terminals have than eighths."""
    halves = round(2 * width * min(max(share, 0), 1))
    return "━" * (halves // 2) + "╸" * (halves % 2)
