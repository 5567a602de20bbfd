import numpy as np
import pytest

from engine.themes.trends import MOST_SPANS, Timeline, chance_limit


def measure(years, *sets):
    years = np.array(years, np.int16)
    starts = np.cumsum([0, *map(len, sets)])
    return Timeline(years).measure(years, starts, np.concatenate([np.array(s, int) for s in sets]))


def shown(years, sets):
    chances = measure(years, *sets).chances
    return chances <= chance_limit(chances)


@pytest.mark.parametrize("span", [2, 3, 8, 9, 17, 60])
def test_spans_are_equal_and_cover_every_year(span):
    spans = Timeline(np.arange(1950, 1950 + span)).spans
    assert 2 <= len(spans) <= MOST_SPANS
    assert len({last - first for first, last in spans}) == 1
    assert spans[0][0] <= 1950 and spans[-1][1] == 1949 + span


def test_a_stray_year_does_not_squeeze_the_rest():
    years = [1900, *range(2000, 2004)] + [2000, 2001, 2002, 2003] * 100
    assert Timeline(np.array(years)).spans == [(year, year) for year in range(2000, 2004)]
    assert measure(years, [0, 1, 4]).trends.tolist() == [[2, 0, 0, 1]]


def test_growth_is_against_the_collection_and_needs_evidence():
    years = [1990] * 100 + [2000] * 300 + [0] * 10
    sets = range(410), range(100, 200), range(100, 103), range(50), []
    assert shown(years, sets).tolist() == [False, True, False, True, False]
    timeline = Timeline(np.array(years))
    assert timeline.growth(100, 300) == pytest.approx(0)
    assert timeline.growth(0, 100) > 0 > timeline.growth(50, 0)


@pytest.mark.parametrize("weights", [[1] * 10, [1, 1, 1, 1, 96], [3, 97]])
def test_random_years_show_no_growth_however_lopsided(weights):
    random = np.random.default_rng(0)
    years = 2000 + random.choice(len(weights), 10_000, p=np.divide(weights, sum(weights)))
    sets = [random.choice(10_000, size, replace=False) for size in random.integers(8, 200, 1000)]
    assert shown(years, sets).sum() <= 2


def test_a_subject_that_grows_is_seen_in_forty_records():
    random, squares = np.random.default_rng(0), np.arange(1, 11) ** 2
    years = 2000 + np.append(random.choice(10, 800, p=squares / squares.sum()), random.choice(10, 9200))
    found = shown(years, np.arange(10_000).reshape(-1, 40))
    assert found[:20].sum() >= 16 and found[20:].sum() <= 4


def test_a_handful_of_records_is_no_baseline():
    years = [2019] * 4 + [2020] * 12 + [2021] * 500
    timeline = Timeline(np.array(years))
    assert (timeline.periods, timeline.shares([4, 12, 10])) == ([], ())
    assert not shown(years, [range(16)]).any()


def test_a_sparkline_has_shares_of_each_span():
    timeline = Timeline(np.array([2019] * 4 + [2020] * 100 + [2021] * 400))
    assert timeline.shares([1, 10, 40]) == (None, 0.1, 0.1)


def test_one_year_or_none_gives_no_trend():
    for years in ([1991] * 5, [0] * 5):
        assert measure(years, range(5)).trends.shape == (1, 0) and not shown(years, [range(5)]).any()
