"""Which themes of a new build carry on those of an earlier one."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import fsum
from typing import NamedTuple, TypeVar

import numpy as np

from engine.arrays import Numbers, best_first, offsets
from engine.index.notation import is_paper
from engine.themes.model import Term, TermColumns, Theme
from engine.themes.spellings import spelling_of

# Likeness is the mean of two Dice coefficients, over members and over terms.
CARRIES_ON, UNCHANGED = 0.45, 0.9
_CANDIDATES = 3
_Side = TypeVar("_Side")


def fingerprint(theme: Theme) -> str:
    """The same for the same terms, in any copy of a project."""
    text = "\n".join([theme.kind, *TermColumns.of(theme.terms).notations])
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def term_dice(first: Sequence[Term], second: Sequence[Term]) -> float:
    return _AlphaShares.of(first).dice(_AlphaShares.of(second))


class _AlphaShares(NamedTuple):
    """A table's alphas as shares, since they grow with the collection."""

    by_words: dict[frozenset[str], float]
    is_paper: bool

    @classmethod
    def of(cls, terms: Sequence[Term]) -> "_AlphaShares":
        table, shares = TermColumns.of(terms), defaultdict[frozenset[str], float](float)
        alphas = table.figures[:, 0]
        for notation, share in zip(table.notations, (alphas / (alphas.sum() or 1)).tolist(), strict=True):
            shares[spelling_of(notation).stems] += share
        return cls(shares, is_paper(table.notations))

    def dice(self, other: "_AlphaShares") -> float:
        """Equation 5.1. Between concepts and the paper's terms, which are cut otherwise, a word is enough."""
        ours, theirs = self.by_words, other.by_words
        if self.is_paper == other.is_paper:
            return fsum(ours[words] + theirs[words] for words in ours.keys() & theirs.keys()) / 2
        common = frozenset().union(*ours) & frozenset().union(*theirs)
        return sum(share for side in (ours, theirs) for words, share in side.items() if words & common) / 2


def words_of(term: Term) -> frozenset[str]:
    """The same whichever of its forms a build happened to store."""
    return spelling_of(term.term).stems


def likeness(old: Theme, new: Theme) -> float:
    shared = len(np.intersect1d(old.members, new.members, assume_unique=True))
    return shared / max(len(old.members) + len(new.members), 1) + term_dice(old.terms, new.terms) / 2


def alike(old: Sequence[Theme], new: Sequence[Theme], common: Numbers) -> list[tuple[float, int, int]]:
    """Likely pairs: their likeness, the new theme's position and the old one's. Both builds had `common`."""
    if not (old and new):
        return []
    twins = {fingerprint(theme): position for position, theme in enumerate(old)}
    pairs, old_shares = [], [_AlphaShares.of(theme.terms) for theme in old]
    for position, (candidates, member_dice) in enumerate(_overlaps(old, new, common)):
        shares = _AlphaShares.of(new[position].terms)
        dice = dict(zip(candidates.tolist(), member_dice.tolist(), strict=True))
        close = candidates[best_first(member_dice, _CANDIDATES)].tolist()
        for other in {*close, twins.get(fingerprint(new[position]), -1)} - {-1}:
            score = (dice.get(other, 0) + shares.dice(old_shares[other])) / 2
            pairs.append((score, position, other))
    return pairs


def best_pairs(pairs: Iterable[tuple[float, _Side, _Side]], least: float = CARRIES_ON) -> dict[_Side, _Side]:
    """One partner at most for either side, the most alike first. Ties go to the earlier pair."""
    chosen: dict[_Side, _Side] = {}
    taken = set()
    for score, left, right in sorted(pairs, key=lambda pair: -pair[0]):
        if score >= least and left not in chosen and right not in taken:
            chosen[left] = right
            taken.add(right)
    return chosen


def _overlaps(
    old: Sequence[Theme], new: Sequence[Theme], common: Numbers
) -> Iterable[tuple[Numbers, Numbers]]:
    """Per new theme, the old ones that share a record and their Dice. No other pair is ever looked at."""
    from scipy.sparse import csr_array

    width = 1 + max(int(numbers.max(initial=0)) for numbers in (common, *(t.members for t in (*old, *new))))
    counted = np.zeros(width, np.float32)
    counted[common] = 1

    def incidence(themes: Sequence[Theme]) -> csr_array:
        members = np.concatenate([theme.members for theme in themes])
        starts = offsets(np.array([len(theme.members) for theme in themes]))
        return csr_array((counted[members], members, starts), shape=(len(themes), width))

    before, after = incidence(old), incidence(new)
    shared = after @ before.T
    old_sizes = before.sum(axis=1)
    for row, size in enumerate(after.sum(axis=1)):
        span = slice(shared.indptr[row], shared.indptr[row + 1])
        others = shared.indices[span]
        yield others, 2 * shared.data[span] / (size + old_sizes[others])
