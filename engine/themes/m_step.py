"""The M step of the binary EM, compiled: from the documents V to the terms U."""

import numpy as np

from engine.arrays import Array
from engine.index.best import keep_best
from engine.index.compiled import inlined, kernel_part, places, prefetch, prefetch_row
from engine.index.relation import Relation
from engine.themes import statistics
from engine.themes.statistics import AS_PHRASE, FIXED_POINT, NESTED
from engine.themes.workspace import (
    COUNT_ZERO,
    COUNTED,
    HIGHEST,
    N_S,
    N_U,
    OFFERED,
    OFFERED_FROM,
    ROUND,
    Rules,
    Workspace,
)

alpha, weight = kernel_part(statistics.alpha), kernel_part(statistics.weight)
capped, is_admissible = kernel_part(statistics.capped), kernel_part(statistics.is_admissible)

_PINNED = 1e15
_AHEAD = 6  # documents


@inlined
def m_step(relation: Relation, rules: Rules, work: Workspace, size: int) -> None:
    """Equations 3.14 to 3.17: U becomes the `size` terms of highest alpha in V. Needs 1 < n_s < N.

    Most of V's terms are in one or two of its documents. So terms are rated in tiers, by falling count, until
    no lower count could earn a place. The bounds of the tiers decide only how soon that is.
    """
    state = work.state
    n, n_s = relation.size, state[N_S]
    least, beyond = int(1.5 + 0.6 * np.sqrt(n_s)), n_s + 1
    state[N_U], rated = 0, NESTED * size if len(rules.words) else size
    while least < beyond:
        if beyond > n_s or least < state[OFFERED_FROM]:
            _count(relation, work, min(least, int(1.9 + 0.3 * np.sqrt(n_s))))
        lowest, beyond = _admit(relation, rules, work, rated, least, beyond), least
        # For any n_st, alpha is highest when just one other document has the term.
        while least > (beyond + 1) * 3 // 5 and alpha(relation.x_ln_x, least - 1, least, n_s, n) >= lowest:
            least -= 1
    if len(rules.words):
        _count_concepts_once(rules.words, work, size)

    for place in range(state[N_U]):
        term = work.terms[place]
        prefetch(relation.term_starts, term)
        n_t = np.int64(relation.frequency[term])
        work.inside[place] = capped(work.counts[term] - state[COUNT_ZERO], n_t, n_s)
        work.weights[place] = np.int64(weight(work.inside[place], n_t, n_s, n) * FIXED_POINT + 0.5)


@kernel_part
def _count_concepts_once(words: Array, work: Workspace, size: int) -> None:
    """Keep the `size` best terms of U of which none lies within another, as `once_each` does."""
    terms, alphas, listed = work.terms, work.alphas, work.state[N_U]
    merits, masks = alphas[listed:], work.inside
    for place in range(listed):
        masks[place], merits[place] = 0, alphas[place]
        for at, word in enumerate(words[terms[place]]):
            masks[place] |= np.int64(word != 0) << (word & 63)
            merits[place] *= AS_PHRASE ** (1 / at) if at and word else 1.0
    kept = 0
    while kept < min(size, listed):
        best = kept
        for at in range(kept + 1, listed):
            if merits[at] > merits[best] or (merits[at] == merits[best] and terms[at] < terms[best]):
                best = at
        term, value, mask = terms[best], alphas[best], masks[best]
        terms[best], alphas[best], merits[best], masks[best] = (
            terms[kept],
            alphas[kept],
            merits[kept],
            masks[kept],
        )
        terms[kept], alphas[kept] = term, value
        left = kept = kept + 1
        for at in range(kept, listed):
            terms[left], alphas[left], merits[left], masks[left] = (
                terms[at],
                alphas[at],
                merits[at],
                masks[at],
            )
            left += alphas[at] >= _PINNED or not (masks[at] & mask and _nested(words[terms[at]], words[term]))
        listed = left
    work.state[N_U] = kept


@kernel_part
def _nested(one: Array, other: Array) -> bool:
    """Whether all the words of either are in the other."""
    length = other_length = shared = 0
    for place in range(len(one)):
        length += one[place] != 0
        other_length += other[place] != 0
        if one[place] != 0:
            is_shared = False
            for word in other:
                is_shared |= word == one[place]
            shared += is_shared
    return shared >= min(length, other_length)


