"""Work on a Dask cluster: its workers index segments, and call the same `Seeder` as local threads do."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError as TaskCancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus, stored_revision
from engine.errors import ThematicError
from engine.index.index import Index
from engine.jobs import Job
from engine.parallel import Crew
from engine.settings import Settings
from engine.store.folder import Folder
from engine.themes.em import new_memo
from engine.themes.grower import Runs
from engine.themes.seeding import Seeder

_SEEDS_IN_A_TASK, _FEWEST_TASKS = 1000, 16
_CONNECT_SECONDS = 10
_MOST_RESENDS = 3  # of the index, in a row, after every worker that had it was lost

# On a worker: the seeder of the search in hand, so that its tasks share one.
_seeders: dict[str, Seeder] = {}
_making_a_seeder = threading.Lock()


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
        self._searched: Index | None = None
        self._arrays: Any = None

    def close(self) -> None:
        self._client.close()

    def crew(self, corpus: Corpus) -> Crew | None:
        """The workers, for work on the project's files. None unless every one of them can write there."""
        self._wait_for_a_worker()
        answers = self._client.run(_can_write, corpus.folder, corpus.revision, on_error="return")
        return self._each if all(answer is True for answer in answers.values()) else None

    def send(self, index: Index) -> None:
        """Name the build's index. It travels with the first seeds."""
        self._index, self._arrays = index, None

    def run(self, searched: Index, seeds: Array, settings: Settings) -> Iterator[Runs]:
        if searched is not self._searched:
            self._searched, self._search = searched, os.urandom(8).hex()
        sample = None if searched is self._index else searched.numbers
        count = max(len(seeds) // _SEEDS_IN_A_TASK, min(len(seeds), _FEWEST_TASKS), 1)
        waiting, resends = deque(np.array_split(seeds, count)), 0
        while waiting:
            try:
                with self._explained():
                    work = partial(_run_seeds, self._search, sample, settings)
                    for runs in self._each(work, list(waiting), self._sent()):
                        waiting.popleft()
                        resends = 0
                        yield Runs(*runs)
            except ClusterError:
                # Dask keeps one copy of idle data, and cannot make again what it was only sent.
                if resends == _MOST_RESENDS:
                    raise
                self._arrays, resends = None, resends + 1

    def _sent(self) -> Any:
        if self._index is not None and self._arrays is None:
            self._wait_for_a_worker()
            self._job.report("Sending the index")
            self._arrays = self._client.scatter([self._index.arrays()], hash=False)[0]
        return self._arrays

    def _each(self, work: Callable[..., Any], tasks: Iterable[Any], *shared: Any) -> Iterator[Any]:
        with self._explained():
            started = deque(self._client.submit(work, task, *shared, pure=False) for task in tasks)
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


def _run_seeds(
    search: str, sample: Numbers | None, settings: Settings, seeds: Array, arrays: Mapping[str, Array]
) -> Runs:
    with _making_a_seeder:
        if search not in _seeders:
            _seeders.clear()
            # Arrays arrive read-only, which to the kernels would be another type to compile for.
            index = Index.from_arrays(
                {name: np.require(part, requirements="W") for name, part in arrays.items()}
            )
            _seeders[search] = Seeder(
                index if sample is None else index.subset(index.positions(sample)), settings
            )
        seeder = _seeders[search]
    # A memo of its own makes the task's result whole, so that it can be lost and run again anywhere.
    return seeder.run(seeds, new_memo(len(seeds) * len(settings.stringencies)))
