"""Have the kernels ready before a build needs them, so that compiling has a progress line and is not timed.

Compiling holds the interpreter, so on a first run a second process does all but the EM, and fills the cache.
"""

import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np
from numba.core import event

from engine.index.builder import build_index
from engine.index.index import Index
from engine.index.neighbours import Neighbours
from engine.index.scoring import scores_above
from engine.index.sets import Sets
from engine.jobs import Job
from engine.records import Record
from engine.settings import DEFAULT
from engine.themes.company import in_company
from engine.themes.emphasis import Uses, emphasis
from engine.themes.forms import wordings_of
from engine.themes.grower import Grower
from engine.themes.habits import company_of, habits_of
from engine.themes.holding import held_e_step
from engine.themes.likeness import likeness
from engine.themes.pool import Pool
from engine.themes.tallying import tally


class _Helper(event.Listener):
    """Starts the second process, if anything turns out to need compiling."""

    def __init__(self, stack: ExitStack, paper: bool) -> None:
        self._stack, self._kind = stack, "paper" if paper else "default"
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, _event: Any) -> None:
        if not self.process:
            nowhere = subprocess.DEVNULL
            command = [sys.executable, "-P", "-m", __name__, self._kind]
            process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
            self.process = self._stack.enter_context(process)
            self._stack.callback(process.kill)

    def on_end(self, _event: Any) -> None:
        pass


class _NotCompiledError(Exception):
    pass


class _Refusal(event.Listener):
    def on_start(self, _event: Any) -> None:
        raise _NotCompiledError

    def on_end(self, _event: Any) -> None:
        pass


def load_kernels(index: Index, job: Job, threads: int) -> None:
    job.report("Loading kernels", detail="the first run compiles them")
    with ExitStack() as stack:
        helper = _Helper(stack, index.is_paper)
        if threads > 1:
            stack.enter_context(event.install_listener("numba:compile", helper))
        Grower(index, DEFAULT).describe(Sets.of([]), DEFAULT.terms)
        if helper.process:
            helper.process.wait()
    if index.is_paper:
        Neighbours(index.first(min(2, len(index)))).of(np.zeros(0, np.int64), 1)


def load_compiled(also: Callable[[], object]) -> None:
    """Those of a default build, and those that `also` runs, unless they need compiling."""
    with suppress(_NotCompiledError), event.install_listener("numba:compile", _Refusal()):
        Grower(run_the_others(paper=False), DEFAULT).describe(Sets.of([]), DEFAULT.terms)
        also()


def run_the_others(paper: bool) -> Index:
    """On made-up records, with the types of a real build."""
    records = [Record(title=title) for title in ("red", "blue") * 3]
    index, one = build_index([(np.arange(6), records)], paper=paper), np.ones(1, np.int32)
    pool = Pool.of(index, 3 * one, one, np.arange(2), one, 2 * one)
    sets = scores_above(index, pool.queries, np.zeros(1))
    tally(index, pool, sets, 1)
    if paper:
        Neighbours(index).of(np.arange(1), 2)
        return index
    uses = Uses.of(index)
    habits_of(index, uses, one, 1)
    company_of(uses, one, one)
    likeness(index, index.idf, np.zeros(len(index.keys), bool), sets, one, 1)
    in_company(index, pool, sets, one > 0, 1)
    held_e_step(uses, pool, one > 0, emphasis(uses, wordings_of(index, [[1]])))
    return index


if __name__ == "__main__":
    run_the_others("paper" in sys.argv)
