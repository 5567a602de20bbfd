import threading
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from engine.project import Project
from engine.records import Record
from engine.review import deciding
from engine.review.agreement import agreement
from engine.review.decisions import ABSTRACT, FULL_TEXT, TEAM, Code
from engine.review.events import Judgement, Said
from tests.review.conftest import Person


@pytest.fixture
def copy(small, tmp_path):
    small.backup(tmp_path / "elsewhere" / "copy.themes")
    return Project.open(tmp_path / "elsewhere" / "copy.themes")


def test_reviewers_are_blind_until_the_team_says_otherwise(a, b, run):
    b.remark([0], decision="include", note="Secret")
    b.decide([0], "exclude", "Secret", FULL_TEXT)
    assert a.seen.remarks(0) == {} and not a.seen.pool(FULL_TEXT).any()
    for command in ("export",), ("export", "-f", "csv"), ("export", "-f", "html"), ("review", "export"):
        assert (result := run(*command)).code == 0 and "Secret" not in result.out
    prisma = run("review", "status", "--json").json["prisma"]
    assert (prisma["withheld"], prisma["sought"], prisma["reasons"]) == (1, 0, {})
    assert run("review", "prisma", "--team", "--json").json["reasons"] == {"Secret": 1}
    assert run("review", "blind", "off").out == "off\n"
    assert a.seen.remarks(0)["B"].note == "Secret"


def test_a_reviewer_who_joins_at_the_full_text_asks_for_what_others_passed(a, b, run):
    a.amend(full_text_votes=2)
    b.decide([0, 1], "include")
    b.decide([0], "exclude", "Secret", FULL_TEXT)
    run("review", "blind", "off", "--abstracts")
    assert a.seen.waiting().for_me[FULL_TEXT] == 2 and "Secret" not in str(a.seen.remarks(0))
    assert b.seen.blind_at == (ABSTRACT, FULL_TEXT)


def test_one_vote_decides_until_the_protocol_says_two(a, b, run):
    a.decide([0, 1], "include")
    assert a.team.codes()[0] == Code.INCLUDE and b.seen.waiting().for_me[ABSTRACT] == 38
    run("review", "protocol", "--votes", 2)
    assert a.team.codes()[0] == Code.NONE
    b.decide([0], "maybe")
    assert a.team.codes(ABSTRACT)[:2].tolist() == [Code.INCLUDE, Code.NONE]
    assert str(a.seen.waiting()) == "Waiting: 38 abstracts and 1 full text for you, 1 for a second reviewer"
    a.decide([0], "include", stage=FULL_TEXT)
    b.decide([0], "maybe", stage=FULL_TEXT)
    assert a.seen.conflicts(FULL_TEXT).tolist() == [0]


def test_a_pilot_and_a_share_need_a_second_vote_in_every_copy(small, copy, a, b, run):
    pilot = run("review", "protocol", "--pilot", 5, "--json").json["pilot"]
    a.decide(range(40), "exclude")
    assert {row["id"] for row in run("review", "list", "waiting", "--reviewer", "B", "--json").json} == {
        *pilot
    }
    a.amend(pilot=[], twice=50)
    copy.merge(small.folder.path)
    waiting = b.seen.waits_for_me(ABSTRACT)
    assert 10 < waiting.sum() < 30 and (Person(copy, "B").seen.waits_for_me(ABSTRACT) == waiting).all()


def test_conflicts_are_listed_and_settled_and_kappa_stays(a, run):
    run("review", "set", 100, 101, 102, "include")
    run("review", "set", 103, "exclude")
    run("review", "set", "include", 100, "--reviewer", "B")
    run("review", "set", 101, 103, "--decision", "no", "--reviewer", "B")
    before = run("review", "conflicts", "--json").json
    assert [(c["id"], c["decisions"]) for c in before["conflicts"]] == [
        ("101", {"A": "include", "B": "exclude"})
    ]
    assert before["agreement"][0]["kappa"] == pytest.approx(0.4)
    run("review", "settle", 101, "exclude", "--reviewer", "C")
    assert run("review", "conflicts", "--json").json == {**before, "conflicts": []}
    assert a.seen.includes().tolist() == [0, 2] and a.seen.remarks(1)[TEAM].verdicts[ABSTRACT].by == "C"


def test_different_reasons_conflict_and_a_missing_text_is_no_exclusion(a, b):
    for person, reasons in (a, ["Wrong outcome", "Language"]), (b, ["wrong outcome", "Too old"]):
        for number, reason in enumerate([*reasons, "Full text not available"]):
            person.decide([number], "exclude", reason, FULL_TEXT)
    assert a.team.codes(FULL_TEXT)[:3].tolist() == [Code.EXCLUDE, Code.CONFLICT, Code.NOT_RETRIEVED]


