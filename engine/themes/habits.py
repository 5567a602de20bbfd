"""How the records of a collection use terms, singly and in pairs."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.compiled import between, in_parts, kernel
from engine.index.index import Index
from engine.index.notation import ALONE, HAS_ABSTRACT, IN_TITLE, KEYWORD
from engine.themes.emphasis import Uses

_READ = 200_000  # records, for pairs. They lie in the order of a hash, so the first are a random sample


class Habits(NamedTuple):
    """For each of some terms, how many records..."""

    dwell: Array  # have it in the title or as a keyword, or repeat it
    alone: Array  # ... and have it outside any longer phrase
    titled: Array  # have it in the title
    with_abstract: Array  # ... and have an abstract
    taken_up: Array  # ... that uses it too

    def take(self, rows: Array) -> "Habits":
        return Habits(*(column[rows] for column in self))


def habits_of(index: Index, uses: Uses, terms: Array, threads: int) -> Habits:
    counts, terms = np.zeros((len(terms), len(Habits._fields)), np.int64), terms.astype(np.int64)

    def count(rows: range) -> None:
        _count(uses, terms[rows.start : rows.stop], counts[rows.start : rows.stop])

    in_parts(count, len(terms), threads)
    return Habits(*counts.T)


@kernel
def _count(uses: Uses, terms: Array, counts: Array) -> None:
    for row in range(len(terms)):
        for at in between(uses.starts, uses.ends, terms[row]):
            doc, marks = uses.docs[at], uses.marks[at]
            if marks & (IN_TITLE | KEYWORD) or uses.counts[at] >= uses.needed[doc]:
                counts[row, 0] += 1
                counts[row, 1] += marks & ALONE > 0
                if marks & IN_TITLE:
                    counts[row, 2] += 1
                    counts[row, 3] += uses.traits[doc] & HAS_ABSTRACT > 0
                    counts[row, 4] += uses.traits[doc] & HAS_ABSTRACT > 0 and uses.counts[at] > 1


class Company(NamedTuple):
    """For each of some pairs of terms, how many records..."""

    first: Array  # have the first
    second: Array
    both: Array
    first_titled: Array  # have the first in the title
    second_titled: Array
    under_first: Array  # have the first in the title, and the second anywhere
    under_second: Array
    both_titled: Array
    records: int  # that were read


def company_of(uses: Uses, first: Array, second: Array) -> Company:
    counts = np.zeros((len(first), len(Company._fields) - 1), np.int64)
    _count_pairs(uses, first.astype(np.int64), second.astype(np.int64), counts)
    return Company(*counts.T, records=min(len(uses.needed), _READ))  # type: ignore[misc]


@kernel
def _count_pairs(uses: Uses, first: Array, second: Array, counts: Array) -> None:
    for row in range(len(first)):
        one, other = uses.starts[first[row]], uses.starts[second[row]]
        while True:
            doc = uses.docs[one] if one < uses.ends[first[row]] else _READ
            other_doc = uses.docs[other] if other < uses.ends[second[row]] else _READ
            if min(doc, other_doc) >= _READ:
                break
            has, other_has = doc <= other_doc, other_doc <= doc
            titled = has and uses.marks[one] & IN_TITLE > 0
            other_titled = other_has and uses.marks[other] & IN_TITLE > 0
            found = (has, other_has, has and other_has, titled, other_titled)
            under = (titled and other_has, other_titled and has, titled and other_titled)
            for column, is_so in enumerate(found + under):
                counts[row, column] += is_so
            one, other = one + has, other + other_has
