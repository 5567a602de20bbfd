"""The documents nearest to a document, exactly, by the cosine of their terms' idf."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets
from engine.index.best import SPARE, bracket, keep_best
from engine.index.compiled import between, kernel, kernel_part, prefetch, prefetch_row
from engine.index.index import Index
from engine.index.relation import Relation, relation_of
from engine.index.sets import Sets
from engine.index.simd import (
    WIDTH,
    bit_count,
    bits_over,
    larger,
    load,
    lowest_bit,
    padded,
    plus,
    repeated,
    store,
    times,
)

# The commonest terms have most of the postings. As bits, they cost nothing until a document is in doubt.
COMMON = 63
_LANES = 512


class _Weighting(NamedTuple):
    squared_idf: Array
    inverse_lengths: Array  # per document, padded to whole lanes
    common_lengths: Array  # the length of its vector in the common terms alone
    common_bits: Array


class _NeighbourScratch(NamedTuple):
    products: Array
    lane_best: Array
    candidates: Array
    shared: Array  # their common terms
    closeness: Array


class Neighbours:
    def __init__(self, index: Index, ignored: Array | None = None) -> None:
        """`ignored` marks terms that play no part."""
        self._relation = relation_of(index)
        squared = index.idf**2 if ignored is None else np.where(ignored, np.float32(0), index.idf**2)
        lengths = np.sqrt(index.row_sums(squared))
        common = np.sqrt(index.row_sums(squared * (np.arange(len(squared)) < COMMON)))
        inverse = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        bits = np.zeros(len(index), np.int64)
        for term in range(min(COMMON, len(index.keys))):
            bits[index.documents_with(term)] |= 1 << term
        self._space = _Weighting(squared, padded(inverse, _LANES), padded(common, _LANES), bits)

    def of(self, seeds: Array, count: int) -> Sets:
        """For each seed, up to `count` documents in no order. A seed is its own neighbour."""
        size = len(self._space.inverse_lengths)
        scratch = _NeighbourScratch(
            padded(np.zeros(size), _LANES),
            np.zeros(_LANES + SPARE, np.float32),
            np.empty(size + SPARE, np.uint32),
            np.empty(size, np.int64),
            np.empty(size + SPARE, np.float32),
        )
        found = np.full((len(seeds), count), -1, np.int32)
        _nearest(self._relation, self._space, scratch, seeds.astype(np.int64), found)
        held = found >= 0
        return Sets(offsets(held.sum(axis=1)), found[held], np.zeros(held.sum()))


@kernel
def _nearest(
    relation: Relation, space: _Weighting, scratch: _NeighbourScratch, seeds: Array, found: Array
) -> None:
    """Rare terms are summed from their postings. That gives each document a least and a most closeness,
    and only those whose most can reach the best are finished with the common terms."""
    count, products = found.shape[1], scratch.products
    for row in range(len(seeds)):
        seed = seeds[row]
        _add_rare_terms(relation, space, products, seed)
        floor = _floor(space, scratch, count)
        listed = _list_in_reach(space, scratch, space.common_lengths[seed], floor)
        _add_common_terms(space, scratch, space.common_bits[seed], listed)
        for place in range(
            keep_best(scratch.candidates, scratch.closeness, listed, count, 1.3 * floor + 0.01)
        ):
            found[row, place] = scratch.candidates[place]
        for doc in range(len(products)):
            products[doc] = 0


@kernel_part
def _add_rare_terms(relation: Relation, space: _Weighting, products: Array, seed: int) -> None:
    starts, term_docs = relation.term_starts, relation.term_docs
    terms = relation.doc_terms[relation.doc_starts[seed] : relation.doc_starts[seed + 1]]
    for term in terms:
        prefetch(term_docs, starts[term])
    for place, term in enumerate(terms):
        prefetch_row(starts, term_docs, terms[min(place + 2, len(terms) - 1)])
        gain = space.squared_idf[term]
        if term >= COMMON and gain > 0:
            for at in between(starts, relation.term_ends, term):
                products[term_docs[at]] += gain


@kernel_part
def _floor(space: _Weighting, scratch: _NeighbourScratch, count: int) -> float:
    """A closeness that `count` documents pass. The best of each lane are enough to find one."""
    stretch = len(scratch.products) // _LANES * WIDTH
    for part in range(_LANES // WIDTH):
        best = repeated(0)
        for start in range(part * stretch, (part + 1) * stretch, WIDTH):
            best = larger(best, times(load(scratch.products, start), load(space.inverse_lengths, start)))
        store(scratch.lane_best, part * WIDTH, best)
    return bracket(scratch.lane_best, len(scratch.lane_best) - SPARE, count, 4.0)[0] * 0.99999


@kernel_part
def _list_in_reach(space: _Weighting, scratch: _NeighbourScratch, common_length: float, floor: float) -> int:
    listed = np.int64(0)
    for start in range(0, len(scratch.products), WIDTH):
        most = times(repeated(common_length), load(space.common_lengths, start))
        most = times(plus(most, load(scratch.products, start)), load(space.inverse_lengths, start))
        bits = bits_over(most, repeated(floor))
        at, listed = np.uint64(listed), listed + bit_count(bits)
        while True:
            for _ in range(4):  # writing a few too many is quicker than asking whether there is another
                scratch.candidates[at] = start + lowest_bit(bits)
                at, bits = at + np.uint64(1), bits & bits - 1
            if not bits:
                break
    return int(listed)


@kernel_part
def _add_common_terms(space: _Weighting, scratch: _NeighbourScratch, seed_bits: int, listed: int) -> None:
    candidates, closeness, shared = scratch.candidates, scratch.closeness, scratch.shared
    for place in range(listed):
        closeness[place], shared[place] = (
            scratch.products[candidates[place]],
            space.common_bits[candidates[place]],
        )
    while seed_bits:
        term, seed_bits = lowest_bit(seed_bits), seed_bits & seed_bits - 1
        gain = space.squared_idf[term]
        for place in range(listed):
            closeness[place] += gain * np.float32(shared[place] & 1 << term != 0)
    for place in range(listed):
        closeness[place] *= space.inverse_lengths[candidates[place]]
