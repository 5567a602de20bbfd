"""The ids of themes, and the names of levels and orders, as people type them."""

from engine.errors import NotFoundError
from engine.levels.model import KMEANS, OVERVIEW, REST, THEMES
from engine.themes.model import Summary

ALL = "all"  # the id of all records
MINE = "mine"  # the level of My themes
ORDERS = ("importance", "size", "growth")
_LEVEL_NAMES = (OVERVIEW, *"123456", KMEANS, MINE)
_LEVEL_SYNONYMS = {"themes": THEMES, "kmeans": KMEANS, "my themes": MINE}


def canonical(theme_id: str) -> str:
    parts = theme_id.strip().upper().split(".")
    return ".".join(part.lower() if part.lower() in (REST, ALL) else part for part in parts)


def level_name(text: str | int) -> str:
    typed = str(text).strip().lower()
    name = _LEVEL_SYNONYMS.get(typed, typed)
    if name not in _LEVEL_NAMES:
        raise NotFoundError(f"There is no level '{text}'. The levels are {', '.join(_LEVEL_NAMES)}.")
    return name


def in_order(summaries: list[Summary], order: str) -> list[Summary]:
    """Summaries that came by importance, in one of `ORDERS`."""
    if order == ORDERS[0]:
        return summaries
    return sorted(summaries, key=lambda row: -(getattr(row, order) or 0))
