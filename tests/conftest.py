"""Fixtures for every test. No test sees the user's own folders or a network."""

import io
import json
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from filelock import FileLock
from hypothesis import settings

from engine.project import Project
from sample_data import SAMPLE
from tests.offline import sitecustomize as network_guard

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

REPOSITORY = Path(__file__).parent.parent
USER_FOLDERS = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")


def redirect_user_folders(patch, home):
    patch.setenv("HOME", str(home))
    for name in USER_FOLDERS:
        patch.setenv(name, str(home / name.split("_")[1].lower()))


@pytest.fixture(scope="session", autouse=True)
def isolated_session(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        redirect_user_folders(patch, tmp_path_factory.mktemp("home"))
        patch.setenv("PYTHONPATH", str(Path(network_guard.__file__).parent), prepend=os.pathsep)
        for name in list(os.environ):
            # A proxy on loopback would carry a request past the guard.
            if name.upper().endswith("_PROXY") or name.startswith(("THEMATIC_", "NCBI_")):
                patch.delenv(name)
        yield


@pytest.fixture(autouse=True)
def isolated_test(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        redirect_user_folders(patch, tmp_path_factory.mktemp("home"))
        yield
    hosts = network_guard.refused.copy()
    network_guard.refused.clear()
    assert not hosts, f"The test tried to reach {hosts}"


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and exports, which are other people's and not in the repository."""
    folder = REPOSITORY.parent / "shared"
    if not (folder / "corpora").is_dir():
        pytest.skip("the real corpora are not here")
    return folder


@pytest.fixture(scope="session")
def sample_records():
    from engine.sources import read_records

    return list(read_records(SAMPLE))


@pytest.fixture(scope="session")
def built_project_path(tmp_path_factory):
    """The sample data, built once for all workers. Read it; change only the copy that `project` gives."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    path, finished = root / "built" / "sample.themes", root / "built" / "finished"
    with FileLock(root / "built.lock"):
        if not finished.exists():
            shutil.rmtree(path, ignore_errors=True)
            project = Project.open(path, create=True)
            project.add(SAMPLE)
            project.build()
            finished.touch()
    return path


@pytest.fixture
def project(built_project_path, tmp_path):
    return Project.open(shutil.copytree(built_project_path, tmp_path / "sample.themes"))


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, f"Nothing was printed. Exit {self.code}: {self.err}"
        return json.loads(self.out)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run `thematic` in this process, in `tmp_path`, where it finds the `project` fixture without -p."""
    from thematic_tui.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        capsys.readouterr()
        code = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
        return Result(code, *capsys.readouterr())

    return run
