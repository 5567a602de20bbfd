"""What the compiled steps of the EM are given, and what they work on in place."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.best import SPARE
from engine.index.relation import Relation
from engine.themes.statistics import NESTED

_COMMON, _ROOM_FOR_COMMON = 150, 1 << 28  # the fewest documents of a common term; the bits for all of them

# Places in `Workspace.state`.
N_S, N_U, COUNTED, ROUND, OFFERED, OFFERED_FROM, HIGHEST, COUNT_ZERO, SCORE_ZERO = range(9)


class Rules(NamedTuple):
    stringency: int
    least_share: float  # of a term's documents that V must hold
    barred: Array  # per term: it cannot be chosen on its merits, being banned or pinned
    pinned: Array  # terms
    has_prior: Array  # per document: its score does not decide, since it is locked in or out
    locked_in: Array  # documents
    words: Array  # per term, the ids of its words. With no rows, a term may lie within another


class Workspace(NamedTuple):
    """Counts and scores are never cleared: their zero is moved past the highest value instead."""

    state: Array
    members: Array  # V, in no order
    terms: Array  # U, and after it the terms being rated
    alphas: Array
    inside: Array  # n_st
    weights: Array  # in fixed point
    path: Array  # the hash of V in each round so far

    counts: Array
    counted: Array  # the documents that `counts` holds
    counted_in: Array  # per document, the last round that counted it
    arrivals: Array
    offered: Array  # terms whose count is high enough that they may be rated

    scores: Array
    margins: Array  # what each of `members` can lose and stay above the cutoff
    held: Array  # places in U
    holders: Array  # per common term, a bit for each document, and a last one that says they are set


def new_workspace(relation: Relation, most_terms: int, most_rounds: int = 1000) -> Workspace:
    documents, terms = relation.size + 1, len(relation.frequency) + 1
    common = min(np.count_nonzero(relation.frequency >= _COMMON), _ROOM_FOR_COMMON // documents)
    return Workspace(
        state=np.array([0, 0, 0, 1, 0, 0, 0, 0, 0]),
        members=np.zeros(documents, np.uint32),
        terms=np.zeros(2 * terms, np.uint32),  # a pinned term may be offered too
        alphas=np.zeros(2 * terms + NESTED * most_terms + SPARE),
        inside=np.zeros(NESTED * most_terms, np.int64),
        weights=np.zeros(most_terms, np.int64),
        path=np.zeros(most_rounds, np.int64),
        counts=np.zeros(terms, relation.frequency.dtype),
        counted=np.zeros(documents, np.uint32),
        counted_in=np.zeros(documents, np.int64),
        arrivals=np.zeros(documents, np.uint32),
        offered=np.zeros(terms, np.uint32),
        scores=np.zeros(documents, np.int64),
        margins=np.zeros(documents, np.int64),
        held=np.zeros(most_terms + 1, np.int64),
        holders=np.zeros((common, documents // 64 + 1), np.int64),
    )
