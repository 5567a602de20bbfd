"""The EM, held to a subject: the records that dwell on it are locked in, and its name is pinned."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index.compiled import kernel, kernel_part, places
from engine.index.sets import Sets
from engine.settings import MOST_TERMS
from engine.themes.company import SPARE, in_company
from engine.themes.emphasis import REPEATED, TITLED, Uses
from engine.themes.grower import Grower
from engine.themes.pool import Pool
from engine.themes.statistics import FIXED_POINT

_MOST_ROUNDS = 4  # most themes stand still by then, and the others only drift to one corner of their subject
_ON_SUBJECT = 0.78  # of the records that a lower cutoff lets in. Two uses count as half
_WITHOUT_NAME = 4.0  # what a record counts against a cutoff, besides, if it never mentions a subject
_NAME_WEIGHT = 4  # times that of equation 3.13: the rest is a prior in favour of the records that have it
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
    weights = (pool.weights.clip(0) * FIXED_POINT).astype(np.int64)
    table = (pool.starts, pool.terms.astype(np.int64), weights, is_name)
    keys = np.sort(
        (emphases.rows.astype(np.int64) << 32 | emphases.docs) << 2 | emphases.scores.astype(np.int64)
    )
    levelled = emphases.starts, keys >> 2 & 0xFFFFFFFF, (keys & 3) << _LEVEL
    members = np.zeros(len(pool) + 1, np.int64), np.empty(room, np.int32), np.empty(room)
    stringencies, longest = np.zeros(len(pool), np.int64), pool.lengths.max(initial=0)
    found = _Summed(
        np.empty(records + 1, np.int32),
        np.empty(records, np.int64),
        np.zeros(_BLOCK, np.int64),
        np.zeros(longest, np.int64),
    )
    _place(uses, table, levelled, found, np.zeros((longest + 1, 4), np.int64), members, stringencies)
    end = members[0][-1]
    sets = Sets(members[0], members[1][:end].copy(), members[2][:end].copy())
    return Held(replace(pool, stringencies=stringencies), sets)


_Rows = tuple[Array, Array, Array]
_Table = tuple[Array, Array, Array, Array]
# A record's sum is its score, above that the names that it has, and above those its emphasis.
_NAMED, _LEVEL = 48, 56
_SCORE = (1 << _NAMED) - 1
_BLOCK = 4096  # records, whose sums stay in the processor's nearest cache


class _Summed(NamedTuple):
    docs: Array
    sums: Array
    block: Array  # zeros
    cursors: Array  # into each term's postings


@kernel
def _place(
    uses: Uses,
    table: _Table,
    emphases: _Rows,
    found: _Summed,
    steps: Array,
    members: _Rows,
    stringencies: Array,
) -> None:
    """Equations 3.13, 4.1 and 4.2 for each theme, at the stringency that suits it."""
    (starts, _, weights, is_name), (member_starts, member_docs, member_scores) = table, members
    for row in range(len(stringencies)):
        n_u, total, of_names, names = starts[row + 1] - starts[row], 0, 0, 0
        for place in places(starts, row):
            total, of_names = total + weights[place], of_names + weights[place] * is_name[place]
            names += is_name[place] & (weights[place] > 0)
        per_score = n_u / max(total, 1)
        # Few themes need a cutoff below their names' weight, so the many records there are at first left out.
        for least in (max(of_names - 1, 0), 0):
            count = _find_above(uses, table, emphases, row, least, found)
            for step in range(n_u + 1):
                steps[step, 0] = steps[step, 1] = steps[step, 2] = steps[step, 3] = 0
            for each in found.sums[:count]:
                step = int(max((each & _SCORE) - 1, 0) * per_score)  # the highest stringency that it passes
                steps[step, 0] += 1
                steps[step, 1] += each >> _LEVEL > 0
                steps[step, 2] += each >> _LEVEL >= REPEATED
                steps[step, 3] += each >> _NAMED < max(names, 1)
            stringency = stringencies[row] = _stringency(steps[: n_u + 1], of_names * per_score)
            if stringency >= of_names * per_score:
                break
        cutoff, kept = stringency * total // max(n_u, 1), member_starts[row]
        for at in range(count):
            score = found.sums[at] & _SCORE
            member_docs[kept], member_scores[kept] = found.docs[at], score / FIXED_POINT
            kept += (stringency >= 0) & _belongs(score, cutoff, found.sums[at] >> _LEVEL)
        member_starts[row + 1] = kept


@kernel_part
def _find_above(uses: Uses, table: _Table, emphases: _Rows, row: int, least: int, found: _Summed) -> int:
    """List the records whose sums pass `least` under a theme's table, and return how many."""
    (starts, terms, weights, is_name), (docs, sums, block, cursors) = table, found
    first, count, next_level = starts[row], 0, emphases[0][row]
    for place in range(starts[row + 1] - first):
        cursors[place] = uses.starts[terms[first + place]]
    for low in range(0, len(uses.needed), _BLOCK):
        high, listed = low + _BLOCK, count
        while next_level < emphases[0][row + 1] and emphases[1][next_level] < high:
            docs[count] = emphases[1][next_level]
            block[docs[count] - low] = emphases[2][next_level]
            count, next_level = count + 1, next_level + 1
        for place in range(starts[row + 1] - first):
            weight, at, end = weights[first + place], cursors[place], uses.ends[terms[first + place]]
            weight += (is_name[first + place] & (weight > 0)) << _NAMED
            while at < end and uses.docs[np.uint64(at)] < high:
                doc = docs[np.uint64(count)] = uses.docs[np.uint64(at)]
                before = block[doc & (_BLOCK - 1)]
                block[doc & (_BLOCK - 1)] = before + weight
                count, at = count + ((before <= least) & (before + weight > least)), at + 1
            cursors[place] = at
        for at in range(listed, count):
            sums[at] = block[docs[at] - low]
        for slot in range(_BLOCK):
            block[slot] = 0
    return count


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
