"""Run the seeds on a Dask cluster. Its workers call the same `Seeder` as local threads do."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError as TaskCancelledError
from typing import Any

import numpy as np

from engine.arrays import Array, Numbers
from engine.errors import ThematicError
from engine.index.index import Index
from engine.jobs import Job
from engine.settings import Settings
from engine.themes.em import new_memo
from engine.themes.grower import Runs
from engine.themes.seeding import Seeder

_SEEDS_IN_A_TASK, _FEWEST_TASKS = 1000, 16
_CONNECT_SECONDS = 10

# On a worker: the seeder of the search in hand, so that its tasks share one.
_seeders: dict[str, Seeder] = {}
_making_a_seeder = threading.Lock()


class Cluster:
    def __init__(self, scheduler: str, job: Job) -> None:
        try:
            import distributed
        except ImportError:
            raise ThematicError('--scheduler needs Dask. Install it with: pip install ".[cluster]"') from None
        try:
            self._client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ThematicError(f"{scheduler}: no Dask scheduler answers there ({error}).") from None
        self._scheduler, self._job = scheduler, job
        self._index: Index | None = None
        self._searched: Index | None = None

    def close(self) -> None:
        self._client.close()

    def send(self, index: Index) -> None:
        """Give each worker the index. One that joins later gets it from the others."""
        while not self._client.nthreads():
            self._job.report("Waiting for a worker")
            self._job.pause(0.2)
        self._job.report("Sending the index")
        self._index = index
        self._arrays = self._client.scatter([index.arrays()], broadcast=True, hash=False)[0]

    def run(self, searched: Index, seeds: Array, settings: Settings) -> Iterator[Runs]:
        from distributed import KilledWorker

        if searched is not self._searched:
            self._searched, self._search = searched, os.urandom(8).hex()
        sample = None if searched is self._index else searched.numbers
        batches = np.array_split(
            seeds, max(len(seeds) // _SEEDS_IN_A_TASK, min(len(seeds), _FEWEST_TASKS), 1)
        )
        shared = (self._search, self._arrays, sample, settings)
        tasks = [self._client.submit(_run_seeds, *shared, batch, pure=False) for batch in batches]
        try:
            yield from map(self._result, tasks)
        except (KilledWorker, TaskCancelledError, OSError, ImportError) as error:
            raise ThematicError(
                f"{self._scheduler}: the cluster failed ({error!r}). The same command resumes the build."
            ) from None

    def _result(self, task: Any) -> Runs:
        while not task.done():
            self._job.pause(0.01)
        return Runs(*task.result())


def _run_seeds(
    search: str, arrays: Mapping[str, Array], sample: Numbers | None, settings: Settings, seeds: Array
) -> Runs:
    with _making_a_seeder:
        if search not in _seeders:
            _seeders.clear()
            # Arrays arrive read-only, which to the kernels would be another type to compile for.
            index = Index.from_arrays(
                {name: np.require(array, requirements="W") for name, array in arrays.items()}
            )
            _seeders[search] = Seeder(
                index if sample is None else index.subset(index.positions(sample)), settings
            )
        seeder = _seeders[search]
    # A memo of its own makes the task's result whole, so that it can be lost and run again anywhere.
    return seeder.run(seeds, new_memo(len(seeds) * len(settings.stringencies)))
