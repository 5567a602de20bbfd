"""The arrays that follow each change are those that reading every record gives."""

import shutil

import numpy as np

from engine.corpus import standing
from engine.project import Project
from engine.records import Record


def test_only_changed_records_are_read(tmp_path, monkeypatch):
    firsts, read = [], standing._packed_from
    monkeypatch.setattr(standing, "_packed_from", lambda db, first: firsts.append(first) or read(db, first))
    papers = [Record(f"r{n}", f"Paper {n}", year=2000 + n, pmid=str(n + 1)) for n in range(6)]
    project = Project.open(tmp_path / "p.themes", create=True)
    project.add(papers[:4])
    changes = (
        lambda: project.add([*papers[4:], Record("r0", "Paper 0", "Now with an abstract.", 1999, pmid="1")]),
        lambda: project.join("r1", "r2"),
        lambda: project.undo(),
        lambda: project.remove_source(2),
    )
    for change in changes:
        firsts.clear()
        change()
        followed = project.snapshot.corpus
        assert firsts and 0 not in firsts
        copy = shutil.copytree(project.folder.path, tmp_path / followed.revision, ignore=lambda *_: ["cache"])
        afresh = Project.open(copy).snapshot.corpus
        for name in ("live", "numbers", "years", "texts", "roots"):
            assert np.array_equal(getattr(followed, name), getattr(afresh, name))
