"""Themes that no one concept names, but that a gap in the scores parts from all other records.

Few real abstracts lie so clearly apart, and there the EM wanders from its subject unless it is held. Where
the records do, as those written to templates may, the EM is best left to itself.
"""

from dataclasses import replace

import numpy as np

from engine.arrays import Array, gather_rows, row_of_each
from engine.index.index import Index
from engine.index.neighbours import Neighbours
from engine.index.scoring import scores_above
from engine.index.sets import Sets
from engine.jobs import Job
from engine.settings import MOST_THEMES, Settings
from engine.themes.emphasis import REPEATED, Uses, Wordings, emphasis
from engine.themes.grower import Grower, Runs
from engine.themes.pool import Pool
from engine.themes.seeding import seed_count
from engine.themes.selection import Overlaps, select
from engine.themes.sharing import Sharing

_STRINGENCIES = 6, 4  # the first finds a theme, and the second takes in its fainter members
_BELOW = 0.65  # of the cutoff
_GAP = 1.5  # the most records above that, for each one above the cutoff
_NARROW_GAP = 2.2  # enough for one theme, once most are known to lie apart
_CLEAN_GAP = 1.1  # for a vast theme, which has few records left to take in, and for a small one
_TELLING = 20  # records. The terms of a smaller theme are fitted so closely that it often seems to lie apart
_READ = 100  # records of a theme, to see whether it is two
_MAIN_AXIS, _LESSER_SIDE = 0.22, 0.15  # of the spread of their terms, and of that axis
_PROBES, _MOST = 48, 0.6
_HARDLY_ANY = 0.15  # of the records
_MOST_LEFT = 0.4  # of the records. If more are in none, the themes were only threads and copies among others
_TANGLED = 2  # themes for each record that is in any
_SAMPLE = 40_000  # records that a wave searches, so that no step compares every record with every other
_WORTH_ANOTHER_WAVE = 1.02  # times as many themes as before


