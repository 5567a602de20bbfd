"""The learning queue: records in the order of their likeness to the includes so far.

The model is kernel ridge regression with balanced classes. The kernel adds its square to the similarity,
which rewards agreement in several views at once. Likeness to the nearest include is added to the score, since
the last includes of a review often resemble just one other.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg
from threadpoolctl import ThreadpoolController

from engine.arrays import Array, Numbers, best_first
from engine.index.index import Index
from engine.review.features import Credits, vectors

_SQUARE, _INTERCEPT, _RIDGE, _NEAREST = 6, 10, 2, 0.25
# These bound the time and memory of a training, whatever the size of the collection.
_CANDIDATES, _EXAMPLES = 10_000, 2_000
_STALE_AFTER = 0.25  # the growth in decisions at which a large pool's candidates are chosen again
_BLOCK = 256


class Queue:
    def __init__(self, index: Index, pool: Numbers, credits: Callable[[Numbers], Sequence[Credits]]) -> None:
        self._index, self._pool, self._credits = index, pool, credits
        self._rows = self._rest = pool[:0]  # the records that have vectors, ascending; and the pool's others
        self._chosen_at = 0
        self._threads = ThreadpoolController()
        self._similarities: dict[int, Array] = {}  # of each example, to every row

    def order(self, decided: Numbers, included: Array) -> Numbers:
        """The pool, likeliest first, given decided records and whether each was included, as one was."""
        examples, labels = _examples(decided, included)
        outgrown = (
            len(self._rest) and abs(len(decided) - self._chosen_at) > _STALE_AFTER * self._chosen_at + 5
        )
        if outgrown or not np.isin(examples, self._rows).all():
            self._choose_rows(decided, examples, labels)
        similarity = self._similarity(examples)
        scores = _NEAREST * _standard(similarity[labels].max(axis=0))
        if not labels.all():
            with self._threads.limit(limits=1, user_api="blas"):  # the other cores are the screen's
                scores += _standard(_ridge(similarity, np.searchsorted(self._rows, examples), labels))
        candidates = self._pool[np.isin(self._pool, self._rows)]
        ranked = candidates[best_first(scores[np.searchsorted(self._rows, candidates)])]
        return np.concatenate([ranked, self._rest])

    def _choose_rows(self, decided: Numbers, examples: Numbers, labels: Array) -> None:
        index, candidates = self._index, self._pool
        if len(candidates) > _CANDIDATES:
            candidates = candidates[best_first(self._rough_scores(examples, labels))]
            candidates = candidates[np.argsort(np.isin(candidates, decided), kind="stable")]
        self._rows = np.union1d(candidates[:_CANDIDATES], examples)
        self._rest = candidates[~np.isin(candidates, self._rows)]
        self._vectors = vectors(index, index.positions(self._rows), self._credits(self._rows))
        self._by_feature = self._vectors.T.tocsr()
        self._chosen_at, self._similarities = len(decided), {}

    def _rough_scores(self, examples: Numbers, labels: Array) -> Array:
        """Rocchio's method, in one pass over the index."""
        index, weights = self._index, np.zeros(len(self._index.keys), np.float32)
        for numbers, sign in (examples[labels], 1), (examples[~labels], -0.5):
            terms, counts = index.count(index.positions(numbers))
            weights[terms] += sign * counts / max(len(numbers), 1) * index.idf[terms] ** 2
        return (index.row_sums(weights) / np.sqrt(np.diff(index.doc_starts) + 1))[index.positions(self._pool)]

    def _similarity(self, examples: Numbers) -> Array:
        known, wanted = self._similarities, examples.tolist()
        fresh = [number for number in wanted if number not in known]
        for start in range(0, len(fresh), _BLOCK):
            block = fresh[start : start + _BLOCK]
            products = self._vectors[np.searchsorted(self._rows, block)] @ self._by_feature
            known.update(zip(block, map(np.copy, products.toarray()), strict=True))
        self._similarities = {number: known[number] for number in wanted}
        return np.stack(list(self._similarities.values()))


def _examples(decided: Numbers, included: Array) -> tuple[Numbers, Array]:
    """Up to `_EXAMPLES`, with all of the rarer class if that is under half. The choice changes little."""
    includes, excludes = (_scattered(decided[side]) for side in (included, ~included))
    includes = includes[: max(_EXAMPLES // 2, _EXAMPLES - len(excludes))]
    examples = np.concatenate([includes, excludes[: _EXAMPLES - len(includes)]])
    return examples, np.arange(len(examples)) < len(includes)


def _scattered(numbers: Numbers) -> Numbers:
    return numbers[np.argsort(numbers.astype(np.uint32) * np.uint32(2654435761))]  # Knuth's hash


def _ridge(similarity: Array, columns: Array, labels: Array) -> Array:
    """`similarity` is examples × rows, and is overwritten; `columns` say which row each example is."""
    for block in np.array_split(similarity, len(similarity) // 32 + 1):
        block += _SQUARE * block**2
    gram = similarity.take(columns, axis=1) + _INTERCEPT
    class_sizes = np.where(labels, labels.sum(), (~labels).sum())
    gram[np.diag_indices_from(gram)] += _RIDGE * 2 * class_sizes / len(labels)
    factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, np.where(labels, 1, -1).astype(np.float32)) @ similarity


def _standard(scores: Array) -> Array:
    return (scores - scores.mean()) / (scores.std() + 1e-9)
