"""The Overview's broad groups. Like themes start a group together, and then records move freely."""

import numpy as np
from threadpoolctl import threadpool_limits

from engine.arrays import Array
from engine.index.compiled import in_parts, kernel, places
from engine.index.index import Index
from engine.index.notation import Kind
from engine.index.sets import Sets
from engine.jobs import Job
from engine.levels.joining import joined, joins
from engine.levels.vectors import Vectors, homes
from engine.themes.rows import Rows

AT_HOME = 0.28  # of a theme's members, that a group must have to list it

_WORTH_OF_KIND = {Kind.WORD: 1, Kind.PHRASE: 0.5, Kind.HEADING: 1}
_MOST_THEMES = 1000
_FEWEST_GROUPS, _THEMES_OF_A_GROUP, _RECORDS_OF_A_GROUP = 6, 28, 400
_FEW_GROUPS = 8
_SURPLUS, _LEAST_SURPLUS = 1.5, 6  # groups at the start
_AXES, _POWERS = 48, 3
_ROUNDS = 2, 2, 3  # before groups are closed, between the counts to choose from, and after
_SMOOTHING = 0.3  # what a group's words are mixed with an even spread by


def group_counts(records: int, themes: int, unheld: int, most: int) -> range:
    """More for more records, and for more top themes. Each of the `unheld` is a broad theme by itself.

    Where there are few, one too many would halve a broad subject, so the records choose among some counts.
    """
    by_themes = min(themes / _THEMES_OF_A_GROUP, records / _RECORDS_OF_A_GROUP)
    count = min(round(max(_FEWEST_GROUPS, records**0.6 / 16.7, by_themes, 2 * unheld**0.5)), most)
    return range(count - 1, min(count + 2, most) + 1) if 1 < count <= _FEW_GROUPS else range(count, count + 1)


def overview(
    index: Index, barred: Array, members: Sets, tops: Sets, wanted: range, threads: int, job: Job
) -> Array:
    """The group of each record. `members` are those of any themes, and `tops` those of the top themes."""
    worth = np.array([_WORTH_OF_KIND.get(kind, 0) for kind in Kind], np.float32)[index.kinds]
    vectors = Vectors(index, worth * (index.stress.astype(np.float32) + 0.1) ** 0.3 * ~barred)
    size = vectors.sample.height
    members = members.take(np.arange(min(len(members), _MOST_THEMES)))
    members, tops = (sets.where(sets.docs < size) for sets in (members, tops))
    count = min(len(members), max(int(_SURPLUS * wanted[-1]), wanted[-1] + _LEAST_SURPLUS))

    job.report("Grouping")
    with threadpool_limits(1):  # sums then have one order
        groups = _starts(_main_axes(vectors, threads), Rows.holding(members), count)
    model = _NaiveBayes(vectors, threads)
    fits = _closed(model, model.settled(groups, _ROUNDS[0], job), wanted, job)
    fits = model.settled(fits.argmax(axis=1), _ROUNDS[2], job)

    # A group must open to some theme. The records of one that does not go to their next best.
    is_open = np.ones(fits.shape[1], bool)
    while True:
        groups = np.where(is_open, fits, -np.inf).argmax(axis=1)
        home, share = homes(tops, groups)
        empty = np.setdiff1d(groups, home[share >= AT_HOME])
        if not len(empty) or is_open.sum() == 1:
            break
        is_open[empty[np.bincount(groups)[empty].argmin()]] = False
    return vectors.extended(
        groups, lambda rows: np.where(is_open, rows.times(model.logs), -np.inf).argmax(axis=1), threads, job
    )