def test_a_review_of_format_1_keeps_its_outcomes_until_the_rule_is_changed(small, a, b):
    keys = small.snapshot.corpus.keys(range(3))
    for person, decision, reason in (a, "include", "Language"), (b, "maybe", "Too old"):
        said = [
            Judgement(person.name, ABSTRACT, keys[:1], decision),
            Judgement(person.name, FULL_TEXT, keys[1:2], "exclude", reason),
            Judgement(person.name, FULL_TEXT, keys[2:], "exclude", "Full text not available"),
        ]
        person.apply(replace(Said.of(said, ""), version=1))
    assert a.team.codes()[:3].tolist() == [Code.CONFLICT, Code.EXCLUDE, Code.EXCLUDE]
    a.amend(abstract_votes=1)
    assert a.team.codes()[:3].tolist() == [Code.INCLUDE, Code.CONFLICT, Code.NOT_RETRIEVED]


def test_kappa_is_scikit_learns():
    first, second = np.random.default_rng(0).integers(0, 4, (2, 200))
    both = (first > 0) & (second > 0)
    assert agreement(first, second).kappa == pytest.approx(cohen_kappa_score(first[both], second[both]))


def test_copies_merge_both_ways_and_only_once(small, copy, a):
    away = Person(copy, "B")
    a.decide([0, 1], "include")
    away.decide([1], "exclude")
    away.decide([2], "include")
    assert small.merge(copy.folder.path) == (2, ["B"], 0)
    away.undo()
    assert [small.merge(copy.folder.path).steps for _ in range(2)] == [1, 0]
    copy.merge(small.folder.path)
    for person in a, away:
        assert person.team.codes(ABSTRACT)[:3].tolist() == [Code.INCLUDE, Code.CONFLICT, Code.NONE]


def test_the_notes_of_both_copies_survive_a_merge(small, copy, a):
    a.remark([0], note="Before")
    copy.merge(small.folder.path)
    a.remark([0], note="Here", tags=["here"])
    Person(copy).remark([0], note="There", tags=["there"])
    small.merge(copy.folder.path)
    assert a.remarks(0)[1:] == ("Here\nThere", ("here", "there"))
    a.remark([0], note="Both")
    assert a.remarks(0).note == "Both"


def test_two_people_with_one_name_do_not_overwrite_each_other(small, copy, a, run):
    a.decide([0], "include")
    Person(copy).decide([0], "exclude")
    assert "--as NAME" in run("review", "merge", copy.folder.path).err
    small.merge(copy.folder.path, name="B")
    assert list(a.team.stages[ABSTRACT].judgements(0)) == ["A", "B"]
    Person(copy).decide([5], "include")
    assert small.merge(copy.folder.path).reviewers == ["B"]


def test_a_decision_waits_for_its_own_record_and_not_for_its_id(small, copy, a):
    theirs = [Record(id="1", title="Neap tides")]
    small.add([Record(id="1", title="Spring tides")])
    copy.add(theirs)
    Person(copy, "B").decide([40], "include")
    assert small.merge(copy.folder.path).unknown == 1 and not len(a.team.includes())
    small.add(theirs)
    assert small.snapshot.corpus.get(a.team.includes()[0]).title == "Neap tides"


def test_a_name_is_remembered_for_one_login(small, monkeypatch, run):
    run("review", "as", "Reviewer A")
    run("review", "set", 100, "maybe")
    assert run("review", "status", "--json").json["maybe"] == 1
    monkeypatch.setenv("LOGNAME", "B")
    assert run("review", "as").out == "B\n"


def test_a_backup_is_consistent_while_decisions_are_made(project, run):
    stop = threading.Event()

    def screen():
        for number in range(len(project.snapshot.corpus)):
            project.apply(deciding.remark(project.snapshot.review, "A", [number], "include"))
            if stop.wait(0.002):
                break

    Person(project).decide([0], "include")
    writer = threading.Thread(target=screen)
    writer.start()
    path = run("backup", "--json").json["path"]
    stop.set()
    writer.join()
    backup = Project.open(path).snapshot
    included = backup.seen.includes().tolist()
    assert included and included == list(range(len(included)))
    assert backup.catalog.summaries() == project.snapshot.catalog.summaries()
    assert "exists" in run("backup", path).err
    assert "inside" in run("backup", project.folder.path / "copy").err
    assert run("review", "status").code == 0  # still the only project here
