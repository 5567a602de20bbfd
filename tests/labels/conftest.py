import numpy as np
import pytest

from engine.labels import shipped, usage
from engine.labels.matching import LabelMatcher
from engine.project import Project
from engine.records import Record


@pytest.fixture(scope="session")
def found():
    """The labels of one focus that a record has, in a collection of it and the abstracts `among`."""
    vocabulary = shipped.vocabulary()
    matcher = LabelMatcher(vocabulary)

    def found(focus, abstract="", among=(), **fields):
        records = [Record(abstract=abstract, **fields), *(Record(abstract=text) for text in among)]
        starts, terms, evidence, _ = matcher.match(records)
        counts = evidence > usage.thresholds(vocabulary["odds"], [(terms, evidence)])[terms]
        concepts = np.unique(vocabulary.concepts[terms[: starts[1]][counts[: starts[1]]]])
        return set(vocabulary.names(concepts[vocabulary["foci"][concepts] & shipped.BITS[focus] > 0]))

    return found


@pytest.fixture
def made(tmp_path):
    """A project, not built, of these records or abstracts. Their ids are r0, r1..."""

    def made(*records, name="made"):
        project = Project.open(tmp_path / f"{name}.themes", create=True)
        listed = [Record(abstract=each) if isinstance(each, str) else each for each in records]
        for at, record in enumerate(listed):
            record.id, record.title = f"r{at}", record.title or f"Note {at}"
        project.add(listed)
        assert len(project.snapshot.corpus) == len(listed)
        return project

    return made
