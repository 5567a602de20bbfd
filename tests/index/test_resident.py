"""A vast index is worked on a stretch at a time, and its pages are handed back."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from engine.arrays import offsets
from engine.index import updating
from engine.index.current import index_of
from engine.project import Project
from engine.store import resident
from engine.store.resident import handing_back, offer, stretches
from tests.index.test_segments import holders

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what is resident")


def as_if_vast(monkeypatch):
    monkeypatch.setattr(updating, "_MOST_IN_MEMORY", 0)
    monkeypatch.setattr(resident, "POSTINGS_AT_A_TIME", 5000)
    monkeypatch.setattr(resident, "_BYTES", -(1 << 40))
    monkeypatch.setattr(resident, "_WATCH_SECONDS", 0.002)


@pytest.mark.parametrize("lengths", [[], [0, 0], [3] * 100, [90, 0, 1, 0], [0, 1, 95]])
def test_stretches_have_every_row_once(lengths, monkeypatch):
    monkeypatch.setattr(resident, "POSTINGS_AT_A_TIME", 10)
    found = stretches(offsets(np.array(lengths, np.int64)))
    assert [row for rows in found for row in rows] == list(range(len(lengths)))
    assert all(sum(lengths[rows.start : rows.stop][:-1]) <= 10 for rows in found)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_themes_are_the_same(tmp_path, sample_records, preset, monkeypatch):
    def built(name):
        with Project.open(tmp_path / name, create=True) as project:
            project.add(sample_records[:600])
            project.build(preset=preset, threads=2)
            catalog = project.snapshot.catalog
            themes = [catalog.theme(row.id) for row in catalog.summaries()]
            return [(one.name, list(one.terms), one.members.tolist(), one.scores.tolist()) for one in themes]

    usual = built("usual.themes")
    as_if_vast(monkeypatch)
    assert len(usual) > 5 and built("vast.themes") == usual


def test_a_patched_index_keeps_its_changes(tmp_path, sample_records, monkeypatch):
    as_if_vast(monkeypatch)
    monkeypatch.setattr(updating, "PATCHED_FROM", 100)
    records = [replace(record, pmid="", doi="") for record in sample_records[:505]]
    with Project.open(tmp_path / "p.themes", create=True) as project:
        project.add(records[:500])
        index_of(project.snapshot.corpus)
        project.add(records[500:])
        monkeypatch.setattr(updating, "merged", None)
        index = index_of(project.snapshot.corpus)
        before = holders(index)
        with handing_back(1):
            pass
        assert holders(index) == before


@on_linux
def test_pages_leave_the_process_and_what_was_written_stays(tmp_path, monkeypatch):
    as_if_vast(monkeypatch)
    array = np.asarray(np.lib.format.open_memmap(tmp_path / "a.npy", "w+", np.uint8, (16 << 20,)))
    offer([array[1:]])
    array[:] = 7
    full = resident._mapped_bytes()
    with handing_back(1):
        pass
    assert resident._mapped_bytes() < full - len(array) / 2
    assert (array == 7).all()
