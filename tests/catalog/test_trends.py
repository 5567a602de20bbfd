import numpy as np
import pytest

from engine.themes.trends import MOST_SPANS, Timeline


def measure(years, *sets):
    years = np.array(years, np.int16)
    starts = np.cumsum([0, *map(len, sets)])
    return Timeline.of(years).measure(years, starts, np.concatenate([np.array(s, int) for s in sets]))


@pytest.mark.parametrize("span", [2, 3, 8, 9, 17, 60])
def test_spans_are_equal_and_cover_every_year(span):
    spans = Timeline.of(np.arange(1950, 1950 + span)).spans
    assert 2 <= len(spans) <= MOST_SPANS
    assert len({last - first for first, last in spans}) == 1
    assert spans[0][0] <= 1950 and spans[-1][1] == 1949 + span


def test_a_stray_year_does_not_squeeze_the_rest():
    years = [1900, *range(2000, 2004)] + [2000, 2001, 2002, 2003] * 100
    assert Timeline.of(np.array(years)).spans == [(year, year) for year in range(2000, 2004)]
    assert measure(years, [0, 1, 4])[0].tolist() == [[2, 0, 0, 1]]


def test_growth_is_against_the_collection_and_needs_evidence():
    years = [1990] * 100 + [2000] * 300 + [0] * 10
    _, growth = measure(years, range(410), range(100, 200), range(100, 103), range(50), [])
    whole, large_new, small_new, old, empty = growth
    assert whole == pytest.approx(0) and empty == 0
    assert large_new > small_new > 0 > old


def test_one_year_or_none_gives_no_trend():
    for years in ([1991] * 5, [0] * 5):
        trends, growth = measure(years, range(5))
        assert trends.shape == (1, 0) and growth.tolist() == [0]
