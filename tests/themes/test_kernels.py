"""The compiled neighbours, EM and focusing against the plain version."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from numba import njit

from engine.index import relation
from engine.index.best import SPARE, keep_best
from engine.index.builder import build_index
from engine.index.neighbours import Neighbours
from engine.index.sets import Sets
from engine.records import Record
from engine.settings import PAPER
from engine.themes import dice, em
from engine.themes.focusing import focus
from engine.themes.grower import Grower, Steering
from engine.themes.statistics import best_terms
from tests.themes import plain
from tests.themes.made import index_of, planted, presence


@pytest.fixture(scope="module", params=["sample", "planted"])
def index(request, sample_records):
    return index_of(sample_records[:700] if request.param == "sample" else planted(30, 20, share=0.12))


@pytest.fixture(scope="module")
def occurs(index):
    return presence(index)


@pytest.fixture(scope="module")
def starts(index):
    return Neighbours(index).of(np.arange(25), 40)


@njit
def compiled_keep_best(things, values, listed, count, guess):
    return keep_best(things, values, listed, count, guess)


def start(starts, row):
    return np.sort(starts.docs[starts.span(row)])


def assert_same(pool, row, theme):
    span = pool.span(row)
    assert pool.terms[span].tolist() == theme.terms.tolist()
    assert pool.sizes[row] == len(theme.members)
    np.testing.assert_allclose(pool.alphas[span], theme.alphas, rtol=1e-7)
    np.testing.assert_allclose(pool.weights[span], theme.weights, atol=1e-7)


@pytest.mark.parametrize("count", [2, 100, 650])
def test_neighbours_are_the_nearest(index, occurs, count):
    found = Neighbours(index).of(np.arange(6), count)
    for seed in range(6):
        cosines, least = plain.neighbours(occurs, seed, count)
        chosen = set(found.docs[found.span(seed)].tolist())
        assert len(chosen) == min(count, (cosines > 0).sum())
        assert (
            set(np.flatnonzero(cosines > least + 1e-6))
            <= chosen
            <= set(np.flatnonzero(cosines > least - 1e-6))
        )


@pytest.mark.parametrize(("size", "stringency", "least_share"), [(30, 10, 0), (30, 6, 0.1), (8, 2, 0)])
def test_em_ends_where_the_equations_do(index, occurs, starts, size, stringency, least_share):
    runs = Grower(index, replace(PAPER, least_share=least_share)).grow(starts, size, stringency)
    for row in range(len(starts)):
        cycle = plain.converge(occurs, start(starts, row), size, stringency, least_share=least_share)
        assert bool(cycle) == (runs.outcomes[row] > em.UNSETTLED)
        if len(cycle) == 1:
            assert_same(runs.pool, row, cycle[0])
        elif cycle:
            assert runs.pool.terms[runs.pool.span(row)].tolist() in [each.terms.tolist() for each in cycle]
    assert len(runs.unique().pool) > 3


def test_priors_pins_and_bans(index, occurs, starts):
    first = plain.m_step(occurs, start(starts, 0), 60)
    banned, pinned, locked_in = first.terms[:2], first.terms[-2:], np.array([len(index) - 1])
    locked_out = plain.e_step(occurs, first, 12)[:1]
    grower = Grower(index, PAPER, Steering(pinned, banned, locked_in, locked_out))
    (theme,) = plain.converge(
        occurs, first.members, 30, 6, (locked_in, locked_out), banned=banned, pinned=pinned
    )
    assert_same(grower.grow(Sets.of([first.members]), 30, 6).pool, 0, theme)
    assert locked_in[0] in theme.members
    assert locked_out[0] not in theme.members


def test_the_memo_changes_no_outcome(index):
    grower, sets = Grower(index, PAPER), Neighbours(index).of(np.arange(len(index)), 40)
    with_memo, without = grower.grow(sets, 30, 10, em.new_memo(len(sets))), grower.grow(sets, 30, 10)
    assert with_memo.outcomes.tolist() == without.outcomes.tolist()
    assert with_memo.unique().pool.terms.tolist() == without.unique().pool.terms.tolist()
    assert with_memo.pool.lengths.sum() < without.pool.lengths.sum()


def test_wide_numbers_give_the_same_themes(index, starts, monkeypatch):
    narrow = Grower(index, PAPER).grow(starts, 30, 10)
    monkeypatch.setattr(relation, "NARROW", 0)
    grower = Grower(replace(index), PAPER)
    assert grower.relation.term_docs.itemsize == 4
    assert grower.grow(starts, 30, 10).outcomes.tolist() == narrow.outcomes.tolist()


def test_counts_that_reach_their_limit_start_again(index, starts):
    grower = Grower(index, PAPER)
    first = grower.grow(starts, 30, 10).outcomes.tolist()
    for _ in range(2 * relation.NARROW // len(starts.docs)):
        assert grower.grow(starts, 30, 10).outcomes.tolist() == first


@pytest.mark.parametrize("count", [1, 30, 500])
@pytest.mark.parametrize("distinct", [2, 40, 10**6])
def test_the_best_are_kept_and_ties_go_to_the_lower(count, distinct):
    random = np.random.default_rng(distinct)
    things, values = (
        random.permutation(400).astype(np.uint32),
        random.integers(distinct, size=400 + SPARE) / 7,
    )
    wanted = [things[at] for at in np.lexsort((things, -values[:400])) if values[at]][:count]
    assert sorted(things[: compiled_keep_best(things, values, 400, count, 1.0)]) == sorted(wanted)


def test_focusing_follows_section_5(index, occurs, starts):
    grower, sizes = Grower(index, replace(PAPER, most_terms=80)), set()
    for row in range(12):
        cycle = plain.converge(occurs, start(starts, row), 30, 10)
        if len(cycle) == 1 and (theme := plain.focus(occurs, cycle[0], 10, 80)):
            assert_same(focus(grower, Sets.of([cycle[0].members]), 10).pool, 0, theme)
            sizes.add(len(theme.terms))
    assert max(sizes) > 30


def test_dice_is_equation_5_1(index, occurs, starts):
    table = dice.dice_table(Grower(index, PAPER).describe(starts, 30))
    themes = [plain.m_step(occurs, start(starts, row), 30) for row in range(len(starts))]
    np.testing.assert_allclose(table, [[plain.dice(a, b) for a in themes] for b in themes], atol=1e-9)


def test_table_2(shared):
    """A collection that has exactly the paper's counts gives its alphas and weights."""
    with (shared / "table2.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    n, n_s = 52_970, 1173
    inside, outside, alphas, weights = (
        np.array([float(row[name]) for row in rows]) for name in ("inside", "outside", "alpha", "weight")
    )
    records = [
        Record(keywords=tuple(f"k{t}" for t in np.flatnonzero(d < inside if d < n_s else d - n_s < outside)))
        for d in range(n)
    ]
    index = build_index([(np.arange(n), records)], paper=True)
    pool = Grower(index, PAPER).describe(Sets.of([index.positions(np.arange(n_s))]), 40)
    order = [int(text[1:-1]) for text in index.texts(pool.terms)]
    assert sorted(order) == list(range(40))
    np.testing.assert_allclose([pool.alphas, pool.weights], [alphas[order], weights[order]], rtol=1e-5)
    order, *table = best_terms(inside, inside + outside, n_s, n, 40)
    np.testing.assert_allclose(table, [alphas[order], weights[order]], rtol=1e-5)
