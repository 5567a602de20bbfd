"""A theme as a Boolean query in PubMed's syntax."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.index.notation import Kind, split, words_pattern
from engine.records import Heading, Record

MOST_TERMS = 60
_MOST_CLAUSES = 15
_LEAST_GAIN = 0.004  # of F1. A clause for a stray record or two fits this collection, and no other
# One broad clause is often the best first step and a poor end, so some attempts forbid it.
_PRECISION_FLOORS = (0, 0.55, 0.7, 0.85)


class PubMedQuery(NamedTuple):
    query: str
    found: int  # records of this collection that satisfy it
    right: int  # those of them that are members
    members: int

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.members, 1)


class _Attempt(NamedTuple):
    f1: float
    clauses: list[tuple[int, ...]]
    found: Array  # a mask over the records that have any of the terms


def best_clauses(postings: Sequence[Numbers], members: Numbers) -> tuple[list[tuple[int, ...]], Numbers]:
    """Clauses of one or two terms whose union has a high F1 against the members; and that union."""
    records = np.unique(np.concatenate([members, *postings]))
    holds = np.zeros((len(records), len(postings)), bool)
    for column, holders in enumerate(postings):
        holds[np.searchsorted(records, holders), column] = True
    is_member = np.isin(records, members)
    pairs = _together(holds[is_member]), _together(holds)
    attempts = [_greedy(holds, is_member, *pairs, floor) for floor in _PRECISION_FLOORS]
    best = max(attempts, key=lambda attempt: attempt.f1 - _LEAST_GAIN * len(attempt.clauses))
    return best.clauses, records[best.found]


def _greedy(holds: Array, is_member: Array, right: Array, found: Array, floor: float) -> _Attempt:
    """`right` and `found`: the members and the records that each pair of terms adds. Diagonals are terms."""
    best, clauses, taken = 0.0, list[tuple[int, ...]](), np.zeros(len(holds), bool)
    while len(clauses) < _MOST_CLAUSES and right.size:
        f1 = 2 * (right + (is_member & taken).sum()) / (found + taken.sum() + max(is_member.sum(), 1))
        f1 *= (right >= floor * found) & (right > bool(clauses))
        pair = np.unravel_index((f1 + np.eye(len(f1)) * _LEAST_GAIN * (f1 > 0)).argmax(), f1.shape)
        if f1[pair] <= best + _LEAST_GAIN * bool(clauses):
            break
        best = f1[pair]
        clauses.append(tuple(sorted({int(term) for term in pair})))
        added = ~taken & holds[:, pair[0]] & holds[:, pair[1]]
        right, found = right - _together(holds[added & is_member]), found - _together(holds[added])
        taken |= added
    return _Attempt(best, clauses, taken)


def _together(holds: Array) -> Array:
    counts = np.zeros((holds.shape[1],) * 2)
    for first in range(0, len(holds), 100_000):
        block = holds[first : first + 100_000].astype(np.float32)
        counts += block.T @ block
    return counts


def written(clauses: Sequence[tuple[int, ...]], fields: dict[int, str]) -> str:
    """The clauses ORed, with a term that several share written once. PubMed reads from left to right."""
    parts = [fields[clause[0]] for clause in clauses if len(clause) == 1]
    pairs = [clause for clause in clauses if len(clause) == 2]
    while pairs:
        [(shared, _)] = Counter(term for pair in pairs for term in pair).most_common(1)
        partners = [fields[sum(pair) - shared] for pair in pairs if shared in pair]
        parts.append(f"({fields[shared]} AND {_either(partners)})")
        pairs = [pair for pair in pairs if shared not in pair]
    return " OR ".join(parts)


def field(term: str, holders: Sequence[Record]) -> str:
    """An unstarred term as PubMed searches it, spelt as these records, which hold it, spell it."""
    text, kind = split(term)
    if kind == Kind.HEADING:
        return _subject(text, holders)
    tag = "ti" if kind in (Kind.TITLE_WORD, Kind.TITLE_PHRASE) else "tiab"
    # The index drops a possessive. PubMed keeps it, so "kaposi sarcoma" alone would miss most records.
    pattern = re.compile(words_pattern(text), re.IGNORECASE)
    seen = {match for record in holders for match in pattern.findall(f"{record.title}. {record.abstract}")}
    possessive = any(re.search("['’]s\\W", match, re.IGNORECASE) for match in seen) and "'" not in text
    spellings = [text, text.replace(" ", "'s ")] if possessive else [text]
    return _either([f"{_quoted(spelling)}[{tag}]" for spelling in spellings])


def _subject(text: str, holders: Sequence[Record]) -> str:
    descriptor, _, qualifier = text.rpartition("!")
    headings = {Heading.parse(heading).descriptor.lower() for record in holders for heading in record.mesh}
    keywords = {word.lower().strip("*! ") for record in holders for word in record.keywords}
    ways = []
    if qualifier or descriptor in headings or descriptor not in keywords:
        ways.append(_quoted("/".join(filter(None, (descriptor, qualifier)))) + "[mh:noexp]")
    if descriptor in keywords and not qualifier:
        ways.append(f"{_quoted(descriptor)}[ot]")
    return _either(ways)


def _quoted(text: str) -> str:
    """Quotes and stars are syntax even inside quotes, and PubMed has no way to escape them."""
    return '"' + " ".join(re.sub(r'["“”*\[\]]', " ", text).split()) + '"'


def _either(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({' OR '.join(parts)})"
