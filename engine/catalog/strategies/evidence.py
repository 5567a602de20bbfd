"""What a collection says of the entries that a strategy could have."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first

_STAND_INS = 1.2  # what those that resemble the wanted records count for, in records
_RANK_SPREAD = 0.15  # how far from a wanted record its stand-ins lie, in the logarithm of their rank


class Evidence(NamedTuple):
    """Entries by records. The wanted records come first."""

    held: Array
    titled: Array
    wanted: int
    facets: Sequence[frozenset[str]]


def kinship_of(held: Array) -> Array:
    """Two entries are akin if they go with the same others, as synonyms do even when they never meet."""
    company = _unit_rows(held - held.mean(axis=1, keepdims=True))
    company = _unit_rows((company @ company.T).clip(0))
    return company @ company.T


def _unit_rows(rows: Array) -> Array:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


def worth_of_records(evidence: Evidence) -> Array:
    """Each record's part in the recall to be expected. They add up to one.

    Terms that are fitted to a few records miss the next one. So every record is ranked by its likeness to
    the wanted ones, each of which is left out of its own score, and those of similar rank stand in for it.
    """
    held, titled, count, _ = evidence
    rarity = 0.3 - np.log(held.mean(axis=1, keepdims=True).clip(1e-3), dtype=np.float32)
    vectors = (held.astype(np.float32) + titled) * rarity
    lengths = np.linalg.norm(vectors, axis=0)
    vectors /= lengths + lengths.mean() / 2 + 1e-9
    wanted, usual = vectors[:, :count], vectors.mean(axis=1, keepdims=True)
    likeness = (wanted.mean(axis=1) - usual[:, 0]) @ vectors
    others = (wanted.sum(axis=1, keepdims=True) - wanted) / max(count - 1, 1)
    # An entry that just two of them have would not have been offered without this one.
    is_offered = held[:, :count].sum(axis=1, keepdims=True) > min(2, count - 2)
    likeness[:count] = ((others - usual) * wanted * is_offered).sum(axis=0)

    ranks = np.argsort(best_first(likeness)) + count
    places, worth = np.log(ranks), np.zeros(len(ranks))
    for place in places[:count]:
        nearness = np.exp(-0.5 * ((places - place) / _RANK_SPREAD) ** 2) / ranks
        worth += nearness / nearness.sum() * _STAND_INS / count
    worth[:count] += 1
    return (worth / worth.sum()).astype(np.float32)
