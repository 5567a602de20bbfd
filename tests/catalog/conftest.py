import pytest

from engine.project import Project
from tests.catalog.made import BLOOD, EYE, LUNG, RECORDS, analysis, publish


@pytest.fixture
def unbuilt(tmp_path):
    project = Project.open(tmp_path / "made.themes", create=True)
    project.add(RECORDS)
    return project


@pytest.fixture
def made(unbuilt):
    """Lung is T1, Eye T2 and Blood T3. The first two form the cluster C1 and the group G1."""
    publish(unbuilt, analysis([LUNG, EYE, BLOOD]))
    return unbuilt
