"""The themes that a discovery found, still in terms of its index."""

from dataclasses import dataclass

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

    def core(self, row: int) -> Array:
        """The members above a theme's cutoff."""
        span = self.members.span(row)
        return self.members.docs[span][self.members.scores[span] > self.pool.cutoffs[row]]

    def cores(self, rows: Array) -> Array:
        """Those of several themes, ascending."""
        return np.unique(np.concatenate([self.core(row) for row in rows.tolist()]))
