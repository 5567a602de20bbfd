"""Which records have which concepts of a vocabulary.

Segments hold the terms that each record has, with the evidence in that record. Which of them count depends on
the whole collection, and is decided as they are read.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.arrays import Array, gather_rows, offsets
from engine.corpus.columns import Column
from engine.corpus.corpus import Corpus
from engine.jobs import Job
from engine.labels import mesh, shipped, usage
from engine.labels.foci import OwnFocus, StoredFoci, file_name, stored_foci
from engine.labels.model import DOUBTED, DOUBTED_AS_DRUG, Passage
from engine.records import Record
from engine.store.cache import Arrays
from engine.store.folder import Folder

if TYPE_CHECKING:
    from engine.index.segments import SegmentKind
    from engine.labels.matching import LabelMatcher
    from engine.labels.vocabulary import Vocabulary

VERSION = 22  # raise it when the same vocabulary would match other records, or be compiled otherwise
_WORKING_BYTES = 30_000_000
_RECORDS_AT_ONCE = 400  # whose words fit the processor's cache


class FocusMatches(NamedTuple):
    """Of a person's list or, without one, of all that comes from MeSH and HGNC."""

    corpus: Corpus
    stored: StoredFoci
    own: OwnFocus | None = None

    @property
    def key(self) -> str:
        return f"{self._version} {self.corpus.revision}"

    @property
    def vocabulary(self) -> Vocabulary:
        return self.stored.vocabulary(self.own)

    @property
    def recipe(self) -> SegmentKind:
        from engine.index.segments import SegmentKind

        return SegmentKind(self._name, self._version, partial(_match, self.stored, self.own), "Matching foci")

    @property
    def matcher(self) -> LabelMatcher:
        return _matcher(self.stored, self.own)

    def column(self, focus: str, job: Job | None = None) -> Column:
        """Its flags are each `Use` and `DOUBTED`, and its codes the vocabulary's concepts."""

        def make() -> Arrays:
            concepts, thresholds = self.vocabulary.concepts, self._thresholds_of(focus, job)
            doubts = usage.doubts(self.vocabulary["odds"], self.vocabulary.is_symbol, self.thresholds(job))
            parts: list[tuple[Array, ...]] = [tuple(np.zeros((3, 0), np.uint8))]
            for numbers, starts, terms, evidence, uses in self._segments(job):
                kept = np.flatnonzero(evidence > thresholds[terms])
                owners = numbers[np.searchsorted(starts, kept, side="right") - 1]
                is_doubted = evidence[kept] <= doubts[terms[kept]]
                parts.append((owners, concepts[terms[kept]], uses[kept] | is_doubted * np.uint8(DOUBTED)))
            numbers, found, uses = (np.concatenate(part) for part in zip(*parts, strict=True))
            if focus == "Drugs":
                uses[uses & DOUBTED_AS_DRUG > 0] |= DOUBTED
            met = np.flatnonzero(np.bincount(found))
            names = dict(zip(met.tolist(), self.names(met), strict=True))
            return Column.of(numbers, found, names, self.corpus.capacity, uses).arrays()

        cache, name = self.corpus.cache, f"foci/{file_name(focus)}"
        key = self._key_of(focus)
        return cache.value(name, key, lambda: Column(**cache.arrays(name, key, make)))

    def thresholds(self, job: Job | None = None) -> Array:
        """The evidence above which each term counts."""
        return self._usage(job)["thresholds"]

    def coverage(self, job: Job | None = None) -> Array:
        """For each bit of the vocabulary's foci, the records that have any of its concepts."""
        return self._usage(job)["coverage"]

    def known_coverage(self) -> Array | None:
        """As `coverage`, if that needs no matching."""
        arrays = self.corpus.cache.load(f"{self._name}-usage", self.key)
        return (
            arrays["coverage"]
            if arrays
            else (self.corpus.cache.latest(f"arrays {self._name}-usage") or {}).get("coverage")
        )

    def belongs(self, focus: str) -> Array:
        """Which concepts are a focus's."""

        def in_branch(own: OwnFocus) -> Array:
            descriptors = self.stored.descriptors()
            names, found = mesh.branch(descriptors, own.body()["mesh"]), np.zeros(len(foci), bool)
            found[: len(descriptors)] = [row.name in names for row in descriptors]
            return found

        foci, own = self.vocabulary["foci"], self.stored.own.get(focus)
        if own and own.is_branch:
            return self.corpus.cache.value(
                f"branch {focus}", (own.digest, self._version), lambda: in_branch(own)
            )
        return foci > 0 if own else foci & shipped.BITS[focus] > 0

    def names(self, concepts: Array) -> list[str]:
        names = self.vocabulary.names(concepts)
        if self.own:
            return names
        return [name.capitalize() if name[:5].isalpha() and name.islower() else name for name in names]

    def passages(self, number: int, focus: str) -> list[Passage]:
        def find() -> list[Passage]:
            belongs, thresholds = self.belongs(focus), self._thresholds_of(focus)
            every = dict.fromkeys(self.matcher.passages(self.corpus.get(number), thresholds))
            concepts = sorted({concept for concept, _ in every if belongs[concept]})
            names = dict(zip(concepts, self.names(np.array(concepts, np.int64)), strict=True))
            return [Passage(*passage[:-1], names[concept]) for concept, passage in every if concept in names]

        # A record stays on show while its passages are asked for again, and a very long one takes a while.
        return self.corpus.cache.value("passages", (self._key_of(focus), number), find)

    def meanings(self, phrase: str, focus: str) -> list[str]:
        """The names of the concepts of a focus that a phrase is a term of."""
        concepts = self.vocabulary.concepts[self.matcher.terms_of(phrase)]
        return self.names(concepts[self.belongs(focus)[concepts]])

    @property
    def _version(self) -> str:
        return f"{VERSION} {self.own.digest if self.own else self.stored.digest}"

    @property
    def _name(self) -> str:
        return f"matches-{file_name(self.own.name)}" if self.own else "matches"

    def _key_of(self, focus: str) -> str:
        own = self.stored.own.get(focus)
        return f"{self.key} {own.digest if own else focus}"

    def _thresholds_of(self, focus: str, job: Job | None = None) -> Array:
        """With the terms of other foci out of reach."""

        def make() -> Array:
            return np.where(self.belongs(focus)[self.vocabulary.concepts], self.thresholds(job), np.int8(127))

        return self.corpus.cache.value(f"thresholds {focus}", self._key_of(focus), make)

    def _usage(self, job: Job | None) -> Arrays:
        def make() -> Arrays:
            vocabulary = self.vocabulary
            thresholds = usage.thresholds(vocabulary["odds"], (part[2:4] for part in self._segments(job)))
            foci, coverage = vocabulary["foci"][vocabulary.concepts], np.zeros(len(shipped.BITS), np.int64)
            for _, starts, terms, evidence, _ in self._segments(job):
                counted = foci[terms] * (evidence > thresholds[terms])
                each = np.bitwise_or.reduceat(counted, starts[:-1][np.diff(starts) > 0])
                coverage += [np.count_nonzero(each & bit) for bit in shipped.BITS.values()]
            return {"thresholds": thresholds, "coverage": coverage}

        return self.corpus.cache.arrays(f"{self._name}-usage", self.key, make)

    def _segments(self, job: Job | None) -> Iterator[tuple[Array, ...]]:
        """The numbers of each segment's live records, and their `Matched`."""
        from engine.index.segments import pieces_of

        for piece in self.corpus.cache.value(
            self._name, self.key, lambda: pieces_of(self.corpus, self.recipe, job)
        ):
            arrays = piece.arrays()
            starts, parts = arrays["starts"], [arrays[name] for name in ("terms", "evidence", "uses")]
            if not np.array_equal(piece.rows, np.arange(len(starts) - 1)):
                gathered = [gather_rows(starts, part, piece.rows) for part in parts]
                starts, parts = gathered[0][0], [values for _, values in gathered]
            yield piece.numbers, starts, *parts


