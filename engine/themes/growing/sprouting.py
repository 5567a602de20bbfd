"""Run the EM on the documents that are on a seed's subject, and make a theme of the outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, best_first, gather_rows, row_of_each
from engine.index.glossary import places_in
from engine.index.index import Index
from engine.index.sets import Sets
from engine.jobs import Job
from engine.settings import Settings
from engine.themes import em
from engine.themes.grower import Grower, Runs, Steering
from engine.themes.growing.soft import soft_em
from engine.themes.lexicon import barred_terms
from engine.themes.model import Term, Theme

_LOCKED_FIRST = 1000.0  # more than any relatedness
_MOST_KEPT = 0.9  # of the documents that it starts from. A stringency that keeps so many will do
_REASONS = {
    em.COLLAPSED: "No theme forms: too few other records share enough of these terms.",
    em.EVERYTHING: "No theme forms: it would hold every record.",
    em.TOO_FEW_TERMS: "No theme forms: too few terms set these records apart from the rest.",
    em.UNSETTLED: "No theme forms: the records and the terms never settled.",
}


class Sprout(NamedTuple):
    """A grown theme in terms of the index."""

    terms: Array  # by alpha
    alphas: Array
    weights: Array
    cutoff: float
    stringency: int
    members: Array  # V, ascending
    probabilities: Array | None = None  # of every document, under the soft EM
    near: Array = np.zeros(0, np.int64)  # members that are not in V


class NoThemeError(Exception):
    """Says why."""


class Sprouter:
    def __init__(self, index: Index, settings: Settings, steering: Steering, soft: bool, job: Job) -> None:
        self.index, self.settings, self.steering = index, settings, steering
        self.barred = barred_terms(index, settings)
        self._soft, self._job, self._rounds, self._detail = soft, job, 0, ""

    def among(self, docs: Array, anchors: Array) -> Sprout:
        """The theme of these documents and the seeds. The prior of equation 3.13 keeps all others out.

        Left free, the EM would drift to the broadest subject nearby. Raises `NoThemeError`.
        """
        start = np.setdiff1d(np.union1d(docs, self.steering.locked_in), self.steering.locked_out).astype(
            np.int64
        )
        outside = np.ones(len(self.index), bool)
        outside[start] = False
        pinned = np.union1d(self.steering.pinned, anchors).astype(np.int64)
        # In a small theme, any rare word of a single member would outweigh what they have in common.
        held, counts = self.index.count(start)
        shared = held[(counts > 1) & ~self.barred[held]]
        steering = self.steering._replace(pinned=pinned, locked_out=np.flatnonzero(outside), allowed=shared)
        size = max(self.settings.terms, len(pinned))
        # A small theme inside a large subject holds only a small share of that subject's documents.
        grower, sprouts = Grower(self.index, replace(self.settings, least_share=0), steering), list[Sprout]()
        for stringency in self._hopeful(grower, start, size):
            runs = grower.grow(Sets.of([start]), size, stringency)
            sprouts += self.sprouts(grower, runs)
            if sprouts and len(sprouts[-1].members) >= _MOST_KEPT * len(start):
                break
        if not sprouts:
            raise failure(runs)
        best = max(sprouts, key=lambda sprout: len(sprout.members))
        return self.finished(
            best, steering._replace(allowed=np.setdiff1d(best.terms, pinned)), keep_size=True
        )

    def _hopeful(self, grower: Grower, docs: Array, size: int) -> Sequence[int]:
        """The stringencies, without those at which the very first E step would lose too many documents."""
        pool, listed = grower.describe(Sets.of([docs]), size), self.settings.grow_stringencies
        if not pool.lengths[0]:
            return listed[-1:]
        scores = _tally(self.index, docs, pool.terms, pool.weights)[0] / pool.weights.mean()
        return [each for each in listed if (scores > each).mean() >= _MOST_KEPT] or listed[-1:]

    def sprouts(self, grower: Grower, runs: Runs) -> Iterator[Sprout]:
        """The theme of one run, if it is more than its seeds, or its seeds are a theme by themselves."""
        pool, seeds = runs.pool, self.steering.locked_in
        self._rounds, grower.rounds = self._rounds + grower.rounds, 0
        core = grower.cores(pool).docs
        others = core[~grower.has_prior[core]]
        self._report(pool.lengths[0], len(others) + len(seeds))
        if pool.lengths[0] and (len(others) or np.isin(seeds, core).sum() > 2):
            table = pool.terms, pool.alphas, pool.weights, float(pool.cutoffs[0]), int(pool.stringencies[0])
            yield Sprout(*table, np.union1d(others, seeds).astype(np.int64))

    def finished(self, sprout: Sprout, steering: Steering, *, keep_size: bool) -> Sprout:
        """Under the soft EM, if that was asked for. At the paper's even odds its themes swell."""
        if not self._soft:
            return sprout

        def on_round(terms: int, documents: int) -> None:
            self._rounds += 1
            self._report(terms, documents)

        soft = soft_em(self.index, sprout.members, len(sprout.terms), steering, keep_size, on_round)
        if soft is None or (soft.probabilities > 0.5).sum() < 2:
            raise NoThemeError("No theme forms under the soft EM, though one does under the binary EM.")
        return Sprout(
            *soft[:4], sprout.stringency, np.flatnonzero(soft.probabilities > 0.5), soft.probabilities
        )

    def theme(self, sprout: Sprout, related: Array, recipe: dict[str, Any]) -> Theme:
        """As yet with no name. The locked members come first, and then the most closely related."""
        index, locked = self.index, self.steering.locked_in
        order = related[sprout.members] + _LOCKED_FIRST * np.isin(sprout.members, locked)
        docs = np.append(sprout.members[best_first(order)], sprout.near[best_first(related[sprout.near])])
        scores, shares = _tally(index, docs, sprout.terms, sprout.weights)
        figures = sprout.alphas.tolist(), sprout.weights.tolist(), shares.tolist()
        return Theme(
            id="",
            kind="grown",
            name="",
            terms=tuple(map(Term, index.texts(sprout.terms), *figures)),
            members=index.numbers[docs],
            scores=scores,
            core=len(sprout.members),
            cutoff=sprout.cutoff,
            locked=np.sort(index.numbers[locked]),
            probabilities=None if sprout.probabilities is None else sprout.probabilities[docs],
            recipe=recipe | {"stringency": sprout.stringency},
        )

    def report(self) -> None:
        """Each report is a chance to cancel, and for a screen to answer a key first."""
        self._job.report("Growing", detail=self._detail)

    def _report(self, terms: int, documents: int) -> None:
        self._detail = f"round {self._rounds}, {terms} terms, {documents:,} documents"
        self.report()


def failure(runs: Runs) -> NoThemeError:
    return NoThemeError(_REASONS.get(int(runs.outcomes[-1]), _REASONS[em.COLLAPSED]))


def _tally(index: Index, docs: Array, terms: Array, weights: Array) -> tuple[Array, Array]:
    """Each document's score, and each term's share of them. No other document is read."""
    starts, held = gather_rows(index.doc_starts, index.doc_terms, docs)
    places = places_in(terms, held, np.argsort(terms))
    rows, places = row_of_each(starts)[places >= 0], places[places >= 0]
    return np.bincount(rows, weights[places], len(docs)), np.bincount(places, minlength=len(terms)) / len(
        docs
    )
