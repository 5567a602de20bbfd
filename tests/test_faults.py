"""Faults of the machine and the folder: each gets a clear message, and loses nothing."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from engine.store.folder import FORMAT

READING = (
    "levels",
    "themes",
    "show T1",
    "documents --theme T1",
    "documents --match zidovudine",
    "themes --match zidovudine",
    "labels T1 --focus drugs",
    "why sample-0001 T1",
    "query T1",
    "grow --doc sample-0001 --no-save",
)
WRITING = ("build", "edit T2 --star", "merge T1 T2", "grow --doc sample-0002", "import more.csv")


@pytest.fixture
def worked(project, run, tmp_path):
    """A project with some work in it, and a file that could be added."""
    rows = (f"more-{number},Zidovudine report {number},{'Anaemia was seen. ' * 20}" for number in range(200))
    (tmp_path / "more.csv").write_text("\n".join(["id,title,abstract", *rows]))
    project.edit("T1", note="Keep this")
    project.review(project.theme("T1").members[:3], "include")
    return project


def seen(run, commands=READING):
    return {command: run(*command.split(), "--json").json for command in commands}


def state(run):
    return seen(run, ("documents", "themes", "themes --level mine", "builds", "review status"))


def files(project, *, cached=False):
    paths = (path for path in project.folder.path.rglob("*") if path.is_file())
    return {
        path: path.read_bytes() for path in paths if (project.folder.cache.path in path.parents) == cached
    }


def assert_refused(result, *causes):
    assert result.code == 1
    assert any(cause in result.err.splitlines()[-1] for cause in causes), result.err


@contextmanager
def no_room():
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2048, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_refuses_changes_and_still_browses(worked, run):
    before, answers = state(run), seen(run)
    shutil.rmtree(worked.folder.cache.path)
    with no_room():
        results = [run(*command.split()) for command in WRITING]
        answers_when_full = seen(run)
    for result in results:
        assert_refused(result, "disk")
    assert (state(run), answers_when_full) == (before, answers)
    assert run("edit", "T2", "--star").code == 0


def test_a_read_only_project_opens_for_browsing(worked, run, monkeypatch):
    answers = seen(run)
    before = files(worked)
    # Permission bits do not stop the root user, who runs many CI containers.
    access = os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode, **more: not mode & os.W_OK and access(path, mode, **more)
    )
    assert seen(run) == answers
    for command in (*WRITING, "undo", "builds --restore 1"):
        assert_refused(run(*command.split()), "read-only")
    assert files(worked) == before


@pytest.mark.parametrize(
    "damage",
    [lambda content: content[: len(content) // 2], lambda content: content[:128] + content[:127:-1]],
    ids=["cut short", "scrambled"],
)
def test_a_damaged_cache_is_made_again(worked, run, damage):
    answers = seen(run)
    for path, content in files(worked, cached=True).items():
        if path.suffix != ".json":
            path.unlink()  # this process may have the old one mapped
            path.write_bytes(damage(content))
    assert seen(run) == answers


def test_a_damaged_build_is_named_and_built_again_with_its_edits(worked, run):
    path = worked.folder.builds / str(worked.snapshot.catalog.version) / "members.npy"
    path.unlink()
    path.write_bytes(b"")
    assert_refused(run("themes"), "this build is damaged")
    assert run("documents", "--json").json
    assert run("build").code == 0
    assert run("themes", "--json").json[0]["note"] == "Keep this"


def test_a_second_builder_is_refused_until_the_first_is_gone(worked, run):
    script = """
import sys
from engine.project import Project
with Project.open(sys.argv[1]).snapshot.catalog.store.lock():
    print(flush=True)
    sys.stdin.read()
"""
    command = [sys.executable, "-c", script, worked.folder.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        assert_refused(run("build"), "another build")
        assert run("edit", "T2", "--star").code == 0
        first.kill()
    assert run("builds", "--restore", worked.snapshot.catalog.number).code == 0


def test_a_project_from_a_newer_version_is_left_alone(worked, run):
    (worked.folder.path / "project.json").write_text(json.dumps({"format": FORMAT + 1}))
    before = files(worked)
    for command in (*READING, *WRITING):
        assert_refused(run(*command.split()), "Upgrade Thematic")
    assert files(worked) == before
