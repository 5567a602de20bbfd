"""How long work reports its progress and is told to stop."""

import os
import threading
from collections.abc import Callable
from typing import NamedTuple

from engine.errors import CancelledError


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
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise CancelledError

    def report(self, stage: str, done: float = 0, total: float | None = None, detail: str = "") -> None:
        """Tell the listener how far the work is. Raises `CancelledError` once the job is cancelled."""
        self.check()
        if self._on_progress:
            self._on_progress(Progress(stage, done, total, detail))


def usable_cores() -> int:
    """The cores that this process may run on, which on a shared server is not all of them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
