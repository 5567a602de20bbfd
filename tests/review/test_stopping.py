import numpy as np
import pytest
from engine.services.reviewing_session import Screening
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from engine.records import Record
from engine.review.decisions import Code
from engine.review.prisma import count_flow
from engine.review.stopping import Sample, size_needed, upper_bound


@pytest.mark.parametrize("hidden", [1, 4, 15, 60])
def test_the_bound_holds_at_its_stated_confidence(hidden):
    outcomes = np.arange(min(hidden, 20) + 1)
    fails = [upper_bound(400, 50, int(found)) < hidden for found in outcomes]
    assert hypergeom.pmf(outcomes, 400, hidden, 50)[fails].sum() <= 0.05


def test_the_suggested_size_is_the_smallest_that_shows_the_target():
    size = size_needed(3000, 100)
    recalls = [Sample(n, 3000, 100, n, 0, 0).recall_at_least() for n in (size - 1, size)]
    assert recalls[0] < 0.95 <= recalls[1]


def test_a_sample_is_frozen_covers_bulk_exclusions_and_bounds_only_when_whole(small):
    reviewing, tracking = small.reviewing, small.reviewing.tracking
    reviewing.decide(np.arange(10), "include")
    reviewing.bulk.exclude(small.catalog.theme("all"))
    assert tracking.draw_sample(12, seed=0).unread == 30
    drawn = tracking.sample_theme().members.tolist()
    assert min(drawn) >= 10
    small.importing.add_records([Record(id="late", title="A late arrival")], "more")
    screening = Screening(reviewing, tracking.sample_theme())
    for _ in range(11):
        screening.decide("exclude")
    assert tracking.sample().as_json()["missed_at_most"] is None
    screening.decide("include")
    assert screening.current is None and tracking.sample_theme().members.tolist() == drawn
    assert tracking.sample().missed_at_most() == upper_bound(30, 12, 1) - 1
    assert "1 records that came later" in tracking.sample().statement()


def test_the_curve_follows_the_order_of_reading(small):
    for number, decision in (9, "exclude"), (3, "include"), (7, "exclude"), (1, "include"), (9, "include"):
        small.reviewing.decide([number], decision)
    assert small.reviewing.tracking.curve().tolist() == [1, 2, 2, 3]


@given(st.lists(st.tuples(st.sampled_from(Code), st.sampled_from(Code)), max_size=30), st.integers(0, 5))
def test_prisma_counts_add_up(codes, joined):
    abstract, full_text = np.array(codes, np.int8).reshape(-1, 2).T
    flow = count_flow(len(codes) + joined, abstract, full_text, lambda at: "Off topic" * (at % 2))
    removed = flow.duplicates_joined + flow.duplicates_marked + flow.bulk_excluded
    assert flow.identified == removed + flow.unscreened + flow.screened
    assert flow.screened == flow.excluded + flow.in_conflict + flow.sought
    assert flow.sought == flow.full_text_waiting + flow.full_text_excluded + flow.included
    assert sum(flow.reasons.values()) == flow.full_text_excluded
    assert flow.full_text_waiting >= 0
