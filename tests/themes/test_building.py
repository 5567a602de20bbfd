import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from engine.errors import CancelledError
from engine.jobs import Job
from engine.project import Project
from engine.settings import DEFAULT, PAPER
from sample_data import SAMPLE
from tests.themes.made import planted

IN_WAVES = replace(DEFAULT, sample=300)


def new_project(path, records):
    project = Project.open(path, create=True)
    project.importing.add_records(records)
    return project


def seen(project):
    return [(theme.name, theme.terms, project.ids(theme)) for theme in project.themes()]


def stopping_in_the_second_wave(action):
    def on_progress(progress):
        if "so far" in progress.detail:
            action(job)

    job = Job(on_progress)
    return job


def test_a_stopped_build_is_partial_and_resumes_to_the_same_themes(tmp_path):
    whole, stopped = (new_project(tmp_path / name, planted(60, 20)) for name in "ab")
    whole.building.build(IN_WAVES)
    with pytest.raises(CancelledError):
        stopped.building.build(IN_WAVES, stopping_in_the_second_wave(Job.cancel))
    stopped = Project.open(tmp_path / "b")
    assert stopped.catalog.partial
    assert 0 < len(stopped.themes()) < len(whole.themes())

    details = []
    stopped.building.build(
        IN_WAVES, Job(lambda now: now.stage == "Finding themes" and details.append(now.detail))
    )
    assert "so far" in details[0]
    assert not stopped.catalog.partial
    assert seen(stopped) == seen(whole)


@pytest.mark.parametrize("action", [Job.cancel, lambda _: sys.exit()])
def test_a_stopped_or_dead_rebuild_leaves_the_last_good_one(project, action):
    before = seen(project)
    with pytest.raises((CancelledError, SystemExit)):
        project.building.build(IN_WAVES, stopping_in_the_second_wave(action))
    assert seen(Project.open(project.folder.path)) == before


def test_added_records_join_the_themes_which_stay_as_they_were(tmp_path):
    records = planted(8, 45)
    project = new_project(tmp_path / "p", records[:320])
    project.build()
    project.building.kmeans(4)
    before = project.themes()
    project.importing.add_records(records[320:], "more")
    for old, new in zip(before, project.themes(), strict=True):
        assert (new.id, new.name, new.terms) == (old.id, old.name, old.terms)
        assert len(new.members) == 45
        assert {int(name[1:]) % 8 for name in project.ids(new)} == {int(project.ids(old)[0][1:]) % 8}
        assert (new.scores > new.cutoff).tolist() == [place < new.core for place in range(45)]
    for level in "overview", "k-means", "4":
        assert sum(len(theme.members) for theme in project.themes(level)) == 360


def test_records_whose_text_changes_are_placed_again(tmp_path):
    records = [replace(record, id="", doi=f"10.0000/{record.id}") for record in planted(8, 40)]
    project = new_project(tmp_path / "p", records)
    project.build()
    sizes = [len(theme.members) for theme in project.themes()]
    project.importing.add_records(
        [replace(r, abstract=r.abstract + " More words.") for r in records], "again"
    )
    assert [len(theme.members) for theme in project.themes()] == sizes


def test_a_selection_is_a_collection_of_its_own(project):
    group = project.themes("overview")[0]
    catalog = project.building.analyse(group.members, group.name)
    themes = [catalog.theme(row.id) for row in catalog.summaries()]
    assert catalog.report["documents"] == len(group.members)
    assert len(themes) > 1
    assert all(np.isin(theme.members, group.members).all() for theme in themes)


def test_the_build_command(run):
    report = run("build", SAMPLE, "--themes", 12, "--set", "terms=25", "--json").json
    assert (report["documents"], report["themes"]) == (2000, 12)
    assert report["stages"]["seeds"].keys() == {"seconds", "cpu_seconds"}
    assert {len(theme["terms"]) for theme in run("themes", "--json").json} == {25}
    assert run("analyse", "--years", "1990-1995", "--json").json["id"] == "S1"
    for arguments in ["--preset", "x"], ["--set", "terms"], ["missing.csv"]:
        failed = run("build", *arguments)
        assert (failed.code, len(failed.err.splitlines())) == (1, 1)


def test_a_collection_too_small_says_so_and_can_be_read(run, tmp_path):
    (tmp_path / "few.csv").write_text("title,abstract\nLung,One abstract.\nLiver,Another abstract.\n")
    built = run("build", "few.csv")
    assert (built.code, "No theme formed" in built.err) == (0, True)
    assert len(run("documents", "--json").json) == 2


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes, on loopback."""
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None, "processes": True}
    with distributed.LocalCluster(**options) as local, distributed.Client(local) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--no-nanny"]
        command += ["--nthreads", "1", "--no-dashboard", "--host", "127.0.0.1", "--local-directory", tmp_path]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield local.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_themes(tmp_path, cluster, sample_records):
    (address, workers), project = cluster, new_project(tmp_path / "p", sample_records[:600])

    def kill_a_worker(progress):
        if progress.stage == "Finding themes" and progress.done and workers[0].poll() is None:
            workers[0].kill()
            time.sleep(0.1)

    for settings in IN_WAVES, PAPER:
        project.building.build(settings)
        local = seen(project)
        project.building.build(settings, Job(kill_a_worker), scheduler=address)
        assert seen(project) == local
    assert workers[0].poll() is not None
