import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from engine.corpus import staging
from engine.index import segments
from engine.index.current import merged_index
from engine.jobs import Job
from engine.project import Project
from engine.settings import PAPER
from engine.themes.grower import Runs
from engine.themes.seeding import Threads
from tests.index.test_resuming import stored, write_files

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two worker processes, on loopback."""
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None, "processes": True}
    with distributed.LocalCluster(**options) as local, distributed.Client(local) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--no-nanny"]
        command += ["--nthreads", "1", "--no-dashboard", "--host", "127.0.0.1"]
        command += ["--local-directory", tmp_path_factory.mktemp("dask")]
        workers = [subprocess.Popen([*command, "--name", name], stderr=subprocess.DEVNULL) for name in "01"]
        try:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.fixture
def project(tmp_path, sample_records):
    with Project.open(tmp_path / "p.themes", create=True) as project:
        project.add(sample_records[:400])
        yield project


def themes_of(project):
    catalog = project.snapshot.catalog
    themes = (catalog.theme(row.id) for row in catalog.summaries())
    return [(theme.name, theme.terms, theme.members.tolist()) for theme in themes]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_workers_index_their_own_segments_and_give_the_local_themes(
    cluster, project, tmp_path, sample_records, preset, monkeypatch
):
    with Project.open(tmp_path / "local.themes", create=True) as local:
        local.add(sample_records[:400])
        local.build(preset)
        expected = themes_of(local)
    monkeypatch.setattr(segments, "MOST_TEXTS", 100)
    monkeypatch.setattr(segments, "_SMALL", 10)
    with distributed.get_task_stream(cluster[0]) as stream:
        project.build(preset, scheduler=cluster[0].scheduler.address)
    assert themes_of(project) == expected != []
    assert sum("ensure" in str(task["key"]) for task in stream.data) >= 8


def test_workers_read_a_file_each(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = write_files(Path(), 3)
    with Project.open("local.themes", create=True) as local, Project.open("far.themes", create=True) as far:
        expected = local.add(*files), stored(local)
        monkeypatch.setattr(staging, "_parsed", None)
        assert (far.add(*files, scheduler=cluster[0].scheduler.address), stored(far)) == expected


def test_losing_the_only_copy_of_the_index_after_an_idle_spell(cluster, project):
    from engine.themes.cluster import Cluster

    (client, workers), seeds = cluster, np.arange(100)
    index = merged_index(project.snapshot.corpus, Job(), True, 1)
    remote = Cluster(client.scheduler.address, Job())
    remote.send(index)
    list(remote.run(index, seeds, PAPER))
    while len(holders := {worker for some in client.who_has().values() for worker in some}) > 1:
        client.amm.run_once()  # what Dask does every two seconds
        time.sleep(0.05)
    workers[int(client.scheduler_info()["workers"][holders.pop()]["name"])].kill()
    found, expected = (Runs.joined(list(each.run(index, seeds, PAPER))) for each in (remote, Threads(1)))
    remote.close()
    assert found.outcomes.tolist() == expected.outcomes.tolist()
