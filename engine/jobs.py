"""How long work reports its progress and is told to stop."""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from engine.errors import CancelledError

_OBJECTS_BETWEEN_COLLECTIONS = 2_000_000


class Progress(NamedTuple):
    stage: str
    done: float
    total: float | None
    detail: str = ""


class Job:
    """A progress callback and a cancel token, handed to anything that can take long."""

    def __init__(self, on_progress: Callable[[Progress], object] | None = None) -> None:
        self._on_progress = on_progress
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        """Make the work raise `CancelledError` soon. Any thread may call it."""
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def renewed(self) -> "Job":
        """A job with the same listener that is not cancelled, for saving what a cancelled one has done."""
        return Job(self._on_progress)

    def quiet(self) -> "Job":
        """A job that is cancelled with this one and reports to nobody, for work that runs beside it."""
        job = Job()
        job._cancelled = self._cancelled
        return job

    def check(self) -> None:
        """Raise `CancelledError` if the job is cancelled."""
        if self.cancelled:
            raise CancelledError

    def pause(self, seconds: float) -> None:
        """Wait these `seconds`, unless the job is cancelled first."""
        self._cancelled.wait(seconds)
        self.check()

    def report(self, stage: str, done: float = 0, total: float | None = None, detail: str = "") -> None:
        """Tell the listener that a `stage` has `done` of its `total`, with any `detail`. It checks too."""
        self.check()
        if self._on_progress:
            self._on_progress(Progress(stage, done, total, detail))


class Stopwatch:
    """Adds up the time of each named stage. CPU time is the whole process's."""

    def __init__(self) -> None:
        self.stages: dict[str, dict[str, float]] = {}

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        started, cpu_started = time.perf_counter(), time.process_time()
        yield
        times = self.stages.setdefault(stage, {"seconds": 0.0, "cpu_seconds": 0.0})
        times["seconds"] += time.perf_counter() - started
        times["cpu_seconds"] += time.process_time() - cpu_started


def usable_cores() -> int:
    """The cores that this process may run on, which on a shared server is not all of them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Imports and builds make many objects and no garbage, so Python's search for it is time lost."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _OBJECTS_BETWEEN_COLLECTIONS:  # it is off, or another thread has seen to it
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
