"""Work shared out among threads or processes, with the results in the order of the tasks."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
# Does some work on each task, wherever it likes, and gives the results in order.
Crew = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def in_threads(work: Callable[[Task], Result], tasks: Iterable[Task], count: int) -> Iterator[Result]:
    """For work that releases the GIL."""
    pool = ThreadPoolExecutor(count)
    try:
        yield from in_order(pool, work, tasks, 2 * count)
    finally:
        pool.shutdown(cancel_futures=True)


def in_processes(work: Callable[[Task], Result], tasks: Iterable[Task], count: int) -> Iterator[Result]:
    """For work that holds the GIL."""
    with process_pool(count) as pool:
        yield from in_order(pool, work, tasks, 2 * count)


@contextmanager
def process_pool(count: int, niceness: int = 0) -> Iterator[Executor]:
    """Starting its processes takes about half a second."""
    # Unlike multiprocessing, loky neither forks a process that has threads nor runs the user's script again.
    from multiprocessing import resource_tracker

    from joblib.externals.loky import ProcessPoolExecutor

    with redirect_stderr(sys.__stderr__):  # two helper processes inherit stderr, which a screen has replaced
        resource_tracker.ensure_running()
        pool = ProcessPoolExecutor(count, initializer=_follow, initargs=(os.getpid(), niceness))
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def in_order(
    pool: Executor, work: Callable[[Task], Result], tasks: Iterable[Task], ahead: int
) -> Iterator[Result]:
    """Only `ahead` tasks are started early, so memory is bounded and leaving the loop stops the work."""
    started: deque[Future[Result]] = deque()
    for task in tasks:
        started.append(pool.submit(work, task))
        if len(started) > ahead:
            yield started.popleft().result()
    while started:
        yield started.popleft().result()


def _follow(parent: int, niceness: int) -> None:
    """A worker leaves Ctrl+C to its parent, and ends if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
