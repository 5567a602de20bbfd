"""Two names for one subject: "cancer" and "tumor", "liver" and "hepatic".

They lead each other's tables, and meet in abstracts but seldom in a title.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets, row_of_each
from engine.index.index import Index
from engine.index.notation import Kind
from engine.themes.emphasis import Uses, Wordings
from engine.themes.habits import company_of
from engine.themes.pool import Pool

TABLE = 30  # terms
_IN_EACH_OTHERS, _FEWEST_TITLES = (0.3, 0.17), 10  # shares of the records with one in the title
_IN_ONE_TITLE = 0.27
_PARTNERS = 0.5  # if each is in more of the other's records, they are two things that go together
_NAMED = 0.58  # of the records with either in the title, that must have the one that names the theme


class _Closeness(NamedTuple):
    cosine: float  # of the two sets of records that mention them
    shared: int  # terms of their tables


# More is asked of two nouns, which may be neighbours such as "glucose" and "insulin".
_OF_AN_ADJECTIVE, _OF_NOUNS = _Closeness(0.28, 5), _Closeness(0.43, 13)


def synonyms(
    index: Index, uses: Uses, wordings: Wordings, tables: Pool, is_noun: Array
) -> Iterator[tuple[int, int]]:
    """Pairs of names for one subject, the surest first. Of each, the first is the better name.

    `tables` has the best terms of each subject's records.
    """
    names, pairs = wordings.names, _leading_each_other(wordings, tables, len(index.keys))
    one, other = np.array(pairs, np.int64).reshape(-1, 2).T
    table_of = {row: set(tables.terms[tables.span(row)].tolist()) for row in one.tolist()}
    shared = np.array([len(table_of[first] & table_of[second]) for first, second in pairs])

    met = company_of(uses, names[one], names[other])
    has_name = met.under_second / met.second_titled.clip(_FEWEST_TITLES)
    has_other = met.under_first / met.first_titled.clip(_FEWEST_TITLES)
    named = (met.first_titled + met.under_second) / (met.first_titled + met.second_titled).clip(1)
    is_same = (has_name >= _IN_EACH_OTHERS[0]) & (has_other >= _IN_EACH_OTHERS[1]) & (named >= _NAMED)
    is_same &= 2 * met.both_titled <= _IN_ONE_TITLE * (met.under_first + met.under_second)
    is_same &= is_noun[one] & np.where(
        is_noun[other], np.minimum(has_name, has_other) <= _PARTNERS, index.kinds[names[one]] == Kind.WORD
    )
    cosine, fewest_shared = np.where(is_noun[other, None], _OF_NOUNS, _OF_AN_ADJECTIVE).T
    is_same &= (met.both >= cosine * np.sqrt(met.first * met.second)) & (shared >= fewest_shared)
    rows = np.flatnonzero(is_same)
    rows = rows[np.lexsort((-named[rows], -(has_name * has_other)[rows]))]
    return zip(names[one[rows]].tolist(), names[other[rows]].tolist(), strict=True)


def _leading_each_other(wordings: Wordings, tables: Pool, terms: int) -> list[tuple[int, int]]:
    """Pairs of subjects, both ways round. Each is first in the other's table, or one is second."""
    subject_of, owners = np.full(terms, -1), row_of_each(tables.starts)
    subject_of[wordings.forms] = row_of_each(wordings.starts)
    partners = subject_of[tables.terms]
    others_before = offsets(partners != owners)
    ranks = others_before[:-1] - others_before[tables.starts[owners]]
    first, second = (
        set(map(tuple, np.column_stack([owners, partners])[(partners != owners) & (ranks == rank)].tolist()))
        for rank in (0, 1)
    )
    pairs = {pair for pair in first if pair[::-1] in first or pair[::-1] in second}
    return sorted(pairs | {pair[::-1] for pair in pairs})
