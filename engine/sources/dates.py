"""Years and whole dates, as vendors and spreadsheets write them."""

import re
import unicodedata
from datetime import date, timedelta
from functools import lru_cache

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|2[01]\d\d)(?:([01]\d)([0-3]\d)?)?(?!\d)")
_SHORT_DATE = re.compile(r"(?:\d\d?/\d\d?/|\d\d?\.\d\d?\.|\d\d?[- ][A-Za-z]{3}[- ])(\d\d)(?: .*)?")
_LAST_SHORT_YEAR = 40  # a later one is of the 1900s
_SERIAL_DATE = re.compile(r"([1-5]\d{4})(?:[.,]\d+)?")  # days since 1900, as spreadsheets count them
_SERIAL_START = date(1899, 12, 30)
_EXPONENT = re.compile(r"(\d)[.,](\d+)[Ee]\+?0?(\d)")
_GROUPED = re.compile(r"\d{1,3}(?:[,.' \xa0\u202f]\d{3})+")
_NAMED_MONTH = re.compile(
    rf"(?:(?<!\d)(\d\d?)[- .]*)?(?<![a-z])({'|'.join(MONTHS)})[a-z]*\.?(?:[ /-](\d\d?)(?![\d:]))?", re.I
)
_YEAR_FIRST = re.compile(r"\d{4}[-/. ](\d\d?)(?!\d)(?:[-/. ](\d\d?)(?!\d))?")
_YEAR_LAST = re.compile(r"(?:(\d\d?)([-/.]))?(\d\d?)[-/.]\d{4}")


def plain_number(text: str) -> str:
    """Spreadsheets write 12,345,678 and 1.2345678E+07. Where they have rounded, the digits are gone."""
    if text[:2].isascii() and text[:4].isdecimal():
        return text
    text = unicodedata.normalize("NFKC", text)
    if (found := _EXPONENT.fullmatch(text)) and len(found[2]) >= int(found[3]):
        return (found[1] + found[2])[: int(found[3]) + 1]
    return re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text


def year_in(text: str) -> int | None:
    text = plain_number(text)
    if found := _YEAR.search(text):
        return int(found[1])
    if found := _SHORT_DATE.fullmatch(text):
        return int(found[1]) + (1900 if int(found[1]) > _LAST_SHORT_YEAR else 2000)
    if found := _SERIAL_DATE.fullmatch(text):
        return (_SERIAL_START + timedelta(int(found[1]))).year
    return None


@lru_cache(1 << 14)
def date_in(text: str, year: int | None = None) -> str:
    """A date as 2020-03 or 2020-03-05, or nothing if the text tells no month. `year` is for one without."""
    text = text.strip()
    year = year_in(text) or year
    month, day = _month_and_day(text)
    if not year or not 1 <= month <= len(MONTHS):
        return ""
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return f"{year}-{month:02}"


@lru_cache(1 << 14)
def year_and_date(text: str) -> tuple[int | None, str]:
    return year_in(text), date_in(text)


def _month_and_day(text: str) -> tuple[int, int]:
    """Each is 0 where it is not given, or cannot be told, as in 03/04/2020."""
    if found := _YEAR_FIRST.match(text):
        return int(found[1]), int(found[2] or 0)
    if found := _NAMED_MONTH.search(text):
        return MONTHS.index(found[2].title()) + 1, int(found[1] or found[3] or 0)
    if found := _YEAR_LAST.match(text):
        first, second = int(found[1] or 0), int(found[3])
        if found[2] == "." or first in (0, second) or first > len(MONTHS):
            return second, first
        return (first, second) if second > len(MONTHS) else (0, 0)
    if found := _SERIAL_DATE.fullmatch(text):
        day = _SERIAL_START + timedelta(int(found[1]))
        return day.month, day.day
    if found := _YEAR.match(text):
        return int(found[2] or 0), int(found[3] or 0)
    return 0, 0
