"""Find the themes of a collection, in waves. After any wave the themes so far can be used."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.scoring import closeness_above
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch
from engine.parallel import in_threads
from engine.settings import MOST_THEMES, Settings
from engine.themes import dice, em, membership, selection
from engine.themes.focusing import focus
from engine.themes.grower import Grower, Runs
from engine.themes.pool import Pool
from engine.themes.seeding import Workers

_SEEDS_IN_A_WAVE = 10_000  # when the whole collection is searched
_FEWEST_SEEDS = 3000
_DONE = 3  # turns
_EXPLAINED = 0.15  # a document this close to a theme is left out of later samples
_WORTH_ANOTHER_WAVE = 1.03  # times as many themes as before


class Discovery:
    """A wave either seeds from the next documents, or searches a sample of those not yet explained.

    Samples have a fixed size, so that no step compares every document with every other.
    """

    def __init__(
        self, index: Index, settings: Settings, workers: Workers, threads: int, watch: Stopwatch
    ) -> None:
        self._index, self._settings, self._workers, self._watch = index, settings, workers, watch
        self._grower = Grower(index, settings, threads=threads)
        self._kept = Runs.joined([])
        self._turns = np.zeros(len(index), np.uint8)  # how many waves have searched each document
        self._seeded = np.zeros(0, np.int64)  # the outcome of every run
        self._focusing_memo = em.new_memo(4 * len(index) if settings.focus_step else 0)

    @property
    def started(self) -> bool:
        return len(self._seeded) > 0

    def checkpoint(self) -> dict[str, Array]:
        progress = {"outcomes": self._kept.outcomes, "turns": self._turns, "seeded": self._seeded}
        return self._kept.pool.arrays() | progress

    def resume(self, checkpoint: Mapping[str, Array]) -> None:
        pool = Pool(*(checkpoint[field.name] for field in fields(Pool)))
        self._kept = Runs(checkpoint["outcomes"], pool)
        self._turns, self._seeded = checkpoint["turns"], checkpoint["seeded"]

    def waves(self, job: Job) -> Iterator[None]:
        """Yields between waves. A wave that is cancelled changes nothing."""
        while (self._turns < _DONE).any():
            if self.started:
                yield
            self._wave(job)

    def themes(self) -> tuple[Pool, Sets]:
        """Those so far, most important first."""
        settings, pool = self._settings, self._kept.pool
        if settings.merge_dice:
            with self._watch("merging"):
                pool = pool.take(
                    dice.largest_of_each_class(pool, settings.merge_dice)[: settings.themes or None]
                )
        with self._watch("members"):
            return pool, membership.members_of(self._grower, pool)

    def counts(self) -> dict[str, int]:
        formed = self._seeded[self._seeded > em.UNSETTLED]
        counts = {"seeds": len(self._seeded), "formed": len(formed), "unique": len(np.unique(formed))}
        return counts | ({"focused": len(self._kept.pool)} if self._settings.focus_step else {})

    def _wave(self, job: Job) -> None:
        settings, is_sampled = self._settings, 0 < self._settings.sample < len(self._index)
        taken, runs, found = self._search_a_sample(job) if is_sampled else self._search_all(job)
        if settings.focus_step:
            with self._watch("focusing"):
                found = self._focused(found, job)
        kept, turns = Runs.joined([self._kept, found]).unique(), self._turns.copy()
        turns[taken] = turns[taken] + 1 if is_sampled and not settings.merge_dice else _DONE
        if not settings.merge_dice:
            job.report("Choosing themes")
            with self._watch("selection"):
                kept = kept.take(self._select(self._index, kept.pool, len(self._index)))
                if is_sampled and len(kept.pool) > _WORTH_ANOTHER_WAVE * len(self._kept.pool):
                    directions, threads = kept.pool.directions(self._index), self._grower.threads
                    turns[closeness_above(self._index, directions, _EXPLAINED, threads).docs] = _DONE
                else:
                    turns[:] = _DONE
        self._kept, self._turns = kept, turns
        self._seeded = np.concatenate([self._seeded, runs.outcomes])

    def _search_all(self, job: Job) -> tuple[Array, Runs, Runs]:
        """The documents that have had their turn, their runs, and the themes that are new."""
        wanted = self._seed_count(len(self._index))
        seeds = np.flatnonzero(self._turns[:wanted] < _DONE)
        seeds = seeds[:_SEEDS_IN_A_WAVE] if self._settings.merge_dice else seeds
        with self._watch("seeds"):
            runs = self._seed(self._index, seeds, job)
            found = runs.unique()
        taken = np.append(seeds, np.arange(wanted, len(self._index)))
        return taken, runs, found.take(np.flatnonzero(~np.isin(found.outcomes, self._seeded)))

    def _search_a_sample(self, job: Job) -> tuple[Array, Runs, Runs]:
        with self._watch("sampling"):
            # Positions follow a hash of the content, so the first ones are a random sample.
            waiting = np.flatnonzero(self._turns < _DONE)
            taken = waiting[np.argsort(self._turns[waiting], kind="stable")[: self._settings.sample]]
            sample = self._index.subset(taken)
        with self._watch("seeds"):
            runs = self._seed(sample, np.arange(self._seed_count(len(sample))), job)
        with self._watch("sampling"):
            return taken, runs, self._lifted(sample, runs.unique(), len(waiting), job)

    def _seed_count(self, documents: int) -> int:
        share = self._settings.seed_share
        return min(documents, max(round(documents * share), round(_FEWEST_SEEDS * min(3 * share, 1)), 1))

    def _seed(self, searched: Index, seeds: Array, job: Job) -> Runs:
        each = len(self._settings.stringencies)
        done = len(self._seeded) if searched is self._index else 0
        total = each * self._seed_count(len(searched))
        detail = f"{len(self._kept.pool):,} so far" if self.started else ""
        parts = []
        job.report("Finding themes", done, total, detail)
        for part in self._workers.run(searched, seeds, self._settings):
            parts.append(part)
            done += len(part.outcomes)
            job.report("Finding themes", done, total, detail)
        return Runs.joined(parts)

    def _select(self, index: Index, pool: Pool, stands_for: int) -> Array:
        """`index` is the collection, or a sample of `stands_for` of its documents."""
        wanted = self._settings.themes
        least = 0 if wanted else selection.least_gain(len(self._index)) * (len(index) / stands_for) ** 0.8
        return selection.select(index, pool, least, wanted or MOST_THEMES, self._grower.threads)

    def _lifted(self, sample: Index, found: Runs, stands_for: int, job: Job) -> Runs:
        """The themes of a sample that are worth it, grown again in the whole collection."""
        pool = found.pool
        if not self._settings.merge_dice:
            pool = pool.take(self._select(sample, pool, stands_for))
        cores = Grower(sample, self._settings, threads=self._grower.threads).cores(pool)
        cores = Sets(cores.starts, self._index.positions(sample.numbers[cores.docs]), cores.scores)
        grower, size = Grower(self._index, self._settings), self._settings.terms
        return self._each(
            pool, cores, lambda sets, each: grower.grow(sets, size, each), "Growing themes", job
        )

    def _focused(self, found: Runs, job: Job) -> Runs:
        def focus_some(sets: Sets, stringency: int) -> Runs:
            return focus(self._grower, sets, stringency, self._focusing_memo)

        return self._each(found.pool, self._grower.cores(found.pool), focus_some, "Focusing", job)

    def _each(self, pool: Pool, cores: Sets, work: Callable[[Sets, int], Runs], stage: str, job: Job) -> Runs:
        """Do some work on each theme's documents, at its own stringency."""
        batches = [
            (batch, stringency)
            for stringency in set(self._settings.stringencies)
            for rows in [np.flatnonzero(pool.stringencies == stringency)]
            for batch in np.array_split(rows, len(rows) // 32 + 1)
        ]
        parts: list[Runs] = []
        for part in in_threads(lambda b: work(cores.take(b[0]), b[1]), batches, self._grower.threads):
            parts.append(part)
            job.report(stage, len(parts), len(batches))
        return Runs.joined(parts)
