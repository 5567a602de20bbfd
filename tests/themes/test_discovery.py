import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from engine.errors import ThematicError
from engine.levels.model import REST
from engine.records import Record
from engine.settings import DEFAULT, PAPER, stored_settings
from engine.themes.model import Term
from engine.themes.spellings import fold
from tests.themes import plain
from tests.themes.made import analysis_of, best_f1, contents, entries, index_of, planted


def top(analysis):
    return [theme for theme in entries(analysis) if not theme.parent]


@pytest.fixture(scope="module")
def many():
    return analysis_of(planted(110, 15))


@pytest.fixture(scope="module")
def sample(sample_records):
    return analysis_of(sample_records)


@pytest.mark.parametrize("settings", [DEFAULT, PAPER, replace(DEFAULT, sample=250)])
def test_order_and_threads_change_nothing(sample_records, settings):
    records = sample_records[:500]
    shuffled = random.Random(0).sample(records, len(records))
    assert contents(analysis_of(records, settings), records) == contents(
        analysis_of(shuffled, settings, 2), shuffled
    )


@pytest.mark.parametrize(
    ("subjects", "each", "sample"), [(2, 150, 0), (3, 100, 0), (20, 15, 0), (40, 30, 400)]
)
def test_planted_subjects_are_found_once_each(subjects, each, sample):
    themes = top(analysis_of(planted(subjects, each), replace(DEFAULT, sample=sample)))
    assert all(best_f1(themes, np.arange(each) * subjects + subject) > 0.85 for subject in range(subjects))
    assert len(themes) <= subjects + 2


def test_near_members_are_below_the_cutoff(sample):
    for theme in entries(sample):
        assert theme.scores[theme.core - 1] > theme.cutoff >= theme.scores[theme.core :].max(initial=0)
    assert any(theme.core < len(theme.members) for theme in entries(sample))


def test_each_record_is_in_a_theme_or_in_the_rest_and_in_a_group(sample):
    placed = np.unique(np.concatenate([theme.members for theme in entries(sample)]))
    assert sorted([*placed, *sample.themes[REST].members]) == sample.records.tolist()
    groups = entries(sample, "overview")
    assert np.unique(np.concatenate([group.members for group in groups])).tolist() == sample.records.tolist()
    assert sorted(child for group in groups for child in group.children) == sorted(t.id for t in top(sample))


def test_levels_shrink_and_do_not_chain(many):
    levels = many.levels[1:]
    assert len(top(many)) >= 100
    assert len(many.levels[0].entries) <= 30
    for finer, coarser in pairwise(levels):
        assert len(coarser.entries) <= 0.8 * len(finer.entries)
        assert coarser.threshold <= finer.threshold
    assert max(len(cluster.children) for cluster in entries(many, "6")) < len(top(many)) / 3


def test_the_papers_levels_are_single_link_at_its_thresholds(sample_records):
    analysis = analysis_of(sample_records[:400], PAPER)
    assert [level.threshold for level in analysis.levels[1:]] == [0.9, 0.8, 0.7, 0.6, 0.5, 0.4]
    tables = {
        t.id: plain.Plain(None, *map(np.array, zip(*(term[:3] for term in t.terms), strict=True)))
        for t in entries(analysis)
    }
    home = {child: entry.id for entry in entries(analysis, "6") for child in entry.children or [entry.id]}
    pairs = [(plain.dice(tables[a], tables[b]), home[a] == home[b]) for a in tables for b in tables if a < b]
    assert max(dice for dice, _ in pairs) < 0.9
    assert {together for dice, together in pairs if dice >= 0.4} == {True}
    for cluster in entries(analysis, "6"):
        parts = [analysis.themes[child].members for child in cluster.children] or [cluster.members]
        assert set(cluster.members) == set(np.concatenate(parts))


def test_the_count_can_be_set(sample, sample_records):
    few = entries(analysis_of(sample_records, replace(DEFAULT, themes=7)))
    assert [theme.terms for theme in few] == [theme.terms for theme in entries(sample)[:7]]


