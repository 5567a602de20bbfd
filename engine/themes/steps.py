"""The E step and the M step of the binary EM, compiled. They work in place on a `Workspace`."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.compiled import inlined, kernel_part, places, prefetch_rows
from engine.index.relation import Relation
from engine.themes import statistics
from engine.themes.statistics import FIXED_POINT

alpha, weight = kernel_part(statistics.alpha), kernel_part(statistics.weight)
capped, is_admissible = kernel_part(statistics.capped), kernel_part(statistics.is_admissible)

_PINNED = 1e15
_BINS = 128
_COMMON, _WORTH_HOLDING = 4096, 150  # terms, and the fewest documents

# Places in `Workspace.state`.
N_S, N_U, COUNTED, ROUND, _OFFERED, _LEAST, _HIGHEST, _COUNT_ZERO, _SCORE_ZERO = range(9)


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
    offered: Array  # terms whose count is high enough to be rated
    ratings: Array
    histogram: Array
    scores: Array
    held: Array  # per common term, its weight while it is held back, and otherwise 0
    path: Array  # the hash of V in each round so far


def new_workspace(relation: Relation, most_terms: int, most_rounds: int = 1000) -> Workspace:
    documents, terms = relation.size + 1, len(relation.frequency) + 1
    return Workspace(
        state=np.array([0, 0, 0, 1, 0, 0, 0, 0, 0]),
        members=np.zeros(documents, np.uint32),
        terms=np.zeros(most_terms + 1, np.uint32),
        alphas=np.zeros(most_terms + 1),
        inside=np.zeros(most_terms + 1, np.int64),
        weights=np.zeros(most_terms + 1, np.int64),
        counted=np.zeros(documents, np.uint32),
        counted_in=np.zeros(documents, np.int64),
        counts=np.zeros(terms, np.uint32),
        offered=np.zeros(terms, np.uint32),
        ratings=np.zeros(terms),
        histogram=np.zeros(_BINS, np.int32),
        scores=np.zeros(documents, np.int64),
        held=np.zeros(_COMMON, np.int64),
        path=np.zeros(most_rounds, np.int64),
    )


@kernel_part
def _count(relation: Relation, work: Workspace, least: int) -> None:
    """Equation 3.17: bring n_st up to date with V, and list the terms whose count reaches `least`.

    If few documents came and went since the last time, only those are read.
    """
    state, counts, offered, counted_in = work.state, work.counts, work.offered, work.counted_in
    starts, doc_terms = relation.doc_starts, relation.doc_terms
    members, last = work.members[: state[N_S]], state[ROUND]
    stayed = 0
    for doc in members:
        stayed += counted_in[doc] == last
    afresh = state[COUNTED] >= 2 * stayed or least < state[_LEAST]
    if afresh:
        state[_COUNT_ZERO], state[_LEAST] = state[_COUNT_ZERO] + state[_HIGHEST], least
        state[_HIGHEST] = 0
        if state[_COUNT_ZERO] >= 1 << 31:
            state[_COUNT_ZERO] = 0
            for term in range(len(counts)):
                counts[term] = 0
    zero, enough, listed = np.uint32(state[_COUNT_ZERO]), np.uint32(state[_COUNT_ZERO] + state[_LEAST]), 0
    if not afresh:
        for doc in members:
            counted_in[doc] += counted_in[doc] == last
        for doc in work.counted[: state[COUNTED]]:
            if counted_in[doc] == last:
                for at in places(starts, doc):
                    counts[doc_terms[at]] -= 1
        for term in offered[: state[_OFFERED]]:
            offered[np.uint32(listed)] = term
            listed += counts[term] >= enough
    prefetch_rows(starts, doc_terms, members)
    for place in range(len(members)):
        doc = work.counted[place] = members[place]
        if counted_in[doc] <= last:
            counted_in[doc] = last + 1
            for at in places(starts, doc):
                term = doc_terms[at]
                count = counts[term] = np.uint32((counts[term] if counts[term] > zero else zero) + 1)
                if count == enough:
                    offered[np.uint32(listed)] = term
                    listed += 1
    state[COUNTED], state[_OFFERED], state[ROUND] = len(members), listed, last + 1
    state[_HIGHEST] = len(members) if len(members) > state[_HIGHEST] else state[_HIGHEST]


@inlined
def _rate(
    relation: Relation, rules: Rules, work: Workspace, offered: Array, bonus: float, size: int
) -> float:
    """Put each term's alpha in `work.ratings`, or 0 if it cannot be chosen. Returns a floor for the best."""
    n, n_s, zero = relation.size, work.state[N_S], work.state[_COUNT_ZERO]
    ratings, histogram = work.ratings, work.histogram
    for place in range(_BINS):
        histogram[place] = 0
    for place in range(len(offered)):
        term = offered[place]
        n_t = np.int64(relation.frequency[term])
        n_st = capped(work.counts[term] - zero if work.counts[term] > zero else 0, n_t, n_s)
        is_free = (bonus > 0) | (not rules.barred[term]) & (n_st >= rules.least_share * n_t)
        counts = np.uint64(n_st), np.uint64(n_t), np.uint64(n_s), np.uint64(n)  # unsigned indexes are quicker
        ratings[place] = (alpha(relation.x_ln_x, *counts) + bonus) * (is_admissible(*counts) & is_free)
    for value in ratings[: len(offered)]:
        histogram[np.uint32(value if value < _BINS - 1 else _BINS - 1)] += 1
    floor, above = _BINS, 0
    while floor > 0 and above < size:
        floor -= 1
        above += histogram[floor]
    return floor if floor else 1e-9


