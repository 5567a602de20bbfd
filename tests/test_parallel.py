import itertools
import os
import subprocess
import sys

import pytest

from engine.parallel import in_processes, in_threads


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
