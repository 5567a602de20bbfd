"""The learning queue: records in the order of their likeness to the includes so far.

The model is kernel ridge regression with weighted classes. The kernel is the similarity, its square, which
rewards agreement in several views at once, and the likeness of topics. Likeness to the nearest include is
added to the score, since the last includes of a review often resemble just one other.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg
from threadpoolctl import ThreadpoolController

from engine.arrays import Array, Numbers, best_first
from engine.index.index import Index
from engine.jobs import Job
from engine.records import Record
from engine.review.features import topics, vectors
from engine.review.rough import rough_order

# These and the views' shares were chosen on ten finished reviews: docs/performance.md says how.
_SQUARE, _TOPICS, _INTERCEPT = 5.5, 0.33, 30  # the kernel's parts, beside a similarity of weight 1
_RIDGE, _INCLUDES_WEIGHT = 0.8, 0.5  # all includes weigh this much, if all excludes weigh 1
_NEAREST_INCLUDE, _NEAREST_EXCLUDE = 0.34, 0.085  # in standard deviations, beside the model's 1
# These bound the time and memory of a training, whatever the size of the collection.
_CANDIDATES, _EXAMPLES, _BLOCK = 10_000, 2_000, 256
_STALE_AFTER, _STALE_SLACK = 0.25, 5  # the growth in decisions at which candidates are chosen again


class Queue:
    """It keeps the similarities that it has worked out, so it serves one thread at a time."""

    def __init__(
        self, pool: Numbers, read: Callable[[Numbers], Sequence[Record]], index: Callable[[], Index]
    ) -> None:
        """`index` is called only for a pool too large to be ordered whole."""
        self._pool, self._read, self._index = pool, read, index
        self._rows = self._rest = pool[:0]  # the records that have vectors, ascending; and the pool's others
        self._chosen_at = 0
        self._threads = ThreadpoolController()
        self._similarities: dict[int, Array] = {}  # of each example, to every row

    def order(self, decided: Numbers, included: Array, job: Job | None = None) -> Numbers:
        """The pool, likeliest first, given decided records and whether each was included, as one was."""
        examples, labels = _examples(decided, included)
        is_stale = abs(len(decided) - self._chosen_at) > _STALE_AFTER * self._chosen_at + _STALE_SLACK
        with self._threads.limit(limits=1, user_api="blas"):  # the other cores are the screen's
            if (len(self._rest) and is_stale) or not np.isin(examples, self._rows).all():
                self._choose_rows(decided, examples, labels, job)
            scores = self._scores(examples, labels)
        candidates = self._pool[np.isin(self._pool, self._rows)]
        ranked = candidates[best_first(scores[np.searchsorted(self._rows, candidates)])]
        return np.concatenate([ranked, self._rest])

    def _scores(self, examples: Numbers, labels: Array) -> Array:
        similarity = self._similarity(examples)
        scores = _NEAREST_INCLUDE * _standard(similarity[labels].max(axis=0))
        if not labels.all():
            scores -= _NEAREST_EXCLUDE * _standard(similarity[~labels].max(axis=0))
            scores += _standard(_ridge(similarity, self._topics, self._rows.searchsorted(examples), labels))
        return scores

    def _choose_rows(self, decided: Numbers, examples: Numbers, labels: Array, job: Job | None) -> None:
        candidates = self._pool
        if len(candidates) > _CANDIDATES:
            candidates = rough_order(self._index(), candidates, examples, labels)
            candidates = candidates[np.argsort(np.isin(candidates, decided), kind="stable")]
        rows = np.union1d(candidates[:_CANDIDATES], examples)
        self._vectors = vectors(self._read(rows), job)
        self._by_feature, self._topics = self._vectors.T.tocsr(), topics(self._vectors)
        self._rows, self._rest = rows, candidates[~np.isin(candidates, rows)]
        self._chosen_at, self._similarities = len(decided), {}

    def _similarity(self, examples: Numbers) -> Array:
        known, wanted = self._similarities, examples.tolist()
        fresh = [number for number in wanted if number not in known]
        for start in range(0, len(fresh), _BLOCK):
            block = fresh[start : start + _BLOCK]
            products = self._vectors[np.searchsorted(self._rows, block)] @ self._by_feature
            known.update(zip(block, map(np.copy, products.toarray()), strict=True))
        self._similarities = {number: known[number] for number in wanted}
        return np.stack(list(self._similarities.values()))


def scattered(numbers: Numbers) -> Numbers:
    """In an order that is fixed, but has nothing to do with a file's."""
    return numbers[np.argsort(numbers.astype(np.uint32) * np.uint32(2654435761))]  # Knuth's hash


def _examples(decided: Numbers, included: Array) -> tuple[Numbers, Array]:
    """Up to `_EXAMPLES`, with all of the rarer class if that is under half. The choice changes little."""
    includes, excludes = (scattered(decided[side]) for side in (included, ~included))
    includes = includes[: max(_EXAMPLES // 2, _EXAMPLES - len(excludes))]
    examples = np.concatenate([includes, excludes[: _EXAMPLES - len(includes)]])
    return examples, np.arange(len(examples)) < len(includes)


def _ridge(similarity: Array, places: Array, columns: Array, labels: Array) -> Array:
    """`similarity` is examples × rows, and is overwritten; `columns` say which row each example is."""
    for block in np.array_split(similarity, len(similarity) // _BLOCK + 1):
        block += _SQUARE * block**2
    own = places[columns]
    gram = similarity.take(columns, axis=1) + _TOPICS * own @ own.T + _INTERCEPT
    class_sizes = np.where(labels, labels.sum() / _INCLUDES_WEIGHT, (~labels).sum())
    gram[np.diag_indices_from(gram)] += _RIDGE * class_sizes / len(labels)
    factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
    weights = linalg.cho_solve(factor, np.where(labels, 1, -1).astype(np.float32))
    return weights @ similarity + _TOPICS * (places @ (weights @ own))


def _standard(scores: Array) -> Array:
    return (scores - scores.mean()) / (scores.std() + 1e-9)
