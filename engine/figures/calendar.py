"""Records by period: by year, by several years, or by month where the dates span few years."""

import json
from calendar import month_abbr
from math import ceil
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.figures.brief import NothingToDrawError
from engine.records import Record
from engine.store.cache import Arrays

_FEW_YEARS = 5
_STRAY_SHARE = 0.01  # at either end, so that one paper of 1900 does not squeeze all the rest
_LEAST_WITH_MONTHS = 0.7  # of the dated records
# A period has a share if it has plenty of records, or else a handful that are more than a sliver of all.
_PLENTY, _HANDFUL, _SLIVER = 50, 10, 0.005
_MOST_PERIODS, _FEWEST_PERIODS = 60, 4
_MONTH_WIDTHS, _YEAR_WIDTHS = (1, 3, 6), (1, 2, 5, 10, 20, 50, 100, 1000)
_BATCH = 20_000


class Calendar(NamedTuple):
    starts: Array  # of each period, in years or in months since the year 0
    width: int
    by_month: bool
    periods: Array  # by record number; -1 for one that is not chosen, not dated, or a stray
    totals: Array
    left_out: int  # of the chosen records

    @property
    def unit(self) -> str:
        if self.by_month:
            return {1: "month", 3: "quarter", 6: "half-year"}[self.width]
        return "year" if self.width == 1 else f"{self.width} years"

    @property
    def omission(self) -> str:
        lacking = "month" if self.by_month else "year"
        return f"Left out: {self.left_out:,} with no {lacking}, or a stray date." if self.left_out else ""

    def name(self, period: int) -> str:
        first, last = int(self.starts[period]), int(self.starts[period]) + self.width - 1
        ends = (month_abbr[end % 12 + 1] if self.by_month else str(end) for end in (first, last))
        span = "–".join(dict.fromkeys(ends))
        return f"{span} {first // 12}" if self.by_month else span

    def start_name(self, period: int) -> str:
        first = int(self.starts[period])
        return f"{month_abbr[first % 12 + 1]} {first // 12}" if self.by_month else str(first)

    def ticks(self, most: int) -> list[int]:
        """Up to so many periods that begin at round dates."""
        for step in (1, 2, 3, 6, 12, 24, 60) if self.by_month else _YEAR_WIDTHS:
            found = np.flatnonzero(self.starts % step == 0).tolist()
            if 0 < len(found) <= most:
                return found
        return [0]

    def counts(self, members: Numbers) -> Array:
        return np.bincount(self.periods[members] + 1, minlength=len(self.starts) + 1)[1:]

    def shares(self, members: Numbers) -> Array:
        """NaN where a period has too few records to tell."""
        enough = np.clip(_SLIVER * self.totals.sum(), _HANDFUL, _PLENTY)
        return np.where(self.totals >= enough, self.counts(members) / self.totals.clip(1), np.nan)


def calendar_of(corpus: Corpus, numbers: Numbers, most: int = _MOST_PERIODS) -> Calendar:
    """Of these records, in at most so many periods."""
    dated = numbers[corpus.years[numbers] > 0]
    if not len(dated):
        raise NothingToDrawError("None of these records has a year.")
    times, by_month = corpus.years[dated].astype(np.int64), False
    first, last = _ends(times)
    if last - first < _FEW_YEARS:
        months = _months(corpus)[dated]
        if by_month := bool(np.mean(months > 0) >= _LEAST_WITH_MONTHS):
            dated, times = dated[months > 0], (times * 12 + months - 1)[months > 0]
            first, last = _ends(times)
    if first == last:
        raise NothingToDrawError("These records are all of one date, so they show no trend.")
    is_inside = (times >= first) & (times <= last)
    dated, times = dated[is_inside], times[is_inside]
    width = _width(times, _MONTH_WIDTHS if by_month else _YEAR_WIDTHS, most)
    starts = np.arange(first - first % width, last + 1, width)
    periods = np.full(corpus.capacity, -1, np.int32)
    periods[dated] = (times - starts[0]) // width
    totals = np.bincount(periods[dated], minlength=len(starts))
    return Calendar(starts, width, by_month, periods, totals, len(numbers) - len(dated))


def _ends(times: Array) -> tuple[int, int]:
    """Strays are those that would add much to the span. Where it is so with all, none is."""
    ordered, strays = np.sort(times), int(_STRAY_SHARE * len(times))
    low, high = int(ordered[strays]), int(ordered[-1 - strays])
    reach = ceil((high - low) / 4)
    kept = ordered[(ordered >= low - reach) & (ordered <= high + reach)] if low < high else ordered
    return int(kept[0]), int(kept[-1])


def _width(times: Array, widths: tuple[int, ...], most: int) -> int:
    """The narrowest at which most records lie in a period that has two handfuls."""

    def totals(width: int) -> Array:
        return np.bincount(times // width - times.min() // width)

    fitting = [width for width in widths if len(totals(width)) <= most] or [widths[-1]]
    chosen = fitting[0]
    for wider in fitting[1:]:
        is_thin = np.median(totals(chosen)[times // chosen - times.min() // chosen]) < 2 * _HANDFUL
        if is_thin and len(totals(wider)) >= _FEWEST_PERIODS:
            chosen = wider
    return chosen


def _months(corpus: Corpus) -> Array:
    """By record number, from 1 to 12, or 0 where a record does not say."""

    def read() -> Arrays:
        from engine.sources.details import details

        months = np.zeros(corpus.capacity, np.int8)
        for start in range(0, len(corpus), _BATCH):
            numbers = corpus.numbers[start : start + _BATCH]
            rows = corpus.select("t.year, t.extra", numbers)
            records = (Record(year=year, extra=json.loads(extra or "{}")) for year, extra in rows)
            months[numbers] = [int(details(record).get("date", "")[5:7] or 0) for record in records]
        return {"months": months}

    return corpus.cache.arrays("months", corpus.revision, read)["months"]
