from dataclasses import replace

import numpy as np
import pytest

from engine.catalog.history import builds, changes
from engine.errors import NotFoundError, ProjectError
from engine.project import Project
from tests.catalog.made import BLOOD, EYE, LUNG, SKIN, analysis, publish, publish_selection, theme


def listed(catalog, level="1"):
    return [(row.id, row.name) for row in catalog.summaries(level)]


def test_a_build_reads_back_whole(made):
    catalog = Project.open(made.folder.path).snapshot.catalog
    assert listed(catalog) == [("T1", "Lung"), ("T2", "Eye"), ("T3", "Blood")]
    assert [tuple(level) for level in catalog.levels()] == [
        ("overview", None, 1, 2),
        ("1", 0.9, 3, 1),
        ("2", 0.5, 2, 2),
    ]
    blood = catalog.theme(" t3 ")
    assert (blood.terms, blood.cutoff, blood.core) == (BLOOD.terms, 4.0, 10)
    assert blood.members.tolist() == BLOOD.members.tolist()
    assert blood.scores == pytest.approx(BLOOD.scores)
    assert [row.id for row in catalog.children("C1")] == ["T1", "T2"]
    assert catalog.rest().size == 20
    assert [(row.id, core) for row, core in catalog.themes_of(18)] == [("T2", True), ("T1", False)]


def test_unknown_ids_and_levels_are_named(made):
    for wrong in ("T9", "", "M1", ".", "T1.T1", "S1.T1"):
        with pytest.raises(NotFoundError):
            made.snapshot.catalog.theme(wrong)
    with pytest.raises(NotFoundError, match="overview"):
        made.snapshot.catalog.summaries("7")


def test_without_a_build_there_are_records_but_no_themes(unbuilt):
    with pytest.raises(ProjectError, match="no themes yet"):
        unbuilt.snapshot.catalog.theme("T1")
    assert len(unbuilt.snapshot.catalog.theme("all").members) == 60


def test_ids_follow_their_themes_and_are_never_reused(made):
    wider = replace(theme("x", "lung,pneumonia,drug,cough", range(0, 26)), name="Lungs")
    catalog = publish(made, analysis([SKIN, BLOOD, wider]))
    assert listed(catalog) == [("T4", "Skin"), ("T3", "Blood"), ("T1", "Lungs")]
    since, new, changed, gone = changes(catalog)
    assert (since, [c.id for c in new], [c.id for c in gone]) == (1, ["T4"], ["T2"])
    assert [(c.id, c.before, c.after) for c in changed] == [("T1", 20, 26)]
    with pytest.raises(NotFoundError, match="gone"):
        catalog.theme("T2")
    for word in "abcd":
        catalog = publish(made, analysis([theme("x", word, [ord(word) - 45]), BLOOD]))
    assert listed(catalog) == [("T8", "D"), ("T3", "Blood")]


def test_ids_come_back_after_a_build_with_other_settings(made):
    halves = [theme("x", "lung,pneumonia,drug", range(0, 16)), theme("y", "drug,cell,lung", range(6, 20))]
    publish(made, analysis(halves))
    publish(made, analysis([halves[1], EYE]))
    assert listed(made.snapshot.catalog) == [("T4", "Drug"), ("T2", "Eye")]
    publish(made, analysis([replace(halves[0], name="Lung"), EYE]))
    assert listed(made.snapshot.catalog) == [("T1", "Lung"), ("T2", "Eye")]


def test_an_earlier_build_can_be_restored(made):
    catalog = publish(made, analysis([SKIN, BLOOD]))
    made.restore_build(1)
    catalog = made.snapshot.catalog
    assert listed(Project.open(made.folder.path).snapshot.catalog)[0] == ("T1", "Lung")
    assert [(build.number, build.current) for build in builds(catalog)] == [(2, False), (1, True)]
    with pytest.raises(NotFoundError, match="1, 2"):
        made.restore_build(7)


def test_a_reader_keeps_the_build_that_it_opened(made):
    reader = Project.open(made.folder.path)
    for _ in range(4):
        publish(made, analysis([SKIN, BLOOD]))
    assert reader.snapshot.catalog.theme("T1").terms == LUNG.terms
    assert listed(reader.refresh().catalog)[0] == ("T4", "Skin")


def test_partial_builds_never_push_out_a_whole_one(made):
    for _ in range(4):
        catalog = publish(made, analysis([SKIN, BLOOD], partial=True), current=False)
    assert [(build.current, build.partial) for build in builds(catalog)] == [(False, True), (True, False)]
    assert not catalog.partial
    made.restore_build(builds(catalog)[0].number)
    catalog = made.snapshot.catalog
    assert catalog.partial and listed(catalog)[0] == ("T4", "Skin")


def test_a_first_partial_build_is_current(unbuilt):
    publish(unbuilt, analysis([SKIN, BLOOD], partial=True), current=False)
    assert unbuilt.snapshot.catalog.partial


def test_an_added_level_amends_the_build(made):
    for k in (3, 2):
        made.kmeans(k)
        catalog = made.snapshot.catalog
        rows = catalog.summaries("K-Means")
        assert {row.id[0] for row in rows} == {"K"} and 2 <= len(rows) <= k
    assert [build.number for build in builds(catalog)] == [1] and listed(catalog)[0] == ("T1", "Lung")


def test_a_selection_has_ids_of_its_own(made):
    publish_selection(made, analysis([EYE, SKIN]), "Later years")
    catalog = Project.open(made.folder.path).snapshot.catalog
    [selection] = catalog.selections()
    assert (selection.name, listed(selection)) == ("Later years", [("S1.T1", "Eye"), ("S1.T2", "Skin")])
    assert (catalog.theme("s1.t2").name, selection.theme("T2").name) == ("Skin", "Skin")
    assert catalog.theme("T2").name == "Eye"


def test_the_themes_come_as_sparse_arrays(made):
    arrays = made.arrays()
    assert arrays.members.sum(axis=1).tolist() == [20, 15, 10]
    assert arrays.core.sum(axis=1).tolist() == [18, 15, 10]
    assert arrays.documents[np.argmax(arrays.scores.toarray()[2])] == "r50"
    assert arrays.alphas[1, arrays.terms.index("retina!!t")] == 90
