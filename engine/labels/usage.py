"""How the whole collection uses each term, which settles the uses that their own records leave in doubt."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.arrays import Array

CERTAIN = 120  # the evidence of a heading, or of a definition that agrees
_WEIGHT = 0.7  # of a term's mean evidence in the collection, beside its evidence in one record
_LIMIT = 40  # on what one record adds to that mean
_CLEAR = 10  # the margin by which a symbol must count, if the collection mostly uses it otherwise
_FEW_RECORDS = 3  # at which the mean counts half


def thresholds(odds: Array, parts: Iterable[Sequence[Array]]) -> Array:
    """The evidence that each term must exceed in a record. Each part is some terms, and their evidence.

    The sums are of whole numbers, so how records fall into parts never matters.
    """
    counts, sums = np.zeros((2, len(odds)), np.int64)
    for terms, evidence in parts:
        np.add.at(counts, terms, 1)
        np.add.at(sums, terms, evidence.clip(-_LIMIT, _LIMIT).astype(np.int64))
    usual = _WEIGHT * sums / (counts + _FEW_RECORDS)
    return np.floor(-odds - usual).clip(-CERTAIN, CERTAIN - 1).astype(np.int8)


def doubts(odds: Array, is_symbol: Array, thresholds: Array) -> Array:
    """The evidence up to which each term counts only with doubt, as MSC does for a gene among stem cells."""
    is_used_otherwise = is_symbol & (thresholds > -odds)
    return (thresholds.astype(np.int16) + _CLEAR * is_used_otherwise).clip(max=CERTAIN - 1)
