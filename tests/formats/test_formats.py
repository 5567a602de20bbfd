"""A project of every format that was ever stored opens whole, and can be worked on."""

import json
import shutil

import pytest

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
    project.importing.add_records(sample_records[150:160], "later")
    steered = project.growing.steer(project.theme("M2"), lock_in=[sample_records[155].id]).themes[0]
    assert {sample_records[5].id, sample_records[155].id} <= set(project.ids(steered))
    project.build()
    assert "Renamed" in [theme.name for theme in project.themes()]
    assert contents(project)["decisions"] == expected["decisions"]
    assert project.curating.undo()
