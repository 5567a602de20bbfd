"""A collection's glossary: all of its words, and the phrases and abbreviations of a sample of its records."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.abbreviations import learn_abbreviations, rewritten
from engine.index.compiled import kernel
from engine.index.glossary import Abbreviations, Glossary, places_in
from engine.index.lines import Lines
from engine.index.notation import Kind
from engine.index.phrases import Phrases, learn_phrases
from engine.index.segment import Segment, SpellingPool
from engine.index.stream import CHARACTER, HEADING, ROLE, WORD, Spellings, Stream, votes

# To closeness, a phrase mostly repeats what its words said. In an unspaced script it is the word.
_PHRASE_WORTH, _UNSPACED_WORTH, _CHARACTER_WORTH = 0.3, 1.0, 0.8
_VOTES_OF_FLAGS = votes(np.arange(256, dtype=np.uint8))


class Usage(NamedTuple):
    """The spellings that some records use as words or headings."""

    spellings: Spellings
    uses: Array
    votes: Array

    @classmethod
    def of(cls, stream: Stream, rows: Array) -> "Usage":
        uses, given = np.zeros((2, len(stream.spellings.keys)), np.int64)
        _count(stream.starts, stream.words, stream.flags, rows, _VOTES_OF_FLAGS, uses, given)
        used = np.flatnonzero(uses)
        return cls(stream.spellings.take(used), uses[used], given[used])

    @classmethod
    def joined(cls, parts: Iterable["Usage"]) -> "Usage":
        pool, totals = SpellingPool(), np.zeros((0, 2), np.int64)
        for part in parts:
            rows = pool.add(part.spellings)
            if len(pool) > len(totals):
                totals = np.vstack((totals, np.zeros((len(pool), 2), np.int64)))
            totals[rows] += np.column_stack((part.uses, part.votes))
        return cls(pool.spellings(), *totals[: len(pool)].T)

    def words(self) -> tuple[Spellings, Array]:
        """Each word that is used twice, in its commonest spelling and in the order of the keys. Its uses."""
        keys, exact = self.spellings.keys, self.spellings.exact
        order = np.argsort(keys)
        is_first = np.diff(keys[order], prepend=~keys[order[:1]]) != 0
        starts = np.flatnonzero(is_first)
        # Ties go by the spelling's hash, so that they do not depend on which was met first.
        merit = (self.votes << 24 | (exact >> 40).astype(np.int64))[order]
        best = np.flatnonzero(merit == np.maximum.reduceat(merit, starts)[np.cumsum(is_first) - 1])
        best, uses = order[best[np.searchsorted(best, starts)]], np.add.reduceat(self.uses[order], starts)
        return self.spellings.take(best[uses > 1]), uses[uses > 1]


def learn_from_sample(sample: Segment) -> tuple[Phrases, Abbreviations]:
    abbreviations = learn_abbreviations(sample)
    defined = sample.stream.keys(sample.definitions.begins, sample.definitions.lengths)
    return learn_phrases(rewritten(sample, abbreviations), defined), abbreviations


def glossary_of(usage: Usage, phrases: Phrases, abbreviations: Abbreviations) -> Glossary:
    words, uses = usage.words()
    # "Health care" and "healthcare" are one concept, which takes the commoner form.
    by_use = np.argsort(-phrases.uses, kind="stable")
    rows = by_use[np.unique(phrases.hashes[by_use], return_index=True)[1]]
    twins = places_in(words.keys, phrases.hashes[rows])
    is_commoner = phrases.uses[rows] > np.append(uses, 0)[twins]
    rows, is_outdone = rows[is_commoner], np.zeros(len(uses) + 1, bool)
    is_outdone[twins[is_commoner]] = True
    glossary = Glossary(
        lines=phrases.lines.take(rows),
        hashes=phrases.hashes[rows],
        order=np.arange(len(rows)),
        kinds=np.full(len(rows), Kind.PHRASE, np.uint8),
        worths=np.where(phrases.is_unspaced[rows], _UNSPACED_WORTH, _PHRASE_WORTH).astype(np.float32),
        phrase_words=phrases.words[rows],
        openings=np.unique(phrases.openings),
        abbreviations=abbreviations,
    )
    return with_words(glossary, words.take(np.flatnonzero(~is_outdone[:-1])))


def with_words(glossary: Glossary, words: Spellings) -> Glossary:
    """With more rows, for words that it lacks. They come in the order of their keys."""
    places = np.searchsorted(glossary.hashes, words.keys, sorter=glossary.order)
    kinds = np.where(words.sorts == HEADING, Kind.HEADING, Kind.WORD).astype(np.uint8)
    worths = np.where(words.sorts == CHARACTER, _CHARACTER_WORTH, 1).astype(np.float32)
    return glossary._replace(
        lines=Lines.joined([glossary.lines, words.lines]),
        hashes=np.append(glossary.hashes, words.keys),
        order=np.insert(glossary.order, places, len(glossary.hashes) + np.arange(len(places))),
        kinds=np.append(glossary.kinds, kinds),
        worths=np.append(glossary.worths, worths),
    )


@kernel
def _count(
    starts: Array, words: Array, flags: Array, rows: Array, votes_of_flags: Array, uses: Array, given: Array
) -> None:
    for row in rows:
        for at in range(starts[row], starts[row + 1]):
            if flags[at] & ROLE == WORD:
                uses[words[at]] += 1
                given[words[at]] += votes_of_flags[flags[at]]
