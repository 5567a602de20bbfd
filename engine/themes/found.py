"""The themes that a discovery found, still in terms of its index."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Array
from engine.index.sets import Sets
from engine.themes.pool import Pool

NO_PARENT = -1


@dataclass(frozen=True)
class Found:
    """Most important first."""

    pool: Pool
    members: Sets  # with their scores by equation 3.13
    parents: Array  # rows
    is_method: Array
    names: list[str]  # empty where a theme is to be named from its terms
    subjects: list[tuple[str, ...]]  # see `Theme`
    why_none: str = ""

    @classmethod
    def unrelated(cls, pool: Pool, members: Sets) -> "Found":
        count = len(pool)
        parents, is_method = np.full(count, NO_PARENT), np.zeros(count, bool)
        return cls(pool, members, parents, is_method, [""] * count, [()] * count)

    def take(self, rows: Array) -> "Found":
        """These themes, which must have no parent."""
        names, subjects = [self.names[row] for row in rows], [self.subjects[row] for row in rows]
        return Found(
            self.pool.take(rows),
            self.members.take(rows),
            self.parents[rows],
            self.is_method[rows],
            names,
            subjects,
        )

    @cached_property
    def cores(self) -> Sets:
        return self.members.where(self.members.scores > self.pool.cutoffs[self.members.rows])
