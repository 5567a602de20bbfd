import numpy as np
import pytest

from engine.errors import ThematicError
from engine.project import Project
from engine.records import Record
from engine.review.decisions import ABSTRACT, FULL_TEXT, Code
from engine.review.progress import curve
from engine.review.sitting import listed
from tests.review.conftest import Person


def test_a_decision_belongs_to_the_record_the_reviewer_and_the_stage(small, a, b):
    a.decide([1, 2], "include")
    a.decide([2], "exclude", "4", FULL_TEXT)
    b.decide([1], "exclude")
    again = Person(Project.open(small.folder.path))
    assert again.seen.codes(ABSTRACT)[:3].tolist() == [Code.NONE, Code.INCLUDE, Code.INCLUDE]
    assert again.seen.codes()[:3].tolist() == [Code.NONE, Code.INCLUDE, Code.EXCLUDE]
    assert again.remarks(2).verdicts[FULL_TEXT].reason == "Wrong outcome"
    assert [again.seen.progress(np.arange(10), stage) for stage in (ABSTRACT, FULL_TEXT)] == [(2, 2), (1, 0)]
    assert b.seen.includes().tolist() == []


def test_undo_and_redo_touch_only_the_reviewers_own_steps(a, b):
    a.decide([0], "include")
    a.remark([0], decision="maybe", note="Unsure", tags=["ask"])
    b.decide([5], "include")
    assert a.undo().number == 0
    assert a.remarks(0)[1:] == ("", ())
    assert (a.seen.includes().tolist(), b.seen.includes().tolist()) == ([0], [5])
    a.redo()
    assert a.remarks(0)[1:] == ("Unsure", ("ask",))
    assert a.redo() is None


def test_a_snapshot_stays_as_it_was_and_another_process_sees_each_step(small, a):
    watcher, before = Person(Project.open(small.folder.path)), small.snapshot
    assert not len(watcher.seen.includes())
    a.decide([3], "include")
    assert watcher.seen.includes().tolist() == [3] and not len(before.seen.includes())
    a.undo()
    assert not len(watcher.seen.includes())


@pytest.mark.parametrize(
    "bad",
    [
        {"decision": "perhaps"},
        {"decision": "no", "reason": "12"},
        {"decision": "no", "stage": "3"},
        {"decision": "no", "stage": FULL_TEXT},
        {"decision": "not-retrieved"},
    ],
)
def test_bad_input_changes_nothing(small, a, bad):
    with pytest.raises(ThematicError):
        a.remark([0], **bad)
    assert small.refresh().log.revision == 0


@pytest.fixture
def twin(small):
    small.add([Record(id="x", title="The same tides under another name")])
    return small.snapshot.corpus.number_of("x")


def test_decisions_and_notes_follow_records_that_are_joined_and_split(small, a, twin):
    a.remark([twin], decision="include", note="Second")
    a.remark([0], decision="exclude", note="First")
    small.join("100", "x")
    assert a.seen.includes().tolist() == [0] and a.remarks(0).note == "Second\nFirst"
    a.decide([0], "maybe")
    assert a.seen.codes()[0] == Code.MAYBE
    small.split("100")
    assert a.seen.includes().tolist() == [twin] and a.remarks(0).note == "First"


@pytest.mark.parametrize("act", ["decide", "settle"])
def test_a_join_never_leaves_a_paper_as_a_duplicate(small, a, twin, act):
    getattr(a, act)([twin], "duplicate")
    small.join("100", "x")
    assert a.team.codes()[0] == Code.NONE
    getattr(a, act)([0], "duplicate")
    assert a.team.codes()[0] == Code.DUPLICATE


def test_a_settled_exclusion_does_not_drop_the_include_that_it_is_joined_to(small, a, twin):
    a.decide([0], "include")
    a.settle([twin], "exclude")
    small.join("100", "x")
    assert a.team.codes()[0] == Code.INCLUDE


def test_undecided_at_the_full_text_is_only_what_reached_it(a, run):
    for number, decision in enumerate(["exclude", "include", "duplicate", "maybe", "include"]):
        a.decide([number], decision)
    a.decide([4], "include", stage=FULL_TEXT)
    exported = run("export", "-f", "pmids", "--decision", "undecided", "--stage", "full-text")
    assert exported.out.split() == ["101", "103"]
    assert run("export", "-f", "pmids", "--decision", "include").out.split() == ["101", "104"]


def test_tags_with_a_value_are_columns(a):
    a.remark([0, 1], decision="include", tags=["Design=trial", "ask"])
    a.remark([2], decision="exclude", reason="Old", tags=["design = cohort"])
    columns = {name: {v: n.tolist() for v, n in each.items()} for name, each in a.seen.columns().items()}
    assert columns["design"] == {"trial": [0, 1], "cohort": [2]}
    assert columns["reason"] == {"Old": [2]} and columns["decision"] == {"include": [0, 1], "exclude": [2]}


def test_bulk_exclusion_takes_the_core_and_spares_the_decided_and_the_starred(project):
    me, catalog = Person(project), project.snapshot.catalog
    theme = next(t for row in catalog.summaries() if (t := catalog.theme(row.id)).core < len(t.members))
    me.decide(theme.members[:1], "include")
    project.edit(project.save(listed("", "Mine", theme.members[1:4])).id, starred=True)
    taken = me.exclude_in_bulk(theme)
    assert (taken.decided, taken.starred) == (1, 3)
    assert set(np.flatnonzero(me.seen.codes() == Code.BULK)) == set(theme.members[4 : theme.core])
    assert len(curve(me.seen)) == 1
    me.undo()
    assert me.seen.progress(theme.members) == (1, 1)


def test_bulk_exclusion_of_a_group_takes_only_the_cores_of_its_themes(project, run):
    catalog = project.snapshot.catalog
    group = catalog.theme(catalog.summaries("overview")[0].id)
    cores = {n for theme in map(catalog.theme, group.children) for n in theme.members[: theme.core]}
    taken = run("review", "bulk", group.id, "--json").json["excluded"]
    assert taken == len(cores & set(group.members)) < len(group.members)
    rest = run("review", "bulk", group.id, "--near", "--dry-run", "--json").json["excluded"]
    assert rest == len(group.members) - taken