@kernel_part
def _choose(
    relation: Relation, rules: Rules, work: Workspace, offered: Array, bonus: float, size: int
) -> None:
    """Let these terms into U where their alpha earns a place. Ties go to the lower term."""
    terms, alphas, n_u = work.terms, work.alphas, work.state[N_U]
    lowest = _rate(relation, rules, work, offered, bonus, size)
    for at, value in enumerate(work.ratings[: len(offered)]):
        if value >= lowest:
            term, place = offered[at], np.uint32(n_u)
            while place > 0:
                before = np.uint32(place - 1)
                if alphas[before] > value or (alphas[before] == value and terms[before] < term):
                    break
                terms[place], alphas[place], place = terms[before], alphas[before], before
            terms[place], alphas[place] = term, value
            n_u += n_u < size
            lowest = alphas[size - 1] if n_u == size else lowest
    work.state[N_U] = n_u


@inlined
def m_step(relation: Relation, rules: Rules, work: Workspace, size: int) -> None:
    """Equations 3.14 to 3.17: U becomes the `size` terms of highest alpha in V. Needs 1 < n_s < N.

    Most of V's terms are in one or two of its documents. They are rated only if they might earn a place.
    """
    state = work.state
    n, n_s = relation.size, state[N_S]
    least = 4 if n_s >= 50 else 3 if n_s >= 10 else 2
    while least:
        _count(relation, work, least)
        state[N_U] = 0
        if len(rules.pinned):
            _choose(relation, rules, work, rules.pinned, _PINNED, size)
        _choose(relation, rules, work, work.offered[: state[_OFFERED]], 0.0, size)
        # For any n_st, alpha is highest when just one other document has the term.
        lowest, least = work.alphas[size - 1] if state[N_U] == size else 0.0, state[_LEAST] - 1
        best = least if least < n_s else n_s - 1
        if least and alpha(relation.x_ln_x, best, best + 1, n_s, n) < lowest:
            break
        while least > 1 and (least > n_s or alpha(relation.x_ln_x, least - 1, least, n_s, n) >= lowest):
            least -= 1

    for place in range(state[N_U]):
        term = work.terms[place]
        n_t = np.int64(relation.frequency[term])
        work.inside[place] = capped(work.counts[term] - state[_COUNT_ZERO], n_t, n_s)
        work.weights[place] = np.int64(weight(work.inside[place], n_t, n_s, n) * FIXED_POINT + 0.5)


@kernel_part
def e_step(relation: Relation, rules: Rules, work: Workspace) -> None:
    """Equations 3.13, 4.1 and 4.2: V becomes the documents above the cutoff, and those locked in."""
    state, scores, members, held = work.state, work.scores, work.members, work.held
    n_u, total = state[N_U], 0
    for gain in work.weights[:n_u]:
        total += gain
    cutoff = rules.stringency * total // n_u

    # The commonest terms have most of the postings. They are held back for as long as they cannot carry a
    # document far, and looked up only in the documents that the other terms bring near the cutoff.
    terms, weights = work.terms[:n_u], work.weights
    first_read, held_weight = 0, 0
    while True:
        commonest, gain = len(held), 0
        for place in range(n_u):
            if first_read <= terms[place] < commonest:
                commonest, gain = int(terms[place]), weights[place]
        if (
            not gain
            or 10 * (held_weight + gain) >= 7 * cutoff
            or relation.frequency[commonest] < _WORTH_HOLDING
        ):
            break
        held[commonest], held_weight, first_read = gain, held_weight + gain, commonest + 1

    prefetch_rows(relation.term_starts, relation.term_docs, terms)
    zero = state[_SCORE_ZERO]
    state[_SCORE_ZERO] += total
    bar, listed = zero + cutoff - held_weight, 0
    for place in range(n_u):
        term, gain = terms[place], weights[place]
        if term >= first_read:
            for at in places(relation.term_starts, term):
                doc = relation.term_docs[at]
                before = scores[doc] if scores[doc] > zero else zero
                scores[doc] = before + gain
                if np.uint64(bar - before) < np.uint64(gain):
                    members[np.uint32(listed)] = doc
                    listed += 1

    n_s = 0
    prefetch_rows(relation.doc_starts, relation.doc_terms, members[:listed])
    for doc in members[:listed]:
        score = scores[doc] - zero
        if score <= cutoff:
            for at in places(relation.doc_starts, doc):
                term = relation.doc_terms[at]
                if term >= first_read:
                    break
                score += held[term]
        members[np.uint32(n_s)] = doc
        n_s += (score > cutoff) & (not rules.has_prior[doc])
    for term in terms:
        if term < first_read:
            held[term] = 0
    for doc in rules.locked_in:
        members[n_s] = doc
        n_s += 1
    state[N_S] = n_s
