"""The EM, held to a subject: the records that dwell on it are locked in, and its name is pinned."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, gather_rows
from engine.index.compiled import between, kernel, kernel_part, places
from engine.index.sets import Sets
from engine.themes.emphasis import REPEATED, Uses
from engine.themes.grower import Grower
from engine.themes.pool import Pool
from engine.themes.statistics import FIXED_POINT

_MOST_ROUNDS = 3  # nearly every theme stands still by then
_ON_SUBJECT = 0.8  # of the records that a lower cutoff lets in, that must do more than mention the subject
_FEWEST_IN_CORE, _LEAST_CORE = 3, 0.15  # records, and share of those that dwell on the subject
_WIDEST = 8  # a core has at most this many records for each that does more than mention the subject


class Held(NamedTuple):
    pool: Pool
    members: Sets  # with their scores by equation 3.13, in no order
    holders: Array  # for each of the pool's terms, the members that have it

    @classmethod
    def joined(cls, parts: list["Held"]) -> "Held":
        holders = np.concatenate([np.zeros(0, np.int64), *(part.holders for part in parts)])
        return cls(Pool.joined([part.pool for part in parts]), Sets.joined([part.members for part in parts]), holders)

    def take(self, rows: Array) -> "Held":
        holders = gather_rows(self.pool.starts, self.holders, rows)[1]
        return Held(self.pool.take(rows), self.members.take(rows), holders)


def hold(grower: Grower, uses: Uses, emphases: Sets, names: Array) -> Held:
    """A theme for each set of `emphasis`. `names` has a row of terms to pin for each.

    A subject that gives no theme has no members.
    """
    rows, sets = np.arange(len(emphases)), emphases.where(emphases.scores >= REPEATED)
    settled: list[Held] = []
    order = []
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        held = _e_step(uses, grower.describe(sets, grower.settings.terms, names[rows]), emphases.take(rows))
        goes_on = (_sums(held.members) != _sums(sets)) & (held.members.lengths > 0) & (rounds_left > 0)
        settled.append(held.take(np.flatnonzero(~goes_on)))
        order.append(rows[~goes_on])
        rows, sets = rows[goes_on], held.members.take(np.flatnonzero(goes_on))
        if not len(rows):
            break
    return Held.joined(settled).take(np.argsort(np.concatenate(order)))


def _sums(sets: Sets) -> Array:
    """A number for each set that changes when its documents do."""
    return np.bincount(sets.rows, (sets.docs.astype(np.int64) + 1) ** 2 % 1_000_003 + 1, len(sets))


def _e_step(uses: Uses, pool: Pool, emphases: Sets) -> Held:
    records, room = len(uses.needed), (_WIDEST + 1) * len(emphases.docs) + 1
    table = (pool.starts, pool.terms.astype(np.int64), (pool.weights * FIXED_POINT).astype(np.int64))
    members = np.zeros(len(pool) + 1, np.int64), np.empty(room, np.int32), np.empty(room)
    stringencies, holders = np.zeros(len(pool), np.int64), np.zeros(len(pool.terms), np.int64)
    steps = np.zeros((pool.lengths.max(initial=0) + 1, 3), np.int64)
    scratch = np.zeros(records, np.int64), np.zeros(records, np.int8), np.empty(records + 1, np.int32), steps
    _place(uses, table, (emphases.starts, emphases.docs, emphases.scores), scratch, members, stringencies, holders)
    end = members[0][-1]
    sets = Sets(members[0], members[1][:end].copy(), members[2][:end].copy())
    return Held(replace(pool, stringencies=stringencies), sets, holders)


_Rows = tuple[Array, Array, Array]


@kernel
def _place(
    uses: Uses,
    table: _Rows,
    emphases: _Rows,
    scratch: tuple[Array, Array, Array, Array],
    members: _Rows,
    stringencies: Array,
    holders: Array,
) -> None:
    """Equations 3.13, 4.1 and 4.2 for each theme, at the stringency that suits it."""
    (starts, terms, weights), (member_starts, member_docs, member_scores) = table, members
    scores, levels, met, steps = scratch
    for row in range(len(stringencies)):
        n_u, total, listed = starts[row + 1] - starts[row], 0, 0
        for at in places(emphases[0], row):
            doc = met[listed] = emphases[1][at]
            levels[doc] = emphases[2][at]
            listed += 1
        for place in places(starts, row):
            total += weights[place]
            for at in between(uses.starts, uses.ends, terms[place]):
                doc = met[np.uint64(listed)] = uses.docs[at]
                listed += (scores[doc] == 0) & (levels[doc] == 0) & (weights[place] > 0)
                scores[doc] += weights[place]

        for step in range(n_u + 1):
            steps[step, 0] = steps[step, 1] = steps[step, 2] = 0
        per_score = n_u / max(total, 1)
        for doc in met[:listed]:
            step = np.uint64(max(scores[doc] - 1, 0) * per_score)  # the highest stringency that it passes
            steps[step, 0] += 1
            steps[step, 1] += levels[doc] > 0
            steps[step, 2] += levels[doc] >= REPEATED
        stringency = stringencies[row] = _stringency(steps[: n_u + 1])
        cutoff, kept = stringency * total // max(n_u, 1), member_starts[row]
        for doc in met[:listed]:
            is_member = (stringency >= 0) & ((scores[doc] > cutoff) | (levels[doc] >= REPEATED))
            member_docs[kept], member_scores[kept] = doc, scores[doc] / FIXED_POINT
            kept += is_member
            scores[doc], levels[doc] = 0, is_member
        member_starts[row + 1] = kept
        for place in places(starts, row):
            for at in between(uses.starts, uses.ends, terms[place]):
                holders[place] += levels[uses.docs[at]]
        for doc in member_docs[member_starts[row] : kept]:
            levels[doc] = 0


@kernel_part
def _stringency(steps: Array) -> int:
    """The one that best parts the records on the subject from the others, or -1 if none gives a core.

    A row of `steps` counts the records that pass that stringency and no higher: all of them, those that do
    more than mention the subject, and those that dwell on it.
    """
    emphatic = dwelling = 0
    for step in range(len(steps)):
        emphatic, dwelling = emphatic + steps[step, 1], dwelling + steps[step, 2]
    best, most, gain, core, held = -1, -np.inf, 0.0, 0, 0
    for step in range(len(steps) - 1, -1, -1):
        core, held = core + steps[step, 0], held + steps[step, 2]
        gain += steps[step, 1] - _ON_SUBJECT * steps[step, 0]
        if core > _WIDEST * emphatic - 2:
            break
        if core >= _FEWEST_IN_CORE and held >= _LEAST_CORE * dwelling and gain >= most and (step or len(steps) <= 3):
            best, most = step, gain
    return best
