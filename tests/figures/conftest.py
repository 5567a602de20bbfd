import pytest
from lxml import etree

from engine.project import Project
from tests.catalog.made import BLOOD, EYE, LUNG, RECORDS, SKIN, analysis, publish

AWKWARD = '$5 to $10 \\alpha <b>&amp;</b> {{ 7*7 }} id="x"'


@pytest.fixture
def made(tmp_path):
    """Lung is T1, Eye T2, Blood T3 and Skin T4. The first two form the group G1."""
    project = Project.open(tmp_path / "made.themes", create=True, reviewer="ana")
    project.add(RECORDS)
    publish(project, analysis([LUNG, EYE, BLOOD, SKIN]))
    project.sign_in("ana")
    return project


def ids(numbers):
    return [f"r{number}" for number in numbers]


def words_in(path):
    """All the text of an SVG file, on one line."""
    return " ".join(etree.parse(path).xpath("//*[local-name()='text']/text()"))
