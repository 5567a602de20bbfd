import numpy as np
import pytest

from engine.figures.brief import NothingToDrawError
from engine.figures.calendar import calendar_of
from engine.project import Project


def calendar(tmp_path, dates, column="date"):
    project = Project.open(tmp_path / "dated.themes", create=True)
    project.add([{"title": f"Report {n}", "year": date[:4], column: date} for n, date in enumerate(dates)])
    corpus = project.snapshot.corpus
    return calendar_of(corpus, corpus.numbers)


@pytest.mark.parametrize("column", ["date", "Publication Date"])
def test_few_years_go_by_month(tmp_path, column):
    found = calendar(tmp_path, [f"2021-{month:02}-05" for month in range(3, 9)] * 25 + ["2021"] * 4, column)
    assert (found.unit, found.name(0), found.left_out) == ("month", "Mar 2021", 4)
    assert found.totals.tolist() == [25] * 6 and found.shares(np.arange(6)).tolist() == [1 / 25] * 6


def test_a_stray_year_is_left_out_and_counted(tmp_path):
    found = calendar(tmp_path, [str(year) for year in range(2000, 2010)] * 25 + ["1900"])
    assert (found.unit, found.name(0), found.name(9), found.left_out) == ("year", "2000", "2009", 1)


def test_thin_years_are_joined(tmp_path):
    found = calendar(tmp_path, [str(year) for year in range(1990, 2020)] * 4)
    assert (found.unit, found.name(0), found.totals.tolist()) == ("5 years", "1990–1994", [20] * 6)


@pytest.mark.parametrize(("date", "cause"), [("2020", "all of one date"), ("", "has a year")])
def test_no_trend_says_why(tmp_path, date, cause):
    with pytest.raises(NothingToDrawError, match=cause):
        calendar(tmp_path, [date] * 3)
