"""Records to an index of the paper's terms, in one pass."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from engine.arrays import Array, Numbers, offsets
from engine.errors import ThematicError
from engine.index.index import Index, Shares, assemble
from engine.index.notation import Kind
from engine.index.numbering import Numbering
from engine.index.paper.glossary import TITLED, WORD_BITS, WORD_MASK, PaperGlossary, term_key
from engine.index.paper.terms import Lexicon
from engine.index.record_facts import content_hash, traits_of
from engine.index.stress import heading_stress
from engine.jobs import Job
from engine.records import Record

_MOST_PAIRS = 2**31  # of a document and a term
# A term is boilerplate when it is met this often in asides, and they hold this share of its uses.
_ASIDE_USES, _ASIDE_SHARE = 5, 0.75


def build_paper_index(
    batches: Iterable[tuple[Numbers, Sequence[Record]]], job: Job | None = None, total: int | None = None
) -> Index:
    job = job or Job()
    tally = _Tally()
    tally.add(np.zeros(0, np.int32), [])
    for numbers, records in batches:
        job.report("Indexing", tally.documents, total)
        tally.add(numbers, records)
    job.report("Indexing", tally.documents, total)
    return tally.finish()


class _Tally:
    def __init__(self) -> None:
        self.documents = self._pairs = 0
        self._lexicon, self._terms = Lexicon(), Numbering()
        self._numbers: list[Array] = []
        self._hashes: list[bytes] = []
        self._traits: list[int] = []
        self._lengths: list[Array] = []
        self._held: list[Array] = []
        self._counts: list[Array] = []
        self._asides: list[Array] = []

    def add(self, numbers: Numbers, records: Sequence[Record]) -> None:
        found = self._lexicon.occurrences(records)
        terms = self._terms.number(found.keys)
        pairs, counts = np.unique(found.documents.astype(np.int64) << 32 | terms, return_counts=True)
        self.documents += len(records)
        self._pairs += len(pairs)
        if self._pairs >= _MOST_PAIRS:
            raise ThematicError(
                f"An index cannot hold more than about {self.documents:,} records like these."
            )
        self._numbers.append(np.asarray(numbers))
        self._hashes += map(content_hash, records)
        self._traits += map(traits_of, records)
        self._lengths.append(np.bincount(pairs >> 32, minlength=len(records)))
        self._held.append(pairs.astype(np.int32))
        self._counts.append(counts.clip(max=255).astype(np.uint8))
        self._asides.append(terms[found.aside])

    def finish(self) -> Index:
        keys = self._terms.keys
        frequency, uses, repeats, asides = np.zeros((4, len(keys)), np.int32)
        for held, counts, aside in zip(self._held, self._counts, self._asides, strict=True):
            np.add.at(frequency, held, np.int32(1))
            np.add.at(uses, held, counts.astype(np.int32))
            np.add.at(repeats, held[counts > 1], np.int32(1))
            np.add.at(asides, aside, np.int32(1))
        kept = np.flatnonzero(frequency > 1)
        headings = keys[kept] >> 2 * WORD_BITS == Kind.HEADING
        of_headings = self._heading_stress(keys[kept][headings], frequency[kept][headings])
        keys, word_starts, word_bytes = self._spell(keys[kept])
        boilerplate = (asides[kept] >= _ASIDE_USES) & (asides[kept] >= _ASIDE_SHARE * uses[kept])
        stress = _stress(keys, frequency[kept], repeats[kept])
        stress[headings] = of_headings

        starts = offsets(np.concatenate(self._lengths)).astype(np.int32)
        counts = sparse.csr_array(
            (_drain(self._counts), _drain(self._held), starts), shape=(self.documents, len(frequency))
        )[:, kept]
        order = np.argsort(np.frombuffer(b"".join(self._hashes), "<u8"), kind="stable")
        counts = counts[order]
        numbers = np.concatenate(self._numbers)[order]
        traits, whole = np.array(self._traits, np.uint8)[order], np.ones_like(stress)
        shares = Shares(boilerplate, stress, titled=whole, closed=whole, opened=whole, alone=whole)
        return assemble(numbers, traits, counts, keys, shares, PaperGlossary(word_starts, word_bytes))

    def _heading_stress(self, keys: Array, frequency: Array) -> Array:
        known, numbers = list(self._lexicon.headings), (keys >> WORD_BITS & WORD_MASK).tolist()
        as_keyword = np.array([self._lexicon.keyword_uses[number] for number in numbers])
        return heading_stress([known[number] for number in numbers], frequency, as_keyword)

    def _spell(self, keys: Array) -> tuple[Array, Array, Array]:
        """The keys again with words numbered in the order of their text, and that text."""
        spellings = [*self._lexicon.words, *self._lexicon.headings]
        kinds, second = keys >> 2 * WORD_BITS, keys & WORD_MASK
        first = (keys >> WORD_BITS & WORD_MASK) + (kinds == Kind.HEADING) * len(self._lexicon.words)
        is_phrase = kinds & Kind.PHRASE > 0
        used = np.flatnonzero(np.bincount(np.concatenate((first, second[is_phrase]))))
        ordered = sorted(used.tolist(), key=spellings.__getitem__)
        rank = np.zeros(len(spellings), np.int64)
        rank[ordered] = np.arange(len(ordered))
        encoded = [spellings[word].encode(errors="replace") for word in ordered]
        return (
            np.asarray(term_key(kinds, rank[first], rank[second] * is_phrase)),
            offsets(np.fromiter(map(len, encoded), np.int64, len(encoded))),
            np.frombuffer(bytearray().join(encoded), np.uint8),
        )


def _stress(keys: Array, frequency: Array, repeats: Array) -> Array:
    """Authors repeat their subject and put it in the title. "Significantly" and "think" get neither."""
    in_title = (keys >> 2 * WORD_BITS) & Kind.TITLE_WORD > 0
    order = np.argsort(keys)
    plain = order[np.searchsorted(keys, keys[in_title] - TITLED, sorter=order)]
    stressed = repeats.copy()
    stressed[plain] = np.maximum(stressed[plain], frequency[in_title])
    stress = (stressed / frequency).astype(np.float16)
    stress[in_title] = stress[plain]
    return stress


def _drain(parts: list[Array]) -> Array:
    whole = np.concatenate(parts)
    parts.clear()
    return whole
