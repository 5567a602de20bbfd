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
_LEAST_GAIN = 0.004  # of F1: a clause for one stray record fits this collection, and no other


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


def best_clauses(postings: Sequence[Numbers], members: Numbers) -> tuple[list[tuple[int, ...]], Numbers]:
    """Clauses of one or two terms, added greedily for the F1 of their union; and that union."""
    records = np.unique(np.concatenate([members, *postings]))
    holds = np.zeros((len(records), len(postings)), bool)
    for column, holders in enumerate(postings):
        holds[np.searchsorted(records, holders), column] = True
    is_member, waiting = np.isin(records, members), np.ones(len(records), bool)
    # For each pair of terms, the members and the records that it would add. The diagonal is a term alone.
    right, found = _together(holds[is_member]), _together(holds)
    clauses: list[tuple[int, ...]] = []
    best = 0.0
    while len(clauses) < _MOST_CLAUSES and postings:
        f1 = 2 * (right + (is_member & ~waiting).sum()) / (found + (~waiting).sum() + max(len(members), 1))
        simpler = f1 + np.eye(len(postings)) * _LEAST_GAIN * (right > 0)
        pair = np.unravel_index(simpler.argmax(), f1.shape)
        if f1[pair] <= best + (_LEAST_GAIN if clauses else 0):
            break
        best = f1[pair]
        clauses.append(tuple(sorted({int(term) for term in pair})))
        added = waiting & holds[:, pair[0]] & holds[:, pair[1]]
        right -= _together(holds[added & is_member])
        found -= _together(holds[added])
        waiting &= ~added
    return clauses, records[~waiting]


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
