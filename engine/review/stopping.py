"""What a random sample of the unread records says about the includes still among them."""

from bisect import bisect_left
from math import exp, lgamma
from typing import NamedTuple

from engine.arrays import Array

CONFIDENCE = 0.95
TARGET_RECALL = 0.95


class Sample(NamedTuple):
    """A random sample, with the state of the review when it was drawn."""

    size: int
    unread: int  # the records that it was drawn from
    found_before: int  # includes
    decided: int
    relevant: int  # includes and maybes in the sample
    included: int
    drawn: int = 1  # how many samples the reviewer has drawn at this stage
    uncovered: int = 0  # records that came after it

    @property
    def complete(self) -> bool:
        return self.decided == self.size

    def missed_at_most(self) -> int:
        """Includes left among the unread outside the sample, at CONFIDENCE. Maybes count as left."""
        return upper_bound(self.unread, self.size, self.relevant) - self.included

    def recall_at_least(self) -> float | None:
        found = self.found_before + self.included
        return found / (found + self.missed_at_most()) if found else None

    def as_json(self) -> dict[str, object]:
        bound = {"missed_at_most": self.missed_at_most(), "recall_at_least": self.recall_at_least()}
        known = {**self._asdict(), "confidence": CONFIDENCE, "statement": self.statement()}
        return known | (bound if self.complete else dict.fromkeys(bound))

    def statement(self) -> str:
        if not self.complete:
            return (
                f"{self.decided:,} of the sample's {self.size:,} records are screened. "
                "It gives a bound only when all are."
            )
        text = (
            f"A random sample of {self.size:,} of {self.unread:,} unread records held {self.relevant:,} "
            f"marked include or maybe. With {CONFIDENCE:.0%} confidence, at most {self.missed_at_most():,} "
            "includes were then still missed"
        )
        recall = self.recall_at_least()
        text += "." if recall is None else f", so recall was at least {int(recall * 1000) / 10:g}%."
        if self.uncovered:
            text += f" The bound does not cover the {self.uncovered:,} records that came later."
        if self.drawn > 1:
            text += f" This is sample {self.drawn}: drawing until one looks good overstates the confidence."
        return text


def pace(found: Array) -> str:
    """The end of a recall curve in words. `found` has the includes after each record read."""
    if not len(found) or not found[-1]:
        return f"No include in {len(found):,} read."
    since = len(found) - int(found.searchsorted(found[-1])) - 1
    return f"{found[-1]:,} included of {len(found):,} read, with {since:,} read since the last include."


def upper_bound(population: int, size: int, relevant: int) -> int:
    """The most relevant records in a population that a sample does not rule out (exact, one-sided)."""
    return (
        bisect_left(range(population + 1), True, key=lambda n: _rules_out(population, n, size, relevant)) - 1
    )


def size_needed(unread: int, found: int) -> int:
    """The smallest sample that shows TARGET_RECALL if it holds no include."""
    too_many = int(found * (1 - TARGET_RECALL) / TARGET_RECALL + 1e-9) + 1
    if too_many > unread:
        return min(1, unread)
    return bisect_left(range(unread + 1), True, key=lambda size: _rules_out(unread, too_many, size, 0))


def _rules_out(population: int, supposed: int, size: int, relevant: int) -> bool:
    """Whether the hypergeometric law makes so few too rare. (scipy.stats takes seconds to import.)"""
    others, every_way = population - supposed, _log_ways(population, size)
    possible = range(max(size - others, 0), min(relevant, supposed, size) + 1)
    chances = (exp(_log_ways(supposed, k) + _log_ways(others, size - k) - every_way) for k in possible)
    return sum(chances) <= 1 - CONFIDENCE


def _log_ways(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
