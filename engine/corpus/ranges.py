"""A column of numbers or dates: the ranges that its values fall into, and those that a filter asks for."""

import math
import operator
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from engine.arrays import Array
from engine.sources.dates import date_in

MOST_RANGES = 12  # and so the most numbers that stand for themselves, as ratings do
_STRAY = 0.05  # of the records: so many may say "n/a" in a column of numbers
_NUMBER = re.compile(r"[$€£]? ?([-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|[-+]?\d*[.,]\d+) ?%?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?)(?:[T ].*)?)?|(\d{4})")
_YEAR_LAST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})(?: .*)?")
_WORDED = re.compile(r"(\d\d?[ -])?[A-Za-z]{3,9}\.?[ -](\d\d?,? )?\d{4}|\d{4} [A-Za-z]{3}( \d\d?)?")
_CODE = re.compile(r"0\d{2,}")  # a postcode or the like, which is no amount
_QUARTER = re.compile(r"(\d{4})[ -]?[Qq]([1-4])")
_BOUND = re.compile(r"(>=|<=|>|<)\s*(.+)")
_COMPARISONS = {">=": (operator.ge, 0), ">": (operator.gt, 1), "<=": (operator.le, 1), "<": (operator.lt, 0)}


class Scale:
    """Some distinct values as numbers. A date is the number 20240305, with zeros for what it leaves out."""

    def __init__(self, points: Array, counts: Array, is_time: bool) -> None:
        self.points, self._counts, self._is_time = points, counts, is_time  # a point is NaN if it is neither

    @classmethod
    def of(cls, values: Sequence[str], counts: Array) -> "Scale | None":
        """None unless nearly all the records have a number, or a date."""
        some = values[:: len(values) // 50 + 1]
        if not any(each[:1].isdigit() or _NUMBER.fullmatch(each) or _WORDED.fullmatch(each) for each in some):
            return None
        if any(map(_CODE.fullmatch, values)):
            return None
        slashed = [match for match in map(_YEAR_LAST.fullmatch, values) if match]
        # 03/04/2024 is read month first only if some other date in the column must be.
        month_first = any(int(match[2]) > 12 for match in slashed)
        numbers = np.array([_number(value) for value in values])
        dates = np.array([_date(value, month_first) for value in values])
        is_time = counts[~np.isnan(dates)].sum() > counts[~np.isnan(numbers)].sum()
        points = dates if is_time else numbers
        return (
            cls(points, counts, is_time) if counts[np.isnan(points)].sum() <= _STRAY * counts.sum() else None
        )

    def ranges(self) -> list[str]:
        """The name of each value's range, or nothing for a stray."""
        known = ~np.isnan(self.points)
        named = iter((_periods if self._is_time else _spans)(self.points[known], self._counts[known]))
        return [next(named) if is_known else "" for is_known in known.tolist()]

    def matching(self, wanted: str) -> Array | None:
        """Which values are `4`, `>=4`, `3-5`, `2024-03` or `2024-01..2024-06`. None for any other form."""
        if bound := _BOUND.fullmatch(wanted):
            (compare, end), extent = _COMPARISONS[bound[1]], self._extent(bound[2])
            return compare(self.points, extent[end]) if extent else None
        low = high = self._extent(wanted)
        if (
            not low
            and len(
                ends := re.split(
                    r"\.\.|–" if re.search(r"\.\.|–", wanted) else r"(?<!-)-", wanted, maxsplit=1
                )
            )
            == 2
        ):
            low, high = (self._extent(end) if end.strip() else (-math.inf, math.inf) for end in ends)
        return (self.points >= low[0]) & (self.points <= high[1]) if low and high else None

    def _extent(self, text: str) -> tuple[float, float] | None:
        if self._is_time and (quarter := _QUARTER.fullmatch(text.strip())):
            last_month = int(quarter[1]) * 10_000 + int(quarter[2]) * 300
            return last_month - 200, last_month + 99
        point = _date(text.strip(), False) if self._is_time else _number(text.strip())
        if math.isnan(point):
            return None
        if not self._is_time or point % 100:
            return point, point
        return point, point + (99 if point % 10_000 else 9999)


def _number(text: str) -> float:
    if not (match := _NUMBER.fullmatch(text)):
        return math.nan
    has_thousands = re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", match[1])
    return float(match[1].replace(",", "" if has_thousands else "."))


def _date(text: str, month_first: bool) -> float:
    if _WORDED.fullmatch(text):
        text = date_in(text)
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = int(match[1] or match[4]), int(match[2] or 0), int(match[3] or 0)
    elif match := _YEAR_LAST.fullmatch(text):
        day, month, year = map(int, match.group(2, 1, 3) if month_first else match.groups())
    else:
        return math.nan
    return year * 10_000 + month * 100 + day if year and month <= 12 and day <= 31 else math.nan


def _spans(points: Array, counts: Array) -> list[str]:
    """Round spans of one width, with the far ends open, so that an outlier does not widen them all."""
    if len(np.unique(points)) <= MOST_RANGES:
        return [f"{point:.12g}" for point in points.tolist()]
    low, high = np.quantile(points, [0.02, 0.98], weights=counts, method="inverted_cdf").tolist()
    is_whole = bool((points == points.round()).all())
    least = max((high - low or float(np.ptp(points))) / (MOST_RANGES - 3), float(is_whole))
    unit = 10.0 ** math.floor(math.log10(least))
    width = next(unit * step for step in (1, 2, 5, 10) if unit * step >= least)
    first, last = math.floor(low / width), math.floor(high / width)
    if points.min() >= 0 and width > 1 and high >= width and counts[points < width].sum() > counts.sum() / 2:
        return _widening(points, high, is_whole)

    def name(span: int) -> str:
        if span < first:
            return f"<{first * width:.12g}"
        if span > last:
            return f">={span * width:.12g}"
        return _span(span * width, (span + 1) * width - is_whole)

    return list(map(name, np.floor(points / width + 1e-9).clip(first - 1, last + 1).astype(int).tolist()))


def _widening(points: Array, high: float, is_whole: bool) -> list[str]:
    """Spans that start at 1, 2, 5, 10 and so on, for numbers that are mostly small, as citations are."""
    powers = range(math.floor(math.log10(points[points > 0].min())), math.floor(math.log10(high)) + 1)
    steps = (1, 2, 5) if 3 * len(powers) < MOST_RANGES else (1,)
    starts = [step * 10.0**power for power in powers for step in steps if step * 10.0**power <= high]
    starts = [0, *starts[1 - MOST_RANGES :]]
    names = [_span(start, end - is_whole) for start, end in pairwise(starts)] + [f">={starts[-1]:.12g}"]
    return [names[at - 1] for at in np.searchsorted(starts, points, side="right").tolist()]


def _span(start: float, end: float) -> str:
    if start == end:
        return f"{start:.12g}"
    return f"{start:.12g}{'..' if start < 0 else '–'}{end:.12g}"


def _periods(points: Array, counts: Array) -> list[str]:
    """Days, months, quarters, years or spans of years: the finest that are few enough."""
    years, months, days = (part.astype(int) for part in (points // 10_000, points // 100 % 100, points % 100))
    if days.all() and len(points) <= MOST_RANGES:
        return [f"{year}-{month:02}-{day:02}" for year, month, day in zip(years, months, days, strict=True)]
    if counts[months == 0].sum() <= _STRAY * counts.sum():
        for size, write in (1, "{}-{:02}".format), (3, "{} Q{}".format):
            periods = (months + size - 1) // size
            if len(np.unique(years * 100 + periods)) <= 2 * MOST_RANGES:
                return [write(year, at) if at else str(year) for year, at in zip(years, periods, strict=True)]
    return _spans(years.astype(float), counts)
