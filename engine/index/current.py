"""The index of a project's records, and what needs only that and NumPy."""

from collections.abc import Iterable

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.index.index import VERSION, Index
from engine.jobs import Job
from engine.store.cache import Arrays


def index_key(corpus: Corpus) -> str:
    """It changes whenever the index does."""
    return f"{VERSION} {corpus.revision}"


def index_of(corpus: Corpus, job: Job | None = None) -> Index:
    """Made first if need be."""

    def make() -> Arrays:
        from engine.index.builder import build_index

        return build_index(corpus.batches(), job, len(corpus), paper=True).arrays()

    key = index_key(corpus)
    return corpus.cache.value(
        "index", key, lambda: Index.from_arrays(corpus.cache.arrays("index", key, make))
    )


def scores(corpus: Corpus, terms: Iterable[tuple]) -> Array:
    """Equation 3.13 for every record, by its number, under a theme's `Term`s."""
    index, weights = index_of(corpus), {term[0]: term[2] for term in terms}
    found = index.find_all(weights)
    sums = np.zeros(corpus.capacity)
    sums[index.numbers] = index.sums_over(found[found >= 0], np.array([*weights.values()])[found >= 0])
    return sums


def terms_of(corpus: Corpus, number: int) -> list[str]:
    index = index_of(corpus)
    return [text for at in index.positions(np.array([number])) for text in index.texts(index.terms_of(at))]


def records_with(corpus: Corpus, term: str) -> Numbers:
    index = index_of(corpus)
    found = index.find(term)
    return np.sort(index.numbers[index.documents_with(found)]) if found >= 0 else np.zeros(0, np.int32)
