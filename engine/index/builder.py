"""Segments to an index."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from types import ModuleType

import numpy as np

from engine.arrays import Array, Numbers, offsets
from engine.index import concepts
from engine.index.index import AnyGlossary, Index
from engine.index.matching import Matches
from engine.index.merging import Allocate, Part, in_memory, merge
from engine.index.paper import making
from engine.index.segments import MOST_TEXTS, Piece
from engine.jobs import Job
from engine.parallel import in_threads
from engine.records import Record

# For each piece, what gives its matches with a glossary.
MatchAll = Callable[[AnyGlossary, Sequence[Piece]], Iterable[Callable[[], Matches]]]


def maker(paper: bool) -> ModuleType:
    """Either module has `segment_of`, `learn`, `extended` and `matcher`."""
    return making if paper else concepts


def build_index(
    batches: Iterable[tuple[Numbers, Sequence[Record]]],
    job: Job | None = None,
    total: int | None = None,
    *,
    paper: bool = False,
    threads: int = 1,
) -> Index:
    """An index in memory, of concepts or of the paper's terms."""
    job, pieces = job or Job(), []

    def piece_of(stretch: tuple[list[int], list[Record]]) -> Piece:
        arrays = maker(paper).segment_of(stretch[1])
        return Piece(lambda: arrays, np.arange(len(stretch[0])), np.array(stretch[0], np.int32))

    for piece in in_threads(piece_of, _stretches(batches, MOST_TEXTS // threads), threads):
        pieces.append(piece)
        job.report("Indexing", sum(len(each.rows) for each in pieces), total)
    return index_of_pieces(pieces, paper, job, threads)


def index_of_pieces(
    pieces: Sequence[Piece],
    paper: bool,
    job: Job,
    threads: int,
    match_all: MatchAll | None = None,
    allocate: Allocate = in_memory,
    room: float = 0,
) -> Index:
    """It depends on the records alone, and not on how they fall into segments."""
    numbers, hashes, traits = facts_of_pieces(pieces)
    order = np.lexsort((numbers, traits, hashes))
    positions = np.empty(len(order), np.int64)
    positions[order] = np.arange(len(order))
    by_piece = np.split(positions, offsets(np.array([len(piece.rows) for piece in pieces]))[1:-1])

    job.report("Finding terms")
    glossary = maker(paper).learn(pieces, by_piece, threads)
    parts = []
    match_all = match_all or partial(matches_in_memory, threads=threads)
    for matches, piece, places in zip(match_all(glossary, pieces), pieces, by_piece, strict=True):
        parts.append(Part(matches, piece.rows, places))
        job.report("Finding terms", len(parts), len(pieces))
    job.report("Merging the index")
    return merge(parts, numbers[order], traits[order], glossary, job, threads, allocate, room)


def facts_of_pieces(pieces: Sequence[Piece]) -> tuple[Numbers, Array, Array]:
    """The number, the hash and the traits of each record."""
    columns = []
    for piece in pieces:
        arrays = piece.arrays()
        columns.append((piece.numbers, arrays["hashes"][piece.rows], arrays["traits"][piece.rows]))
    numbers, hashes, traits = map(np.concatenate, zip(*columns, strict=True))
    return numbers, hashes, traits


def matches_in_memory(
    glossary: AnyGlossary, pieces: Sequence[Piece], threads: int
) -> Iterator[Callable[[], Matches]]:
    match = maker(glossary.is_paper).matcher(glossary)

    def matches_of(piece: Piece) -> Callable[[], Matches]:
        matches = match(piece.arrays())
        return lambda: matches

    return in_threads(matches_of, pieces, threads)


def _stretches(
    batches: Iterable[tuple[Numbers, Sequence[Record]]], size: int
) -> Iterator[tuple[list[int], list[Record]]]:
    numbers: list[int] = []
    records: list[Record] = []
    for more_numbers, more_records in batches:
        numbers += np.asarray(more_numbers).tolist()
        records += more_records
        while len(records) > size:
            yield numbers[:size], records[:size]
            del numbers[:size], records[:size]
    yield numbers, records
