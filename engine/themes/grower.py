"""The one growth routine, as Python sees it. Builds, seeding, steering and cluster workers all call it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Array, offsets
from engine.index.compiled import in_parts
from engine.index.index import Index
from engine.index.relation import relation_of
from engine.index.scoring import scores_above
from engine.index.sets import Sets
from engine.index.stream import MOST_WORDS
from engine.settings import MOST_TERMS, Settings
from engine.themes import em
from engine.themes.lexicon import barred_terms
from engine.themes.pool import Pool
from engine.themes.workspace import ROUND, Rules, Workspace, new_workspace

_NONE = np.zeros(0, np.uint32)
_idle_workspaces: WeakKeyDictionary[Index, list[Workspace]] = WeakKeyDictionary()


class Steering(NamedTuple):
    """Terms and documents by their place in the index."""

    pinned: Array = _NONE
    banned: Array = _NONE
    locked_in: Array = _NONE
    locked_out: Array = _NONE
    allowed: Array | None = None  # if given, no other term is chosen on its merits


class Runs(NamedTuple):
    outcomes: Array  # of each run: see `em`
    pool: Pool  # a row for each run. It has no terms if the run failed, or the memo knew its outcome

    @classmethod
    def joined(cls, parts: Sequence["Runs"]) -> "Runs":
        if len(parts) == 1:
            return parts[0]
        outcomes = np.concatenate([np.zeros(0, np.int64), *(part.outcomes for part in parts)])
        return cls(outcomes, Pool.joined([part.pool for part in parts]))

    def take(self, rows: Array) -> "Runs":
        return Runs(self.outcomes[rows], self.pool.take(rows))

    def unique(self) -> "Runs":
        """Each theme once, in an order that depends on the themes alone."""
        rows = np.flatnonzero(self.pool.lengths)
        return self.take(rows[np.unique(self.outcomes[rows], return_index=True)[1]])


class Grower:
    def __init__(
        self, index: Index, settings: Settings, steering: Steering | None = None, threads: int = 1
    ) -> None:
        self.index, self.settings, self.threads = index, settings, threads
        self.relation = relation_of(index)
        self.rounds = 0
        steering = steering or Steering()
        barred = barred_terms(index, settings)
        if steering.allowed is not None:
            barred = np.ones(len(index.keys), bool)
            barred[steering.allowed] = False
        self.has_prior = has_prior = np.zeros(len(index), bool)
        barred[steering.pinned] = barred[steering.banned] = True
        has_prior[steering.locked_in] = has_prior[steering.locked_out] = True
        pinned, locked_in = (
            np.array(sorted(set(part)), np.uint32) for part in (steering.pinned, steering.locked_in)
        )
        words = np.zeros((0, MOST_WORDS), np.int32) if index.is_paper else index.words
        self._rules = Rules(0, float(settings.least_share), barred, pinned, has_prior, locked_in, words)

    def allowed(self) -> Array:
        return np.flatnonzero(~self._rules.barred)

    def rules(self, stringency: int) -> Rules:
        return self._rules._replace(stringency=int(stringency))

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        """Workspaces are reused, since on a large index making one takes longer than growing a theme."""
        idle = _idle_workspaces.setdefault(self.index, [])
        try:
            work = idle.pop()
        except IndexError:
            work = new_workspace(self.relation, MOST_TERMS)
        before = work.state[ROUND]
        yield work
        self.rounds += int(work.state[ROUND] - before)
        idle.append(work)

    def grow(
        self, sets: Sets, size: int, stringency: int, memo: Array | None = None, pinned: Array | None = None
    ) -> Runs:
        """Run the EM from each set of documents. A memo must only ever see one steering.

        `pinned` has a row of terms for each set, and needs an index of concepts.
        """
        memo = em.new_memo(0) if memo is None else memo
        pins = np.zeros((len(sets), 0), np.uint32) if pinned is None else pinned.astype(np.uint32, order="C")

        def grow_some(rows: range) -> Runs:
            found, rules = em.Endings.empty(len(rows), size), self.rules(stringency)
            if pins.shape[1]:
                rules = rules._replace(pinned=np.zeros(pins.shape[1], np.uint32))
            starts = em.Starts(
                sets.starts[rows.start : rows.stop + 1], sets.docs, pins[rows.start : rows.stop]
            )
            with self.workspace() as work:
                em.grow_each(self.relation, rules, work, starts, memo, found)
            pool = self.pool_of(found, stringency)
            return Runs(found.outcomes, pool.by_alpha() if pins.shape[1] else pool)

        return Runs.joined(in_parts(grow_some, len(sets), self.threads))

    def describe(self, sets: Sets, size: int, pinned: Array | None = None) -> Pool:
        """One M step for each set."""
        return self.grow(sets, size, 0, pinned=pinned).pool

    def cores(self, pool: Pool) -> Sets:
        """Equation 4.1 without priors: the documents above each theme's cutoff, in no order."""
        return scores_above(self.index, pool.queries, pool.cutoffs, self.threads)

    def pool_of(self, found: em.Endings, stringency: int) -> Pool:
        held = np.arange(found.terms.shape[1]) < found.term_counts[:, None]
        per_theme = (found.sizes, np.full(len(found.sizes), stringency), offsets(found.term_counts))
        pool = Pool.of(self.index, *per_theme, found.terms[held], found.inside[held])
        return pool.by_alpha() if len(self._rules.pinned) else pool
