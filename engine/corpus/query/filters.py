"""Records by their year, journal or publication type."""

import re

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.errors import ThematicError

FIRST_YEAR, LAST_YEAR = 1, 9999
_ABBREVIATION = "coalesce(json_extract(nullif(t.extra, ''), '$.journal_abbreviation'), '')"
_LISTS = {"journal": f"t.journal || char(10) || {_ABBREVIATION}", "type": "t.types"}
COLUMNS = ("year", *_LISTS)


def year_range(text: str) -> tuple[int, int]:
    """The first and last year of "1991", "1990-1995", "1990-" or "-1995"."""
    found = re.fullmatch(r"\s*(\d{4})?\s*([-–:]|\.\.|to)?\s*(\d{4})?\s*", text)
    if not found or not (found[1] or found[3]) or (found[3] and not found[2]):
        raise ThematicError(f"'{text}' is not a range of years. Write 1991, 1990-1995, 1990- or -1995.")
    first, last = int(found[1] or FIRST_YEAR), int(found[3] or (LAST_YEAR if found[2] else found[1]))
    return min(first, last), max(first, last)


def having(corpus: Corpus, numbers: Numbers, column: str, value: str) -> Array:
    """Which of these records lie in a range of years, or have a journal or type that contains the value."""
    if column == "year":
        first, last = year_range(value)
        return (corpus.years[numbers] >= first) & (corpus.years[numbers] <= last)
    wanted = value.strip().rstrip("*").casefold()
    return np.array([wanted in text.casefold() for (text,) in corpus.select(_LISTS[column], numbers)], bool)
