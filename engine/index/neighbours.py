"""The documents nearest to a document, exactly, by the cosine of their terms' idf."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, offsets
from engine.index.compiled import kernel, kernel_part, lowest_bit
from engine.index.index import Index
from engine.index.relation import COMMON, Relation, relation_of
from engine.index.sets import Sets

_LANES = 512
_BINS = 512


class _Space(NamedTuple):
    squared_idf: Array
    inverse_lengths: Array  # per document, padded to whole lanes
    common_lengths: Array  # the length of its vector in the common terms alone


class _Scratch(NamedTuple):
    products: Array
    lane_best: Array
    in_doubt: Array
    in_doubt_words: Array  # the same memory, eight flags at a time
    busy_words: Array
    candidates: Array
    closeness: Array
    histogram: Array


class Neighbours:
    def __init__(self, index: Index, ignored: Array | None = None) -> None:
        """`ignored` marks terms that play no part."""
        self._relation = relation_of(index)
        squared = index.idf**2 if ignored is None else np.where(ignored, np.float32(0), index.idf**2)
        padding = (0, -len(index) % _LANES)
        lengths = np.sqrt(index.row_sums(squared))
        common = np.sqrt(index.row_sums(squared * (np.arange(len(squared)) < COMMON)))
        inverse = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        self._space = _Space(
            squared, *(np.pad(part.astype(np.float32), padding) for part in (inverse, common))
        )

    def of(self, seeds: Array, count: int) -> Sets:
        """For each seed, up to `count` documents in no order. A seed is its own neighbour."""
        size = len(self._space.inverse_lengths)
        flags = np.zeros(size, np.uint8)
        scratch = _Scratch(
            np.zeros(size, np.float32),
            np.zeros(_LANES, np.float32),
            flags,
            flags.view(np.int64),
            np.empty(size + 1, np.uint32),
            np.empty(size + 1, np.uint32),
            np.empty(size + 1, np.float32),
            np.empty(_BINS + 1, np.int32),
        )
        found = np.full((len(seeds), count), -1, np.int32)
        _nearest(self._relation, self._space, scratch, seeds.astype(np.int64), found)
        held = found >= 0
        return Sets(offsets(held.sum(axis=1)), found[held], np.zeros(held.sum()))


@kernel_part
def _floor(values: Array, count: int, histogram: Array) -> tuple[float, float]:
    """(low, high): at least `count` of the values reach low, and fewer than that reach high."""
    top = np.float32(1e-30)
    for value in values:
        top = value if value > top else top
    for place in range(_BINS + 1):
        histogram[place] = 0
    width = top / _BINS
    for value in values:
        histogram[np.uint32(value * (_BINS / top))] += 1
    place, reached = _BINS, histogram[_BINS]
    while place > 0 and reached < count:
        place -= 1
        reached += histogram[place]
    return place * width * 0.99999, (place + 1) * width * 1.00001


@kernel
def _nearest(relation: Relation, space: _Space, scratch: _Scratch, seeds: Array, found: Array) -> None:
    """Rare terms are summed from their postings. That gives each document a least and a most closeness,
    and only those whose most can reach the best are finished with the common terms."""
    squared_idf, inverse_lengths, common_lengths = space
    products, lane_best, in_doubt, in_doubt_words, busy_words, candidates, closeness, histogram = scratch
    count = found.shape[1]
    for row in range(len(seeds)):
        seed = seeds[row]
        for term in relation.doc_terms[relation.doc_starts[seed] : relation.doc_starts[seed + 1]]:
            gain = squared_idf[term]
            if term >= COMMON and gain > 0:
                for doc in relation.term_docs[relation.term_starts[term] : relation.term_starts[term + 1]]:
                    products[doc] += gain

        for lane in range(_LANES):
            lane_best[lane] = 0
        for start in range(0, len(products), _LANES):
            some_products, some_inverses = products[start:], inverse_lengths[start:]
            for lane in range(_LANES):
                least = some_products[lane] * some_inverses[lane]
                lane_best[lane] = least if least > lane_best[lane] else lane_best[lane]
        floor = np.float32(_floor(lane_best, count, histogram)[0])
        reach = common_lengths[seed]
        for doc in range(len(products)):
            in_doubt[doc] = (products[doc] + reach * common_lengths[doc]) * inverse_lengths[doc] > floor

        busy = 0
        for word in range(len(in_doubt_words)):
            busy_words[np.uint32(busy)] = word
            busy += in_doubt_words[word] != 0
        listed, seed_bits = 0, relation.common[seed]
        for word in busy_words[:busy]:
            flags = in_doubt_words[word]
            while flags:
                doc = np.uint32(word * 8 + np.int64(lowest_bit(flags)) // 8)
                flags &= flags - 1
                product, shared = products[doc], relation.common[doc] & seed_bits
                while shared:
                    product += squared_idf[lowest_bit(shared)]
                    shared &= shared - 1
                candidates[listed], closeness[listed] = doc, product * inverse_lengths[doc]
                listed += closeness[listed] > floor
        for doc in range(len(products)):
            products[doc] = 0

        # Take all that are surely among the best, then the best of the borderline, lowest position first.
        low, high = _floor(closeness[:listed], count, histogram)
        taken, borderline = 0, 0
        for place in range(listed):
            doc, value = candidates[place], closeness[place]
            found[row, taken] = doc
            taken += value >= high
            candidates[borderline], closeness[borderline] = doc, value
            borderline += (value >= low) & (value < high)
        found[row, taken] = -1
        for _ in range(min(count - taken, borderline)):
            best = 0
            for place in range(borderline):
                best = place if closeness[place] > closeness[best] else best
            found[row, taken], closeness[best] = candidates[best], -1
            taken += 1
