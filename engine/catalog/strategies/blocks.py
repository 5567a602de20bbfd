"""Choose blocks of ORed entries, to be joined by AND, that keep a recall and retrieve little else."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first
from engine.catalog.strategies.entries import DESIGN
from engine.catalog.strategies.evidence import Evidence, kinship_of, worth_of_records
from engine.jobs import Job

_MOST_BLOCKS, _MOST_ENTRIES, _ANCHORS = 4, 12, 16
# How alike an entry's company must be to a block's, and how alike if it is known to be of another facet.
_AKIN, _AKIN_ACROSS_FACETS = 0.15, 0.7
# An entry that is picked for what it finds will find less next time: so many records, in the facet and not.
_LUCK = 0.03, 0.15
_LEAST_GAIN = 0.004  # of recall, for which an entry is added
_ENTRY_BURDEN = 0.01  # an entry is taken to retrieve this share of the records more than it does
_ENTRY_PRICE = 0.05  # it must spare this share of the records to be worth the reading
# A whole facet is the entries that this share of the wanted records have, so many times as often as others.
_IN_FACET, _LIFTS = 0.08, (1, 1.15, 1.4, 2, 3)
_WORTH_A_BLOCK = 0.75  # a further block may leave at most this share of the records
# What recall is worth beside the logarithm of the size. A block that spends it all leaves none for the next.
_PRICES = (3, 10, 30)
# Padding may add this many times the records for each unit of recall in doubt, and each entry a tenth.
_PADDING, _PADDING_STEP, _MOST_PADDED = 8, 1.1, 20
_PADDING_WORTH = 0.6  # of the records that an entry adds, as a share of that of the others that are found
_SUBJECT_IN_TITLES, _SUBJECT_LOSS = 0.3, 0.2  # of the wanted records; of the recall that may be lost

Blocks = tuple[tuple[int, ...], ...]  # each is the places of some entries


class _Fit(NamedTuple):
    blocks: Blocks
    left: Array  # the records that satisfy them all
    recall: float  # to be expected of further records like the wanted ones
    own_recall: float
    luck: float  # what `recall` has been lowered by

    def cost(self, price: float = 0) -> float:
        return np.log(self.left.sum()) + _ENTRY_PRICE * sum(map(len, self.blocks)) - price * self.recall

    def reaches(self, recall: float) -> bool:
        return min(self.recall, self.own_recall) >= recall


def chosen_blocks(evidence: Evidence, recall: float, job: Job) -> Blocks:
    fitter, recall = _Fitter(evidence, job), recall - 1e-6
    start = fitter.fit((), np.ones(evidence.held.shape[1], bool), 0)
    if not (firsts := fitter.narrower(start)):
        return fitter.with_subject(start, recall).blocks
    if enough := [fit for fit in firsts if fit.reaches(recall)]:
        fits = (
            fitter.finished(min(enough, key=lambda fit: fit.cost(price)), recall, price) for price in _PRICES
        )
        best = min(fits, key=_Fit.cost)
    else:
        best = fitter.rescued(min(firsts, key=lambda fit: fit.cost(_PRICES[-1])), recall)
    return fitter.with_subject(fitter.padded(best, recall), recall).blocks


class _Fitter:
    def __init__(self, evidence: Evidence, job: Job) -> None:
        self._evidence, self._job = evidence, job
        self._held = evidence.held.astype(np.float32)
        self._worth, self._kinship = worth_of_records(evidence), kinship_of(self._held)
        self._narrower: dict[Blocks, list[_Fit]] = {}

    def fit(self, blocks: Blocks, left: Array, luck: float) -> _Fit:
        own_recall = float(left[: self._evidence.wanted].mean())
        return _Fit(blocks, left, float(self._worth[left].sum()) - luck, own_recall, luck)

    def finished(self, fit: _Fit, recall: float, price: float) -> _Fit:
        while len(fit.blocks) < _MOST_BLOCKS:
            most = _WORTH_A_BLOCK * fit.left.sum()
            fits = [each for each in self.narrower(fit) if each.reaches(recall) and each.left.sum() < most]
            if not fits:
                break
            fit = min(fits, key=lambda each: each.cost(price))
        return fit

    def narrower(self, fit: _Fit) -> list[_Fit]:
        """With one more block, of concepts that are commoner in the wanted records than in those left."""
        if fit.blocks not in self._narrower:
            self._narrower[fit.blocks] = list(self._with_a_block(fit))
        return self._narrower[fit.blocks]

    def padded(self, fit: _Fit, recall: float) -> _Fit:
        """With akin entries that add records like the wanted ones. They may find the next one."""
        held, facets, wanted = self._evidence.held, self._evidence.facets, self._evidence.wanted
        # Each entry may have been fitted to one record, so as many further ones may be missed.
        in_doubt = recall - fit.own_recall + (sum(map(len, fit.blocks)) + 1) / (wanted + 2)
        most = fit.left.sum() * (1 + _PADDING * in_doubt)
        for place in range(len(fit.blocks)):
            block = fit.blocks[place]
            others = (held[list(each)].any(axis=0) for each in fit.blocks if each != block)
            within = np.logical_and.reduce([np.ones_like(fit.left), *others])
            least = [_least_kinship(facets[block[0]], each) for each in facets]
            is_akin = self._kinship[list(block)].mean(axis=0) > least
            # One record is set aside, since that may be why the entry was offered.
            precisions = (held[:, :wanted].sum(axis=1) - 1) / ((held & within).sum(axis=1) + 2) * is_akin
            for entry in best_first(precisions, int((precisions > 0).sum())).tolist():
                left, size = fit.left | (held[entry] & within), fit.left.sum()
                is_new = all(entry not in each for each in fit.blocks)
                fits = size < left.sum() <= min(most, size * _PADDING_STEP) and len(block) < _MOST_PADDED
                if is_new and fits and self._resembles(left & ~fit.left, fit.left):
                    block = (*block, entry)
                    fit = self.fit((*fit.blocks[:place], block, *fit.blocks[place + 1 :]), left, fit.luck)
        return fit

    def _resembles(self, added: Array, found: Array) -> bool:
        """Whether the `added` records are nearly as like the wanted ones as the others that are `found`."""
        wanted = self._evidence.wanted
        worth, others = self._worth[wanted:], found[wanted:]
        return self._worth[added].sum() * others.sum() >= _PADDING_WORTH * worth[others].sum() * added.sum()

    def rescued(self, fit: _Fit, recall: float) -> _Fit:
        """A lone block that is short of the recall takes any entries that find the wanted records."""
        held, wanted = self._evidence.held, self._evidence.wanted
        while fit.own_recall < recall:
            added = held & ~fit.left
            merits = added[:, :wanted].sum(axis=1) / (added.sum(axis=1) + _ENTRY_BURDEN * len(fit.left))
            if not merits.any():
                break
            entry = int(merits.argmax())
            fit = self.fit(((*fit.blocks[0], entry),), fit.left | held[entry], fit.luck)
        return fit

    def with_subject(self, fit: _Fit, recall: float) -> _Fit:
        """A collection that was searched for by its subject needs no block for that, but a database does."""
        in_titles = self._evidence.titled[:, : self._evidence.wanted].mean(axis=1)
        in_titles *= [DESIGN not in facets for facets in self._evidence.facets]
        if any(in_titles[list(block)].max() >= _SUBJECT_IN_TITLES for block in fit.blocks):
            return fit
        least = fit.recall - _SUBJECT_LOSS * (1 - recall)
        anchors = (
            entry for entry in best_first(in_titles, _ANCHORS) if in_titles[entry] >= _SUBJECT_IN_TITLES
        )
        for each in (each for anchor in anchors for each in self._grown(fit, anchor, self._unused(fit))):
            if each.recall >= least and each.own_recall >= min(recall, fit.own_recall):
                return each._replace(blocks=(each.blocks[-1], *fit.blocks))
        return fit

    def _with_a_block(self, fit: _Fit) -> Iterator[_Fit]:
        held, worth = self._held[:, fit.left], self._worth[fit.left]
        shares = held @ worth / worth.sum()
        lifts = (shares + 1e-6) / (held.mean(axis=1) + 1e-6)
        promise = shares**2 * np.log(lifts) * self._unused(fit)
        order = best_first(promise, int(np.count_nonzero(promise > 0))).tolist()
        for anchor in order[:_ANCHORS]:
            yield from self._grown(fit, anchor, promise > 0)
        facets, common = self._evidence.facets, [entry for entry in order if shares[entry] > _IN_FACET]
        for facet in sorted({facet for entry in common for facet in facets[entry]}):
            for lift in _LIFTS:
                if entries := [entry for entry in common if facet in facets[entry] and lifts[entry] > lift]:
                    yield self._whole(fit, entries)

    def _whole(self, fit: _Fit, entries: list[int]) -> _Fit:
        """A block of all the drugs, say, as a librarian would write it."""
        block, found = list[int](), np.zeros_like(fit.left)
        for entry in entries:
            added = self._evidence.held[entry] & fit.left & ~found
            if added.any() and len(block) < _MOST_ENTRIES:
                block.append(entry)
                found |= added
        return self.fit((*fit.blocks, tuple(block)), found, fit.luck)

    def _grown(self, fit: _Fit, anchor: int, allowed: Array) -> Iterator[_Fit]:
        """Ever longer blocks. Each adds the akin entry that finds most for the records that it retrieves."""
        self._job.report("Choosing terms")
        held, facets, luck = self._held, self._evidence.facets, fit.luck
        least = np.array([_least_kinship(facets[anchor], each) for each in facets])
        gains, burdens = held @ (self._worth * fit.left), held @ fit.left.astype(np.float32)
        block, found = [int(anchor)], np.zeros_like(fit.left)
        while len(block) <= _MOST_ENTRIES:
            added = self._evidence.held[block[-1]] & fit.left & ~found
            found = found | added
            yield self.fit((*fit.blocks, tuple(block)), found, luck)
            gains, burdens = gains - held[:, added] @ self._worth[added], burdens - held[:, added].sum(axis=1)
            kinship = (self._kinship[block].mean(axis=0) + self._kinship[anchor]) / 2
            merits = gains * kinship / (burdens + _ENTRY_BURDEN * fit.left.sum())
            merits *= allowed & (kinship > least) & (gains > _LEAST_GAIN)
            if merits.max() <= 0:
                return
            block.append(entry := int(merits.argmax()))
            luck += min(gains[entry], self._worth[0]) * _LUCK[facets[anchor].isdisjoint(facets[entry])]

    def _unused(self, fit: _Fit) -> Array:
        """One block has all of the designs."""
        used, facets = [entry for block in fit.blocks for entry in block], self._evidence.facets
        if any(DESIGN in facets[block[0]] for block in fit.blocks):
            used += [entry for entry, each in enumerate(facets) if DESIGN in each]
        return ~np.isin(np.arange(len(facets)), used)


def _least_kinship(first: frozenset[str], second: frozenset[str]) -> float:
    if (DESIGN in first) != (DESIGN in second):
        return np.inf
    return _AKIN_ACROSS_FACETS if first and second and first.isdisjoint(second) else _AKIN
