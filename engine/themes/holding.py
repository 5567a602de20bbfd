"""The EM, held to a subject: the records that dwell on it are locked in, and its name is pinned."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index.compiled import between, kernel, kernel_part, places
from engine.index.sets import Sets
from engine.settings import MOST_TERMS
from engine.themes.company import SPARE, in_company
from engine.themes.emphasis import REPEATED, TITLED, Uses
from engine.themes.grower import Grower
from engine.themes.pool import Pool
from engine.themes.statistics import FIXED_POINT

_MOST_ROUNDS = 5  # most themes stand still by then, and the others only drift to one corner of their subject
_ON_SUBJECT = 0.78  # of the records that a lower cutoff lets in. Two uses count as half
_WITHOUT_NAME = 4.0  # what a record counts against a cutoff, besides, if it never mentions the subject
_NAME_WEIGHT = 3  # times that of equation 3.13: the rest is a prior in favour of the records that have it
_ONCE = -1  # the emphasis of a record that only mentions the subject
_FEWEST_IN_CORE, _LEAST_CORE = 3, 0.12  # records, and share of those that dwell on the subject
_LONG, _READ_FOR_LENGTH = 4, 2000  # times the terms of the median record, among the first so many
_WIDEST = 8  # a core has at most this many records for each that does more than mention the subject


_NEAR = 0.5  # of the cutoff, that a record must pass if it only repeats the subject


def belongs(score: Any, cutoff: Any, level: Any) -> Any:
    """Whether a record is a member, in the core or near it. `level` is its emphasis on the subject."""
    return (score > cutoff) | (level == TITLED) | (level == REPEATED) & (score > _NEAR * cutoff)


_belongs = kernel_part(belongs)


class Held(NamedTuple):
    pool: Pool
    members: Sets  # with their scores by equation 3.13, in no order

    @classmethod
    def joined(cls, parts: Sequence["Held"]) -> "Held":
        return cls(Pool.joined([part.pool for part in parts]), Sets.joined([part.members for part in parts]))

    def take(self, rows: Array) -> "Held":
        return Held(self.pool.take(rows), self.members.take(rows))


def hold(grower: Grower, uses: Uses, emphases: Sets, names: Array) -> Held:
    """A theme for each set of `emphasis`. `names` has a row of terms to pin for each.

    A subject that gives no theme has no members.
    """
    rows, sets = np.arange(len(emphases)), emphases.where(emphases.scores >= REPEATED)
    lengths = np.diff(grower.index.doc_starts)
    is_long = lengths > _LONG * np.median(lengths[:_READ_FOR_LENGTH])
    settled: list[Held] = []
    order = []
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        pool, is_name = _m_step(grower, _typical(sets, is_long), names[rows])
        held = held_e_step(uses, pool, is_name, emphases.take(rows))
        cores = held.members.where(held.members.scores > held.pool.cutoffs[held.members.rows])
        goes_on = (_sums(cores) != _sums(sets)) & (cores.lengths > 0) & (rounds_left > 0)
        settled.append(held.take(np.flatnonzero(~goes_on)))
        order.append(rows[~goes_on])
        rows, sets = rows[goes_on], cores.take(np.flatnonzero(goes_on))
        if not len(rows):
            break
    return Held.joined(settled).take(np.argsort(np.concatenate(order)))


def _m_step(grower: Grower, sets: Sets, names: Array) -> tuple[Pool, Array]:
    """The tables, and which of their terms are names."""
    size = grower.settings.terms
    pool = grower.describe(sets, min(int(SPARE * size), MOST_TERMS), names)
    is_name = (pool.terms[:, None] == names[row_of_each(pool.starts)]).any(axis=1)
    kept = in_company(grower.index, pool, sets, is_name, size)
    pool = replace(pool, weights=pool.weights * np.where(is_name, _NAME_WEIGHT, 1))
    return pool.where(kept), is_name[kept]


def _typical(sets: Sets, is_long: Array) -> Sets:
    """Without the long records, whose many terms would decide the table, unless a set needs them."""
    is_typical = ~is_long[sets.docs]
    is_enough = np.bincount(sets.rows, is_typical, len(sets)) >= _FEWEST_IN_CORE
    return sets.where(is_typical | ~is_enough[sets.rows])


def _sums(sets: Sets) -> Array:
    """A number for each set that changes when its documents do."""
    return np.bincount(sets.rows, (sets.docs.astype(np.int64) + 1) ** 2 % 1_000_003 + 1, len(sets))


def held_e_step(uses: Uses, pool: Pool, is_name: Array, emphases: Sets) -> Held:
    records, room = len(uses.needed), (_WIDEST + 1) * len(emphases.docs) + 1
    table = (pool.starts, pool.terms.astype(np.int64), (pool.weights * FIXED_POINT).astype(np.int64), is_name)
    members = np.zeros(len(pool) + 1, np.int64), np.empty(room, np.int32), np.empty(room)
    stringencies = np.zeros(len(pool), np.int64)
    steps = np.zeros((pool.lengths.max(initial=0) + 1, 4), np.int64)
    scratch = np.zeros(records, np.int64), np.zeros(records, np.int8), np.empty(records + 1, np.int32), steps
    _place(uses, table, (emphases.starts, emphases.docs, emphases.scores), scratch, members, stringencies)
    end = members[0][-1]
    sets = Sets(members[0], members[1][:end].copy(), members[2][:end].copy())
    return Held(replace(pool, stringencies=stringencies), sets)


_Rows = tuple[Array, Array, Array]


@kernel
def _place(
    uses: Uses,
    table: tuple[Array, Array, Array, Array],
    emphases: _Rows,
    scratch: tuple[Array, Array, Array, Array],
    members: _Rows,
    stringencies: Array,
) -> None:
    """Equations 3.13, 4.1 and 4.2 for each theme, at the stringency that suits it."""
    (starts, terms, weights, is_name), (member_starts, member_docs, member_scores) = table, members
    scores, levels, met, steps = scratch
    for row in range(len(stringencies)):
        n_u, total, of_names, listed = starts[row + 1] - starts[row], 0, 0, 0
        for at in places(emphases[0], row):
            doc = met[listed] = emphases[1][at]
            levels[doc] = emphases[2][at]
            listed += 1
        for place in places(starts, row):
            total, of_names = total + weights[place], of_names + weights[place] * is_name[place]
            for at in between(uses.starts, uses.ends, terms[place]):
                doc = met[np.uint64(listed)] = uses.docs[at]
                listed += (scores[doc] == 0) & (levels[doc] == 0) & (weights[place] > 0)
                scores[doc] += weights[place]
                if is_name[place] and weights[place] > 0 and levels[doc] == 0:
                    levels[doc] = _ONCE

        for step in range(n_u + 1):
            steps[step, 0] = steps[step, 1] = steps[step, 2] = steps[step, 3] = 0
        per_score = n_u / max(total, 1)
        for doc in met[:listed]:
            step = int(max(scores[doc] - 1, 0) * per_score)  # the highest stringency that it passes
            steps[step, 0] += 1
            steps[step, 1] += levels[doc] > 0
            steps[step, 2] += levels[doc] >= REPEATED
            steps[step, 3] += levels[doc] == 0
        stringency = stringencies[row] = _stringency(steps[: n_u + 1], of_names * per_score)
        cutoff, kept = stringency * total // max(n_u, 1), member_starts[row]
        for doc in met[:listed]:
            is_member = (stringency >= 0) & _belongs(scores[doc], cutoff, levels[doc])
            member_docs[kept], member_scores[kept] = doc, scores[doc] / FIXED_POINT
            kept += is_member
            scores[doc], levels[doc] = 0, 0
        member_starts[row + 1] = kept


@kernel_part
def _stringency(steps: Array, of_names: float) -> int:
    """The one that best parts the records on the subject from the others, or -1 if none gives a core.

    A row of `steps` counts the records that pass that stringency and no higher: all of them, those that do
    more than mention the subject, those that dwell on it, and those that never mention it.
    """
    emphatic = dwelling = 0
    for step in range(len(steps)):
        emphatic, dwelling = emphatic + steps[step, 1], dwelling + steps[step, 2]
    best, most, gain, core, held = -1, -np.inf, 0.0, 0, 0
    for step in range(len(steps) - 1, -1, -1):
        core, held = core + steps[step, 0], held + steps[step, 2]
        gain += (
            (steps[step, 1] + steps[step, 2]) / 2
            - _ON_SUBJECT * steps[step, 0]
            - _WITHOUT_NAME * steps[step, 3]
        )
        if core > _WIDEST * emphatic - 2 or (step < of_names and best >= 0):  # a mention alone is not enough
            break
        if (
            core >= _FEWEST_IN_CORE
            and held >= _LEAST_CORE * dwelling
            and gain >= most
            and (step or len(steps) <= 3)
        ):
            best, most = step, gain
    return best
