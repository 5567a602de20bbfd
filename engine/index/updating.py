"""Making a project's index from its segments, or bringing the stored one up to date."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.errors import ProjectError
from engine.index.builder import build_index, index_of_pieces, maker
from engine.index.index import AnyGlossary, Index, glossary_from
from engine.index.matching import Matches
from engine.index.packing import packed, unpacked
from engine.index.patching import patched
from engine.index.segments import Piece, SegmentKind, Stored, ensure_all, pieces_of
from engine.index.version import VERSION
from engine.jobs import Job
from engine.parallel import Crew, in_threads
from engine.store.cache import Arrays
from engine.store.resident import handing_back, offer

PATCHED_FROM = 10_000  # records. A smaller index is as quick to merge again
MOST_PATCHED = 0.03  # of an index's records may come or go before it is merged again
_ROOM = 0.05
_MOST_IN_MEMORY = 100_000  # records. The matches and the postings of more go straight to files


def patch(corpus: Corpus, base: Index, gone: Array, came: Numbers, job: Job, threads: int) -> Index | None:
    """None if it is time to merge the index again."""
    if len(base) < PATCHED_FROM or max(len(gone), len(came)) > MOST_PATCHED * len(base):
        return None
    return patched(base, gone, pieces_of(corpus, _recipe(base.is_paper), job, came, threads), threads)


def merged(
    corpus: Corpus, paper: bool, job: Job, threads: int, crew: Crew | None, drafts: Path | None
) -> Index:
    """Large arrays are made as files in the folder `drafts`, if there is one."""
    pieces = pieces_of(corpus, _recipe(paper), job, None, threads, crew)
    if not pieces:
        return build_index([], paper=paper)
    room = _ROOM if len(corpus) >= PATCHED_FROM else 0
    if drafts is None or (crew is None and len(corpus) <= _MOST_IN_MEMORY):
        return index_of_pieces(pieces, paper, job, threads, room=room)
    work = f"{_recipe(paper).name}-matches"
    match_all = partial(_stored_matches, corpus, work, crew or partial(in_threads, count=threads))
    with handing_back(threads):
        index = index_of_pieces(pieces, paper, job, threads, match_all, partial(_in_file, drafts), room)
    corpus.cache.drop(work)
    return index


def _recipe(paper: bool) -> SegmentKind:
    return SegmentKind("segments-paper" if paper else "segments", str(VERSION), maker(paper).segment_of)


def _stored_matches(
    corpus: Corpus, work: str, crew: Crew, glossary: AnyGlossary, pieces: Sequence[Piece]
) -> Iterator[Callable[[], Matches]]:
    """They stay in the cache until the merge ends, so that one which is killed goes on from them."""
    folder, key = corpus.folder, f"{VERSION} {corpus.revision}"
    shared = Stored(folder, f"{work}/glossary", key, partial(packed, glossary))
    if shared.ensure() is None:
        shared = Stored(folder, shared.name, key, partial(_lost, corpus.cache.path))  # so that it is not sent
    segments = [piece.arrays for piece in pieces if isinstance(piece.arrays, Stored)]
    tasks = [
        Stored(folder, f"{work}/{Path(each.name).name}", key, partial(_match, shared, each))
        for each in segments
    ]
    for stored in ensure_all(tasks, crew):
        yield partial(_read_matches, stored)
    folder.cache.value("matcher", None, lambda: None)


def _match(glossary: Stored, segment: Stored) -> Arrays:
    def matcher() -> Any:
        known = glossary_from(glossary())
        return maker(known.is_paper).matcher(known)

    return packed(glossary.folder.cache.value("matcher", (glossary.name, glossary.key), matcher)(segment()))


def _read_matches(stored: Stored) -> Matches:
    return unpacked(Matches, stored())


def _lost(cache: Path) -> Arrays:
    raise ProjectError(f"{cache}: it was changed while the index was being made. Try again.")


def _in_file(drafts: Path, name: str, length: int, kind: Any) -> Array:
    """In memory if the disk lacks the room: a write to a mapped file would then end the process."""
    path = drafts / f"{name}.npy"
    with suppress(OSError):
        array = np.lib.format.open_memmap(path, "w+", kind, (length,))
        if hasattr(os, "posix_fallocate"):
            with path.open("r+b") as file:
                os.posix_fallocate(file.fileno(), 0, path.stat().st_size)
        offer([array])
        return np.asarray(array)
    path.unlink(missing_ok=True)
    return np.zeros(length, kind)
