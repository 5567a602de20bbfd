"""When to stop: Callaghan and Müller-Hansen's test (2020), and the bound that a random sample gives."""

from bisect import bisect_left
from functools import lru_cache
from itertools import pairwise
from math import exp, floor, lgamma
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array
from engine.review.decisions import counted

CONFIDENCE = 0.95
TARGET_RECALL = 0.95
CLAIM = f"{TARGET_RECALL:.0%} recall at {CONFIDENCE:.0%} confidence"


class StoppingTest(NamedTuple):
    read: int
    total: int
    found: int  # includes and maybes
    p: float

    @property
    def reached(self) -> bool:
        return self.p < 1 - CONFIDENCE and self.found > 0

    @property
    def p_text(self) -> str:
        """Rounded down, so that one just under the limit does not read as the limit."""
        return "p < 0.001" if self.p < 0.001 else f"p = {floor(self.p * 1000) / 1000:.3f}"

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "reached": self.reached, "statement": self.statement()}

    def statement(self) -> str:
        if self.read == self.total:
            return "Every record has been read."
        if not self.found:
            return "The stopping test needs an include."
        after = f"after {self.read:,} of {self.total:,} records ({self.p_text})"
        return f"The stopping test {'shows' if self.reached else 'does not yet show'} {CLAIM}, {after}."


class Sample(NamedTuple):
    """A random sample, as it stands now."""

    size: int
    unread: int  # the records that it was drawn from
    found_before: int  # the includes that lie outside those
    decided: int
    relevant: int  # includes and maybes in the sample
    included: int
    drawn: int = 1  # how many samples the reviewer has drawn
    uncovered: int = 0  # unread records that it was not drawn from

    @property
    def complete(self) -> bool:
        return self.decided == self.size

    def missed_at_most(self) -> int:
        """Includes left among the unread outside the sample, at CONFIDENCE. Maybes count as left."""
        return upper_bound(self.unread, self.size, self.relevant) - self.included

    def recall_at_least(self) -> float | None:
        found = self.found_before + self.included
        return found / (found + self.missed_at_most()) if found and not self.uncovered else None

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
        missed = counted(self.missed_at_most(), "include among those was", "includes among those were")
        text = (
            f"A random sample of {self.size:,} of {self.unread:,} unread records held {self.relevant:,} "
            f"marked include or maybe. With {CONFIDENCE:.0%} confidence, at most {missed} missed"
        )
        recall = self.recall_at_least()
        text += "." if recall is None else f", so recall is at least {int(recall * 1000) / 10:g}%."
        if self.uncovered:
            text += (
                f" It does not cover {self.uncovered:,} unread records that came later or lost their "
                "decision, so it gives no bound on recall."
            )
        if self.drawn > 1:
            text += f" This is sample {self.drawn}: drawing until one looks good overstates the confidence."
        return text


def p_value(relevant: Array, total: int, found_apart: int = 0) -> float:
    """The chance of so few includes of late, if recall were still under TARGET_RECALL.

    `relevant` says of each record, as screened, whether it was; `total` counts those and the unread. Each
    run of the latest records is taken as a random sample of what was unread at its start, and the least
    p-value of any run counts. `found_apart` are includes among records that are in neither.
    """
    found, unread = int(relevant.sum()) + found_apart, total - len(relevant)
    missed = floor(found / TARGET_RECALL + 1) - found  # the fewest that would put recall under the target
    if missed > unread:
        return 0.0
    # Of the runs with as many includes, the longest says most: it starts just after the include before them.
    sizes = np.append(np.flatnonzero(relevant[::-1]), len(relevant))
    supposed = np.arange(len(sizes)) + missed
    logs = _log_factorials(1 << total.bit_length())

    def log_ways(n: Any, k: Any) -> Array:
        return np.where((k >= 0) & (k <= n), logs[n] - logs[k] - logs[n - k], -np.inf)

    # A run has so few just when `missed` or more of those supposed lie among the unread.
    every_way = log_ways(sizes + unread, supposed)
    fewer = sum(
        np.exp(log_ways(unread, k) + log_ways(sizes, supposed - k) - every_way) for k in range(missed)
    )
    return float(np.clip(1 - np.max(fewer), 0, 1))


def first_stop(relevant: Array) -> int:
    """How many of a whole collection, in this order, are screened when the test first passes."""
    total, ends = len(relevant), [*np.flatnonzero(relevant).tolist(), len(relevant)]

    def passes(read: int) -> bool:
        return p_value(relevant[:read], total) < 1 - CONFIDENCE

    # Between two includes, the p-value only falls.
    for start, end in pairwise(ends):
        if passes(end):
            return bisect_left(range(end + 1), True, lo=start + 1, key=passes)
    return total


@lru_cache(maxsize=1)
def _log_factorials(count: int) -> Array:
    return np.cumsum(np.log(np.arange(count).clip(1)))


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
