"""The index of a project's records as they are now. Reading a stored one needs only NumPy."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.errors import ProjectError
from engine.index.index import Index
from engine.index.notation import is_paper
from engine.index.version import VERSION, index_key
from engine.jobs import Job, usable_cores
from engine.parallel import Crew
from engine.store.folder import Folder
from engine.store.resident import offer
from engine.store.scratch import scratch


class _KeptIndex(NamedTuple):
    found: Index
    is_merged: bool


def index_of(corpus: Corpus, job: Job | None = None, paper: bool = False) -> Index:
    """Of concepts, or of the paper's terms. Bringing it up to date costs in proportion to the change."""
    return _held(corpus, job or Job(), paper, usable_cores(), None, may_patch=True).found


def merged_index(corpus: Corpus, job: Job, paper: bool, threads: int, crew: Crew | None = None) -> Index:
    """The very index that a fresh project of these records would have, as a build needs."""
    while not (held := _held(corpus, job, paper, threads, crew, may_patch=False)).is_merged:
        corpus.cache.value(_name(paper), None, lambda: None)
    return held.found


def stored_index(corpus: Corpus, paper: bool) -> Callable[[], Index] | None:
    """What maps the merged index of these records in any process, if it is in the cache."""
    arrays = corpus.cache.load(_name(paper), str(VERSION))
    if arrays is None or not _stored(corpus, Job(), paper, 1, may_patch=False):
        return None
    return partial(_mapped, corpus.folder, paper, arrays["revision"].tobytes())


def index_for(corpus: Corpus, terms: Iterable[str], job: Job | None = None) -> Index:
    """The one that has these terms of a theme."""
    return index_of(corpus, job, is_paper(terms))


def scores(corpus: Corpus, terms: Iterable[tuple], numbers: Numbers | None = None) -> Array:
    """Equation 3.13 under a theme's `Term`s: of these live records, or of every record by its number."""
    weights = {term[0]: term[2] for term in terms}
    index = index_for(corpus, weights)
    found = index.find_all(weights)
    by_position = index.sums_over(found[found >= 0], np.array([*weights.values()])[found >= 0])
    if numbers is not None:
        return by_position[index.positions(numbers)]
    sums = np.zeros(corpus.capacity)
    sums[index.numbers[index.live]] = by_position[index.live]
    return sums


def terms_of(corpus: Corpus, number: int, paper: bool = False) -> list[str]:
    index = index_of(corpus, paper=paper)
    return [text for at in index.positions(np.array([number])) for text in index.texts(index.terms_of(at))]


def records_with(corpus: Corpus, term: str) -> Numbers:
    index = index_for(corpus, [term])
    found = index.find(term)
    return np.sort(index.numbers[index.documents_with(found)]) if found >= 0 else np.zeros(0, np.int32)


def _name(paper: bool) -> str:
    return "index-paper" if paper else "index"


def _mapped(folder: Folder, paper: bool, revision: bytes) -> Index:
    arrays = folder.cache.load(_name(paper), str(VERSION))
    if arrays is None or arrays["revision"].tobytes() != revision:
        raise ProjectError(f"{folder.path}: its index was changed during the build. Try again.")
    offer(arrays.values())
    return Index.from_arrays(arrays).trimmed()


def _held(
    corpus: Corpus, job: Job, paper: bool, threads: int, crew: Crew | None, may_patch: bool
) -> _KeptIndex:
    def make() -> _KeptIndex:
        stored = _stored(corpus, job, paper, threads, may_patch)
        return stored or _KeptIndex(_merged(corpus, job, paper, threads, crew).trimmed(), True)

    return corpus.cache.value(_name(paper), index_key(corpus), make)


def _stored(corpus: Corpus, job: Job, paper: bool, threads: int, may_patch: bool) -> _KeptIndex | None:
    """The index that was last merged, if it is of these records or can be patched to be."""
    arrays = corpus.cache.load(_name(paper), str(VERSION))
    if arrays is None or not corpus.descends_from(arrays["revision"].tobytes().decode()):
        return None
    base, shown = Index.from_arrays(arrays), np.append(np.where(corpus.live, corpus.texts, -1), -1)
    stays = shown.take(base.numbers, mode="clip") == arrays["texts"]
    is_new = corpus.live.copy()
    is_new[base.numbers[stays]] = False
    gone, came = np.flatnonzero(~stays), np.flatnonzero(is_new)
    if not len(gone) and not len(came):
        offer(arrays.values())
        return _KeptIndex(base.trimmed(), True)
    if not may_patch:
        return None
    from engine.index.updating import patch

    index = patch(corpus, base, gone, came, job, threads)
    return None if index is None else _KeptIndex(index.trimmed(), False)


def _merged(corpus: Corpus, job: Job, paper: bool, threads: int, crew: Crew | None) -> Index:
    from engine.index.updating import merged

    cache, drafts = corpus.cache, None
    with ExitStack() as stack:
        with suppress(OSError):  # a read-only project has its index in memory
            cache.path.mkdir(exist_ok=True)
            drafts = stack.enter_context(scratch(cache.path))
        index = merged(corpus, paper, job, threads, crew, drafts)
        origin = {
            "texts": corpus.texts[index.numbers],
            "revision": np.frombuffer(corpus.revision.encode(), np.uint8),
        }
        cache.save(_name(paper), str(VERSION), index.arrays() | origin, drafts)
    return index
