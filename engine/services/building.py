"""Find a project's themes and levels, and keep them up to date."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.arrays import Numbers
from engine.errors import BusyError, CancelledError, ThematicError
from engine.index.index import Index
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch, usable_cores
from engine.levels import partitions
from engine.levels.absorbing import absorb
from engine.levels.arranging import Arranger
from engine.levels.model import KMEANS, OVERVIEW, Analysis, Level
from engine.services.compiling import load_kernels
from engine.settings import DEFAULT, Settings
from engine.store import cache
from engine.themes.discovery import Discovery
from engine.themes.seeding import Threads, Workers

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.catalog import Catalog

_CHECKPOINT = "checkpoint"
MOST_KMEANS_CLUSTERS = 1000


class Building:
    def __init__(self, project: Project) -> None:
        self._project = project

    def build(
        self,
        settings: Settings | None = None,
        job: Job | None = None,
        threads: int | None = None,
        scheduler: str | None = None,
    ) -> dict[str, Any]:
        """Find the themes, make them current, and return counts and times.

        Settings default to the last build's. A build that is cancelled after a wave stores the themes so
        far as partial, and the next resumes it.
        """
        project, job, watch = self._project, job or Job(), Stopwatch()
        settings, threads = settings or self.settings(), min(threads or usable_cores(), usable_cores())
        if not len(project.records):
            raise ThematicError("The project has no records. Run `thematic import FILE`.")
        with project.catalog.builder_lock(), ExitStack() as stack:
            workers: Workers = Threads(threads)
            if scheduler:
                from engine.themes.cluster import Cluster

                cluster = workers = stack.enter_context(closing(Cluster(scheduler, job)))
            last_text = int(project.records.text_numbers().max())
            with watch("index"), _beside(project.records.prepare_search, job, threads):
                index = project.indexing.index(job)
                key = project.indexing.key + json.dumps(asdict(settings))
            if scheduler:
                cluster.send(index)
            load_kernels(index, job, threads)

            discovery = Discovery(index, settings, workers, threads, watch)
            stopped = not self._discover(discovery, key, job)
            job = job.renewed() if stopped else job
            with _beside(project.labelling.prepare, job, threads):
                analysis = self._arranged(index, settings, discovery, job, threads, watch)
            analysis.partial = stopped
            analysis.report["last_text"] = last_text
            job.check()
            project.catalog.publish(analysis, current=not stopped)
            if stopped:
                raise CancelledError
            cache.drop(project.folder, _CHECKPOINT)
            with watch("labels"), suppress(CancelledError):  # labels are made on first use otherwise
                self.absorb(job)
        return {name: value for name, value in analysis.report.items() if name != "last_text"}

    def settings(self) -> Settings:
        """Those of the current build."""
        return DEFAULT.changed(self._project.catalog.settings)

    def analyse(
        self, numbers: Numbers, name: str, job: Job | None = None, settings: Settings | None = None
    ) -> Catalog:
        """Find the themes of some records as a collection of their own."""
        project, job, watch, threads = self._project, job or Job(), Stopwatch(), usable_cores()
        project.folder.require_writable()
        settings, whole = settings or self.settings().changed({"themes": 0}), project.indexing.index(job)
        index = whole.subset(whole.positions(numbers))
        if not len(index):
            raise ThematicError("There are no records to analyse.")
        load_kernels(index, job, threads)
        discovery = Discovery(index, settings, Threads(threads), threads, watch)
        for _ in discovery.waves(job):
            job.check()
        catalog = project.catalog.publish_selection(
            self._arranged(index, settings, discovery, job, threads, watch), name
        )
        project.labelling.summarise(job, catalog)
        return catalog

    def kmeans(self, k: int | None = None, job: Job | None = None, catalog: Catalog | None = None) -> None:
        """Add the k-means level, in place of any that there is. k defaults to the size of the Overview."""
        project, job = self._project, job or Job()
        catalog = catalog or project.catalog
        catalog.require_built()
        if k is not None and not 2 <= k <= MOST_KMEANS_CLUSTERS:
            raise ThematicError(f"k must be from 2 to {MOST_KMEANS_CLUSTERS:,}, not {k:,}.")
        with catalog.builder_lock():
            analysis, index = catalog.analysis(), project.indexing.index(job)
            index = index.subset(index.positions(catalog.records)) if catalog.id else index
            overview = next(level for level in analysis.levels if level.name == OVERVIEW)
            places = partitions.k_means(index, k or max(2, len(overview.entries)), job)
            themes = [theme for theme in analysis.themes.values() if theme.kind == "theme"]
            cores = Sets.of([index.positions(theme.members[: theme.core]) for theme in themes])
            arranger = Arranger(
                index, DEFAULT.changed(analysis.settings), project.records.batches, usable_cores()
            )
            groups = arranger.groups(places, [theme.id for theme in themes], cores)
            job.check()
            catalog.add_level(Level(KMEANS, None, tuple(groups)), groups)
        project.labelling.summarise(job, catalog)

    def absorb(self, job: Job | None = None) -> None:
        """Let records that are new or changed since the build join its themes, and My themes."""
        project, job = self._project, job or Job()
        # A build that is running does this when it ends.
        with suppress(BusyError), project.catalog.builder_lock():
            build, texts = project.catalog.require_built(), project.records.text_numbers()
            is_fresh = texts > project.catalog.report["last_text"]
            is_fresh[np.setdiff1d(project.records.numbers(), build.records, assume_unique=True)] = True
            if (is_fresh & project.records.live()).any():
                index = project.indexing.index(job)
                job.report("Adding records to themes")
                fresh, analysis = is_fresh[index.numbers], build.analysis()
                analysis = absorb(analysis, index, self.settings(), fresh, project.records.batches, job)
                analysis.report["last_text"] = int(texts.max())
                project.curating.absorb(np.sort(index.numbers[fresh]))
                project.catalog.publish(analysis, keep_ids=True)
            project.labelling.summarise(job)

    def _discover(self, discovery: Discovery, key: str, job: Job) -> bool:
        """Whether it ran to its end. Raises if it was cancelled with nothing to show."""
        folder = self._project.folder
        if checkpoint := cache.load(folder, _CHECKPOINT, key):
            discovery.resume(checkpoint)
        try:
            for _ in discovery.waves(job):
                cache.save(folder, _CHECKPOINT, key, discovery.checkpoint())
        except CancelledError:
            if discovery.started:
                return False
            raise
        return True

    def _arranged(
        self, index: Index, settings: Settings, discovery: Discovery, job: Job, threads: int, watch: Stopwatch
    ) -> Analysis:
        job.report("Placing records")
        pool, members = discovery.themes()
        analysis = Arranger(index, settings, self._project.records.batches, threads).arrange(
            pool, members, job, watch
        )
        counts = discovery.counts() | {"distinct": len(pool)}
        sizes = {
            "documents": len(index),
            "terms": len(index.keys),
            "seeds": counts["seeds"],
            "themes": len(pool),
        }
        analysis.report = sizes | {"counts": counts, "stages": watch.stages}
        return analysis


@contextmanager
def _beside(work: Callable[[Job], object], job: Job, threads: int) -> Iterator[None]:
    """Do some work while the block runs, or after it if there is only one thread."""
    with ThreadPoolExecutor(1) as pool:
        quiet = job.quiet()
        running = pool.submit(work, quiet) if threads > 1 else None
        yield
        if running:
            job.report("Preparing search and labels")
            running.result()
        else:
            work(job)
