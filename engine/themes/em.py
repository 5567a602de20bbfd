"""The binary EM of section 4, run to convergence from many starting sets."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.compiled import inlined, kernel, kernel_part
from engine.index.relation import Relation
from engine.themes.e_step import e_step
from engine.themes.m_step import m_step, sort_by_alpha
from engine.themes.workspace import COUNTED, N_S, N_U, Rules, Workspace

# How a run ended. Any other outcome is the fingerprint of a theme.
COLLAPSED, EVERYTHING, TOO_FEW_TERMS, UNSETTLED, DESCRIBED = range(1, 6)


class Endings(NamedTuple):
    """A row for each run. A run that joined an earlier one's path has that outcome, and no terms."""

    outcomes: Array
    sizes: Array  # n_s
    term_counts: Array  # n_U
    terms: Array
    inside: Array  # n_st

    @classmethod
    def empty(cls, runs: int, most_terms: int) -> "Endings":
        return cls(*np.zeros((3, runs), np.int64), *np.zeros((2, runs, most_terms), np.int32))


class Starts(NamedTuple):
    """The sets of documents that runs start from."""

    starts: Array
    docs: Array
    pinned: Array  # a row of terms for each, in place of those that the rules pin. It may have no columns


def new_memo(runs: int) -> Array:
    return np.zeros((1 << (8 * runs).bit_length(), 2), np.int64)


@kernel_part
def fingerprint(rules: Rules, work: Workspace, size: int) -> int:
    """A hash of V, n_U and the stringency, which decide all later rounds. It is above any other outcome."""
    total = (size << 16 | rules.stringency) * 0x1E3779B97F4A7C15
    for doc in work.members[: work.state[N_S]]:
        mixed = (doc + 1) * 0x3F58476D1CE4E5B9
        mixed = (mixed ^ mixed >> 31) * 0x14D049BB133111EB
        total += mixed ^ mixed >> 29
    return total & 0x3FFFFFFFFFFFFFFF | 0x4000000000000000


@kernel_part
def recall(memo: Array, key: int) -> int:
    """The outcome that this key led to, or 0. Threads share the memo: a torn entry fails the check."""
    slot = key & (len(memo) - 1)
    outcome = memo[slot, 1]
    return outcome if memo[slot, 0] ^ outcome == key else 0


@kernel_part
def memorise(memo: Array, keys: Array, outcome: int) -> None:
    for key in keys:
        slot = key & (len(memo) - 1)
        memo[slot, 0], memo[slot, 1] = key ^ outcome, outcome


@inlined
def converge(relation: Relation, rules: Rules, work: Workspace, size: int, memo: Array) -> int:
    """Alternate M and E steps from V until it repeats. Leaves no U if the memo knew the outcome.

    A cycle ends on its member of lowest fingerprint, which is the same wherever it was entered.
    A stringency of 0 asks for one M step alone.
    """
    state, path = work.state, work.path
    rounds, outcome = 0, 0
    while not outcome:
        key = fingerprint(rules, work, size)
        lowest, repeats = key, False
        for back in range(rounds - 1, -1, -1):
            lowest = path[back] if path[back] < lowest else lowest
            repeats = path[back] == key
            if repeats:
                break
        if repeats and lowest == path[rounds - 1]:
            outcome = lowest
        elif state[N_S] < 2:
            outcome = COLLAPSED
        elif state[N_S] == relation.size:
            outcome = EVERYTHING
        elif rounds == len(path):
            return UNSETTLED
        else:
            state[N_U], outcome = 0, recall(memo, key)
            if not outcome:
                path[rounds] = key
                rounds += 1
                m_step(relation, rules, work, size)
                if state[N_U] < rules.stringency:
                    outcome = TOO_FEW_TERMS
                elif not rules.stringency:
                    outcome = DESCRIBED
                else:
                    e_step(relation, rules, work)
    sort_by_alpha(work)
    if len(memo) > 1:
        memorise(memo, path[:rounds], outcome)
    return outcome


@kernel_part
def start_from(work: Workspace, documents: Array) -> None:
    for place in range(len(documents)):
        work.members[place] = documents[place]
    work.state[N_S] = len(documents)


@kernel_part
def keep(work: Workspace, found: Endings, row: int, outcome: int) -> None:
    n_u = work.state[N_U] if outcome > UNSETTLED else 0
    found.outcomes[row], found.sizes[row], found.term_counts[row] = outcome, work.state[COUNTED], n_u
    for place in range(n_u):
        found.terms[row, place], found.inside[row, place] = work.terms[place], work.inside[place]


@kernel
def grow_each(
    relation: Relation, rules: Rules, work: Workspace, sets: Starts, memo: Array, found: Endings
) -> None:
    """A theme from each set of documents, with as many terms as `found` holds."""
    for row in range(len(sets.starts) - 1):
        start_from(work, sets.docs[sets.starts[row] : sets.starts[row + 1]])
        for place in range(sets.pinned.shape[1]):
            rules.pinned[place] = sets.pinned[row, place]
        keep(work, found, row, converge(relation, rules, work, found.terms.shape[1], memo))
