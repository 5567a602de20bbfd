import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from engine import parallel
from engine.catalog import preparing
from engine.corpus import importing, staging
from engine.errors import CancelledError, InputError
from engine.index import segments
from engine.jobs import Job
from engine.project import Project
from engine.sources import batches

KILLED_IMPORT = """
import os, sys
from engine import Job, Project
from engine.corpus import importing
from engine.sources import batches
importing._LONG_BYTES, batches._BATCH = 1, 2500
job = Job(lambda now: now.detail == "29 records" and "part1" in now.stage and os.kill(os.getpid(), 9))
Project.open(sys.argv[1], create=True).add(*sys.argv[2:], job=job)
"""


def write_files(folder, count):
    """Each has a row that is rejected, and repeats a paper of the one before."""
    paths = [folder / f"part{part}.csv" for part in range(count)]
    for part, path in enumerate(paths):
        rows = [f"{n},Study {n} of the liver,Text {n}." for n in range(1000 + 49 * part, 1050 + 49 * part)]
        path.write_text("\n".join(["pmid,title,abstract", *rows[:5], "7,,", *rows[5:]]) + "\n")
    return paths


def stored(project):
    corpus = project.snapshot.corpus
    return [corpus.get(n) for n in corpus.numbers], [(s.key, s.digest, s.report) for s in corpus.sources]


@pytest.fixture
def parsed(monkeypatch):
    """Every import is long, with ten rows in a batch. The batches that are parsed."""
    monkeypatch.setattr(importing, "_LONG_BYTES", 1)
    monkeypatch.setattr(batches, "_BATCH", 2500)
    seen, parse = [], staging._parsed
    monkeypatch.setattr(staging, "_parsed", lambda batch, *where: seen.append(batch) or parse(batch, *where))
    return seen


def test_a_killed_import_goes_on_from_its_last_batch(tmp_path, parsed):
    files, path = write_files(tmp_path, 3), tmp_path / "p.themes"
    with Project.open(tmp_path / "whole.themes", create=True) as whole:
        expected, count = (whole.add(*files), stored(whole)), len(parsed)
    killed = subprocess.run([sys.executable, "-c", KILLED_IMPORT, path, *files])
    assert killed.returncode == -signal.SIGKILL
    parsed.clear()
    with Project.open(path) as project:
        assert not len(project.snapshot.corpus)
        assert (project.add(*files), stored(project)) == expected
    assert len(parsed) == count - count // 3 - 3
    assert not list(path.glob("cache/import-*"))


def test_staged_rows_that_were_lost_are_never_left_out(tmp_path, parsed):
    files, path = write_files(tmp_path, 3), tmp_path / "p.themes"
    subprocess.run([sys.executable, "-c", KILLED_IMPORT, path, *files])
    next(path.glob("cache/import-*.0")).write_bytes(b"")
    with Project.open(path) as project:
        assert project.add(*files).added == 148
        assert project.record("1000").title == "Study 1000 of the liver"


def test_a_file_that_has_changed_is_read_afresh(tmp_path, parsed):
    files = write_files(tmp_path, 2)
    job = Job(lambda progress: "part1" in progress.stage and job.cancel())
    with Project.open(tmp_path / "p.themes", create=True) as project:
        with pytest.raises(CancelledError):
            project.add(*files, job=job)
        files[0].write_text(files[0].read_text().replace("liver", "lung"))
        project.add(*files)
        assert "lung" in project.record("1000").title
        files[0].write_text("")
        with pytest.raises(InputError):
            project.add(*files)
        assert not list(project.folder.cache.path.glob("import-*"))


@pytest.mark.parametrize("forks", [True, False])
def test_a_build_takes_over_work_that_finds_no_idle_core(tmp_path, sample_records, monkeypatch, forks):
    def starved(work, niceness):
        return parallel.process_beside(partial(time.sleep, 600) if niceness else work)

    monkeypatch.setattr(preparing, "process_beside", starved)
    monkeypatch.setattr(preparing, "WORTH_PROCESSES", 1)
    monkeypatch.setattr(parallel, "can_fork", lambda: forks)
    with Project.open(tmp_path / "p.themes", create=True) as project:
        project.add(sample_records[:300])
        with preparing.prepared_beside(project.snapshot.corpus, Job(), 2, None):
            pass
    monkeypatch.setattr(segments, "read_texts", None)
    monkeypatch.setattr("engine.corpus.query.fulltext._ADD", None)
    with Project.open(tmp_path / "p.themes") as project:
        assert project.search("pneumonia")
        assert project.labels("all", "Diseases")


@pytest.mark.parametrize("threads, in_processes", [(1, False), (2, False), (2, True)])
def test_a_build_leaves_search_and_labels_ready(tmp_path, sample_records, monkeypatch, threads, in_processes):
    monkeypatch.setattr(preparing, "WORTH_PROCESSES", 1 if in_processes else 10**9)
    with Project.open(tmp_path / "p.themes", create=True) as project:
        project.add(sample_records[:300])
        project.build(threads=threads)
    monkeypatch.setattr(segments, "read_texts", None)
    monkeypatch.setattr("engine.corpus.query.fulltext._ADD", None)
    with Project.open(tmp_path / "p.themes") as project:
        assert project.search("pneumonia")
        assert project.labels("T1", "Diseases")
