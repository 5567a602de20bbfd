"""Whatever is worked out from each record alone, kept in immutable segments as Lucene keeps its postings.

A segment holds some texts, and texts never change. So a change to the records only ever adds segments, and a
record that is removed or joined is just not among the rows that are read.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.corpus.texts import read_texts, usual_length
from engine.jobs import Job, usable_cores
from engine.parallel import Crew, can_fork, in_processes, in_threads
from engine.records import Record
from engine.store.cache import Arrays
from engine.store.folder import Folder

MOST_TEXTS, _MOST_CHARACTERS = 16_000, 30_000_000  # in a segment
_SMALL = 1000  # texts. Fewer of a usual length are not worth a segment of their own
_MOST_SMALL = 8  # segments, before they are made again as one
_WORTH_FORKING, WORTH_PROCESSES = 20_000, 60_000  # texts
_MOST_FORKED = 2_000_000  # texts. Batch systems count each copy of this process at its full size
_CONTENTS = ".texts"  # ends the name of the list of a segment's texts, which is stored last


class SegmentKind(NamedTuple):
    name: str  # of a folder in the cache
    version: str  # segments of another version are made again
    make: Callable[[Sequence[Record]], Arrays]  # other processes must be able to import it
    stage: str = "Indexing"


@dataclass(frozen=True)
class Stored:
    """Arrays in the cache, and how to make them. Any process that sees the project's folder can do either."""

    folder: Folder
    name: str
    key: str
    make: Callable[[], Arrays]
    held: Arrays | None = None  # where the cache cannot be written

    def __call__(self) -> Arrays:
        return self.held or self.folder.cache.load(self.name, self.key) or self._made()

    def ensure(self) -> Arrays | None:
        """Have the arrays in the cache, or else return them."""
        if self.folder.cache.load(self.name, self.key):
            return None
        arrays = self._made()
        return None if self.folder.cache.load(self.name, self.key) else arrays

    def _made(self) -> Arrays:
        arrays = self.make()
        self.folder.cache.save(self.name, self.key, arrays)
        return arrays


class Piece(NamedTuple):
    """What one segment has of some records."""

    arrays: Callable[[], Arrays]  # they are mapped at each call, since every mapping holds a file open
    rows: Array  # ascending. One comes twice if two records show its text
    numbers: Numbers  # the record of each


def pieces_of(
    corpus: Corpus,
    recipe: SegmentKind,
    job: Job | None = None,
    numbers: Numbers | None = None,
    threads: int | None = None,
    crew: Crew | None = None,
) -> list[Piece]:
    """The segments of these records, or of all. Those that are missing are made, side by side."""
    job, threads = job or Job(), threads or usable_cores()
    numbers = corpus.numbers if numbers is None else numbers
    numbers = numbers[np.argsort(corpus.texts[numbers], kind="stable")]
    wanted = corpus.texts[numbers]
    if not len(wanted):
        return []
    contents = _stored_contents(corpus, recipe, wanted[0], wanted[-1])
    segments = {name: _segment(corpus, recipe, name, texts) for name, texts in contents.items()}
    is_missing = np.ones(len(wanted), bool)
    for texts in contents.values():
        is_missing[_rows_of(texts, wanted)[1]] = False
    if is_missing.any():
        missing = wanted[is_missing]
        most = max(1, min(MOST_TEXTS, int(_MOST_CHARACTERS / (usual_length(corpus.folder, wanted) + 1))))
        small = [name for name, texts in contents.items() if len(texts) * MOST_TEXTS < _SMALL * most]
        outdone = small if len(small) >= _MOST_SMALL else []
        missing = np.unique(np.concatenate([missing, *map(contents.pop, outdone)]))
        for stored, texts in _make(corpus, recipe, missing, most, job, threads, crew):
            segments[stored.name], contents[stored.name] = stored, texts
        for name in outdone:
            _drop(corpus, name)

    pieces, is_open = [], np.ones(len(wanted), bool)
    for name, texts in contents.items():
        rows, places = _rows_of(texts, wanted)
        rows, places = rows[is_open[places]], places[is_open[places]]
        is_open[places] = False
        if len(rows):
            pieces.append(Piece(segments[name], rows, numbers[places]))
    return pieces


def ensure_all(stored: Sequence[Stored], crew: Crew) -> Iterator[Stored]:
    for each, arrays in zip(stored, crew(Stored.ensure, stored), strict=True):
        yield replace(each, held=arrays)


def _stored_contents(corpus: Corpus, recipe: SegmentKind, first: int, last: int) -> dict[str, Array]:
    """The texts of each segment that may have some from `first` to `last`, by its name."""
    contents = {}
    for path in sorted((corpus.cache.path / recipe.name).glob(f"*-*-*-*{_CONTENTS}")):
        name, (low, high, _, revision) = f"{recipe.name}/{path.stem}", path.stem.split("-", 3)
        if high < f"{first:012}" or low > f"{last:012}":
            continue
        listed = corpus.cache.load(name + _CONTENTS, recipe.version)
        if listed and corpus.descends_from(revision):
            contents[name] = listed["texts"].copy()
        else:
            _drop(corpus, name)
    return contents


def _rows_of(texts: Array, wanted: Array) -> tuple[Array, Array]:
    """The rows of a segment that are wanted, and their places among the wanted texts. Both ascend."""
    first, last = np.searchsorted(wanted, [texts[0], texts[-1] + 1])
    if np.array_equal(texts, wanted[first:last]):
        return np.arange(len(texts)), np.arange(first, last)
    rows = np.searchsorted(texts, wanted[first:last])
    found = np.flatnonzero(texts[rows] == wanted[first:last])
    return rows[found], first + found


def _make(
    corpus: Corpus, recipe: SegmentKind, missing: Array, most: int, job: Job, threads: int, crew: Crew | None
) -> Iterator[tuple[Stored, Array]]:
    """Each is stored as soon as it is made, so work that is killed goes on from there."""
    needed = -(-len(missing) // most)
    evenly = needed + -needed % threads  # so that no thread is left waiting for the last
    shares = np.array_split(missing, max(needed, min(evenly, len(missing) // _SMALL)))
    names = [
        f"{recipe.name}/{texts[0]:012}-{texts[-1]:012}-{zlib.crc32(texts.data):08x}-{corpus.revision}"
        for texts in shares
    ]
    if crew is None:
        is_large = threads > 1 and len(missing) >= (_WORTH_FORKING if can_fork() else WORTH_PROCESSES)
        processes = partial(in_processes, may_fork=len(missing) <= _MOST_FORKED)
        crew = partial(processes if is_large else in_threads, count=threads)
    segments = [_segment(corpus, recipe, name, texts) for name, texts in zip(names, shares, strict=True)]
    done = 0
    job.report(recipe.stage, done, len(missing))
    for stored, texts in zip(ensure_all(segments, crew), shares, strict=True):
        if not stored.held:
            corpus.cache.save(stored.name + _CONTENTS, recipe.version, {"texts": texts})
        done += len(texts)
        job.report(recipe.stage, done, len(missing))
        yield stored, texts


def _segment(corpus: Corpus, recipe: SegmentKind, name: str, texts: Array) -> Stored:
    return Stored(corpus.folder, name, recipe.version, partial(_work_out, recipe.make, corpus.folder, texts))


def _work_out(make: Callable[[Sequence[Record]], Arrays], folder: Folder, texts: Array) -> Arrays:
    return make(read_texts(folder, texts))


def _drop(corpus: Corpus, name: str) -> None:
    corpus.cache.drop(name + _CONTENTS)
    corpus.cache.drop(name)
