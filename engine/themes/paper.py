"""The pipeline of section 6: seeds, focusing and merging. After any wave the themes so far can be used."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch
from engine.parallel import in_threads
from engine.settings import Settings
from engine.themes import dice, em
from engine.themes.focusing import focus
from engine.themes.found import Found
from engine.themes.grower import Grower, Runs
from engine.themes.pool import Pool
from engine.themes.seeding import Workers, seed_count

_SEEDS_IN_A_WAVE = 10_000  # when the whole collection is searched
_WHY_NONE = "From every seed the EM ended with one record, with all, or with fewer terms than the stringency."


class PaperDiscovery:
    """A wave either seeds from the next documents, or searches the next sample of them.

    Samples have a fixed size, so that no step compares every document with every other.
    """

    def __init__(
        self, index: Index, settings: Settings, workers: Workers, threads: int, watch: Stopwatch
    ) -> None:
        self._index, self._settings, self._workers, self._watch = index, settings, workers, watch
        self._grower = Grower(index, settings, threads=threads)
        self._kept = Runs.joined([])
        self._searched = 0  # documents. They lie in the order of a hash, so any stretch is a random sample
        self._seeded = np.zeros(0, np.int64)  # the outcome of every run
        self._focusing_memo = em.new_memo(4 * len(index) if settings.focus_step else 0)

    @property
    def started(self) -> bool:
        return len(self._seeded) > 0

    def checkpoint(self) -> dict[str, Array]:
        progress = {
            "outcomes": self._kept.outcomes,
            "searched": np.array([self._searched]),
            "seeded": self._seeded,
        }
        return self._kept.pool.arrays() | progress

    def resume(self, checkpoint: Mapping[str, Array]) -> None:
        pool = Pool(*(checkpoint[field.name] for field in fields(Pool)))
        self._kept = Runs(checkpoint["outcomes"], pool)
        self._searched, self._seeded = int(checkpoint["searched"][0]), checkpoint["seeded"]

    def waves(self, job: Job) -> Iterator[None]:
        """Yields between waves. A wave that is cancelled changes nothing."""
        while self._searched < len(self._index):
            if self.started:
                yield
            self._wave(job)

    def themes(self) -> Found:
        """Those so far, largest first."""
        settings, pool = self._settings, self._kept.pool
        with self._watch("merging"):
            rows = dice.largest_of_each_class(pool, settings.merge_dice, self._grower.threads)
            pool = pool.take(rows[: settings.themes or None])
        with self._watch("members"):
            found = Found.unrelated(pool, self._grower.cores(pool))
        return replace(found, why_none=_WHY_NONE)

    def counts(self) -> dict[str, int]:
        formed = self._seeded[self._seeded > em.UNSETTLED]
        counts = {"seeds": len(self._seeded), "formed": len(formed), "unique": len(np.unique(formed))}
        return counts | ({"focused": len(self._kept.pool)} if self._settings.focus_step else {})

    def _wave(self, job: Job) -> None:
        is_sampled = 0 < self._settings.sample < len(self._index)
        searched, runs, found = self._search_a_sample(job) if is_sampled else self._search_all(job)
        if self._settings.focus_step:
            with self._watch("focusing"):
                found = self._focused(found, job)
        self._kept, self._searched = Runs.joined([self._kept, found]).unique(), searched
        self._seeded = np.concatenate([self._seeded, runs.outcomes])

    def _search_all(self, job: Job) -> tuple[int, Runs, Runs]:
        """How many documents have now had their turn, their runs, and the themes that are new."""
        wanted = seed_count(len(self._index), self._settings)
        last = min(self._searched + _SEEDS_IN_A_WAVE, wanted)
        with self._watch("seeds"):
            runs = self._seed(self._index, np.arange(self._searched, last), job)
            found = runs.unique()
        is_new = ~np.isin(found.outcomes, self._seeded)
        return last if last < wanted else len(self._index), runs, found.take(np.flatnonzero(is_new))

    def _search_a_sample(self, job: Job) -> tuple[int, Runs, Runs]:
        last = min(self._searched + self._settings.sample, len(self._index))
        with self._watch("sampling"):
            sample = self._index.subset(np.arange(self._searched, last))
        with self._watch("seeds"):
            runs = self._seed(sample, np.arange(seed_count(len(sample), self._settings)), job)
        with self._watch("sampling"):
            return last, runs, self._lifted(sample, runs.unique().pool, job)

    def _seed(self, searched: Index, seeds: Array, job: Job) -> Runs:
        each = len(self._settings.stringencies)
        done = len(self._seeded) if searched is self._index else 0
        total = each * seed_count(len(searched), self._settings)
        detail = f"{len(self._kept.pool):,} so far" if self.started else ""
        parts = []
        job.report("Finding themes", done, total, detail)
        for part in self._workers.run(searched, seeds, self._settings):
            parts.append(part)
            done += len(part.outcomes)
            job.report("Finding themes", done, total, detail)
        return Runs.joined(parts)

    def _lifted(self, sample: Index, pool: Pool, job: Job) -> Runs:
        """The themes of a sample, grown again in the whole collection."""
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
