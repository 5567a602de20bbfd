"""Where reviewers agree, and what the team has decided."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.review.decisions import Code


class Agreement(NamedTuple):
    records: int  # read by both
    agreed: int
    kappa: float | None  # None where it is not defined: no records, or one and the same decision throughout

    def __str__(self) -> str:
        kappa = "undefined" if self.kappa is None else f"{self.kappa:.2f}"
        return f"agreed on {self.agreed:,} of {self.records:,}, kappa {kappa}"


def was_read(codes: Array) -> Array:
    return (codes != Code.NONE) & (codes != Code.BULK)


def outcome(reviewers: Sequence[Array], settled: Array) -> Array:
    """The team's code for each record: the settlement, else what all who decided say, else CONFLICT."""
    team = np.zeros_like(settled)
    for codes in reviewers:
        both = (team != Code.NONE) & (codes != Code.NONE)
        clash = both & (_plain(team) != _plain(codes))
        team = np.where(both, np.minimum(team, codes), team + codes)
        team[clash] = Code.CONFLICT
    return np.where(settled != Code.NONE, settled, team)


def agreement(first: Array, second: Array) -> Agreement:
    """Cohen's kappa over the records that both read, with each kind of decision as a category."""
    both = was_read(first) & was_read(second)
    count = int(both.sum())
    agreed = int((first[both] == second[both]).sum())
    chance = int(
        np.bincount(first[both], minlength=len(Code)) @ np.bincount(second[both], minlength=len(Code))
    )
    kappa = (agreed * count - chance) / (count**2 - chance) if chance != count**2 else None
    return Agreement(count, agreed, kappa)


def _plain(codes: Array) -> Array:
    return np.where(codes == Code.BULK, Code.EXCLUDE, codes)
