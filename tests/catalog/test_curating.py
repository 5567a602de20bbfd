from dataclasses import replace

import pytest

from engine.catalog.curating import edited, strays
from engine.catalog.history import changes
from engine.errors import ThematicError
from engine.project import Project
from engine.records import Record
from tests.catalog.made import BLOOD, EYE, LUNG, RECORDS, SKIN, analysis, publish, theme

GROWN = replace(SKIN, id="", kind="grown", recipe={"text": "rash"})


def ids(project, level="1", **options):
    return [row.id for row in project.snapshot.catalog.summaries(level, **options)]


def test_an_edit_lasts_and_changes_no_other_theme(made):
    before = made.snapshot.catalog.summaries()
    made.edit("T2", name="  The\neye ", note="See again", starred=True)
    changed = replace(before[1], name="The eye", note="See again", starred=True)
    assert Project.open(made.folder.path).snapshot.catalog.summaries() == [before[0], changed, before[2]]
    made.edit("T2", name="")
    assert made.snapshot.catalog.theme("T2").name == "Eye"


def test_each_step_undoes_and_redoes(made):
    made.edit("T1", hidden=True)
    made.edit("T1", hidden=True)
    made.edit("T3", name="Red")
    assert (ids(made), ids(made, hidden=True)) == (["T2", "T3"], ["T1", "T2", "T3"])
    assert [row.id for row in made.snapshot.catalog.summaries(top=1)] == ["T2"]
    assert [made.undo() for _ in range(3)] == ["rename T3", "hide T1", None]
    assert ids(made) == ["T1", "T2", "T3"]
    assert made.redo() == "hide T1"
    made.edit("T2", starred=True)
    assert made.redo() is None


def test_a_merged_theme_stands_in_place_of_its_parts(made):
    assert made.merge_themes(["T3", "t2"], "Both") == "M1"
    merged = made.snapshot.catalog.theme("M1")
    assert sorted(merged.members) == sorted([*EYE.members, *BLOOD.members])
    assert (ids(made), ids(made, "mine"), merged.children) == (["T1", "M1"], ["M1"], ("T3", "T2"))
    assert made.snapshot.catalog.theme("T2").members.tolist() == EYE.members.tolist()
    made.merge_themes(["M1", "T1"])
    assert ids(made) == ["M2"]
    made.undo()
    made.delete("M1")
    assert ids(made) == ["T1", "T2", "T3"]


def test_what_cannot_be_done_is_refused(made):
    with pytest.raises(ThematicError, match="two or more"):
        made.merge_themes(["T1", "t1"])
    with pytest.raises(ThematicError, match="hidden but not deleted"):
        made.delete("T1")
    with pytest.raises(ThematicError, match="at most"):
        made.edit("T1", name="x" * 1000)
    assert made.undo() is None


def test_a_grown_theme_is_kept_replaced_and_taken_back(unbuilt):
    saved = unbuilt.save(GROWN)
    unbuilt.save(replace(saved, members=saved.members[:4], scores=saved.scores[:4], core=4))
    assert [(row.id, row.size) for row in unbuilt.snapshot.catalog.summaries("mine")] == [("M1", 4)]
    unbuilt.undo()
    assert unbuilt.snapshot.catalog.summary("M1").size == 10
    again = Project.open(unbuilt.folder.path).snapshot.catalog.theme("M1")
    assert (again.members.tolist(), again.terms, again.recipe) == ([*range(30, 40)], SKIN.terms, GROWN.recipe)
    unbuilt.undo()
    assert unbuilt.save(GROWN).id == "M2"


@pytest.mark.parametrize(("undone", "last"), [(False, "r38"), (True, "r39")])
def test_later_records_join_each_version_of_a_grown_theme_unless_locked_out(tmp_path, undone, last):
    project = Project.open(tmp_path / "some.themes", create=True)
    project.add(RECORDS[:36])
    publish(project, analysis([LUNG, EYE], records=36))
    project.add(RECORDS[39])
    barred = project.snapshot.corpus.keys([36])
    project.remove_source(2)
    saved = project.save(replace(GROWN, members=SKIN.members[:6], scores=SKIN.scores[:6], core=6))
    project.save(replace(saved, recipe={"lock_out": barred}))
    project.add([*RECORDS[36:39], replace(RECORDS[39], abstract="Skin. Rash. Again."), *RECORDS[40:45]])
    if undone:
        project.undo()
    assert sorted(project.theme("M1").members) == [record.id for record in RECORDS[30:] if record.id <= last]


