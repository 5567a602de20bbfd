"""The project's index, and what needs only the index and NumPy."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array, Numbers, best_first
from engine.index.index import VERSION, Index
from engine.jobs import Job
from engine.settings import SUMMARY_TERMS
from engine.store.cache import cached
from engine.themes.model import Term, Theme, terms_of
from engine.themes.names import Namer
from engine.themes.statistics import best_terms

if TYPE_CHECKING:
    from engine.project import Project


class Indexing:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._lock = threading.Lock()
        self._held: tuple[str, Index] | None = None

    @property
    def key(self) -> str:
        """Changes whenever the index does."""
        return f"{VERSION} {self._project.records.revision}"

    def index(self, job: Job | None = None) -> Index:
        """Of the records as they are now, made first if need be."""
        records = self._project.records

        def make() -> dict[str, Array]:
            from engine.index.builder import build_index

            return build_index(records.batches(), job, len(records), paper=True).arrays()

        with self._lock:
            key = self.key
            if self._held is None or self._held[0] != key:
                self._held = None  # a large index should not be in memory twice
                self._held = key, Index.from_arrays(cached(self._project.folder, "index", key, make))
            return self._held[1]

    def describe(self, numbers: Numbers, name: str | None = None) -> Theme:
        """Any set of records as a theme: one M step, and a name unless one is given."""
        index = self.index()
        positions = np.unique(index.positions(numbers))
        held, counts = index.count(positions if 1 < len(positions) < len(index) else positions[:0])
        held, counts = held[~index.boilerplate[held]], counts[~index.boilerplate[held]]
        places, alphas, weights = best_terms(
            counts, index.frequency[held], len(positions), len(index), SUMMARY_TERMS
        )
        terms = terms_of(index, held[places], alphas, weights)
        scores = index.sums_over(held[places], weights, positions)
        order = best_first(scores)
        members = index.numbers[positions[order]]
        if name is None:
            shares = counts[places] / max(len(positions), 1)
            salience = index.salience(held[places], shares)
            name = Namer(self._project.records.batches).name(terms, salience, shares, members, broad=True)
        return Theme("", "selection", name, terms, members, scores[order], len(members))

    def scores(self, terms: Sequence[Term]) -> Array:
        """Equation 3.13 for every record, by its number."""
        index = self.index()
        found = index.find_all(term.term for term in terms)
        weights = np.array([term.weight for term in terms])
        scores = np.zeros(self._project.records.capacity)
        scores[index.numbers] = index.sums_over(found[found >= 0], weights[found >= 0])
        return scores

    def terms_of(self, number: int) -> list[str]:
        index = self.index()
        return [
            text for at in index.positions(np.array([number])) for text in index.texts(index.terms_of(at))
        ]

    def records_with(self, term: str) -> Numbers:
        index = self.index()
        found = index.find(term)
        return np.sort(index.numbers[index.documents_with(found)]) if found >= 0 else np.zeros(0, np.int32)
