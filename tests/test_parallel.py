import itertools
import os

import pytest

from engine.parallel import in_processes, in_threads


def test_processes_answer_in_order_and_pass_errors_on():
    results = in_processes(lambda number: (6 // number, os.getpid()), [1, 2, 3, 0], 2)
    quotients, workers = zip(*itertools.islice(results, 3), strict=True)
    assert quotients == (6, 3, 2)
    assert os.getpid() not in workers
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_only_a_few_tasks_are_started_ahead():
    tasks = itertools.count()
    assert next(in_threads(abs, tasks, 2)) == 0
    assert next(tasks) <= 5
