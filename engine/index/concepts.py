"""How an index of concepts is made: a segment is a stream of words, which a glossary is matched with."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.arrays import Array
from engine.index.glossary import Glossary
from engine.index.learning import Usage, glossary_of, learn_from_sample, with_words
from engine.index.matching import Matcher, Matches
from engine.index.packing import packed, unpacked
from engine.index.segment import Segment
from engine.index.segments import Piece
from engine.parallel import in_threads
from engine.records import Record
from engine.store.cache import Arrays

SAMPLE_WORDS = 6_000_000  # that phrases and abbreviations are learnt from: about 50,000 abstracts


def segment_of(records: Sequence[Record]) -> Arrays:
    return packed(Segment.of(records))


def learn(pieces: Sequence[Piece], positions: Sequence[Array], threads: int) -> Glossary:
    """The sample is the first positions, so it depends on the records alone."""
    lengths = np.zeros(sum(map(len, positions)), np.int64)
    for piece, places in zip(pieces, positions, strict=True):
        lengths[places] = np.diff(piece.arrays()["stream-starts"])[piece.rows]
    sampled = np.searchsorted(np.cumsum(lengths), SAMPLE_WORDS) + 1

    def sample_of(number: int) -> Segment:
        segment = unpacked(Segment, pieces[number].arrays())
        rows = pieces[number].rows[positions[number] < sampled]
        return segment if np.array_equal(rows, np.arange(len(segment.hashes))) else segment.take(rows)

    sample = Segment.joined(list(in_threads(sample_of, range(len(pieces)), threads)))
    order = np.argsort(np.concatenate([places[places < sampled] for places in positions]))
    tasks: list[Callable[[], tuple]] = [lambda: learn_from_sample(sample.take(order)), lambda: _usage(pieces)]
    learnt, usage = in_threads(lambda task: task(), tasks, threads)
    return glossary_of(Usage(*usage), *learnt)


def extended(glossary: Glossary, pieces: Sequence[Piece]) -> Glossary:
    """With the new words of these records. New phrases wait for the next merge."""
    words = _usage(pieces).words()[0]
    return with_words(glossary, words.take(np.flatnonzero(glossary.rows_of(words.keys) < 0)))


def matcher(glossary: Glossary) -> Callable[[Arrays], Matches]:
    match = Matcher(glossary)
    return lambda arrays: match(unpacked(Segment, arrays))


def _usage(pieces: Sequence[Piece]) -> Usage:
    return Usage.joined(Usage.of(unpacked(Segment, piece.arrays()).stream, piece.rows) for piece in pieces)
