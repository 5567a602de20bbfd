"""A project of every format that was ever stored opens whole, and can be worked on."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from engine.catalog.curating import edited
from engine.corpus.joins import kept_apart
from engine.project import Project
from engine.store.folder import FORMAT
from tests.formats.freeze import HERE, contents


@pytest.fixture(params=range(1, FORMAT + 1))
def frozen(request, tmp_path):
    project = Project.open(shutil.copytree(HERE / str(request.param), tmp_path / "frozen.themes"))
    return project, json.loads((HERE / f"{request.param}.json").read_text(encoding="utf-8"))


def test_it_opens_whole(frozen):
    project, expected = frozen
    assert contents(project) == expected
    assert [len(expected["decisions"][reviewer]) for reviewer in "AB"] == [3, 1]
    assert len(expected["levels"]["mine"]) == 3


def test_its_work_can_be_carried_on(frozen, sample_records):
    project, expected = frozen
    project.add(sample_records[700:710])
    steered = project.steer("M2", lock_in=sample_records[705].id).themes[0]
    assert {sample_records[5].id, sample_records[705].id} <= set(steered.members)
    assert project.undo() == "change M2"
    project.build()
    kept = [(name, edit.note) for _, name, edit, _ in edited(project.snapshot.catalog)]
    assert ("Renamed", "A note on a theme") in kept
    assert contents(project)["decisions"] == expected["decisions"]


@pytest.fixture
def old(tmp_path):
    return lambda name: shutil.copytree(HERE / "1", tmp_path / name)


def test_an_earlier_format_is_read_without_changing_it(old):
    path = old("colleague")
    before = {each: each.read_bytes() for each in path.rglob("*") if each.is_file()}
    assert contents(Project.open(path, read_only=True)) == json.loads((HERE / "1.json").read_text("utf-8"))
    assert {each: each.read_bytes() for each in path.rglob("*") if each.is_file()} == before


def test_joins_that_format_1_kept_outside_its_log_now_merge(old):
    ours, theirs = old("ours"), old("theirs")
    with closing(sqlite3.connect(theirs / "records.sqlite")) as db, db:
        db.execute("UPDATE records SET live = 0, joined = number - 1 WHERE number IN (21, 22)")
        db.execute("INSERT INTO apart VALUES (30, 31)")
    project = Project.open(ours)
    assert project.merge(theirs).steps == 3
    now = project.snapshot
    assert (now.corpus.roots[20:24].tolist(), kept_apart(now.corpus, now.log)) == (
        [20, 20, 20, 23],
        {(30, 31)},
    )


def test_an_upgrade_that_was_killed_goes_on(old, monkeypatch):
    path = old("killed")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("engine.migration._upgrade_work", lambda _: 1 / 0)
        Project.open(path)
    assert contents(Project.open(path)) == json.loads((HERE / "1.json").read_text("utf-8"))
