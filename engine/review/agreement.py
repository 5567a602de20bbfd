"""Where reviewers agree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.review.decisions import Code, was_assessed


class RaterAgreement(NamedTuple):
    records: int  # read by both
    agreed: int
    kappa: float | None  # None where it is not defined: no records, or one and the same decision throughout

    def __str__(self) -> str:
        kappa = "undefined" if self.kappa is None else f"{self.kappa:.2f}"
        return f"agreed on {self.agreed:,} of {self.records:,}, kappa {kappa}"


def agreement(first: Array, second: Array) -> RaterAgreement:
    """Cohen's kappa over the records that both read, with each kind of decision as a category."""
    both = was_assessed(first) & was_assessed(second)
    count = int(both.sum())
    agreed = int((first[both] == second[both]).sum())
    chance = int(
        np.bincount(first[both], minlength=len(Code)) @ np.bincount(second[both], minlength=len(Code))
    )
    kappa = (agreed * count - chance) / (count**2 - chance) if chance != count**2 else None
    return RaterAgreement(count, agreed, kappa)


def consensus(votes: Sequence[Array], alike: dict[Code, Code]) -> Array:
    """For each record, what all who voted say, else CONFLICT. `alike` has the codes that count as another."""
    sides = np.array([alike.get(code, code) for code in Code], np.int8)
    team = votes[0].copy()
    for codes in votes[1:]:
        both = np.flatnonzero(np.logical_and(team, codes))
        ours, theirs = team[both], codes[both]
        team = np.maximum(team, codes)
        team[both] = np.where(sides[ours] == sides[theirs], np.minimum(ours, theirs), Code.CONFLICT)
    return team
