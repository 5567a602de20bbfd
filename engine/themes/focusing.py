"""Section 5: add terms to a theme for as long as it stays itself and gets no worse."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.compiled import kernel, kernel_part
from engine.index.relation import Relation
from engine.index.sets import Sets
from engine.settings import MOST_TERMS
from engine.themes.em import UNSETTLED, Endings, converge, keep, memorise, new_memo, recall, start_from
from engine.themes.grower import Grower, Runs
from engine.themes.workspace import N_U, Rules, Workspace


class _FocusPlan(NamedTuple):
    size: int
    step: int
    least_dice: float
    focal_size: int
    most_terms: int


class _FocusScratch(NamedTuple):
    alpha_before: Array  # per term, and zero outside the last U
    path: Array  # the fingerprint of the theme at each step
    no_memo: Array


def focus(grower: Grower, sets: Sets, stringency: int, memo: Array | None = None) -> Runs:
    """A focused theme from each set of documents. The memo must be one that only focusing uses."""
    given = grower.settings
    plan = _FocusPlan(
        given.terms, given.focus_step, float(given.focus_dice), given.focal_size, given.most_terms
    )
    scratch = _FocusScratch(np.zeros(len(grower.index.keys)), np.zeros(MOST_TERMS + 1, np.int64), new_memo(0))
    found, memo = Endings.empty(len(sets), given.most_terms), new_memo(0) if memo is None else memo
    with grower.workspace() as work:
        rules = grower.rules(stringency)
        _focus_each(grower.relation, rules, work, plan, scratch, sets.starts, sets.docs, memo, found)
    return Runs(found.outcomes, grower.pool_of(found, stringency))


@kernel_part
def _dice(work: Workspace, alpha_before: Array, total_before: float) -> float:
    """Equation 5.1, between U and the U of the step before."""
    shared, total = 0.0, total_before
    for place in range(work.state[N_U]):
        before = alpha_before[work.terms[place]]
        shared += before + work.alphas[place] if before > 0 else 0.0
        total += work.alphas[place]
    return shared / total


@kernel_part
def _sum_of_best(work: Workspace, count: int) -> float:
    total = 0.0
    for place in range(min(count, work.state[N_U])):
        total += work.alphas[place]
    return total


@kernel
def _focus_each(
    relation: Relation,
    rules: Rules,
    work: Workspace,
    plan: _FocusPlan,
    scratch: _FocusScratch,
    starts: Array,
    docs: Array,
    memo: Array,
    found: Endings,
) -> None:
    alpha_before, path, no_memo = scratch
    for row in range(len(starts) - 1):
        start_from(work, docs[starts[row] : starts[row + 1]])
        size, steps, total, focal = plan.size, 0, 0.0, 0.0
        terms_before = found.terms[row]
        while size <= plan.most_terms:
            outcome = converge(relation, rules, work, size, no_memo)
            if steps > 0:
                dice = _dice(work, alpha_before, total)
                for term in terms_before[: size - plan.step]:
                    alpha_before[term] = 0
                if outcome <= UNSETTLED or dice <= plan.least_dice:  # equation 5.2
                    break
                if _sum_of_best(work, plan.focal_size) < focal:  # equation 5.3
                    break
            keep(work, found, row, outcome)
            known = recall(memo, outcome)
            if known:
                found.outcomes[row], found.term_counts[row] = known, 0
            if found.term_counts[row] < size or size + plan.step > plan.most_terms:
                break
            for place in range(size):
                alpha_before[work.terms[place]] = work.alphas[place]
            total = _sum_of_best(work, size)
            focal = _sum_of_best(work, plan.focal_size)
            path[steps] = outcome
            size, steps = size + plan.step, steps + 1
        memorise(memo, path[:steps], found.outcomes[row])
