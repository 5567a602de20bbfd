"""Work on a Dask cluster: its workers call the same functions as local threads do."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError as TaskCancelledError
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.corpus.standing import stored_revision
from engine.errors import ThematicError
from engine.index.current import stored_index
from engine.index.index import Index
from engine.jobs import Job
from engine.parallel import Crew
from engine.settings import Settings
from engine.store.cache import Arrays, Cache
from engine.store.folder import Folder
from engine.store.resident import handing_back
from engine.themes.em import new_memo
from engine.themes.grower import Runs
from engine.themes.seeding import Seeder

_SEEDS_IN_A_TASK, _FEWEST_TASKS = 1000, 16
_CONNECT_SECONDS = 10
_MOST_RESENDS = 3  # of the index, in a row, after every worker that had it was lost

_held = Cache(Path())  # on a worker, in memory only: what the tasks of a build share


class ClusterError(ThematicError):
    """Work on the cluster was lost."""


class Cluster:
    def __init__(self, scheduler: str, job: Job) -> None:
        try:
            import distributed
        except ImportError:
            raise ThematicError('A cluster needs Dask. Install it with: pip install ".[cluster]"') from None
        try:
            self._client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ThematicError(f"{scheduler}: no Dask scheduler answers there ({error}).") from None
        self._scheduler, self._job = scheduler, job
        self._index: Index | None = None
        self._stored: Callable[[], Index] | None = None
        self._source: Any = None

    def close(self) -> None:
        self._client.close()

    def crew(self, corpus: Corpus) -> Crew | None:
        """The workers, for work on the project's files. None unless every one of them can write there."""
        self._wait_for_a_worker()
        answers = self._client.run(_can_write, corpus.folder, corpus.revision, on_error="return")
        return self._each if all(answer is True for answer in answers.values()) else None

    def when_idle(self, work: Callable[..., Any], tasks: Iterable[Any]) -> Iterator[Any]:
        """As the crew, but after any other task. That fills the steps which no worker shares."""
        return self._each(work, tasks, priority=-1)

    def send(self, index: Index, corpus: Corpus | None = None) -> None:
        """Name the build's index. Workers map the files of its `corpus`, or without one are sent it."""
        self._index, self._key, self._source = index, os.urandom(8).hex(), None
        self._stored = None if corpus is None else stored_index(corpus, index.is_paper)

    def map(self, work: Callable[[Index, Any], Any], index: Index, tasks: Sequence[Any]) -> Iterator[Any]:
        """`index` is the build's, or a subset of it."""
        sample = None if index is self._index else index.numbers
        waiting, resends = deque(tasks), 0
        while waiting:
            try:
                with self._explained():
                    each = partial(_on_index, self._key, sample, work)
                    for result in self._each(each, list(waiting), self._sent()):
                        waiting.popleft()
                        resends = 0
                        yield result
            except ClusterError:
                # Dask keeps one copy of idle data, and cannot make again what it was only sent.
                if resends == _MOST_RESENDS:
                    raise
                self._source, resends = None, resends + 1

    def run(self, searched: Index, seeds: Array, settings: Settings) -> Iterator[Runs]:
        count = max(len(seeds) // _SEEDS_IN_A_TASK, min(len(seeds), _FEWEST_TASKS), 1)
        return self.map(partial(_run_seeds, settings), searched, np.array_split(seeds, count))

    def _sent(self) -> Any:
        if self._index is not None and not self._stored and self._source is None:
            self._wait_for_a_worker()
            self._job.report("Sending the index")
            self._source = self._client.scatter([self._index.arrays()], hash=False)[0]
        return self._stored or self._source

    def _each(
        self, work: Callable[..., Any], tasks: Iterable[Any], *shared: Any, priority: int = 0
    ) -> Iterator[Any]:
        with self._explained():
            submit = partial(self._client.submit, work, pure=False, priority=priority)
            started = deque(submit(task, *shared) for task in tasks)
            while started:
                while not started[0].done():
                    self._job.pause(0.01)
                yield started.popleft().result()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except (KilledWorker, TaskCancelledError, OSError, ImportError) as error:
            raise ClusterError(
                f"{self._scheduler}: the cluster failed ({error!r}). Building again resumes the work."
            ) from None

    def _wait_for_a_worker(self) -> None:
        while not self._client.nthreads():
            self._job.report("Waiting for a worker")
            self._job.pause(0.2)


def _can_write(folder: Folder, revision: str) -> bool:
    return not folder.read_only and stored_revision(folder.reader) == revision


def _on_index(
    key: str,
    sample: Numbers | None,
    work: Callable[[Index, Any], Any],
    task: Any,
    source: Arrays | Callable[[], Index],
) -> Any:
    def whole() -> Index:
        if callable(source):
            return source()
        # Arrays arrive read-only, which to the kernels would be another type to compile for.
        return Index.from_arrays({name: np.require(part, requirements="W") for name, part in source.items()})

    index = _held.value("index", key, whole)
    if sample is not None:
        subset = _held.value("sample", (key, sample.tobytes()), lambda: index.subset(index.positions(sample)))
        return work(subset, task)
    with nullcontext() if index.is_paper else handing_back(1):
        return work(index, task)


def _run_seeds(settings: Settings, index: Index, seeds: Array) -> Runs:
    seeder = _held.value("seeder", (index, settings), lambda: Seeder(index, settings))
    # A memo of its own makes the task's result whole, so that it can be lost and run again anywhere.
    return seeder.run(seeds, new_memo(len(seeds) * len(settings.stringencies)))
