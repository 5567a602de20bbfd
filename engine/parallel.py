"""Work shared out among threads or processes, with the results in the order of the tasks."""

import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from engine.errors import ThematicError

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

Task = TypeVar("Task")
Result = TypeVar("Result")
# Does some work on each task, wherever it likes, and gives the results in order.
Crew = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

_WATCH_SECONDS = 0.05  # a forked worker shares its parent's file locks, so it must not outlive it for long
_QUIET_TRACKER = "ignore:resource_tracker"  # it would warn of each lock that it clears after a killed helper
_bystanders: WeakSet[threading.Thread] = WeakSet()


def in_threads(work: Callable[[Task], Result], tasks: Iterable[Task], count: int) -> Iterator[Result]:
    """For work that releases the GIL."""
    pool = ThreadPoolExecutor(count)
    try:
        yield from in_order(pool, work, tasks, 2 * count)
    finally:
        pool.shutdown(cancel_futures=True)


def in_processes(
    work: Callable[[Task], Result], tasks: Iterable[Task], count: int, may_fork: bool = True
) -> Iterator[Result]:
    """For work that holds the GIL."""
    with process_pool(count, may_fork) as pool:
        yield from in_order(pool, work, tasks, 2 * count)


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


def can_fork() -> bool:
    """Whether processes start at once, as copies of this one. Otherwise each takes about half a second.

    A copy would inherit, locked for ever, whatever another thread holds just then.
    """
    others = set(threading.enumerate()) - set(_bystanders) - {threading.main_thread()}
    return sys.platform == "linux" and not others


@contextmanager
def bystanders() -> Iterator[None]:
    """The threads that start in this block will hold nothing that the engine needs, so they bar no fork."""
    before = set(threading.enumerate())
    yield
    _bystanders.update(set(threading.enumerate()) - before)


@contextmanager
def process_pool(count: int, may_fork: bool = True) -> Iterator[Executor]:
    """For short tasks: those that have begun when the block ends may be waited for."""
    is_forked = may_fork and can_fork()
    if is_forked:
        from concurrent.futures import ProcessPoolExecutor
    else:
        from joblib.externals.loky import ProcessPoolExecutor  # type: ignore[no-redef]

    with _starting(is_forked) as context, bystanders():
        options: dict[str, Any] = {"mp_context" if is_forked else "context": context}
        pool = ProcessPoolExecutor(count, initializer=_follow, initargs=(os.getpid(),), **options)
        if is_forked:
            pool.submit(int).result()  # which starts all of its processes and threads
    try:
        yield pool
    except BrokenExecutor:
        raise ThematicError("A helper process was killed, perhaps for lack of memory. Try again.") from None
    finally:
        pool.shutdown(**{"cancel_futures" if is_forked else "kill_workers": True})


@contextmanager
def process_beside(work: Callable[[], object], niceness: int = 0) -> Iterator["BaseProcess"]:
    """It is killed when the block ends. Work that fails says nothing, but leaves an exit code."""
    with _starting(can_fork()) as context:
        process = context.Process(target=_do_quietly, args=(work, os.getpid(), niceness))
        process.start()
    try:
        yield process
    finally:
        stop(process)


def stop(process: Any) -> None:
    """By a signal, since `kill()` fails on loky's processes."""
    if process.is_alive():
        os.kill(process.pid, signal.SIGKILL)
    process.join()


@contextmanager
def _starting(is_forked: bool) -> Iterator[Any]:
    """The multiprocessing context to start processes with."""
    from multiprocessing import current_process, get_context

    # The worker of a user's own pool may have no children, lest they outlive it. Ours do not.
    current_process().daemon = False
    if is_forked:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of the bystanders
            yield get_context("fork")
    else:
        # Unlike multiprocessing, loky does not run the user's script again.
        from multiprocessing import resource_tracker

        from joblib.externals import loky

        if _QUIET_TRACKER not in sys.warnoptions:
            sys.warnoptions.append(_QUIET_TRACKER)
        with redirect_stderr(sys.__stderr__):  # helper processes inherit stderr, which a screen has replaced
            resource_tracker.ensure_running()
            yield loky.backend.get_context("loky")


def _do_quietly(work: Callable[[], object], parent: int, niceness: int) -> None:
    try:
        _follow(parent)
        os.nice(niceness)
        work()
        os._exit(0)
    finally:
        os._exit(1)


def _follow(parent: int) -> None:
    """A worker leaves Ctrl+C to its parent, and ends if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a forked one has its parent's handler
    with bystanders():
        threading.Thread(target=watch, daemon=True).start()