def test_a_note_after_a_title_is_boilerplate():
    note = " [published erratum appears in Lancet 1991 Jul;98(7):1005-7]"
    records = [replace(r, title=r.title + note) if n % 9 == 0 else r for n, r in enumerate(planted(8, 40))]
    index = index_of([*records, *[Record(title="[Translated titles lie in brackets]")] * 40])
    assert index.boilerplate[index.find_all(["erratum!!t", "published erratum!!P"])].all()
    assert not index.boilerplate[index.find_all(["translated!!t", "s0w0!!T"])].any()


def test_boilerplate_makes_no_theme():
    notice = " Copyright 2020 Fictional Press. Rights reserved under a sharing licence."
    records = [
        replace(r, title=r.title + " (author's transl)", abstract=f"BACKGROUND: {r.abstract}{notice}")
        if i % 7 < 2
        else r
        for i, r in enumerate(planted(10, 40))
    ]
    themes = top(analysis_of(records))
    assert len(themes) == 10
    words = {word for theme in themes for term in theme.terms for word in term.term[:-3].split()}
    assert not words & {"copyright", "fictional", "reserved", "transl", "background"}


@pytest.mark.parametrize("settings", [DEFAULT, PAPER])
@pytest.mark.parametrize(
    "texts", [["lung"], ["", ""], ["lung cancer"] * 40, ["lung cancer", "lung", "liver"]]
)
def test_a_collection_with_no_theme(texts, settings):
    analysis = analysis_of([Record(title=text) for text in texts], settings)
    assert not any(level.entries for level in analysis.levels)
    assert len(analysis.themes[REST].members) == len(texts)


def test_names_are_natural_and_differ(sample, many):
    names = {theme.name for theme in entries(sample)}
    assert {"Kaposi's sarcoma", "Cytomegalovirus retinitis", "Needle exchange"} <= names
    for analysis in sample, many:
        for level in analysis.levels:
            assert len({theme.name for theme in entries(analysis, level.name)}) == len(level.entries)


def test_spellings_of_one_concept_fold_into_a_row():
    texts = ["pneumocystis!!t", "carinii!!t", "pneumocystis carinii!!p", "pneumocystis!!T", "pentamidine!"]
    texts += ["pentamidine!!t", "pentamidine!adverse effects*", "infections!!t", "infection!!T"]
    rows = fold([Term(text, 100 - place, 1) for place, text in enumerate(texts)])
    assert [(row.label, row.where, len(row.terms)) for row in rows] == [
        ("pneumocystis carinii", "text title", 4),
        ("pentamidine", "text MeSH", 3),
        ("infections", "text title", 2),
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"terms": 0},
        {"stringencies": "31"},
        {"stringencies": ""},
        {"terms": "many"},
        {"colour": 1},
        {"least_share": "nan"},
    ],
)
def test_a_bad_setting_is_refused_by_name(change):
    with pytest.raises(ThematicError, match=next(iter(change))):
        DEFAULT.changed(change)


def test_the_settings_of_a_released_build_still_open_and_take_todays_defaults():
    assert stored_settings({"near_share": 0.75, "least_share": 0.02, "terms": 25}) == replace(
        DEFAULT, terms=25
    )


def test_the_samples_subjects_are_not_fused_and_no_group_is_a_catch_all(sample, sample_records):
    def theme_of(heading):
        own = [n for n, r in enumerate(sample_records) if any(h.startswith(f"{heading}/*") for h in r.mesh)]
        return max(entries(sample), key=lambda theme: best_f1([theme], own))

    themes = [theme_of(heading) for heading in ("Pneumonia, Pneumocystis", "Zidovudine", "Tuberculosis")]
    assert [theme.name.split(",")[0] for theme in themes] == [
        "Pneumocystis carinii pneumonia",
        "Zidovudine",
        "Tuberculosis",
    ]
    assert len(themes[0].members) < 100
    assert max(len(group.children) for group in entries(sample, "overview")) <= 7
