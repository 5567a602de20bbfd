"""The tasks of a build, shared out among threads or a cluster's workers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.settings import Settings
from engine.themes.emphasis import Uses
from engine.themes.extending import searched
from engine.themes.seeding import Workers

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_OF_A_THREAD, _RECORDS_FOR_A_TASK = 2, 20_000
_ROWS_FOR_A_TASK = 200  # of light work

_uses: WeakKeyDictionary[Index, Uses] = WeakKeyDictionary()


def uses_of(index: Index) -> Uses:
    if index not in _uses:
        _uses[index] = Uses.of(index)
    return _uses[index]


class Sharing(NamedTuple):
    workers: Workers
    whole: Index
    settings: Settings
    threads: int

    def tasks(self, rows: Array, most: int | None = None) -> list[Array]:
        """The largest subjects come first, so each task takes some from all along."""
        by_size = len(searched(self.whole)) // _RECORDS_FOR_A_TASK
        step = _TASKS_OF_A_THREAD * self.threads + (by_size if most is None else min(by_size, most))
        return [rows[first::step] for first in range(min(step, len(rows)))]

    def stretches(self, count: int) -> list[Array]:
        """Tasks of rows that lie together."""
        return np.array_split(
            np.arange(count), self.threads + len(searched(self.whole)) // _RECORDS_FOR_A_TASK
        )

    def map(self, work: Callable[[Index, Settings, Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
        """`work` gets the index that themes are searched for in. It and the tasks must pickle."""
        return self.workers.map(partial(_do, work, self.settings), self.whole, tasks)

    def by_rows(self, work: Callable[[Index, Settings, Any], Any], given: Any, count: int, kind: Any) -> Any:
        """What `work` makes of each row of `given`, in order, as one `kind`. Both can `take` rows."""
        tasks = self.tasks(np.arange(count), count // _ROWS_FOR_A_TASK)
        parts = list(self.map(work, [given.take(task) for task in tasks]))
        return kind.joined(parts).take(in_first_order(tasks))


def in_first_order(tasks: Sequence[Array]) -> Array:
    """The places of the tasks' rows, when those lie end to end."""
    return np.argsort(np.concatenate([np.zeros(0, np.int64), *tasks]))


def _do(
    work: Callable[[Index, Settings, Task], Result], settings: Settings, index: Index, task: Task
) -> Result:
    return work(searched(index), settings, task)
