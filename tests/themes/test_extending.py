"""Past a limit, themes are found in a sample of the records."""

import numpy as np
import pytest

from engine.settings import DEFAULT
from engine.themes import extending
from tests.themes.made import analysis_of, index_of, planted, presence


@pytest.mark.parametrize("count", [0, 1, 333, 700])
def test_the_first_documents_have_their_own_postings(sample_records, count):
    index = index_of(sample_records[:700])
    first, expected = index.first(count), presence(index)[:count]
    assert np.array_equal(presence(first), expected)
    assert np.array_equal(first.frequency, expected.sum(axis=0))


@pytest.mark.parametrize("kind", ["sample", "planted"])
def test_records_beyond_the_sample_join_as_often_as_those_in_it(sample_records, monkeypatch, kind):
    records = sample_records if kind == "sample" else planted(10, 100)
    monkeypatch.setattr(extending, "MOST_SEARCHED", len(records) // 2)
    analysis, in_sample = analysis_of(records, DEFAULT), index_of(records).numbers[: len(records) // 2]
    themes = [theme for theme in analysis.themes.values() if theme.kind == "theme"]
    assert len(themes) >= 10 and all(len(theme.members) for theme in themes)
    members = np.concatenate([theme.members for theme in themes])
    assert 0.45 < np.isin(members, in_sample).mean() < 0.58


def test_groups_are_described_by_the_sample_and_hold_all_their_records(sample_records, monkeypatch):
    monkeypatch.setattr(extending, "MOST_SEARCHED", len(sample_records) // 2)
    analysis, index = analysis_of(sample_records, DEFAULT), index_of(sample_records, paper=False)
    groups = [theme for theme in analysis.themes.values() if theme.kind in ("group", "cluster")]
    assert len(groups) > 5
    for group in groups:
        positions, first = index.positions(group.members), group.terms[0]
        assert 0.3 < np.mean(positions < len(index) // 2) < 0.7
        holders = index.documents_with(index.find(first.term))
        assert first.share == pytest.approx(np.isin(positions, holders).mean())
