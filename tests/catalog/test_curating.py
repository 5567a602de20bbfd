from dataclasses import replace

import numpy as np
import pytest

from engine.errors import ThematicError
from engine.project import Project
from tests.catalog.made import BLOOD, EYE, LUNG, SKIN, analysis, theme

GROWN = replace(SKIN, id="", kind="grown", recipe={"documents": ["r30"]})


def ids(project, level="1", **options):
    return [row.id for row in project.catalog.summaries(level, **options)]


def test_an_edit_lasts_and_changes_no_other_theme(made):
    before = made.catalog.summaries()
    made.curating.edit("T2", name="  The\neye ", note="See again", starred=True)
    edited = replace(before[1], name="The eye", note="See again", starred=True)
    assert Project.open(made.folder.path).catalog.summaries() == [before[0], edited, before[2]]
    made.curating.rename("T2", "")
    assert made.catalog.theme("T2").name == "Eye"


def test_each_step_undoes_and_redoes(made):
    curating = made.curating
    curating.hide("T1")
    curating.hide("T1")
    curating.rename("T3", "Red")
    assert (ids(made), ids(made, hidden=True)) == (["T2", "T3"], ["T1", "T2", "T3"])
    assert [curating.undo() for _ in range(3)] == ["rename T3", "hide T1", None]
    assert ids(made) == ["T1", "T2", "T3"]
    assert curating.redo() == "hide T1"
    curating.star("T2")
    assert curating.redo() is None


def test_a_merged_theme_stands_in_place_of_its_parts(made):
    merged = made.curating.merge(["T3", "t2"], "Both")
    assert sorted(merged.members) == sorted([*EYE.members, *BLOOD.members])
    assert (ids(made), ids(made, "mine"), merged.children) == (["T1", "M1"], ["M1"], ("T3", "T2"))
    assert made.catalog.theme("T2").members.tolist() == EYE.members.tolist()
    made.curating.merge(["M1", "T1"])
    assert ids(made) == ["M2"]
    made.curating.undo()
    made.curating.delete("M1")
    assert ids(made) == ["T1", "T2", "T3"]


def test_what_cannot_be_done_is_refused(made):
    with pytest.raises(ThematicError, match="two or more"):
        made.curating.merge(["T1", "t1"])
    with pytest.raises(ThematicError, match="hidden but not deleted"):
        made.curating.delete("T1")
    with pytest.raises(ThematicError, match="at most"):
        made.curating.rename("T1", "x" * 1000)
    assert made.curating.undo() is None


def test_a_grown_theme_is_kept_replaced_and_taken_back(unbuilt):
    saved = unbuilt.curating.save(GROWN)
    unbuilt.curating.save(replace(saved, members=saved.members[:4], scores=saved.scores[:4], core=4))
    assert [(row.id, row.size) for row in unbuilt.catalog.summaries("mine")] == [("M1", 4)]
    unbuilt.curating.undo()
    assert unbuilt.catalog.summary("M1").size == 10
    again = Project.open(unbuilt.folder.path).catalog.theme("M1")
    assert (again.members.tolist(), again.terms, again.recipe) == ([*range(30, 40)], SKIN.terms, GROWN.recipe)
    unbuilt.curating.undo()
    assert unbuilt.curating.save(GROWN).id == "M2"


def test_later_records_join_a_grown_theme_unless_locked_out(unbuilt):
    first = replace(GROWN, members=SKIN.members[:6], scores=SKIN.scores[:6], core=6, cutoff=4.0)
    unbuilt.curating.save(replace(first, recipe={"lock_out": ["r39"]}))
    unbuilt.curating.absorb(np.arange(36, 45))
    assert sorted(unbuilt.catalog.theme("M1").members) == [*range(30, 39)]


def test_later_records_stay_when_a_step_from_before_them_is_undone(unbuilt):
    first = replace(GROWN, members=SKIN.members[:6], scores=SKIN.scores[:6], core=6, cutoff=4.0)
    saved = unbuilt.curating.save(first)
    unbuilt.curating.save(replace(saved, recipe={"lock_out": ["r39"]}))
    unbuilt.curating.absorb(np.arange(36, 45))
    unbuilt.curating.undo()
    assert sorted(unbuilt.catalog.theme("M1").members) == [*range(30, 40)]


def test_edits_merges_and_grown_themes_follow_a_rebuild(made):
    made.curating.rename("T1", "Mine")
    made.curating.save(GROWN)
    made.curating.merge(["T2", "T3"])
    wider = theme("x", "blood,cell,donor", range(41, 55))
    made.catalog.publish(analysis([wider, EYE, theme("y", "pneumonia,lung,drug", range(2, 20))]))
    rows = made.catalog.summaries()
    assert [(row.id, row.size) for row in rows] == [("M2", 29), ("T1", 18)]
    assert rows[1].name == "Mine" and ids(made, "mine") == ["M1", "M2"]


def test_edits_of_a_gone_theme_wait_for_its_return(made):
    made.curating.annotate("T1", "Keep this")
    for _ in range(4):
        made.catalog.publish(analysis([EYE, BLOOD]))
    assert [(name, gone) for _, name, _, gone in made.curating.edited()] == [("Lung", True)]
    made.catalog.publish(analysis([EYE, BLOOD, LUNG]))
    assert made.catalog.summaries()[2].note == "Keep this"
    assert made.curating.strays() == []


def test_edits_of_a_gone_theme_can_be_moved(made):
    made.curating.edit("T1", note="Keep this", starred=True)
    made.catalog.publish(analysis([EYE, BLOOD]))
    assert [(change.id, change.edited) for change in made.catalog.changes().gone] == [("T1", True)]
    made.curating.move_edits("t1", "T2")
    assert (made.catalog.summary("T2").note, made.curating.strays()) == ("Keep this", [])