def recipe(corpus: Corpus) -> SegmentKind:
    """Of the segments that `prepare` reads."""
    return FocusMatches(corpus, stored_foci(corpus.folder)).recipe


def prepare(corpus: Corpus, job: Job | None = None) -> None:
    """Match those records against the shipped foci that have not been."""
    FocusMatches(corpus, stored_foci(corpus.folder)).thresholds(job)


def warm_up(folder: Folder) -> None:
    _match(stored_foci(folder), None, [Record(title="Aspirin")])


def _match(stored: StoredFoci, own: OwnFocus | None, records: Sequence[Record]) -> Arrays:
    match = _matcher(stored, own).match
    # Once it has freed so much, glibc keeps one batch's memory for the next, and spares the page faults.
    np.empty(_WORKING_BYTES, np.uint8)
    parts = [match(records[at : at + _RECORDS_AT_ONCE]) for at in range(0, len(records), _RECORDS_AT_ONCE)]
    starts, terms, evidence, uses = zip(*parts, strict=True)
    return {
        "starts": offsets(np.concatenate(list(map(np.diff, starts)))),
        "terms": np.concatenate(terms),
        "evidence": np.concatenate(evidence),
        "uses": np.concatenate(uses),
    }


def _matcher(stored: StoredFoci, own: OwnFocus | None) -> LabelMatcher:
    vocabulary = stored.vocabulary(own)
    return stored.folder.cache.value(
        f"matcher {own and own.name}", vocabulary, lambda: _matcher_of(vocabulary)
    )


@lru_cache(maxsize=2)  # so that the projects of one process share the shipped vocabulary's
def _matcher_of(vocabulary: Vocabulary) -> LabelMatcher:
    from engine.labels.matching import LabelMatcher

    return LabelMatcher(
        vocabulary, f"{VERSION} {shipped.digest()}" if vocabulary is shipped.vocabulary() else ""
    )
