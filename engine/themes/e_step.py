"""The E step of the binary EM, compiled: from the terms U to the documents V."""

import numpy as np

from engine.index.compiled import between, inlined, kernel_part, prefetch_row
from engine.index.relation import Relation
from engine.themes.workspace import N_S, N_U, SCORE_ZERO, Rules, Workspace

_MOST_HELD = 0.6  # of the cutoff


@kernel_part
def e_step(relation: Relation, rules: Rules, work: Workspace) -> None:
    """Equations 3.13, 4.1 and 4.2: V becomes the documents above the cutoff, and those locked in.

    The commonest terms have most of the postings. They are held back, as if every document had them, and
    looked up only in the documents that the other terms bring to the cutoff.
    """
    state, scores, members, weights = work.state, work.scores, work.members, work.weights
    starts, term_docs, terms = relation.term_starts, relation.term_docs, work.terms[: state[N_U]]
    total = 0
    for gain in weights[: len(terms)]:
        total += gain
    cutoff = rules.stringency * total // len(terms)
    holding, held_weight, first_read = _hold_back(work, _MOST_HELD * cutoff)

    for term in terms:
        prefetch_row(starts, term_docs, term)
    zero = state[SCORE_ZERO]
    state[SCORE_ZERO] += total
    bar, crossed = zero + cutoff - held_weight, 0
    for place in range(len(terms)):
        term, gain = terms[place], weights[place]
        if term >= first_read:
            for at in between(starts, relation.term_ends, term):
                doc = members[np.uint64(crossed)] = term_docs[at]
                before = scores[doc] if scores[doc] > zero else zero
                scores[doc] = before + gain
                crossed += bool(np.uint64(bar - before) < np.uint64(gain))

    n_s = 0
    for doc in members[:crossed]:
        members[np.uint64(n_s)], work.margins[np.uint64(n_s)] = doc, scores[doc] - bar
        n_s += not rules.has_prior[doc]
    for place in work.held[:holding]:
        n_s = _look_up(relation, work, terms[place], weights[place], n_s)
    for doc in rules.locked_in:
        members[n_s] = doc
        n_s += 1
    state[N_S] = n_s


@inlined
def _hold_back(work: Workspace, most: float) -> tuple[int, int, int]:
    """List U's commonest terms, up to this weight: how many, their weight, and the first term past them."""
    terms, weights, held = work.terms, work.weights, work.held
    holding, held_weight, first_read = 0, 0, len(work.holders)
    for place in range(work.state[N_U]):
        held[np.uint64(holding)] = place
        holding += terms[place] < first_read
        held_weight += weights[place] * (terms[place] < first_read)
    while held_weight > most:
        rarest = 0
        for place in range(holding):
            rarest = place if terms[held[place]] > terms[held[rarest]] else rarest
        first_read, held_weight = int(terms[held[rarest]]), held_weight - weights[held[rarest]]
        holding -= 1
        held[rarest] = held[holding]
    return holding, held_weight, first_read


@inlined
def _look_up(relation: Relation, work: Workspace, term: int, weight: int, n_s: int) -> int:
    """Take a held term's weight from the documents that lack it. Returns how many stay above the cutoff."""
    members, margins, bits = work.members, work.margins, work.holders[term]
    if bits[-1] >= 0:
        for at in between(relation.term_starts, relation.term_ends, term):
            doc = relation.term_docs[at]
            bits[doc >> 6] |= 1 << (doc & 63)
        bits[-1] |= -1 << 63
    kept = 0
    for at in range(np.uint64(n_s)):
        doc = members[at]
        margin = margins[at] - weight * (~bits[doc >> 6] >> (doc & 63) & 1)
        members[np.uint64(kept)], margins[np.uint64(kept)] = doc, margin
        kept += margin > 0
    return kept
