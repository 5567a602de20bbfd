"""How sets of records lie over the years."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers, row_of_each

MOST_SPANS = 8
# A stray year such as 1900 must not squeeze all the rest into one span.
_STRAY_SHARE = 0.005
# Records of average age added to every set, so that three recent papers are not the fastest growth.
_PRIOR_RECORDS = 5


class Timeline(NamedTuple):
    """A collection's years, cut into equal spans and into an older and a newer half."""

    first: int = 0
    width: int = 1
    steps: int = 0  # how many spans; none where the records do not differ in year
    middle: int = 0  # the first year of the newer half
    newer_share: float = 0.5

    @classmethod
    def of(cls, years: Array) -> "Timeline":
        distinct, counts = np.unique(years[years > 0], return_counts=True)
        if len(distinct) < 2:
            return cls()
        share_until = np.cumsum(counts) / counts.sum()
        low, high = distinct[np.searchsorted(share_until, (_STRAY_SHARE, 1 - _STRAY_SHARE))].tolist()
        if low == high:
            low, high = int(distinct[0]), int(distinct[-1])
        width = -(-(high - low + 1) // MOST_SPANS)
        count = -(-(high - low + 1) // width)
        last_older = np.abs(share_until[:-1] - 0.5).argmin()
        newer_share = float(1 - share_until[last_older])
        return cls(high + 1 - count * width, width, count, int(distinct[last_older + 1]), newer_share)

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The first and last year of each span. Stray years count toward the nearer end."""
        starts = range(self.first, self.first + self.steps * self.width, self.width)
        return [(start, start + self.width - 1) for start in starts]

    def measure(self, years: Array, starts: Array, members: Numbers) -> tuple[Array, Array]:
        """For sets lying end to end in `members`: their counts in each span, and their growth."""
        sets = len(starts) - 1
        if not self.steps:
            return np.zeros((sets, 0), np.int64), np.zeros(sets)
        dated = years[members]
        rows, dated = row_of_each(starts)[dated > 0], dated[dated > 0]
        span = np.clip((dated - self.first) // self.width, 0, self.steps - 1)
        trends = np.bincount(rows * self.steps + span, minlength=sets * self.steps).reshape(sets, self.steps)
        newer = np.bincount(rows[dated >= self.middle], minlength=sets)
        older = trends.sum(axis=1) - newer
        growth = (newer / self.newer_share + _PRIOR_RECORDS) / (
            older / (1 - self.newer_share) + _PRIOR_RECORDS
        )
        return trends, np.log(growth)
