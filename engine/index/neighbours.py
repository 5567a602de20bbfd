"""The documents nearest to a document, exactly, by the cosine of their terms' idf."""

from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, offsets
from engine.index.compiled import kernel, kernel_part, lowest_bit, places, prefetch_rows
from engine.index.index import Index
from engine.index.relation import Relation, relation_of
from engine.index.sets import Sets

# The commonest terms have most of the postings. As bits, they cost nothing until a document is in doubt.
COMMON = 63
_LANES = 512
_BINS = 512


class _Space(NamedTuple):
    squared_idf: Array
    inverse_lengths: Array  # per document, padded to whole lanes
    common_lengths: Array  # the length of its vector in the common terms alone
    common_bits: Array


class _Scratch(NamedTuple):
    products: Array
    lane_best: Array
    in_doubt: Array
    in_doubt_words: Array  # the same memory, eight flags at a time
    doubt_bytes: Array
    doubt_bits: Array  # the same flags, a bit each
    gains: Array  # for each byte of a document's common terms, their sum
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
        bits = np.zeros(len(index), np.int64)
        for term in range(min(COMMON, len(index.keys))):
            bits[index.documents_with(term)] |= 1 << term
        inverse, common = (np.pad(part.astype(np.float32), padding) for part in (inverse, common))
        self._space = _Space(squared, inverse, common, bits)

    def of(self, seeds: Array, count: int) -> Sets:
        """For each seed, up to `count` documents in no order. A seed is its own neighbour."""
        size = len(self._space.inverse_lengths)
        flags, bits = np.zeros(size, np.uint8), np.zeros(size // 64, np.int64)
        scratch = _Scratch(
            np.zeros(size, np.float32),
            np.zeros(_LANES, np.float32),
            flags,
            flags.view(np.int64),
            bits.view(np.uint8),
            bits,
            np.zeros((8, 256), np.float32),
            np.empty(size + 1, np.uint32),
            np.empty(size + 1, np.float32),
            np.empty(_BINS + 1, np.int32),
        )
        found = np.full((len(seeds), count), -1, np.int32)
        _nearest(self._relation, self._space, scratch, seeds.astype(np.int64), found)
        held = found >= 0
        return Sets(offsets(held.sum(axis=1)), found[held], np.zeros(held.sum()))


@kernel_part
def _floor(values: Array, count: int, histogram: Array) -> tuple[Any, Any]:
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


@kernel_part
def _best_of_each_lane(products: Array, inverse_lengths: Array, best: Array) -> None:
    lanes = np.uint64(len(best))
    for lane in range(lanes):
        best[lane] = 0
    for start in range(np.uint64(0), np.uint64(len(products)), lanes):
        for lane in range(lanes):
            least = products[start + lane] * inverse_lengths[start + lane]
            # A plain maximum compiles to a masked store, which is ten times slower on some processors.
            best[lane] = max(least, best[lane]) * np.float32(0.9999999)


@kernel
def _nearest(relation: Relation, space: _Space, scratch: _Scratch, seeds: Array, found: Array) -> None:
    """Rare terms are summed from their postings. That gives each document a least and a most closeness,
    and only those whose most can reach the best are finished with the common terms."""
    squared_idf, inverse_lengths, common_lengths, common_bits = space
    (
        products,
        lane_best,
        in_doubt,
        in_doubt_words,
        doubt_bytes,
        doubt_bits,
        gains,
        candidates,
        closeness,
        histogram,
    ) = scratch
    count = found.shape[1]
    for row in range(len(seeds)):
        seed = seeds[row]
        terms = relation.doc_terms[relation.doc_starts[seed] : relation.doc_starts[seed + 1]]
        prefetch_rows(relation.term_starts, relation.term_docs, terms)
        for term in terms:
            gain = squared_idf[term]
            if term >= COMMON and gain > 0:
                for at in places(relation.term_starts, term):
                    doc = relation.term_docs[at]
                    products[doc] += gain

        _best_of_each_lane(products, inverse_lengths, lane_best)
        floor = np.float32(_floor(lane_best, count, histogram)[0])
        reach = common_lengths[seed]
        for doc in range(len(products)):
            in_doubt[doc] = (products[doc] + reach * common_lengths[doc]) * inverse_lengths[doc] > floor

        listed, seed_bits = 0, common_bits[seed]
        for word in range(len(in_doubt_words)):
            # Multiplying gathers eight flags, a byte apart, into the top byte.
            doubt_bytes[word] = np.uint64(in_doubt_words[word] * 0x0102040810204080) >> np.uint64(56)
        for word in range(len(doubt_bits)):
            flags = doubt_bits[word]
            while flags:
                candidates[np.uint32(listed)] = word * 64 + np.int64(lowest_bit(flags))
                listed, flags = listed + 1, flags & flags - 1
        for part in range(8):
            for bit in range(8):
                term = 8 * part + bit
                gain = squared_idf[term] if seed_bits >> term & 1 else np.float32(0)
                for lower in range(1 << bit if seed_bits >> 8 * part & 255 else 0):
                    gains[part, (1 << bit) + lower] = gains[part, lower] + gain
        for place in range(listed):
            doc = candidates[place]
            product, shared = products[doc], common_bits[doc] & seed_bits
            for part in range(8):
                product += gains[part, np.uint8(shared >> 8 * part)]
            closeness[place] = product * inverse_lengths[doc]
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
            borderline += (value >= low) & (value < high) & (value > 0)
        found[row, taken] = -1
        for _ in range(min(count - taken, borderline)):
            best = 0
            for place in range(borderline):
                best = place if closeness[place] > closeness[best] else best
            found[row, taken], closeness[best] = candidates[best], -1
            taken += 1
