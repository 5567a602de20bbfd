"""Choose blocks of ORed entries, to be joined by AND, that keep a recall and retrieve little else."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first
from engine.catalog.strategies.entries import DESIGN
from engine.jobs import Job

_MOST_BLOCKS, _MOST_ENTRIES, _ANCHORS = 4, 12, 8
_STAND_INS = 7  # what the records that resemble the wanted ones count for, in wanted records
_RANK_SPREAD = 0.3  # how far from a wanted record its stand-ins lie, in the logarithm of their rank
# How alike an entry's company must be to a block's: of the same facet, of an unknown one, of another.
_LEAST_KINSHIP = 0.15, 0.25, 0.7
_LEAST_GAIN = 0.004  # of recall, for which an entry is added
_ENTRY_BURDEN = 0.01  # an entry is taken to retrieve this share of the records more than it does
_ENTRY_PRICE = 0.02  # it must spare this share of the records to be worth the reading
_WORTH_A_BLOCK = 0.88  # a further block may leave at most this share of the records
# What recall is worth beside the logarithm of the size. A block that spends it all leaves none for the next.
_PRICES = (3, 10, 30)
_SUBJECT_IN_TITLES, _SUBJECT_LOSS = 0.3, 0.2  # of the wanted records; of the recall that may be lost


class Evidence(NamedTuple):
    """Entries by records. The wanted records come first."""

    held: Array
    titled: Array
    wanted: int
    facets: Sequence[frozenset[str]]


class _Fit(NamedTuple):
    blocks: tuple[tuple[int, ...], ...]
    left: Array  # the records that satisfy them all
    recall: float  # to be expected of further records like the wanted ones
    own_recall: float

    def cost(self, price: float = 0) -> float:
        return np.log(self.left.sum()) + _ENTRY_PRICE * sum(map(len, self.blocks)) - price * self.recall

    def reaches(self, recall: float) -> bool:
        return min(self.recall, self.own_recall) >= recall - 1e-6


def chosen_blocks(evidence: Evidence, recall: float, job: Job) -> tuple[tuple[int, ...], ...]:
    """Each block is the places of some entries."""
    fitter = _Fitter(evidence, job)
    start = _Fit((), np.ones(evidence.held.shape[1], bool), 1, 1)
    if not (firsts := fitter.narrower(start)):
        return fitter.with_subject(start, recall).blocks
    if not (enough := [fit for fit in firsts if fit.reaches(recall)]):
        enough = [fit for fit in firsts if fit.own_recall >= recall] or firsts
        return min(enough, key=lambda fit: fit.cost(_PRICES[-1])).blocks
    fits = [fitter.finished(min(enough, key=lambda fit: fit.cost(price)), recall, price) for price in _PRICES]
    return fitter.with_subject(min(fits, key=_Fit.cost), recall).blocks


class _Fitter:
    def __init__(self, evidence: Evidence, job: Job) -> None:
        self._evidence, self._job = evidence, job
        self._held = evidence.held.astype(np.float32)
        self._worth, self._kinship = _worth_of_records(evidence), _kinship(self._held)
        self._narrower: dict[tuple[tuple[int, ...], ...], list[_Fit]] = {}

    def finished(self, fit: _Fit, recall: float, price: float) -> _Fit:
        while len(fit.blocks) < _MOST_BLOCKS:
            most = _WORTH_A_BLOCK * fit.left.sum()
            if not (
                fits := [
                    each for each in self.narrower(fit) if each.reaches(recall) and each.left.sum() < most
                ]
            ):
                break
            fit = min(fits, key=lambda each: each.cost(price))
        return fit

    def narrower(self, fit: _Fit) -> list[_Fit]:
        """With one more block, about a concept that is commoner in the wanted records than in those left."""
        if fit.blocks not in self._narrower:
            held, worth = self._held[:, fit.left], self._worth[fit.left]
            share, usual = held @ worth / worth.sum(), held.mean(axis=1)
            promise = share**2 * np.log((share + 1e-6) / (usual + 1e-6)) * self._unused(fit)
            anchors = [entry for entry in best_first(promise, _ANCHORS) if promise[entry] > 0]
            self._narrower[fit.blocks] = [
                each for entry in anchors for each in self._grown(fit, entry, promise > 0)
            ]
        return self._narrower[fit.blocks]

    def with_subject(self, fit: _Fit, recall: float) -> _Fit:
        """A collection that was searched for by its subject needs no block for that, but a database does."""
        in_titles = self._evidence.titled[:, : self._evidence.wanted].mean(axis=1)
        in_titles *= [DESIGN not in facets for facets in self._evidence.facets]
        if any(in_titles[list(block)].max() >= _SUBJECT_IN_TITLES for block in fit.blocks):
            return fit
        least = fit.recall - _SUBJECT_LOSS * (1 - recall)
        for anchor in best_first(in_titles, _ANCHORS):
            for each in (
                self._grown(fit, anchor, self._unused(fit)) if in_titles[anchor] >= _SUBJECT_IN_TITLES else ()
            ):
                if each.recall >= least and each.own_recall >= min(recall, fit.own_recall):
                    return each._replace(blocks=(each.blocks[-1], *fit.blocks))
        return fit

    def _unused(self, fit: _Fit) -> Array:
        return ~np.isin(np.arange(len(self._held)), [entry for block in fit.blocks for entry in block])

    def _grown(self, fit: _Fit, anchor: int, allowed: Array) -> Iterator[_Fit]:
        """Ever longer blocks. Each adds the akin entry that finds most for the records that it retrieves."""
        self._job.report("Choosing terms")
        held, facets = self._held, self._evidence.facets
        least = np.array([_least_kinship(facets[anchor], each) for each in facets])
        gains, burdens = held @ (self._worth * fit.left), held @ fit.left.astype(np.float32)
        block, found = [int(anchor)], np.zeros_like(fit.left)
        while len(block) <= _MOST_ENTRIES:
            added = self._evidence.held[block[-1]] & fit.left & ~found
            found = found | added
            own_recall = found[: self._evidence.wanted].mean()
            yield _Fit((*fit.blocks, tuple(block)), found, float(self._worth[found].sum()), own_recall)
            gains, burdens = gains - held[:, added] @ self._worth[added], burdens - held[:, added].sum(axis=1)
            kinship = (self._kinship[block].mean(axis=0) + self._kinship[anchor]) / 2
            merits = gains * kinship / (burdens + _ENTRY_BURDEN * fit.left.sum())
            merits *= allowed & (kinship > least) & (gains > _LEAST_GAIN)
            if merits.max() <= 0:
                return
            block.append(int(merits.argmax()))


def _least_kinship(first: frozenset[str], second: frozenset[str]) -> float:
    same, unknown, other = _LEAST_KINSHIP
    if first & second:
        return same
    return other if (first and second) or DESIGN in first | second else unknown


def _kinship(held: Array) -> Array:
    """Two entries are akin if they go with the same others, as synonyms do even when they never meet."""
    company = _unit_rows(held - held.mean(axis=1, keepdims=True))
    company = _unit_rows((company @ company.T).clip(0))
    return company @ company.T


def _unit_rows(rows: Array) -> Array:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


def _worth_of_records(evidence: Evidence) -> Array:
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
