import numpy as np
import pytest

from engine.labels import shipped
from engine.labels.matching import ConceptMatcher
from engine.labels.mentions import Reader
from engine.project import Project
from engine.records import Record


@pytest.fixture(scope="session")
def found():
    """The labels of one focus that a record has."""
    reader = Reader(shipped.load())

    def found(focus, abstract="", **fields):
        concepts = (
            ConceptMatcher(reader).match(np.zeros(1, int), [Record(abstract=abstract, **fields)]).concepts
        )
        return {reader.names[each] for each in concepts if reader.foci[each] & shipped.BITS[focus]}

    return found


@pytest.fixture
def made(tmp_path):
    """A project, not built, of these records or abstracts. Their ids are r0, r1..."""

    def made(*records, name="made"):
        project = Project.open(tmp_path / f"{name}.themes", create=True)
        listed = [Record(abstract=each) if isinstance(each, str) else each for each in records]
        for at, record in enumerate(listed):
            record.id, record.title = f"r{at}", record.title or f"Note {at}"
        project.importing.add_records(listed, name)
        assert len(project.records) == len(listed)
        return project

    return made
