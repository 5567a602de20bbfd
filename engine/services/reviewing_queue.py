"""The learning queue, over a project's index and one reviewer's decisions."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Numbers
from engine.errors import ThematicError
from engine.jobs import Job
from engine.records import Record
from engine.review.decisions import ABSTRACT, Code
from engine.themes.model import Theme

if TYPE_CHECKING:
    from engine.review.queue import Queue
    from engine.services.reviewing import Reviewing

MY_INCLUDES = "My includes"


class Learner:
    def __init__(self, reviewing: Reviewing) -> None:
        self._reviewing, self._project = reviewing, reviewing.project
        self._lock = threading.Lock()
        self._kept: tuple[str, Numbers, Queue] | None = None

    def rank(self, pool: Numbers, stage: str = ABSTRACT) -> Numbers | None:
        """The pool with likely includes first, or None until there is an include to learn from.

        Only includes and excludes that were read teach it: no maybes, duplicates or bulk exclusions.
        """
        codes = self._reviewing.codes(stage) * self._project.records.live()
        decided = np.flatnonzero((codes == Code.INCLUDE) | (codes == Code.EXCLUDE))
        included = codes[decided] == Code.INCLUDE
        if not included.any() or not len(pool):
            return None
        with self._lock:
            return self._queue(pool).order(decided, included)

    def described(self) -> Theme:
        """The includes, with the terms that set them apart."""
        includes = self._reviewing.includes()
        if not len(includes):
            raise ThematicError(f"{self._reviewing.reviewer} has included no record yet.")
        return self._project.indexing.describe(includes, MY_INCLUDES)

    def grown(self, job: Job | None = None) -> Theme:
        """The best theme that grows from the includes, kept in My themes."""
        from engine.themes.recipe import Recipe

        ids = self._project.records.ids(self.described().members)
        growth = self._project.growing.grow(Recipe(documents=tuple(ids)), job)
        if not growth.formed:
            raise ThematicError(f"No theme formed: {growth.reason}")
        return self._project.curating.save(growth.themes[0])

    def _queue(self, pool: Numbers) -> Queue:
        from engine.review.queue import Queue

        records = self._project.records

        def read(numbers: Numbers) -> list[Record]:
            return [record for _, batch in records.batches(numbers, 500) for record in batch]

        if not (self._kept and self._kept[0] == records.revision and np.array_equal(self._kept[1], pool)):
            queue = Queue(pool[records.live()[pool]], read, self._project.indexing.index)
            self._kept = records.revision, pool, queue
        return self._kept[2]
