"""How sets of records lie over the years, and whether chance explains it."""

from itertools import pairwise
from math import erfc, exp, sqrt
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.themes.model import Summary

MOST_SPANS = 8
# A stray year such as 1900 must not squeeze all the rest into one span.
_STRAY_SHARE = 0.005
# A span or period with fewer records than this, or than this share of all, is no baseline.
_HANDFUL, _SLIVER = 20, 0.02
# Records of average age added to every set, so that three recent papers are not the fastest growth.
_PRIOR_RECORDS = 5
_FEWEST = 4  # dated members. The test is an approximation, which would give one recent record a growth
_FALSE_DISCOVERIES = 0.05  # the share of the sets that show growth which may do so by chance
_TILTS = np.sinh(np.linspace(-6, 6, 241))  # fine near zero, and wide enough for a set all of one year


class Measures(NamedTuple):
    """A row for each set."""

    trends: Array  # members in each span
    periods: Array  # members in the older period and in the newer
    chances: Array  # that a random set of its size leans as far to either end of the years


class Timeline:
    """A collection's years, cut into equal spans, and into an older and a newer period of like size."""

    def __init__(self, years: Array, counts: Array | None = None) -> None:
        """`years` has each record's, or with `counts` each year once."""
        counts = np.bincount(years[years > 0], None if counts is None else counts[years > 0]).astype(np.int64)
        self._years = np.flatnonzero(counts)
        self._counts = counts[self._years]
        self.spans: list[tuple[int, int]] = []  # each one's first and last year; none if there is one year
        self.periods: list[tuple[int, int]] = []  # the same; none unless both are fit to be compared
        self.totals, self.period_totals = np.zeros(0, np.int64), (0, 0)
        if len(self._years) < 2:
            return
        dated, until = int(self._counts.sum()), np.cumsum(self._counts)
        self._enough = max(_HANDFUL, _SLIVER * dated)
        low, high = self._years[np.searchsorted(until / dated, (_STRAY_SHARE, 1 - _STRAY_SHARE))].tolist()
        if low == high:
            low, high = int(self._years[0]), int(self._years[-1])
        width = -(-(high - low + 1) // MOST_SPANS)
        self.spans = [(last - width + 1, last) for last in range(high, low - 1, -width)][::-1]
        self.totals = np.bincount(self._span_of(self._years), self._counts).astype(np.int64)
        last_older = int(np.abs(until[:-1] - dated / 2).argmin())
        self._middle = int(self._years[last_older + 1])
        self.period_totals = int(until[last_older]), dated - int(until[last_older])
        if min(self.period_totals) >= self._enough:
            older_end = int(self._years[last_older])
            self.periods = [(int(self._years[0]), older_end), (self._middle, int(self._years[-1]))]

    def measure(self, years: Array, starts: Array, members: Numbers) -> Measures:
        """Of sets that lie end to end in `members`. `years` is by record number."""
        sets, steps = len(starts) - 1, len(self.spans)
        if not steps:
            return Measures(np.zeros((sets, 0), np.int64), np.zeros((sets, 2), np.int64), np.ones(sets))
        width = len(self._years) + 1  # the last column is for records with no year
        column_of = np.searchsorted(self._years[:-1], np.arange(years.max() + 1))
        column_of[0] = width - 1
        spans = (members[a:b] for a, b in pairwise(starts.tolist()))
        each = [np.bincount(column_of.take(years.take(some)), minlength=width) for some in spans]
        by_year = np.array(each, np.int64).reshape(sets, width)[:, :-1]
        trends = by_year @ np.eye(steps, dtype=np.int64)[self._span_of(self._years)]
        is_newer = self._years >= self._middle
        periods = by_year @ np.column_stack([~is_newer, is_newer])
        chances = self._chances(by_year, periods) if self.periods else np.ones(sets)
        return Measures(trends, periods, chances)

    def shares(self, trend: list[int]) -> tuple[float | None, ...]:
        """A set's share of each span. There are none unless two spans have enough records to compare."""
        totals = self.totals.tolist()
        shares = [
            n / total if total >= self._enough else None for n, total in zip(trend, totals, strict=True)
        ]
        return tuple(shares) if len(shares) - shares.count(None) > 1 else ()

    def growth(self, older: int, newer: int) -> float:
        all_older, all_newer = self.period_totals
        dated = all_older + all_newer
        late, early = newer * dated / all_newer, older * dated / all_older
        return float(np.log((late + _PRIOR_RECORDS) / (early + _PRIOR_RECORDS)))

    def describe(self, row: Summary) -> str:
        """A row's growth with its two periods and counts, or "" if it shows none."""
        if row.growth is None:
            return ""
        older, newer = (
            f"{count:,} of {total:,} in {first if first == last else f'{first}–{last}'}"
            for count, total, (first, last) in zip(row.periods, self.period_totals, self.periods, strict=True)
        )
        return f"×{exp(row.growth):.1f}: from {older} to {newer}"

    def _span_of(self, years: Array) -> Array:
        """Stray years count toward the nearer end."""
        (first, last), steps = self.spans[0], len(self.spans)
        return np.clip((years.astype(np.int64) - first) // (last - first + 1), 0, steps - 1)

    def _chances(self, by_year: Array, periods: Array) -> Array:
        """A likelihood-ratio test of each set's mean rank in time, which holds for lopsided years too."""
        total, sizes = self._counts.sum(), periods.sum(axis=1)
        shares = self._counts / total
        ranks = np.cumsum(shares) - shares / 2 - 0.5
        means = by_year @ ranks / sizes.clip(1)
        tilted = shares * np.exp(np.outer(_TILTS, ranks))
        tilted_means = tilted @ ranks / tilted.sum(axis=1)
        rates = _TILTS * tilted_means - np.log(tilted.sum(axis=1))
        roots = np.interp(
            means, np.maximum.accumulate(tilted_means), np.sign(_TILTS) * np.sqrt(rates.clip(0))
        )
        leaning = np.abs(roots) * np.sqrt(2 * sizes / (1 - sizes / total).clip(1 / total))
        # The two periods are what is shown, so they must lean the same way.
        agrees = (periods[:, 1] * self.period_totals[0] - periods[:, 0] * self.period_totals[1]) * means > 0
        return np.array([erfc(z / sqrt(2)) for z in (leaning * agrees * (sizes >= _FEWEST)).tolist()])


def chance_limit(chances: Array) -> float:
    """The highest chance that counts as real among so many, by Benjamini and Hochberg's rule."""
    step = _FALSE_DISCOVERIES / max(len(chances), 1)
    passing = np.flatnonzero(np.sort(chances) <= step * np.arange(1, len(chances) + 1))
    return step * (1 + passing.max(initial=0))
