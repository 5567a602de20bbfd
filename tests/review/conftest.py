import pytest

from engine.project import Project
from engine.records import Record
from engine.review import bulk, deciding
from engine.review.decisions import ABSTRACT, Remarks
from engine.review.protocol import amend


@pytest.fixture(autouse=True)
def login(monkeypatch):
    monkeypatch.setenv("LOGNAME", "A")


def numbered(count, first=0):
    return [
        Record(title=f"Report {n} on the tides", abstract=f"Text {n}.", year=2000 + n % 5, pmid=str(100 + n))
        for n in range(first, first + count)
    ]


@pytest.fixture
def small(tmp_path):
    """Forty records with PMIDs from 100, and no themes."""
    with Project.open(tmp_path / "small.themes", create=True) as project:
        project.add(numbered(40))
        yield project


class Person:
    """One reviewer at a project. What they see is always up to date."""

    def __init__(self, project, name="A"):
        self.project, self.name = project, name

    @property
    def review(self):
        return self.project.refresh().review

    @property
    def seen(self):
        return self.review.seen_by(self.name)

    @property
    def team(self):
        return self.review.seen_by(self.name, team=True)

    def apply(self, *events):
        self.project.apply(*events, author=self.name)

    def decide(self, numbers, decision, reason="", stage=ABSTRACT):
        self.remark(numbers, decision=decision, reason=reason, stage=stage)

    def remark(self, numbers, **said):
        self.apply(deciding.remark(self.review, self.name, list(numbers), **said))

    def settle(self, numbers, *verdict):
        self.apply(deciding.settle(self.review, self.name, numbers, *verdict))

    def exclude_in_bulk(self, theme):
        taken = bulk.taken(self.seen, self.project.snapshot.catalog, theme)
        self.apply(bulk.exclude(self.review, self.name, taken.numbers, theme.name))
        return taken

    def amend(self, **changes):
        self.apply(*amend(**changes))

    def undo(self):
        return self._step(deciding.undo(self.review, self.name))

    def redo(self):
        return self._step(deciding.redo(self.review, self.name))

    def remarks(self, number):
        return self.seen.remarks(number).get(self.name, Remarks({}))

    def _step(self, step):
        if step:
            self.apply(step.event)
        return step


@pytest.fixture
def a(small):
    return Person(small, "A")


@pytest.fixture
def b(small):
    return Person(small, "B")


def everything(project):
    return project.refresh().catalog.theme("all")


def first_themes(project):
    catalog = project.snapshot.catalog
    return [catalog.theme(row.id) for row in catalog.summaries() if not row.parent][:2]
