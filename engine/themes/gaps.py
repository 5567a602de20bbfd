"""Themes that no one concept names, but that a gap in the scores parts from all other records.

Few real abstracts lie so clearly apart, and there the EM wanders from its subject unless it is held. Where
the records do, as those written to templates may, the EM is best left to itself.
"""

from dataclasses import replace

import numpy as np

from engine.arrays import Array
from engine.index.scoring import scores_above
from engine.index.sets import Sets
from engine.jobs import Job
from engine.settings import MOST_THEMES
from engine.themes.emphasis import REPEATED, Uses, Wordings, emphasis
from engine.themes.grower import Grower, Runs
from engine.themes.pool import Pool
from engine.themes.seeding import Workers, seed_count
from engine.themes.selection import Overlaps, are_fused, select

_STRINGENCIES = 6, 4  # the first finds a theme, and the second takes in its fainter members
_BELOW = 0.65  # of the cutoff
_GAP = 1.5  # the most records above that, for each one above the cutoff
_CLEAN_GAP = 1.1  # for a vast theme, which has few records left to take in, and for a small one
_TELLING = 20  # records. The terms of a smaller theme are fitted so closely that it often seems to lie apart
_PROBES, _MOST = 48, 0.6
_SAMPLE = 40_000  # records that a wave searches, so that no step compares every record with every other
_WORTH_ANOTHER_WAVE = 1.02  # times as many themes as before
_SWELLS = 3  # a theme that gains more than this times the records just below it has run into another


def lie_apart(grower: Grower, uses: Uses, subjects: Wordings, fewest: int) -> bool:
    """Whether most of the themes do that the EM reaches from a few of these subjects."""
    count = len(subjects.names)
    found = emphasis(uses, subjects.take(np.arange(0, count, count // _PROBES + 1)))
    pool = (
        grower.grow(found.where(found.scores >= REPEATED), grower.settings.terms, _STRINGENCIES[0])
        .unique()
        .pool
    )
    pool = pool.take(np.flatnonzero(pool.sizes >= min(_TELLING, 2 * fewest)))
    near = _near(grower, pool)
    is_apart = _have_gaps(grower, pool, near) & ((pool.sizes >= _TELLING) | (near <= _CLEAN_GAP * pool.sizes))
    return bool(is_apart.sum() > _MOST * len(pool))


def themes_apart(grower: Grower, workers: Workers, fewest: int, job: Job) -> Pool:
    """Each wave seeds from the neighbours of some records that are in no theme yet."""
    index, settings = grower.index, replace(grower.settings, stringencies=_STRINGENCIES[:1])
    found, cores, is_waiting = Pool.joined([]), Sets.of([]), np.ones(len(index), bool)
    while is_waiting.sum() > 2 * fewest:
        job.report("Finding themes", detail=f"{len(found):,} so far" if len(found) else "")
        taken = np.flatnonzero(is_waiting)[:_SAMPLE]
        sample = index if len(taken) == len(index) else index.subset(taken)
        parts = []
        for part in workers.run(sample, np.arange(seed_count(len(sample), settings)), settings):
            job.check()
            parts.append(part)
        pool = Runs.joined(parts).unique().pool
        starts = Grower(sample, settings, threads=grower.threads).cores(
            pool.take(np.flatnonzero(pool.sizes >= fewest // 2))
        )
        starts = starts.take(_distinct(starts, len(sample), 0))
        pool = _widened(
            grower, Sets(starts.starts, taken[starts.docs].astype(np.int32), starts.scores), fewest
        )

        before, found, cores = (
            len(found),
            Pool.joined([found, pool]),
            Sets.joined([cores, grower.cores(pool)]),
        )
        rows = _distinct(cores, len(index), before)
        found, cores = found.take(rows), cores.take(rows)
        if len(found) <= _WORTH_ANOTHER_WAVE * before or sample is index:
            break
        is_waiting[cores.docs] = False
    return found


def _widened(grower: Grower, starts: Sets, fewest: int) -> Pool:
    """The themes from these records that lie apart, with their fainter members."""
    pool = grower.grow(starts, grower.settings.terms, _STRINGENCIES[0]).unique().pool
    pool = pool.take(np.flatnonzero(pool.sizes >= fewest))
    near = _near(grower, pool)
    rows = np.flatnonzero(_have_gaps(grower, pool, near))
    pool, near = pool.take(rows), near[rows]
    wider = grower.grow(grower.cores(pool), grower.settings.terms, _STRINGENCIES[1]).pool
    stays = (wider.lengths > 0) & (wider.sizes - pool.sizes <= _SWELLS * (near - pool.sizes))
    return Pool.joined([wider.take(np.flatnonzero(stays)), pool.take(np.flatnonzero(~stays))])


def _distinct(sets: Sets, records: int, settled: int) -> Array:
    """The rows that repeat neither a larger set nor one of the first `settled`."""
    overlaps, worth = (
        Overlaps.of(sets, records),
        np.where(np.arange(len(sets)) < settled, float(records) ** 2, 1),
    )
    worth[are_fused(overlaps) & (worth == 1)] = 0
    return select(overlaps, worth, sets.lengths, MOST_THEMES, nested=False)


def _near(grower: Grower, pool: Pool) -> Array:
    """How many records each theme would have at a somewhat lower cutoff."""
    return scores_above(grower.index, pool.queries, _BELOW * pool.cutoffs, grower.threads).lengths


def _have_gaps(grower: Grower, pool: Pool, near: Array) -> Array:
    return near <= np.where(pool.sizes > len(grower.index) / 8, _CLEAN_GAP, _GAP) * pool.sizes
