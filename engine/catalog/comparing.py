"""What differs between two sets of records, by more than chance would explain."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.catalog.labelling import Labelling
from engine.catalog.selecting import ranked
from engine.corpus.columns import Column
from engine.errors import NotFoundError, ProjectError, ThematicError
from engine.jobs import Job
from engine.labels.model import GENERAL
from engine.labels.scoring import Concepts, best
from engine.levels.model import THEMES

THEME, TERM = "Themes", "Terms"
NO_DIFFERENCE = "Nothing differs by more than chance would explain."
# Of the differences that are listed, the share that may be chance. So two sets that differ only by chance
# show anything at all once in this many comparisons, or less.
FALSE_DISCOVERIES = 0.01
_LEAST_RECORDS = 5  # with fewer, nothing could be found, so it is no test
_LEAST_RATIO = (
    1.2  # of the two shares, or of the shares without it: in a large collection everything differs a little
)


class Difference(NamedTuple):
    kind: str  # `THEME`, `TERM`, or the name of a focus
    name: str
    id: str  # a theme's
    first: int  # the records of each set that have it
    second: int
    chance: float  # of so large a difference if there were none: Fisher's exact test, two-sided


@dataclass(frozen=True)
class Comparison:
    sets: tuple[Numbers, Numbers]  # as they were compared: no record is in both
    differences: list[
        Difference
    ]  # by kind, then those of the first set before the second's, the surest first

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.sets[0]), len(self.sets[1])

    def heading(self, first: str, second: str) -> str:
        return f"{first} ({self.sizes[0]:,}) against {second} ({self.sizes[1]:,})"

    def shares(self, difference: Difference) -> tuple[float, float]:
        return difference.first / self.sizes[0], difference.second / self.sizes[1]

    def side(self, difference: Difference) -> int:
        """The set in which it is commoner: 0 or 1."""
        first, second = self.shares(difference)
        return int(second > first)

    def table(self) -> tuple[list[str], list[list[object]]]:
        headers = [
            "kind",
            "name",
            "id",
            "more_in",
            "first",
            "second",
            "first_share",
            "second_share",
            "chance",
        ]
        return headers, [
            [
                *each[:3],
                headers[4 + self.side(each)],
                each.first,
                each.second,
                *self.shares(each),
                each.chance,
            ]
            for each in self.differences
        ]


class _Tested(NamedTuple):
    kind: str
    concepts: Concepts
    values: Array
    counts: Array  # sets × values
    chances: Array


def compare(
    labelling: Labelling, first: Numbers, second: Numbers, top: int = 10, job: Job | None = None
) -> Comparison:
    """At most `top` of each kind for each set. A set that holds the other loses that one's records."""
    job, catalog = job or Job(), labelling.catalog
    sets = _apart(first, second)
    rows = catalog.summaries(THEMES)
    themes = Column.of_sets({row.id: labelling.members(row.id) for row in rows}, catalog.corpus.capacity)
    labelling.prepare(job)  # which foci the collection has is known only once it is matched
    foci = [focus for focus in labelling.foci() if focus.kind not in ("general", "names")]
    labels = []
    for done, focus in enumerate(foci):
        job.report("Counting labels", done, len(foci))
        tested = _test(focus.name, labelling.concepts(focus.name, job), sets)
        if focus.kind in ("shipped", "own") or not _divides(tested.concepts, sets):
            labels.append(tested)
    families = [[_test(THEME, themes, sets)], [_test(TERM, labelling.concepts(GENERAL, job), sets)], labels]
    differences = [
        each
        for family in families
        for each in _differences(family, sets, FALSE_DISCOVERIES / len(families), top)
    ]
    names = {row.id: row.name for row in rows}
    return Comparison(
        sets,
        [
            each._replace(name=names[each.name], id=each.name) if each.kind == THEME else each
            for each in differences
        ],
    )


def chosen(labelling: Labelling, text: str) -> tuple[str, Numbers]:
    """The name and the records of a set that is given as a theme's id or as a query."""
    catalog = labelling.catalog
    with suppress(NotFoundError, ProjectError):
        return catalog.summary(text).id, catalog.theme(text).members
    numbers = np.intersect1d(ranked(catalog, lambda: labelling.judged, match=text).numbers, labelling.records)
    if not len(numbers):
        raise NotFoundError(f"No record matches '{text}'.")
    return text, numbers


