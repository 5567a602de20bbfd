"""Themes that no one concept names, but that a gap in the scores parts from all other records.

On real abstracts few records lie so clearly apart, and the EM wanders from its subject unless it is held. In
templates, forms and short answers they do, and the EM is best left to itself.
"""

import numpy as np

from engine.arrays import Array
from engine.index.scoring import scores_above
from engine.index.sets import Sets
from engine.jobs import Job
from engine.themes import em
from engine.themes.emphasis import REPEATED, Uses, Wordings, emphasis
from engine.themes.grower import Grower, Runs
from engine.themes.pool import Pool

_STRINGENCIES = 6, 4  # the first finds a theme, and the second takes in its fainter members
_BELOW = 0.65  # of the cutoff
_GAP = 1.5  # the most records above that, for each one above the cutoff
_GAP_OF_VAST = 1.1  # a theme of much of the collection has few records left to take in
_TELLING = 20  # records. The terms of a smaller theme are fitted so closely that it always seems to lie apart
_MOST = 0.6
_PROBES, _AT_A_TIME = 48, 256
_SWELLS = 2  # a theme that the second stringency makes this many times as large has run into another
_EXPLAINED = 0.5  # of a subject's records: with that many in one theme, it would only lead there again


def themes_apart(grower: Grower, uses: Uses, subjects: Wordings, fewest: int, job: Job) -> Pool:
    """None, unless most of the themes that a few of these subjects lead to lie apart."""
    rows = np.arange(len(subjects.names))
    probes = _grown(
        grower, _dwellers(uses, subjects, rows[:: len(rows) // _PROBES + 1]), _STRINGENCIES[0]
    ).pool
    probes = probes.take(np.flatnonzero(probes.sizes >= min(_TELLING, len(grower.index) // 8)))
    if _lie_apart(grower, probes).sum() <= _MOST * len(probes):
        return Pool.joined([])
    found, is_used = Runs.joined([]), np.zeros(len(grower.index.keys), bool)
    while len(rows):
        job.report("Finding themes", len(subjects.names) - len(rows), len(subjects.names))
        runs = _grown(grower, _dwellers(uses, subjects, rows[:_AT_A_TIME]), _STRINGENCIES[0])
        runs = runs.take(
            np.flatnonzero(~np.isin(runs.outcomes, found.outcomes) & (runs.pool.sizes >= fewest))
        )
        runs = runs.take(np.flatnonzero(_lie_apart(grower, runs.pool)))
        found = Runs.joined([found, runs])
        pool = runs.pool
        is_used[pool.terms[pool.inside >= _EXPLAINED * grower.index.frequency[pool.terms]]] = True
        rows = rows[_AT_A_TIME:][~is_used[subjects.names[rows[_AT_A_TIME:]]]]
    wider = grower.grow(grower.cores(found.pool), grower.settings.terms, _STRINGENCIES[1]).pool
    stays = (wider.lengths > 0) & (wider.sizes <= _SWELLS * found.pool.sizes)
    return Pool.joined([wider.take(np.flatnonzero(stays)), found.pool.take(np.flatnonzero(~stays))])


def _dwellers(uses: Uses, subjects: Wordings, rows: Array) -> Sets:
    found = emphasis(uses, subjects.take(rows))
    return found.where(found.scores >= REPEATED)


def _grown(grower: Grower, sets: Sets, stringency: int) -> Runs:
    return grower.grow(sets, grower.settings.terms, stringency, em.new_memo(len(sets))).unique()


def _lie_apart(grower: Grower, pool: Pool) -> Array:
    above = scores_above(grower.index, pool.queries, _BELOW * pool.cutoffs, grower.threads).lengths
    return above <= np.where(pool.sizes > len(grower.index) / 8, _GAP_OF_VAST, _GAP) * pool.sizes
