"""The E step and the M step of the binary EM, compiled. They work in place on a `Workspace`."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.compiled import kernel_part, lowest_bit
from engine.index.relation import COMMON, Relation
from engine.themes import statistics
from engine.themes.statistics import FIXED_POINT

alpha, weight = kernel_part(statistics.alpha), kernel_part(statistics.weight)
capped, is_admissible = kernel_part(statistics.capped), kernel_part(statistics.is_admissible)

_PINNED = 1e15

# Places in `Workspace.state`.
N_S, N_U, COUNTED, ROUND, _REPEATED, _COUNT_ZERO, _SCORE_ZERO = range(7)


class Rules(NamedTuple):
    stringency: int
    least_share: float  # of a term's documents that V must hold
    barred: Array  # per term: it cannot be chosen on its merits, being banned or pinned
    pinned: Array  # terms
    has_prior: Array  # per document: its score does not decide, since it is locked in or out
    locked_in: Array  # documents


class Workspace(NamedTuple):
    """Counts and scores are never cleared: their zero is moved past the highest value instead."""

    state: Array
    members: Array  # V, in no order
    terms: Array  # U, by alpha
    alphas: Array
    inside: Array  # n_st
    weights: Array  # in fixed point
    counted: Array  # the documents that `counts` holds
    counted_in: Array  # per document, the last round that counted it
    counts: Array
    repeated: Array  # terms with a count of two or more
    scores: Array
    common_weights: Array
    path: Array  # the hash of V in each round so far


def new_workspace(relation: Relation, most_terms: int, most_rounds: int = 1000) -> Workspace:
    documents, terms = len(relation.common) + 1, len(relation.frequency) + 1
    return Workspace(
        np.array([0, 0, 0, 1, 0, 0, 0]),
        np.zeros(documents, np.uint32),
        np.zeros(most_terms + 1, np.uint32),
        np.zeros(most_terms + 1),
        *np.zeros((2, most_terms + 1), np.int64),
        np.zeros(documents, np.uint32),
        np.zeros(documents, np.int64),
        *np.zeros((2, terms), np.uint32),
        np.zeros(documents, np.int64),
        np.zeros(COMMON, np.int64),
        np.zeros(most_rounds, np.int64),
    )


@kernel_part
def _count(relation: Relation, work: Workspace) -> None:
    """Equation 3.17: bring n_st up to date with V, by the documents that came and went if they are few."""
    state, counts, repeated, counted_in = work.state, work.counts, work.repeated, work.counted_in
    starts, doc_terms = relation.doc_starts, relation.doc_terms
    members, last = work.members[: state[N_S]], state[ROUND]
    stayed = 0
    for doc in members:
        stayed += counted_in[doc] == last
    afresh = state[COUNTED] >= 2 * stayed
    listed = np.uint32(0)
    if afresh:
        state[_COUNT_ZERO] += len(counted_in)
        if state[_COUNT_ZERO] >= 1 << 31:
            state[_COUNT_ZERO] = 0
            for term in range(len(counts)):
                counts[term] = 0
    zero = np.uint32(state[_COUNT_ZERO])
    twice = np.uint32(zero + 2)
    if not afresh:
        for doc in members:
            counted_in[doc] += counted_in[doc] == last
        for doc in work.counted[: state[COUNTED]]:
            if counted_in[doc] == last:
                for term in doc_terms[starts[doc] : starts[doc + 1]]:
                    counts[term] -= 1
        for term in repeated[: state[_REPEATED]]:
            repeated[listed] = term
            listed = np.uint32(listed + (counts[term] >= twice))
    for place in range(len(members)):
        doc = work.counted[place] = members[place]
        if counted_in[doc] <= last:
            counted_in[doc] = last + 1
            for term in doc_terms[starts[doc] : starts[doc + 1]]:
                count = np.uint32((counts[term] if counts[term] > zero else zero) + 1)
                counts[term], repeated[listed] = count, term
                listed = np.uint32(listed + (count == twice))
    state[COUNTED], state[_REPEATED], state[ROUND] = len(members), listed, last + 1


@kernel_part
def _choose(
    relation: Relation, rules: Rules, work: Workspace, offered: Array, size: int, bonus: float
) -> None:
    """Let these terms into U where their alpha earns a place. Ties go to the lower term."""
    n, n_s, n_u, zero = len(relation.common), work.state[N_S], work.state[N_U], work.state[_COUNT_ZERO]
    terms, alphas, inside = work.terms, work.alphas, work.inside
    lowest = alphas[n_u - 1] if n_u == size else 0.0
    for term in offered:
        n_t = np.int64(relation.frequency[term])
        n_st = capped(work.counts[term] - zero, n_t, n_s)
        n_st = n_st if n_st > 0 else 0
        value = alpha(relation.x_ln_x, n_st, n_t, n_s, n) + bonus
        if (
            value < lowest
            or not is_admissible(n_st, n_t, n_s, n)
            or (not bonus and (rules.barred[term] or n_st < rules.least_share * n_t))
        ):
            continue
        place = n_u
        while place > 0 and (
            alphas[place - 1] < value or (alphas[place - 1] == value and terms[place - 1] > term)
        ):
            terms[place], alphas[place], inside[place] = (
                terms[place - 1],
                alphas[place - 1],
                inside[place - 1],
            )
            place -= 1
        terms[place], alphas[place], inside[place] = term, value, n_st
        n_u += n_u < size
        lowest = alphas[n_u - 1] if n_u == size else 0.0
    work.state[N_U] = n_u


@kernel_part
def m_step(relation: Relation, rules: Rules, work: Workspace, size: int) -> None:
    """Equations 3.14 to 3.17: U becomes the `size` terms of highest alpha in V. Needs 1 < n_s < N."""
    _count(relation, work)
    state, repeated = work.state, work.repeated
    n, n_s, listed = len(relation.common), state[N_S], state[_REPEATED]
    state[N_U] = 0
    _choose(relation, rules, work, rules.pinned, size, _PINNED)
    _choose(relation, rules, work, repeated[:listed], size, 0.0)

    # A term that V holds once does best when only one other document has it. Mostly even that is too little.
    once = np.int64(1)
    if state[N_U] < size or work.alphas[size - 1] <= alpha(relation.x_ln_x, once, once + 1, n_s, n):
        end, single = listed, state[_COUNT_ZERO] + 1
        for doc in work.members[:n_s]:
            for term in relation.doc_terms[relation.doc_starts[doc] : relation.doc_starts[doc + 1]]:
                repeated[end] = term
                end += work.counts[term] == single
        _choose(relation, rules, work, repeated[listed:end], size, 0.0)

    for place in range(state[N_U]):
        n_t = np.int64(relation.frequency[work.terms[place]])
        work.weights[place] = np.int64(weight(work.inside[place], n_t, n_s, n) * FIXED_POINT + 0.5)


@kernel_part
def e_step(relation: Relation, rules: Rules, work: Workspace) -> None:
    """Equations 3.13, 4.1 and 4.2: V becomes the documents above the cutoff, and those locked in."""
    state, scores, members, common_weights = work.state, work.scores, work.members, work.common_weights
    n_u, total = state[N_U], 0
    for gain in work.weights[:n_u]:
        total += gain
    cutoff = rules.stringency * total // n_u

    # Common terms are held back while they cannot carry a document far; the rest find the candidates.
    held, held_weight = 0, 0
    for place in range(n_u):
        term, gain = work.terms[place], work.weights[place]
        if term < COMMON and 2 * (held_weight + gain) < cutoff:
            held, held_weight, common_weights[term] = held | 1 << np.int64(term), held_weight + gain, gain
    zero = state[_SCORE_ZERO]
    state[_SCORE_ZERO] += total
    bar, listed = zero + cutoff - held_weight, np.uint32(0)
    for place in range(n_u):
        term, gain = work.terms[place], work.weights[place]
        if term >= COMMON or not held >> np.int64(term) & 1:
            for doc in relation.term_docs[relation.term_starts[term] : relation.term_starts[term + 1]]:
                before = scores[doc] if scores[doc] > zero else zero
                scores[doc], members[listed] = before + gain, doc
                listed = np.uint32(listed + (np.uint64(bar - before) < np.uint64(gain)))

    n_s = 0
    for doc in members[:listed]:
        score, shared = scores[doc] - zero, relation.common[doc] & held
        while shared:
            score += common_weights[lowest_bit(shared)]
            shared &= shared - 1
        members[n_s] = doc
        n_s += (score > cutoff) & (not rules.has_prior[doc])
    for doc in rules.locked_in:
        members[n_s] = doc
        n_s += 1
    state[N_S] = n_s