@kernel_part
def _count(relation: Relation, work: Workspace, least: int) -> None:
    """Equation 3.17: bring n_st up to date with V, and offer the terms whose count reaches `least`.

    If few documents came and went since the last time, only those are read.
    """
    state, counts, offered, counted_in = work.state, work.counts, work.offered, work.counted_in
    starts, doc_terms, arrivals = relation.doc_starts, relation.doc_terms, work.arrivals
    members, last = work.members[: state[N_S]], state[ROUND]
    stayed = 0
    for doc in members:
        prefetch(starts, doc)
        stayed += counted_in[doc] == last
    highest_zero = (1 << 8 * counts.itemsize) - 1 - len(members)  # with `np.iinfo`, numba would load SciPy
    afresh = state[COUNTED] >= 2 * stayed or least < state[OFFERED_FROM] or state[COUNT_ZERO] > highest_zero
    if afresh:
        state[COUNT_ZERO] += state[HIGHEST]
        state[OFFERED_FROM], state[OFFERED], state[HIGHEST] = least, 0, 0
        if state[COUNT_ZERO] > highest_zero:
            state[COUNT_ZERO] = 0
            for term in range(len(counts)):
                counts[term] = 0
    zero, enough = np.uint32(state[COUNT_ZERO]), np.uint32(state[COUNT_ZERO] + state[OFFERED_FROM])

    came, listed = 0, state[OFFERED]
    for doc in members:
        arrivals[np.uint64(came)] = doc
        came += afresh | (counted_in[doc] != last)
        counted_in[doc] = last + 1
    for doc in arrivals[: min(came, _AHEAD)]:
        prefetch_row(starts, doc_terms, doc)
    if not afresh and stayed < state[COUNTED]:
        for doc in work.counted[: state[COUNTED]]:
            if counted_in[doc] == last:
                for at in places(starts, doc):
                    counts[doc_terms[at]] -= 1
        listed = 0
        for term in offered[: state[OFFERED]]:
            offered[np.uint64(listed)] = term
            listed += counts[term] >= enough
    for place in range(came):
        prefetch_row(starts, doc_terms, arrivals[min(place + _AHEAD, came - 1)])
        for at in places(starts, arrivals[place]):
            term = offered[np.uint64(listed)] = doc_terms[at]
            count = counts[term] = np.uint32((counts[term] if counts[term] > zero else zero) + 1)
            listed += count == enough
    for place in range(len(members)):
        work.counted[place] = members[place]
    state[COUNTED], state[OFFERED], state[ROUND] = len(members), listed, last + 1
    state[HIGHEST] = max(state[HIGHEST], len(members))


@kernel_part
def _admit(relation: Relation, rules: Rules, work: Workspace, size: int, least: int, beyond: int) -> float:
    """Let terms with counts from `least` to before `beyond` into U, where their alpha earns a place.

    Returns the alpha that another term would have to reach.
    """
    state, terms, alphas, counts = work.state, work.terms, work.alphas, work.counts
    n, n_s, zero, first = relation.size, state[N_S], state[COUNT_ZERO], state[N_U]
    pinned = len(rules.pinned) if beyond > n_s else 0
    for place in range(pinned):
        term = terms[place] = rules.pinned[place]
        counts[term] = max(counts[term], zero)
    listed = first + pinned
    for term in work.offered[: state[OFFERED]]:
        terms[np.uint64(listed)] = term
        listed += np.uint64(counts[term] - zero - least) < np.uint64(beyond - least)

    for at in range(np.uint64(first), np.uint64(listed)):
        term, is_pinned = terms[at], at < np.uint64(pinned)
        n_t = np.int64(relation.frequency[term])
        n_st = capped(counts[term] - zero, n_t, n_s)
        table = np.uint64(n_st), np.uint64(n_t), np.uint64(n_s), np.uint64(n)  # unsigned indexes are quicker
        is_free = is_pinned | (not rules.barred[term]) & (n_st >= rules.least_share * n_t)
        alphas[at] = (alpha(relation.x_ln_x, *table) + _PINNED * is_pinned) * (
            is_admissible(*table) & is_free
        )

    state[N_U], lowest = keep_best(terms, alphas, listed, size, 5.0 * least), np.inf
    for value in alphas[: state[N_U]]:
        lowest = value if value < lowest else lowest
    return lowest if state[N_U] == size else 0.0


@kernel_part
def sort_by_alpha(work: Workspace) -> None:
    """No step needs U in order, so it is sorted once, at the end. Ties go to the lower term."""
    terms, alphas, inside = work.terms, work.alphas, work.inside
    for last in range(1, work.state[N_U]):
        term, value, count, at = terms[last], alphas[last], inside[last], np.uint64(last)
        while at > 0:
            before = at - np.uint64(1)
            if alphas[before] > value or (alphas[before] == value and terms[before] < term):
                break
            terms[at], alphas[at], inside[at], at = terms[before], alphas[before], inside[before], before
        terms[at], alphas[at], inside[at] = term, value, count
