"""Joins, splits and "these differ" are events: they undo, and they merge."""

import sqlite3
from dataclasses import replace

import pytest

from engine.corpus import joins, near
from engine.project import Project
from engine.records import Record

ASPIRIN = Record("a", "Aspirin for stroke prevention in adults", "A trial.", 2001, ("Smith, J",), pmid="11")
LAKESIDE = Record("b", "Second report of the Lakeside study", "Five more years.", 2006, ("Jones, K",))


@pytest.fixture
def copies(empty, tmp_path):
    empty.add(ASPIRIN, LAKESIDE)
    empty.backup(tmp_path / "copy")
    return empty, Project.open(tmp_path / "copy", reviewer="bob")


def size(project):
    return len(project.refresh().corpus)


def test_a_split_of_what_the_rules_joined_undoes_and_reaches_a_copy_that_imports_later(copies):
    ours, theirs = copies
    again = replace(ASPIRIN, id="x", abstract="A trial, in another export.")
    ours.add(again)
    assert (size(ours), ours.split("a"), size(ours)) == (2, "x", 3)
    assert (ours.undo(), size(ours), ours.redo(), size(ours)) == ("split a", 2, "split a", 3)
    theirs.merge(ours.folder.path)
    theirs.add(again)
    assert [theirs.record(name).abstract for name in "ax"] == [ASPIRIN.abstract, again.abstract]


def test_the_later_of_two_copies_words_holds(copies):
    ours, theirs = copies
    ours.join("a", "b")
    theirs.set_apart("a", "b")
    ours.merge(theirs.folder.path)
    theirs.merge(ours.folder.path)
    assert (size(ours), size(theirs), ours.undo(), theirs.undo()) == (
        2,
        2,
        "join b to a",
        "keep a and b apart",
    )
    assert (size(ours), size(theirs)) == (2, 1)


def test_a_decision_finds_its_paper_in_another_export_by_its_pmid(copies, tmp_path):
    _, theirs = copies
    theirs.review(["a", "b"], "include")
    other = Project.open(tmp_path / "other", create=True, reviewer="bob")
    other.add(Record("b", "Soil microbes", journal="Soil"), Record("z", ASPIRIN.title, pmid="11"))
    assert other.merge(theirs.folder.path).unknown == 1
    assert other.snapshot.corpus.ids(other.snapshot.seen.includes()) == ["z"]


def test_a_pair_that_was_set_apart_leaves_the_queue_in_both_copies(copies):
    for project in copies:
        project.add(replace(ASPIRIN, id="x", pmid="", year=2003, abstract="", authors=("Smith, J", "Wu, L")))
    ours, theirs = copies
    assert near.waiting(theirs.snapshot.corpus, theirs.snapshot.log) == [(0, 2)]
    ours.set_apart("x", "a")
    theirs.merge(ours.folder.path)
    assert near.waiting(theirs.snapshot.corpus, theirs.snapshot.log) == []


def test_a_join_that_was_logged_by_a_run_that_was_then_killed_is_made_on_opening(copies):
    ours, _ = copies
    event = joins.join(ours.snapshot.corpus, 0, 1)
    with sqlite3.connect(ours.folder.path / "work.sqlite") as db:
        db.execute("INSERT INTO events VALUES ('1', 1, 'ann', ?, ?)", (event.kind, event.stored()))
    assert len(Project.open(ours.folder.path).snapshot.corpus) == 1
