import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from engine.review import progress
from engine.review.methods import methods
from engine.review.stopping import Sample, first_stop, p_value, size_needed, upper_bound
from tests.review.conftest import everything, numbered

LABELS = st.lists(st.booleans(), min_size=1, max_size=60).map(np.array)


def as_published(relevant, total):
    """Equations 3 to 5 of the paper, for every length of the latest run."""
    found, sizes = relevant.sum(), np.arange(1, len(relevant) + 1)
    in_run = relevant[::-1].cumsum()
    supposed = np.floor(found / 0.95 - (found - in_run) + 1)
    return np.nan_to_num(hypergeom.cdf(in_run, total - len(relevant) + sizes, supposed, sizes)).min()


@given(LABELS, st.integers(0, 300), st.integers(0, 100))
def test_the_p_value_is_the_published_one(start, excludes, unread):
    relevant = np.append(start, np.zeros(excludes, bool))
    total = len(relevant) + unread
    assert p_value(relevant, total) == pytest.approx(as_published(relevant, total), abs=1e-9)


@given(LABELS, st.integers(0, 60))
def test_a_replay_stops_at_the_first_record_that_passes(start, excludes):
    relevant = np.concatenate([[True], start, np.zeros(excludes, bool)])
    passing = (n for n in range(1, len(relevant) + 1) if p_value(relevant[:n], len(relevant)) < 0.05)
    assert first_stop(relevant) == next(passing)


def test_the_live_test_counts_bulk_exclusions_as_unread_and_picked_records_as_no_evidence(small, a):
    a.decide([0], "include")
    a.exclude_in_bulk(everything(small))
    assert progress.stopping(a.seen) == (1, 40, 1, pytest.approx(39 / 40, abs=0.03))
    a.remark(range(1, 39), decision="exclude", picked=True)
    assert not progress.stopping(a.seen).reached
    a.undo()
    a.decide(range(1, 39), "exclude")
    assert progress.stopping(a.seen).reached
    assert "Callaghan and Müller-Hansen (2020) showed 95% recall" in " ".join(methods(a.seen))


def test_what_was_read_before_a_record_came_says_nothing_of_it(small, a):
    a.decide([0], "include")
    a.decide(range(1, 40), "exclude")
    small.add(numbered(1, first=40))
    assert not progress.stopping(a.seen).reached


@pytest.mark.parametrize("hidden", [1, 4, 15, 60])
def test_the_bound_holds_at_its_stated_confidence(hidden):
    outcomes = np.arange(min(hidden, 20) + 1)
    fails = [upper_bound(400, 50, int(found)) < hidden for found in outcomes]
    assert hypergeom.pmf(outcomes, 400, hidden, 50)[fails].sum() <= 0.05


def test_the_suggested_size_is_the_smallest_that_shows_the_target():
    size = size_needed(3000, 100)
    recalls = [Sample(n, 3000, 100, n, 0, 0).recall_at_least() for n in (size - 1, size)]
    assert recalls[0] < 0.95 <= recalls[1]


def test_a_sample_is_frozen_and_its_statement_follows_the_review(small, a, b):
    def sample():
        return progress.samples(a.seen)["A"]

    a.decide(range(10), "include")
    a.exclude_in_bulk(everything(small))
    a.apply(progress.draw_sample(a.seen, 12, seed=0))
    drawn = progress.sample_members(a.seen, "A").tolist()
    assert min(drawn) >= 10 and sample().unread == 30
    a.decide(drawn[1:], "exclude")
    assert sample().as_json()["missed_at_most"] is None
    a.decide(drawn[:1], "include")
    missed = upper_bound(30, 12, 1) - 1
    assert sample().recall_at_least() == 11 / (11 + missed)
    assert progress.samples(b.seen) == {} and "A screened a sample" in " ".join(methods(b.team))
    a.decide(range(8), "exclude")
    assert sample().recall_at_least() == 3 / (3 + missed)
    small.add(numbered(2, first=40))
    assert sample().recall_at_least() is None and "2 unread records that came later" in sample().statement()
    small.remove_source(small.snapshot.corpus.sources[-1].number)
    assert sample().recall_at_least() == 3 / (3 + missed)


def test_the_curve_follows_the_order_of_reading(a):
    for number, decision in (9, "exclude"), (3, "include"), (7, "exclude"), (1, "include"), (9, "include"):
        a.decide([number], decision)
    assert progress.curve(a.seen).tolist() == [1, 2, 2, 3]
