"""Records by their year, journal or publication type, or by any other column."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus import columns
from engine.corpus.corpus import Corpus
from engine.errors import ThematicError

Judged = Callable[[], Mapping[str, Mapping[str, Numbers]]]  # for each column, the records with each value
FIRST_YEAR, LAST_YEAR = 1, 9999
_ABBREVIATION = "coalesce(json_extract(nullif(t.extra, ''), '$.journal_abbreviation'), '')"
_LISTS = {"journal": f"t.journal || char(10) || {_ABBREVIATION}", "type": "t.types"}
_BUILT_IN = ("year", *_LISTS)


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


def with_value(corpus: Corpus, judged: Judged, column: str, value: str) -> Numbers | None:
    """None if there is no such column. One that was imported comes before any other of its name."""
    key = columns.name_key(column)
    if key not in map(columns.name_key, columns.names(corpus)):
        if key in _BUILT_IN and not value.startswith(("<", ">")):
            return corpus.numbers[having(corpus, corpus.numbers, key, value)]
        for name, values in judged().items():
            if columns.name_key(name) == key:
                wanted = value.strip().casefold()
                found = (
                    numbers
                    for each, numbers in values.items()
                    if (
                        each.casefold().startswith(wanted[:-1])
                        if wanted.endswith("*")
                        else each.casefold() == wanted
                    )
                )
                return np.concatenate([corpus.numbers[:0], *found])
    return columns.having(corpus, column, value)


def column_names(corpus: Corpus, judged: Judged) -> list[str]:
    return [*_BUILT_IN, "source", *columns.names(corpus), *judged()]