def records_behind(labelling: Labelling, comparison: Comparison, difference: Difference) -> Numbers:
    """Those of the set in which it is commoner."""
    numbers = comparison.sets[comparison.side(difference)]
    if difference.id:
        members = labelling.members(difference.id)
        return members[np.isin(members, numbers)]
    return labelling.records_with(
        GENERAL if difference.kind == TERM else difference.kind, difference.name, numbers
    )


def _apart(first: Numbers, second: Numbers) -> tuple[Numbers, Numbers]:
    only_first, only_second = np.setdiff1d(first, second), np.setdiff1d(second, first)
    if not len(first) or not len(second):
        raise ThematicError(
            f"The {'second' if len(first) else 'first'} set has no records, so there is nothing to compare."
        )
    if not len(only_first) and not len(only_second):
        raise ThematicError("The two sets have the same records, so there is nothing to compare.")
    return (
        only_first if len(only_first) else np.unique(first),
        only_second if len(only_second) else np.unique(second),
    )


def _divides(concepts: Concepts, sets: tuple[Numbers, Numbers]) -> bool:
    """Whether a column is what the sets were chosen by: each has values of its own, and shares none."""
    (ours, counts), (theirs, _) = map(concepts.count, sets)
    return len(ours) <= 100 and counts.sum() >= len(sets[0]) and len(np.intersect1d(ours, theirs)) == 0


def _test(kind: str, concepts: Concepts, sets: tuple[Numbers, Numbers]) -> _Tested:
    counts = np.zeros((2, len(concepts.frequency)), np.int64)
    for side, (values, met) in enumerate(map(concepts.count, sets)):
        counts[side, values] = met
    values = np.flatnonzero(counts.sum(axis=0) >= _LEAST_RECORDS)
    counts, sizes = counts[:, values], np.array(list(map(len, sets)))
    total, both = sizes.sum(), counts.sum(axis=0)
    expected = both * sizes[0] / total
    variance = expected * (sizes[1] / total) * (1 - both / total)
    # Most lie within two standard deviations, which is far from enough, and need no exact test.
    far = np.flatnonzero((counts[0] - expected) ** 2 > 4 * variance)
    side, chances = (counts[0, far] < expected[far]).astype(int), np.ones(len(values))
    chances[far] = (2 * _tail(counts[side, far], sizes[side], both[far], total)).clip(max=1)
    return _Tested(kind, concepts, values, counts, chances)


def _tail(count: Array, size: Array, overall: Array, total: int) -> Array:
    """The chance that a set of this size has at least `count` of the `overall` records with something.

    This is the hypergeometric tail. SciPy's takes longer to import than a whole comparison to run.
    """
    from scipy.special import gammaln

    def log_ways(of: Array | int, chosen: Array) -> Array:
        return np.asarray(gammaln(of + 1) - gammaln(chosen + 1) - gammaln(of - chosen + 1))

    term = np.exp(log_ways(overall, count) + log_ways(total - overall, size - count) - log_ways(total, size))
    tail, count = term.copy(), count.astype(float)
    while (term > tail * np.finfo(float).eps).any():
        term *= (overall - count) * (size - count) / ((count + 1) * (total - overall - size + count + 1))
        tail, count = tail + term, count + 1
    return tail


def _differences(
    family: list[_Tested], sets: tuple[Numbers, Numbers], rate: float, top: int
) -> Iterator[Difference]:
    """Those that pass Benjamini and Hochberg's rule, among all the tests of a family."""
    chances = np.sort(np.concatenate([np.zeros(0), *(tested.chances for tested in family)]))
    limit = chances[chances <= rate * np.arange(1, len(chances) + 1) / max(len(chances), 1)].max(initial=-1)
    for kind, concepts, values, counts, chances in family:
        shares = counts / np.array([[len(sets[0])], [len(sets[1])]])
        for side in (0, 1):
            more, less = shares[side], shares[1 - side]
            is_large = (more >= _LEAST_RATIO * less) | (1 - less >= _LEAST_RATIO * (1 - more))
            at = np.flatnonzero((chances <= limit) & (more > less) & is_large)
            # Where the chance is too small for a number to hold, the larger difference comes first.
            surprise = -np.log(chances[at].clip(1e-300)) + (more - less)[at]
            for place, name in best(concepts, values[at], counts[side, at], surprise, top).items():
                first, second = counts[:, at[place]].tolist()
                yield Difference(kind, name, "", first, second, float(chances[at[place]]))
