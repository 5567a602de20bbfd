"""Pick, from thousands of overlapping themes, those that together explain the collection best."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.compiled import in_parts, kernel, kernel_part
from engine.index.index import Index
from engine.index.notation import Kind
from engine.index.scoring import Queries, closeness_above, scores_above, uniform
from engine.index.sets import Sets
from engine.themes.membership import CLEAR
from engine.themes.pool import Pool

_BY_CHANCE = 0.05  # unrelated records are about this close to a theme
_WORTH_OF_ALPHA = 0.01  # beside closeness
_DISCOUNT = 0.25
_FAIR_CORE = 0.25  # of the records that are clearly about a theme
_REPEATS = 0.5  # the cosine at which two themes say the same
_LEAST_STRESS, _LEAST_TIGHTNESS, _FAIR_IN_TITLES = 0.7, 0.45, 0.5  # of the median theme's


class _Survey(NamedTuple):
    """What each theme would bring."""

    close: Sets
    cores: Sets
    reach: Array  # how many documents are clearly about it
    tightness: Array  # the mean closeness of its core


def least_gain(documents: int) -> float:
    """What a theme must add. It levels off, since a hundred records are a subject in any collection."""
    return min(5 * documents**0.5 / (documents**0.5 + 108), 3.3)


def select(index: Index, pool: Pool, least: float, count: int, threads: int) -> Array:
    """Rows of the pool, most important first: at most `count`, each adding at least `least`.

    A theme adds closeness to the documents, and alpha to the words, that it explains better than any
    theme before it.
    """
    if not len(pool):
        return np.zeros(0, np.int64)
    parts = in_parts(lambda rows: _survey(index, pool.take(np.array(rows))), len(pool), threads)
    columns = list(zip(*parts, strict=True))
    close, cores = map(Sets.joined, columns[:2])
    reach, tightness = map(np.concatenate, columns[2:])
    stress = index.stress[pool.terms].astype(np.float64)
    to_words = _WORTH_OF_ALPHA * pool.alphas * stress**0.25 * (index.kinds[pool.terms] == Kind.WORD)
    offers = Queries(close.starts, close.docs, close.scores), uniform(pool.queries._replace(values=to_words))
    directions = uniform(pool.directions(index))

    # Undiscounted, one blurred theme beats two sharp ones, and a handful of records can speak for hundreds.
    discounts = ((pool.sizes / reach.clip(1) / _FAIR_CORE).clip(max=1) / pool.sizes) ** _DISCOUNT
    # "Control group" and "CI" are repeated as often as a subject is, but are in no title.
    in_titles = pool.means(index.in_titles(pool.terms)) + 1e-3
    discounts *= np.sqrt(in_titles / (_FAIR_IN_TITLES * np.median(in_titles))).clip(max=1)

    def choose(allowed: Array) -> Array:
        explained = np.full(len(index), _BY_CHANCE), np.zeros(len(index.keys))
        scratch = np.where(allowed, np.inf, 0), np.zeros(len(index.keys))
        chosen = np.full(min(count, len(pool)), -1)
        _choose(offers, directions, discounts, explained, scratch, float(least), chosen)
        return chosen[chosen >= 0]

    # Signatures and check tags have terms that nobody dwells on. "Year old man" and "people think" have
    # documents that are not about them.
    mean_stress = pool.means(stress)
    is_subject = cores.lengths >= np.clip(len(index) // 60, 2, 5)
    is_subject &= mean_stress >= _LEAST_STRESS * np.median(mean_stress)
    is_subject &= tightness >= _LEAST_TIGHTNESS * np.median(tightness)

    # What a quarter of the records share is the collection's own subject, unless they have no other theme.
    is_vast = cores.lengths > len(index) / 4
    chosen = choose(is_subject & ~is_vast)
    placed = np.zeros(len(index))
    placed[cores.take(chosen).docs] = 1
    is_needed = is_subject & is_vast
    if is_needed.any():
        is_needed &= np.bincount(cores.rows, placed[cores.docs], len(pool)) < cores.lengths / 3
    return choose(is_subject & ~is_vast | is_needed) if is_needed.any() else chosen


def _survey(index: Index, pool: Pool) -> _Survey:
    close = closeness_above(index, pool.directions(index), _BY_CHANCE)
    cores = scores_above(index, pool.queries, pool.cutoffs)
    in_core = (cores.matrix(len(index)) * close.matrix(len(index), close.scores)).sum(axis=1)
    reach = np.bincount(close.rows[close.scores > CLEAR], minlength=len(pool))
    return _Survey(close, cores, reach, in_core / cores.lengths.clip(1))


@kernel_part
def _gain(offers: Queries, row: int | np.int64, explained: Array, is_taken: bool) -> float:
    gain = 0.0
    for place in range(offers.starts[row], offers.starts[row + 1]):
        thing, value = np.uint32(offers.terms[np.uint64(place)]), offers.values[np.uint64(place)]
        more = value - explained[thing]
        gain += more if more > 0 else 0.0
        if is_taken and more > 0:
            explained[thing] = value
    return gain


@kernel_part
def _repeats(directions: Queries, row: int | np.int64, chosen: Array, value_of: Array) -> bool:
    starts, terms, values = directions
    for place in range(starts[row], starts[row + 1]):
        value_of[terms[place]] = values[place]
    repeats = False
    for other in chosen:
        cosine = 0.0
        for place in range(starts[other], starts[other + 1]):
            cosine += value_of[np.uint32(terms[np.uint64(place)])] * values[np.uint64(place)]
        repeats |= cosine >= _REPEATS
    for place in range(starts[row], starts[row + 1]):
        value_of[terms[place]] = 0
    return repeats


@kernel
def _choose(
    offers: tuple[Queries, Queries],
    directions: Queries,
    discounts: Array,
    explained: tuple[Array, Array],
    scratch: tuple[Array, Array],
    least: float,
    chosen: Array,
) -> None:
    """Gains only fall, so a theme whose last gain is below the best so far need not be looked at."""
    bounds, value_of = scratch
    turn = np.int64(0)
    while turn < len(chosen):
        best, most = np.int64(-1), least
        for row in range(len(bounds)):
            if bounds[row] > most:
                bounds[row] = 0
                for side in range(2):
                    bounds[row] += discounts[row] * _gain(offers[side], row, explained[side], False)
                if bounds[row] > most:
                    best, most = np.int64(row), bounds[row]
        if best < 0:
            return
        bounds[best] = 0
        if not _repeats(directions, best, chosen[:turn], value_of):
            for side in range(2):
                _gain(offers[side], best, explained[side], True)
            chosen[turn] = best
            turn += 1