def test_undo_takes_back_only_your_own_steps(made):
    ann, bob = (Project.open(made.folder.path, reviewer=name) for name in ("ann", "bob"))
    bob.edit("T2", starred=True)
    ann.edit("T1", note="An hour of notes")
    assert [bob.undo(), bob.undo(), ann.redo()] == ["star T2", None, None]
    assert (made.theme("T1").note, made.theme("T2").starred) == ("An hour of notes", False)


def test_both_copies_keep_their_notes_and_grown_themes_in_a_merge(made, tmp_path):
    made.edit("T1", note="First thought")
    made.backup(tmp_path / "copy")
    copy = Project.open(tmp_path / "copy", reviewer="bob")
    for project, word in (made, "Ours"), (copy, "Theirs"):
        project.edit("T1", note=word)
        project.save(replace(GROWN, name=word))
    made.merge(copy.folder.path)
    copy.merge(made.folder.path)
    assert made.theme("T1").note == copy.theme("T1").note == "Ours\nTheirs"
    assert (made.theme("M1").name, copy.theme("M1").name, len(made.themes("mine"))) == ("Ours", "Theirs", 2)
    made.edit("T1", note="Agreed")
    assert made.theme("T1").note == "Agreed"


def test_words_that_only_a_removed_source_had_leave_the_themes(unbuilt):
    unbuilt.add([Record(f"p{n}", f"Ward {n}", "Wolfe overdose. Lung.", journal="Ward") for n in range(5)])
    mixed = theme("a", "wolfe,lung,overdose ward!!p", [*range(10), 60, 61])
    publish(unbuilt, analysis([mixed, EYE, theme("p", "overdose,lung", range(60, 65))], records=65))
    unbuilt.remove_source(2)
    shown = [each for level in ("overview", 1, 2) for each in unbuilt.themes(level)]
    assert [each.name for each in unbuilt.themes()] == ["Lung", "Eye"]
    assert not any(
        word in repr((each.name, each.terms)).lower() for each in shown for word in ("wolfe", "over")
    )
    unbuilt.restore_source(2)
    assert [each.name for each in unbuilt.themes()] == ["Wolfe", "Eye", "Overdose"]


def test_edits_merges_and_grown_themes_follow_a_rebuild(made):
    made.edit("T1", name="Mine")
    made.save(GROWN)
    made.merge_themes(["T2", "T3"])
    wider = theme("x", "blood,cell,donor", range(41, 55))
    publish(made, analysis([wider, EYE, theme("y", "pneumonia,lung,drug", range(2, 20))]))
    rows = made.snapshot.catalog.summaries()
    assert [(row.id, row.size) for row in rows] == [("M2", 29), ("T1", 18)]
    assert rows[1].name == "Mine" and ids(made, "mine") == ["M1", "M2"]


def test_edits_of_a_gone_theme_wait_for_its_return(made):
    made.edit("T1", note="Keep this")
    for _ in range(4):
        publish(made, analysis([EYE, BLOOD]))
    assert [(name, gone) for _, name, _, gone in edited(made.snapshot.catalog)] == [("Lung", True)]
    publish(made, analysis([EYE, BLOOD, LUNG]))
    assert made.snapshot.catalog.summaries()[2].note == "Keep this"
    assert strays(made.snapshot.catalog) == []


def test_edits_of_a_gone_theme_can_be_moved(made):
    made.edit("T1", note="Keep this", starred=True)
    publish(made, analysis([EYE, BLOOD]))
    assert [(change.id, change.edited) for change in changes(made.snapshot.catalog).gone] == [("T1", True)]
    made.move_edits("t1", "T2")
    assert (made.snapshot.catalog.summary("T2").note, strays(made.snapshot.catalog)) == ("Keep this", [])


def test_a_theme_made_of_one_s_includes_is_hidden_from_a_blind_colleague(made):
    ann, bob = (Project.open(made.folder.path, reviewer=name) for name in ("ann", "bob"))
    ann.review(["r30", "r31"], "include")
    seeds = ann.snapshot.corpus.keys([30, 31, 32])
    grown = ann.save(replace(GROWN, recipe={"documents": seeds[:2]}))
    ann.save(replace(grown, name="Steered"))
    ann.save(replace(GROWN, kind="selection", members=SKIN.members[:2], scores=SKIN.scores[:2], core=2))
    ann.save(replace(GROWN, recipe={"documents": seeds}))
    assert [[each.id for each in who.themes("mine")] for who in (ann, bob)] == [["M1", "M2", "M3"], ["M3"]]
    bob.sign_in("ann")
    assert bob.theme("M1").name == "Steered"