def _closed(model: "_NaiveBayes", fits: Array, wanted: range, job: Job) -> Array:
    """The fits of the groups that stay open. Those that their records would miss least are closed.

    Of the wanted counts it ends at the one where the cost of closing another rises most.
    """
    best, steepest, before = fits, -np.inf, 0.0
    while fits.shape[1] > 1:
        if len(wanted) > 1 and fits.shape[1] <= wanted.stop:
            fits = model.settled(fits.argmax(axis=1), _ROUNDS[1], job)
        two = np.partition(fits, -min(2, fits.shape[1]), axis=1)[:, -2:]
        missed = np.bincount(fits.argmax(axis=1), two[:, -1] - two[:, 0], fits.shape[1])
        if fits.shape[1] < wanted.stop and missed.min() - before > steepest:
            best, steepest = fits, missed.min() - before
        if fits.shape[1] <= wanted.start:
            return best
        fits, before = np.delete(fits, missed.argmin(), axis=1), missed.min()
    return fits


def _main_axes(vectors: Vectors, threads: int) -> Array:
    """Each record's direction along the collection's main axes, found by power iteration."""
    by_term = vectors.sample.transposed(vectors.width)
    points = np.random.default_rng(0).standard_normal((vectors.sample.height, _AXES), np.float32)
    for _ in range(_POWERS):
        points = vectors.sample.times(by_term.times(points, threads), threads)
        strengths, axes = np.linalg.eigh((points.T @ points).astype(np.float64))
        kept = strengths > 1e-6 * strengths[-1]
        points = points @ (axes[:, kept] / np.sqrt(strengths[kept])).astype(np.float32)
    # The strongest axis is what all records share. In a collection of a few subjects it is one of them.
    scales = strengths[kept] ** 0.25
    points = points * scales.astype(np.float32)
    return _unit(points[:, :-1] if points.shape[1] > 2 else points)


def _starts(points: Array, members: Rows, count: int) -> Array:
    """Ward's linkage of the themes gives the groups, and each record goes to the nearest."""
    centres = _unit(members.times(points))
    pairs, _ = joins((2 - 2 * centres @ centres.T).astype(np.float64), ward=True)
    groups = joined(len(centres), pairs[: len(centres) - count])
    sums = np.zeros((groups.max() + 1, points.shape[1]), np.float32)
    np.add.at(sums, groups, centres * np.sqrt(members.lengths)[:, None])
    return (points @ _unit(sums).T).argmax(axis=1)


class _NaiveBayes:
    def __init__(self, vectors: Vectors, threads: int) -> None:
        self._rows, self._threads = vectors.sample, threads
        self.logs = np.zeros((vectors.width, 0), np.float32)  # terms × groups

    def settled(self, groups: Array, rounds: int, job: Job) -> Array:
        """Records × groups, as log-likelihoods, after some rounds in which each record goes to its best."""
        for _ in range(rounds):
            job.report("Grouping")
            fits = self._fits(np.unique(groups, return_inverse=True)[1])
            groups = fits.argmax(axis=1)
        return fits

    def _fits(self, groups: Array) -> Array:
        rows, even = self._rows, np.float32(_SMOOTHING / max(len(self.logs), 1))
        shares = np.zeros((len(self.logs), groups.max() + 1), np.float32)
        _add_up(rows, groups, shares)
        scales = 1 / shares.sum(axis=0).clip(1e-9)
        shares *= scales
        self.logs = np.log(shares + even)
        fits = rows.times(self.logs, self._threads)
        in_parts(
            lambda some: _leave_out(rows, groups, (shares, scales, even), fits, some.start, some.stop),
            len(groups),
            self._threads,
        )
        return fits


def _unit(rows: Array) -> Array:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


@kernel
def _add_up(rows: Rows, groups: Array, sums: Array) -> None:
    starts, columns, values = rows
    for row in range(len(groups)):
        for at in places(starts, row):
            sums[columns[at], groups[row]] += values[at]


@kernel
def _leave_out(
    rows: Rows, groups: Array, model: tuple[Array, Array, np.float32], fits: Array, first: int, last: int
) -> None:
    """Fit each record to its own group as that would be without it. Otherwise none would ever move."""
    (starts, columns, values), (shares, scales, even) = rows, model
    for row in range(first, last):
        group, fit = groups[row], np.float32(0)
        for at in places(starts, row):
            share = shares[columns[at], group] - values[at] * scales[group]
            fit += values[at] * np.log(max(share, np.float32(0)) + even)
        fits[row, group] = fit
