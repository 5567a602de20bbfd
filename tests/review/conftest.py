import pytest

from engine.project import Project
from engine.records import Record


@pytest.fixture(autouse=True)
def login(monkeypatch):
    monkeypatch.setenv("LOGNAME", "A")


def numbered(count):
    return [
        Record(title=f"Report {n} on the tides", abstract=f"Text {n}.", year=2000 + n % 5, pmid=str(100 + n))
        for n in range(count)
    ]


@pytest.fixture
def small(tmp_path):
    """Forty records with PMIDs from 100, and no themes."""
    project = Project.open(tmp_path / "small.themes", create=True)
    project.importing.add_records(numbered(40))
    return project
