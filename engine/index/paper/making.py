"""How an index of the paper's terms is made: a segment has every word and pair of words of its records."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, gather_rows, offsets
from engine.index.folding import exact_keys
from engine.index.glossary import places_in
from engine.index.lines import Lines
from engine.index.matching import MOST_USES, Matches
from engine.index.notation import KIND_SHIFT, Kind
from engine.index.numbering import Numbering, firsts
from engine.index.packing import packed, unpacked
from engine.index.paper.glossary import TITLED, WORD_BITS, WORD_MASK, PaperGlossary, term_key
from engine.index.paper.terms import TermNumbering
from engine.index.record_facts import facts_of
from engine.index.segments import Piece
from engine.index.stress import heading_stress
from engine.parallel import in_threads
from engine.records import Record
from engine.store.cache import Arrays

# A term is boilerplate when it is met this often in asides, and they hold this share of its uses.
_ASIDE_USES, _ASIDE_SHARE = 5, 0.75
_RECORDS_AT_ONCE = 1000  # so that the arrays of their words stay in the processor's cache


class PaperSegment(NamedTuple):
    hashes: Array  # per record, of its content
    traits: Array
    starts: Array  # records × terms
    terms: Array
    counts: Array
    flagged: Array  # how many of those uses are in asides or, for a heading, are keywords
    keys: Array  # per term, with the rows of these words
    words: Lines
    word_hashes: Array


def segment_of(records: Sequence[Record]) -> Arrays:
    lexicon, terms, columns = TermNumbering(), Numbering(), []
    for first in range(0, max(len(records), 1), _RECORDS_AT_ONCE):
        some = records[first : first + _RECORDS_AT_ONCE]
        found = lexicon.occurrences(some)
        uses = np.sort(
            (found.documents.astype(np.int64) << 32 | terms.number(found.keys)) << 1 | found.flagged
        )
        begins = np.flatnonzero(np.diff(uses >> 1, prepend=-1))
        pairs, counts = uses[begins] >> 1, np.diff(begins, append=len(uses))
        counts, flagged = (
            each.clip(max=MOST_USES).astype(np.uint8) for each in (counts, np.add.reduceat(uses & 1, begins))
        )
        columns.append(
            (np.bincount(pairs >> 32, minlength=len(some)), pairs.astype(np.int32), counts, flagged)
        )
    lengths, held, counts, flagged = map(np.concatenate, zip(*columns, strict=True))
    keys, words = terms.keys.copy(), [*lexicon.words, *lexicon.headings]
    keys[keys >> KIND_SHIFT == Kind.HEADING] += len(lexicon.words) << WORD_BITS
    postings = offsets(lengths), held, counts, flagged
    return packed(PaperSegment(*facts_of(records), *postings, keys, Lines.of(words), exact_keys(words)))


def learn(pieces: Sequence[Piece], _positions: Sequence[Array], threads: int) -> PaperGlossary:
    """The terms of two or more records, with their words numbered in the order of their text."""
    words, terms, spelt = Numbering(), Numbering(), []
    totals = np.zeros((4, 0), np.int32)
    for segment, tallies in in_threads(_tallies, pieces, threads):
        known = len(words.keys)
        rows = words.number(segment.word_hashes)
        spelt += segment.words.take(firsts(rows, known)).texts()
        found = terms.number(_renumbered(segment.keys, rows))
        if len(terms.keys) > totals.shape[1]:
            totals = np.hstack((totals, np.zeros((4, len(terms.keys)), np.int32)))
        for total, tally in zip(totals, tallies, strict=True):
            total[found] += tally

    kept = np.flatnonzero(totals[0] > 1)
    keys = terms.keys[kept]
    used = np.unique(np.append(keys >> WORD_BITS, keys[keys >> KIND_SHIFT & Kind.PHRASE > 0]) & WORD_MASK)
    ordered = sorted(used.tolist(), key=spelt.__getitem__)
    rank = np.zeros(len(spelt), np.int64)
    rank[ordered] = np.arange(len(ordered))
    order = np.argsort(keys := _renumbered(keys, rank))
    keys, (frequency, uses, repeats, flagged) = keys[order], totals[:, kept[order]]

    is_heading = keys >> KIND_SHIFT == Kind.HEADING
    headings = [spelt[ordered[word]] for word in (keys[is_heading] >> WORD_BITS & WORD_MASK).tolist()]
    stress = _stress(keys, frequency, repeats)
    stress[is_heading] = heading_stress(headings, frequency[is_heading], flagged[is_heading])
    boilerplate = ~is_heading & (flagged >= _ASIDE_USES) & (flagged >= _ASIDE_SHARE * uses)
    lines = Lines.of([spelt[word] for word in ordered])
    return PaperGlossary(lines, words.keys[ordered].view(np.uint64), keys, boilerplate, stress)


def extended(glossary: PaperGlossary, _pieces: Sequence[Piece]) -> PaperGlossary:
    """Words are numbered by their text, so new ones wait for the next merge."""
    return glossary


def matcher(glossary: PaperGlossary) -> Callable[[Arrays], Matches]:
    by_hash, terms = np.argsort(glossary.word_hashes), Numbering()
    terms.number(glossary.term_keys)

    def match(arrays: Arrays) -> Matches:
        segment = unpacked(PaperSegment, arrays)
        words = places_in(glossary.word_hashes, segment.word_hashes, by_hash)
        rows = terms.find(_renumbered(segment.keys, words & WORD_MASK))
        marks, frequency = np.zeros_like(segment.counts), np.bincount(segment.terms, minlength=len(rows))
        return Matches(
            segment.starts,
            segment.terms,
            segment.counts,
            marks,
            rows.astype(np.int64),
            frequency.astype(np.int32),
        )

    return match


def _tallies(piece: Piece) -> tuple[PaperSegment, list[Array]]:
    """Per term: its records, its uses, the records that repeat it, and its flagged uses."""
    segment = unpacked(PaperSegment, piece.arrays())
    terms, counts, flagged = segment.terms, segment.counts, segment.flagged
    if not np.array_equal(piece.rows, np.arange(len(segment.hashes))):
        terms, counts, flagged = (
            gather_rows(segment.starts, c, piece.rows)[1] for c in (terms, counts, flagged)
        )
    size = len(segment.keys)
    tallies = [np.bincount(terms, weights, size) for weights in (None, counts, counts > 1, flagged)]
    return segment, [tally.astype(np.int32) for tally in tallies]


def _renumbered(keys: Array, words: Array) -> Array:
    kinds, words = keys >> KIND_SHIFT, words.astype(np.int64)
    second = np.where(kinds & Kind.PHRASE, words[keys & WORD_MASK], 0)
    return np.asarray(term_key(kinds, words[keys >> WORD_BITS & WORD_MASK], second))


def _stress(keys: Array, frequency: Array, repeats: Array) -> Array:
    """Authors repeat their subject and put it in the title. "Significantly" and "think" get neither."""
    in_title = (keys >> KIND_SHIFT) & Kind.TITLE_WORD > 0
    plain = np.searchsorted(keys, keys[in_title] - TITLED)
    stressed = repeats.copy()
    stressed[plain] = np.maximum(stressed[plain], frequency[in_title])
    stress = (stressed / frequency).astype(np.float16)
    stress[in_title] = stress[plain]
    return stress
