import itertools
import os
import subprocess
import sys
import threading

import pytest

from engine.errors import ThematicError
from engine.parallel import bystanders, can_fork, in_processes, in_threads


def _divide_six(number):
    return 6 // number, os.getpid()


def test_processes_answer_in_order_and_pass_errors_on():
    results = in_processes(_divide_six, [1, 2, 3, 0], 2)
    quotients, workers = zip(*itertools.islice(results, 3), strict=True)
    assert quotients == (6, 3, 2)
    assert os.getpid() not in workers
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_only_a_few_tasks_are_started_ahead():
    tasks = itertools.count()
    assert next(in_threads(abs, tasks, 2)) == 0
    assert next(tasks) <= 5


def test_processes_start_under_a_screen_that_has_replaced_stderr():
    script = """
import io, sys
from engine.parallel import in_processes
sys.stdout = sys.stderr = type("Screen", (io.StringIO,), {"fileno": lambda self: -1})()
assert list(in_processes(abs, [-1, -2], 2)) == [1, 2]
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a fork")
def test_a_helper_that_is_killed_with_new_processes_of_its_own_says_nothing():
    script = """
import os, time
from engine.parallel import in_processes, process_beside
def work():
    results = in_processes(abs, [1, 2], 1, may_fork=False)
    os.write(writer, bytes([next(results)]))
    time.sleep(60)
reader, writer = os.pipe()
with process_beside(work):
    assert os.read(reader, 1) == bytes([1])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_killed_worker_is_reported():
    with pytest.raises(ThematicError, match="killed"):
        list(in_processes(os._exit, [1], 1))


FORKING = """
import multiprocessing, psutil, sys
from engine import Project
from engine.index import segments
from engine.parallel import can_fork
from sample_data import SAMPLE

def build(threads):
    assert can_fork()
    with Project.open(f"{sys.argv[1]}/{threads}.themes", create=True) as project:
        project.add(SAMPLE, threads=threads)
        project.build(threads=threads)
        # A forked process would share the position in any file that is kept open for reading.
        assert not [file for file in psutil.Process().open_files() if file.path.endswith(".npz")]
        themes = [(theme.name, theme.members) for theme in project.themes()]
        return themes, project.search("pneumonia"), project.labels("T1", "Diseases")

segments._WORTH_FORKING = 1
print("said once", end="")
with multiprocessing.get_context("fork").Pool(1) as users_pool:
    alone, forked = users_pool.map(build, [1, 2])
assert alone == forked and all(alone)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_forked_helpers_change_nothing_even_in_a_users_own_pool(tmp_path):
    done = subprocess.run([sys.executable, "-c", FORKING, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "said once", "")


def test_only_bystanders_let_a_process_fork(monkeypatch):
    threads = [threading.main_thread()]
    monkeypatch.setattr(threading, "enumerate", lambda: threads)
    monkeypatch.setattr(sys, "platform", "linux")
    with bystanders():
        threads.append(threading.Thread())
    assert can_fork()
    threads.append(threading.Thread())
    assert not can_fork()
