"""Have the kernels ready before a build needs them, so that compiling has a progress line and is not timed.

Compiling holds the interpreter, so on a first run a second process does all but the EM, and fills the cache.
"""

import subprocess
import sys
from contextlib import ExitStack
from typing import Any

import numpy as np
from numba.core import event

from engine.index.builder import build_index
from engine.index.index import Index
from engine.index.neighbours import Neighbours
from engine.index.scoring import scored
from engine.index.sets import Sets
from engine.jobs import Job
from engine.records import Record
from engine.settings import DEFAULT
from engine.themes.grower import Grower
from engine.themes.pool import Pool
from engine.themes.selection import select


class _Helper(event.Listener):
    """Starts the second process, if anything turns out to need compiling."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, _event: Any) -> None:
        if not self.process:
            nowhere = subprocess.DEVNULL
            command = [sys.executable, "-P", "-m", __name__]
            process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
            self.process = self._stack.enter_context(process)
            self._stack.callback(process.kill)

    def on_end(self, _event: Any) -> None:
        pass


def load_kernels(index: Index, job: Job, threads: int) -> None:
    job.report("Loading kernels", detail="the first run compiles them")
    few = index.subset(np.arange(min(2, len(index))))
    with ExitStack() as stack:
        helper = _Helper(stack)
        if threads > 1:
            stack.enter_context(event.install_listener("numba:compile", helper))
        for each in (few, index):  # a large index has wider numbers than its samples
            Grower(each, DEFAULT).describe(Sets.of([]), DEFAULT.terms)
        if helper.process:
            helper.process.wait()
    Neighbours(few).of(np.zeros(0, np.int64), 1)


def run_the_others() -> None:
    """On made-up records, with the types of a real build."""
    index = build_index([(np.arange(6), [Record(title=title) for title in ("red", "blue") * 3])])
    sets, one = Neighbours(index).of(np.arange(1), 2), np.ones(1, np.int32)
    pool = Pool.of(index, 3 * one, one, np.arange(2), one, 2 * one)
    scored(index, pool.queries, sets)
    select(index, pool, 0, 1, 1)


if __name__ == "__main__":
    run_the_others()