def lie_apart(grower: Grower, uses: Uses, subjects: Wordings, fewest: int) -> bool:
    """Whether most of the themes do that the EM reaches from a few of these subjects."""
    count = len(subjects.names)
    found = emphasis(uses, subjects.take(np.arange(0, count, count // _PROBES + 1)))
    starts = found.where(found.scores >= REPEATED)
    if count < _PROBES and len(np.unique(starts.docs)) < _HARDLY_ANY * len(grower.index):
        return _records_lie_apart(grower)
    pool = grower.grow(starts, grower.settings.terms, _STRINGENCIES[0]).unique().pool
    pool = pool.take(np.flatnonzero(pool.sizes >= min(_TELLING, 2 * fewest)))
    near = _near(grower, pool)
    is_apart = _have_gaps(grower, pool, near, _GAP)
    is_apart &= (pool.sizes >= _TELLING) | (near <= _CLEAN_GAP * pool.sizes)
    return bool(is_apart.sum() > _MOST * len(pool))


def _records_lie_apart(grower: Grower) -> bool:
    """Where hardly a record dwells on a subject: whether the neighbours of most lead to such a theme."""
    index, settings = grower.index, grower.settings
    if len(index) < 2 * _TELLING:
        return False
    starts = Neighbours(index).of(np.arange(min(_PROBES, len(index))), settings.neighbours)
    pool = grower.grow(starts, settings.terms, _STRINGENCIES[0]).pool
    pool = pool.take(np.flatnonzero((pool.sizes >= _TELLING) & (pool.lengths > 0)))
    return bool(_have_gaps(grower, pool, _near(grower, pool), _GAP).sum() > _MOST * len(starts))


def themes_apart(grower: Grower, sharing: Sharing, fewest: int, job: Job) -> Pool:
    """Each wave seeds from the neighbours of some records that are in no theme yet."""
    index, settings = grower.index, replace(grower.settings, stringencies=_STRINGENCIES[:1])
    found, cores, is_waiting = Pool.joined([]), Sets.of([]), np.ones(len(index), bool)
    while is_waiting.sum() > 2 * fewest:
        job.report("Finding themes", detail=f"{len(found):,} so far" if len(found) else "")
        taken = np.flatnonzero(is_waiting)[:_SAMPLE]
        sample = index if len(taken) == len(index) else index.subset(taken)
        parts = []
        for part in sharing.workers.run(sample, np.arange(seed_count(len(sample), settings)), settings):
            job.check()
            parts.append(part)
        pool = Runs.joined(parts).unique().pool
        starts = Grower(sample, settings, threads=grower.threads).cores(
            pool.take(np.flatnonzero(pool.sizes >= fewest // 2))
        )
        starts = starts.take(_distinct(starts, len(sample), 0))
        starts = Sets(starts.starts, taken[starts.docs].astype(np.int32), starts.scores)
        pool = _widened(grower, sharing.by_rows(_grown, starts, len(starts), Runs).unique().pool, fewest)

        before = len(found)
        found, cores = Pool.joined([found, pool]), Sets.joined([cores, grower.cores(pool)])
        rows = _distinct(cores, len(index), before)
        found, cores = found.take(rows), cores.take(rows)
        is_waiting[cores.docs] = False
        if len(found) <= _WORTH_ANOTHER_WAVE * before or sample is index:
            break
    return found if part_the_records(cores, len(index)) else Pool.joined([])


def part_the_records(cores: Sets, records: int) -> bool:
    """Whether these themes hold most records. Small ones count only if they seldom share a record."""
    held, by_large = (
        np.count_nonzero(np.bincount(sets.docs))
        for sets in (cores, cores.take(np.flatnonzero(cores.lengths >= _TELLING)))
    )
    is_tangled = len(cores.docs) > _TANGLED * held
    return bool((by_large if is_tangled else held) >= (1 - _MOST_LEFT) * records)


def _grown(index: Index, settings: Settings, starts: Sets) -> Runs:
    return Grower(index, settings).grow(starts, settings.terms, _STRINGENCIES[0])


def _widened(grower: Grower, pool: Pool, fewest: int) -> Pool:
    """Those of these themes that lie apart, with their fainter members."""
    pool = _parted(grower, pool.take(np.flatnonzero(pool.sizes >= fewest)))
    pool = pool.take(np.flatnonzero(_have_gaps(grower, pool, _near(grower, pool), _NARROW_GAP)))
    # This takes one E step. Run to its end at so low a stringency, a theme would run into another.
    return replace(pool, stringencies=np.full(len(pool), _STRINGENCIES[1]))


def _parted(grower: Grower, pool: Pool) -> Pool:
    """With two themes in place of each that is two subjects, which the records on both have fused."""
    index, cores, halves = grower.index, grower.cores(pool), []
    is_whole, column = np.ones(len(pool), bool), np.full(len(index.keys), -1)
    for row in np.flatnonzero(pool.sizes >= 2 * _TELLING).tolist():
        docs, terms = np.sort(cores.docs[cores.span(row)])[:_READ], pool.terms[pool.span(row)]
        starts, held = gather_rows(index.doc_starts, index.doc_terms, docs)
        column[terms] = np.arange(len(terms))
        has = np.zeros((len(docs), len(terms) + 1))
        has[row_of_each(starts), column[held]], column[terms] = 1, -1
        spread = has[:, :-1] - has[:, :-1].mean(axis=0)
        strengths, axes = np.linalg.eigh(spread.T @ spread)
        # The main axis of one subject parts records with many terms from those with few, or is weak.
        sides = (axes[:, -1].clip(0) ** 2).sum()
        if strengths[-1] > _MAIN_AXIS * strengths.sum() and min(sides, 1 - sides) > _LESSER_SIDE:
            is_first, is_whole[row] = spread @ axes[:, -1] > 0, False
            halves += [docs[is_first], docs[~is_first]]
    parts = grower.describe(Sets.of(halves), grower.settings.terms)
    parts = replace(parts, stringencies=np.full(len(parts), _STRINGENCIES[0]))
    return Pool.joined([pool.take(np.flatnonzero(is_whole)), parts])


def _distinct(sets: Sets, records: int, settled: int) -> Array:
    """The rows that repeat neither a larger set nor one of the first `settled`."""
    worth = np.where(np.arange(len(sets)) < settled, float(records) ** 2, 1)
    return select(Overlaps.of(sets, records), worth, sets.lengths, MOST_THEMES, nested=False)


def _near(grower: Grower, pool: Pool) -> Array:
    """How many records each theme would have at a somewhat lower cutoff."""
    return scores_above(grower.index, pool.queries, _BELOW * pool.cutoffs, grower.threads).lengths


def _have_gaps(grower: Grower, pool: Pool, near: Array, gap: float) -> Array:
    return near <= np.where(pool.sizes > len(grower.index) / 8, _CLEAN_GAP, gap) * pool.sizes
