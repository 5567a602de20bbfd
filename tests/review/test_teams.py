import threading

import numpy as np
import pytest
from engine.services.reviewing_merge import merge
from sklearn.metrics import cohen_kappa_score

from engine.errors import ThematicError
from engine.project import Project
from engine.records import Record
from engine.review.agreement import agreement
from engine.review.decisions import ABSTRACT, Code
from engine.store.backup import back_up


@pytest.fixture
def copy(small, tmp_path):
    back_up(small.folder, tmp_path / "elsewhere" / "copy.themes")
    return Project.open(tmp_path / "elsewhere" / "copy.themes")


def test_reviewers_are_blind_until_the_team_says_otherwise(small, run):
    small.reviewing.as_reviewer("B").remark([0], decision="include", note="Secret")
    team = small.reviewing.team
    assert team.visible(0) == {} and small.reviewing.marks()[0] == Code.NONE
    for command in ("export",), ("export", "--format", "csv"), ("review", "export"), ("review", "status"):
        assert "Secret" not in run(*command).out
    assert "decision=" not in run("export").out
    assert run("review", "blind", "off").out == "off\n"
    assert team.visible(0)["B"].note == "Secret"


def test_conflicts_are_listed_and_settled_and_kappa_stays(small, run):
    run("review", "set", 100, 101, 102, "include")
    run("review", "set", 103, "exclude")
    run("review", "set", "include", 100, "--reviewer", "B")
    run("review", "set", 101, 103, "--decision", "no", "--reviewer", "B")
    before = run("review", "conflicts", "--json").json
    assert [(c["id"], c["decisions"]) for c in before["conflicts"]] == [
        ("101", {"A": "include", "B": "exclude"})
    ]
    assert before["agreement"][0]["kappa"] == pytest.approx(0.4)
    assert small.reviewing.tracking.flow().in_conflict == 1
    run("review", "settle", 101, "exclude")
    assert run("review", "conflicts", "--json").json == {**before, "conflicts": []}
    assert small.reviewing.includes().tolist() == [0, 2]


def test_kappa_is_scikit_learns():
    first, second = np.random.default_rng(0).integers(0, 4, (2, 200))
    both = (first > 0) & (second > 0)
    assert agreement(first, second).kappa == pytest.approx(cohen_kappa_score(first[both], second[both]))


def test_copies_merge_both_ways_and_only_once(small, copy):
    small.reviewing.decide([0, 1], "include")
    copy.reviewing.sign_in("B")
    copy.reviewing.decide([1], "exclude")
    copy.reviewing.decide([2], "include")
    assert merge(small, copy) == (2, ["B"], 0)
    copy.reviewing.undo()
    assert [merge(small, copy).steps for _ in range(2)] == [1, 0]
    merge(copy, small)
    for project in small, copy:
        assert project.reviewing.team_codes(ABSTRACT)[:3].tolist() == [Code.INCLUDE, Code.CONFLICT, Code.NONE]


def test_two_people_with_one_name_do_not_overwrite_each_other(small, copy):
    small.reviewing.decide([0], "include")
    copy.reviewing.decide([0], "exclude")
    with pytest.raises(ThematicError, match="--as NAME"):
        merge(small, copy)
    merge(small, copy, name="B")
    assert [list(conflict.verdicts) for conflict in small.reviewing.team.conflicts()] == [["A", "B"]]
    copy.reviewing.decide([5], "include")
    assert merge(small, copy).reviewers == ["B"]


def test_one_id_for_two_records_stops_a_merge(small, copy, run):
    small.importing.add_records([Record(id="1", title="Spring tides")])
    copy.importing.add_records([Record(id="1", title="Neap tides")])
    copy.reviewing.decide([40], "include")
    assert "different records" in run("review", "merge", copy.folder.path).err
    assert small.work.revision == 0


def test_a_name_is_remembered_for_one_login(small, monkeypatch, run):
    run("review", "as", "Reviewer A")
    run("review", "set", 100, "maybe")
    assert run("review", "status", "--json").json["maybe"] == 1
    monkeypatch.setenv("LOGNAME", "B")
    assert Project.open(small.folder.path).reviewing.team.is_stranger


def test_a_backup_is_consistent_while_decisions_are_made(project, run, tmp_path):
    stop = threading.Event()

    def screen():
        for number in range(len(project.records)):
            project.reviewing.decide([number], "include")
            if stop.wait(0.002):
                break

    project.reviewing.decide([0], "include")
    writer = threading.Thread(target=screen)
    writer.start()
    path = run("backup", "--json").json["path"]
    stop.set()
    writer.join()
    backup = Project.open(path)
    included = backup.reviewing.includes().tolist()
    assert included and included == list(range(len(included)))
    assert backup.catalog.summaries() == project.catalog.summaries()
    assert "exists" in run("backup", path).err
    assert "inside" in run("backup", project.folder.path / "copy").err
    assert run("review", "status").code == 0  # still the only project here
