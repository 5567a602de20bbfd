import pytest

from engine.project import Project
from engine.sources.reading import Reading


@pytest.fixture
def empty(tmp_path):
    return Project.open(tmp_path / "new.themes", create=True)


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="export.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


@pytest.fixture
def read(saved):
    """The records of a file with this content, and the reader's findings."""

    def read(content, name="export.txt", **columns):
        reading = Reading(saved(content, name), columns)
        return [row.record for row in reading], reading.findings

    return read
