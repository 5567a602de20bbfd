"""The seed stage of section 6: from a document, to its neighbours, to a theme."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.neighbours import Neighbours
from engine.parallel import in_threads
from engine.settings import Settings
from engine.themes.em import new_memo
from engine.themes.grower import Grower, Runs

_FEWEST_SEEDS = 3000


def seed_count(documents: int, settings: Settings) -> int:
    share = settings.seed_share
    return min(documents, max(round(documents * share), round(_FEWEST_SEEDS * min(3 * share, 1)), 1))


class Seeder:
    """Several threads may call `run` at once."""

    def __init__(self, index: Index, settings: Settings) -> None:
        self._settings = settings
        self._neighbours = Neighbours(index, None if settings.boilerplate else index.boilerplate)
        self._grower = Grower(index, settings)

    def run(self, seeds: Array, memo: Array) -> Runs:
        """A run for each seed at each stringency."""
        size, sets = self._settings.terms, self._neighbours.of(seeds, self._settings.neighbours)
        return Runs.joined(
            [self._grower.grow(sets, size, each, memo) for each in self._settings.stringencies]
        )


class Workers(Protocol):
    """Whatever runs the seeds: threads here, or a cluster."""

    def run(self, searched: Index, seeds: Array, settings: Settings) -> Iterator[Runs]:
        """The runs of all these seeds, some at a time. `searched` is the build's index, or a subset."""

    def map(self, work: Callable[[Index, Any], Any], index: Index, tasks: Sequence[Any]) -> Iterator[Any]:
        """`work(index, task)` for each task, in order. It and the tasks must pickle, and be small."""


class Threads:
    def __init__(self, count: int) -> None:
        self._count = count
        self._searched: Index | None = None

    def run(self, searched: Index, seeds: Array, settings: Settings) -> Iterator[Runs]:
        if searched is not self._searched:
            self._searched, self._seeder = searched, Seeder(searched, settings)
            self._memo = new_memo(round(len(searched) * settings.seed_share) * len(settings.stringencies))
        batches = np.array_split(seeds, max(len(seeds) // 500, min(len(seeds), 8 * self._count), 1))
        return in_threads(lambda batch: self._seeder.run(batch, self._memo), batches, self._count)

    def map(self, work: Callable[[Index, Any], Any], index: Index, tasks: Sequence[Any]) -> Iterator[Any]:
        return in_threads(partial(work, index), tasks, self._count)
