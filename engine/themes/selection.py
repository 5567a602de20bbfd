"""Pick, from thousands of overlapping themes, those that together explain the collection best."""

import numpy as np

from engine.arrays import Array
from engine.index.compiled import kernel, kernel_part
from engine.index.index import Index
from engine.index.notation import Kind
from engine.index.scoring import closeness_above, scores_above
from engine.index.sets import Sets
from engine.themes.pool import Pool

_BY_CHANCE = 0.05  # unrelated records are about this close to a theme
_WORTH_OF_ALPHA = 0.01  # beside closeness
_SIZE_DISCOUNT = 0.25  # without it one blurred theme beats two sharp ones
_LEAST_NOVELTY = 0.2
_STRESS_POWER = 0.5
_FLAT, _SLOPE, _LS, _LT = 0.5, 0.0165, 0.45, 0.45
_Offers = tuple[Array, Array, Array]  # per theme, as compressed rows: things, and how well it explains each


def least_gain(documents: int) -> float:
    """What a theme must add. Both the themes' number and their size then grow with the collection."""
    return _FLAT * min(1, documents / 300) + _SLOPE * documents**0.5


def select(index: Index, pool: Pool, least: float, count: int, threads: int) -> Array:
    """Rows of the pool, most important first: at most `count`, each adding at least `least`.

    A theme adds closeness to the documents, and alpha to the words, that it explains better than any
    theme before it.
    """
    close = closeness_above(index, pool.directions(index), _BY_CHANCE, threads)
    cores = scores_above(index, pool.queries, pool.cutoffs, threads)
    is_word = index.kinds[pool.terms] == Kind.WORD
    stress = index.stress[pool.terms].astype(np.float64)
    to_documents = (close.starts, close.docs, close.scores)
    to_words = (
        pool.starts,
        pool.terms.astype(np.int32),
        _WORTH_OF_ALPHA * pool.alphas * stress**_STRESS_POWER * is_word,
    )

    def choose(allowed: Array) -> Array:
        explained = np.full(len(index), _BY_CHANCE), np.zeros(len(index.keys))
        chosen, discounts = (
            np.full(min(count, len(pool)), -1),
            allowed * pool.sizes.clip(1) ** -_SIZE_DISCOUNT,
        )
        _choose(to_documents, to_words, explained, discounts, np.zeros((2, len(pool))), least, chosen)
        return chosen[chosen >= 0]

    # Signatures and section headings have terms that nobody dwells on. "Year old man" and "people
    # think" have documents that are not about them.
    mean_stress = pool.sums(pool.alphas * stress) / pool.sums(pool.alphas)
    tightness = _mean_over(cores, close, len(index))
    is_subject = _not_far_below_most(mean_stress, _LS) & _not_far_below_most(tightness, _LT)
    is_subject &= cores.lengths >= np.clip(len(index) // 60, 2, 5)

    # What a third of the records share is the collection's subject, unless they have no theme of their own.
    is_vast = cores.lengths > len(index) / 3
    chosen = choose(is_subject & ~is_vast)
    if not (is_subject & is_vast).any():
        return chosen
    placed = np.zeros(len(index))
    placed[cores.take(chosen).docs] = 1
    is_needed = np.bincount(cores.rows, placed[cores.docs], len(pool)) < cores.lengths / 3
    return choose(is_subject & (~is_vast | is_needed))


def _mean_over(sets: Sets, values: Sets, width: int) -> Array:
    return (sets.matrix(width) * values.matrix(width, values.scores)).sum(axis=1) / sets.lengths.clip(1)


def _not_far_below_most(values: Array, share: float) -> Array:
    return values >= share * np.median(values) if len(values) else values > 0


@kernel_part
def _gain(offers: _Offers, row: int, explained: Array, is_taken: bool) -> float:
    starts, things, values = offers
    gain = 0.0
    for place in range(starts[row], starts[row + 1]):
        thing, value = np.uint32(things[np.uint64(place)]), values[np.uint64(place)]
        gain += max(value - explained[thing], 0.0)
        if is_taken:
            explained[thing] = max(value, explained[thing])
    return gain


@kernel
def _choose(
    to_documents: _Offers,
    to_words: _Offers,
    explained: tuple[Array, Array],
    discounts: Array,
    scratch: Array,
    least: float,
    chosen: Array,
) -> None:
    """Gains only fall, so a theme whose last gain is below the best so far need not be looked at."""
    alone, bounds = scratch[0], scratch[1]
    for row in range(len(bounds)):
        bounds[row] = np.inf
    for turn in range(len(chosen)):
        best, most = -1, least
        for row in range(len(bounds)):
            if bounds[row] > most:
                gain = _gain(to_documents, row, explained[0], False) + _gain(
                    to_words, row, explained[1], False
                )
                alone[row] = gain if turn == 0 else alone[row]
                # One that mostly repeats others comes after all that do not.
                bounds[row] = gain * discounts[row] * (1.0 if gain >= _LEAST_NOVELTY * alone[row] else 1e-3)
                if bounds[row] > most:
                    best, most = row, bounds[row]
        if best < 0:
            return
        chosen[turn], bounds[best] = best, 0
        _gain(to_documents, best, explained[0], True)
        _gain(to_words, best, explained[1], True)
