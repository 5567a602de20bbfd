"""Finding a project's themes and keeping them up to date. Each function stores a build, under the lock."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from engine.arrays import Numbers
from engine.catalog.areas import areas_of
from engine.catalog.builds import BuildStore
from engine.catalog.catalog import Catalog
from engine.catalog.edits import Absorbed
from engine.catalog.preparing import prepared_beside
from engine.catalog.publishing import Publication
from engine.errors import CancelledError, NoRecordsError, ThematicError
from engine.index.current import index_for, index_of, merged_index, scores
from engine.index.version import index_key
from engine.jobs import Job, Stopwatch, usable_cores
from engine.labels import matches
from engine.levels import analysing
from engine.levels.model import Analysis
from engine.parallel import can_fork
from engine.settings import Settings
from engine.store.folder import Folder
from engine.store.resident import handing_back
from engine.themes.compiling import load_compiled

_CHECKPOINT = "checkpoint"
_LAST_TEXT = "last_text"  # in a build's report: texts up to this number have been placed


def build(
    catalog: Catalog,
    settings: Settings,
    job: Job,
    threads: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Find the themes, make them current, and return counts and times.

    A build that is cancelled after a wave stores the themes so far as partial, and the next resumes it.
    """
    corpus, watch, threads = catalog.corpus, Stopwatch(), min(threads or usable_cores(), usable_cores())
    if not len(corpus):
        raise NoRecordsError
    key, cache = index_key(corpus) + json.dumps(asdict(settings)), corpus.cache
    with ExitStack() as stack:
        cluster = None
        if scheduler:
            from engine.themes.cluster import Cluster

            cluster = stack.enter_context(closing(Cluster(scheduler, job)))
        crew = cluster.crew(corpus) if cluster else None
        stack.enter_context(
            prepared_beside(corpus, job, threads, cluster.when_idle if cluster and crew else None)
        )
        with watch("index"):
            index = merged_index(corpus, job, settings.is_paper, threads, crew)
        if cluster:
            cluster.send(index, corpus if crew else None)
        if not settings.is_paper:  # its seeds read anywhere
            stack.enter_context(handing_back(threads))
        analysis = analysing.analyse(
            *(index, settings, corpus.batches, job, threads),
            workers=cluster,
            resume_from=cache.load(_CHECKPOINT, key),
            on_checkpoint=lambda checkpoint: cache.save(_CHECKPOINT, key, checkpoint),
            watch=watch,
            areas=areas_of,
        )
        report = dict(analysis.report)
        analysis.report[_LAST_TEXT] = int(corpus.texts.max())
        if not analysis.partial:
            job.check()
        publish(catalog, analysis, current=not analysis.partial)
        if analysis.partial:
            raise CancelledError
        cache.drop(_CHECKPOINT)
        del analysis  # helpers may yet be forked
    return report


def warm_up(folder: Folder) -> None:
    """Load what a build needs, in a moment with nothing else to do."""
    load_compiled(lambda: matches.warm_up(folder))


def analyse(catalog: Catalog, numbers: Numbers, name: str, settings: Settings, job: Job) -> str:
    """Find the themes of some records as a collection of their own, and return the selection's id."""
    corpus, threads = catalog.corpus, usable_cores()
    corpus.folder.require_writable()
    whole = index_of(corpus, job, settings.is_paper)
    index = whole.subset(whole.positions(numbers))
    if not len(index):
        raise ThematicError("There are no records to analyse.")
    analysis = analysing.analyse(index, settings, corpus.batches, job, threads, areas=areas_of)
    job.check()
    number = catalog.store.new_selection()
    publication = Publication(BuildStore(corpus.folder, number), analysis, f"S{number}.")
    publication.store({"name": name}, [], keep_ids=False, current=True)
    return f"S{number}"


def add_kmeans(catalog: Catalog, k: int | None, job: Job) -> None:
    """Add the k-means level, in place of any that there is. k defaults to the size of the Overview."""
    build = catalog.require_built()
    analysis, index = build.analysis(), index_for(catalog.corpus, build.first_terms(), job)
    if catalog.id or not index.live.all():
        index = index.subset(index.positions(catalog.records if catalog.id else catalog.corpus.numbers))
    level, groups = analysing.k_means(analysis, index, k, catalog.corpus.batches, job, usable_cores())
    job.check()
    for entry in (entry for old in analysis.levels if old.name == level.name for entry in old.entries):
        del analysis.themes[entry]
    analysis.themes |= {f"new {entry}": groups[entry] for entry in level.entries}
    added = replace(level, entries=tuple(f"new {entry}" for entry in level.entries))
    analysis.levels = [*(old for old in analysis.levels if old.name != level.name), added]
    publish(catalog, analysis, keep_ids=True)


def absorb(catalog: Catalog, job: Job) -> list[Absorbed]:
    """Let records that are new or changed since the build join its themes. The events do so for My themes."""
    corpus, build = catalog.corpus, catalog.require_built()
    is_fresh = np.ones(corpus.capacity, bool)
    is_fresh[build.records] = corpus.texts[build.records] > catalog.report[_LAST_TEXT]
    fresh = np.flatnonzero(is_fresh & corpus.live).astype(np.int32)
    if not len(fresh):
        return []
    with prepared_beside(corpus, job, usable_cores(), None) if can_fork() else nullcontext():
        with ThreadPoolExecutor(1) as beside:
            stored = beside.submit(build.analysis)
            index = index_for(corpus, build.first_terms(), job)
        analysis = analysing.absorb(stored.result(), index, fresh, job)
        analysis.report[_LAST_TEXT] = int(corpus.texts.max())
        events = list(_joining_mine(catalog, fresh))
        publish(catalog, analysis, keep_ids=True)
    return events


def prepare(catalog: Catalog, job: Job) -> None:
    """Work out what the first list would wait for. If it is cancelled, that is made on first use."""
    with suppress(CancelledError):
        job.report("Preparing labels")
        catalog.summaries()


def _joining_mine(catalog: Catalog, fresh: Numbers) -> Iterator[Absorbed]:
    """Records join the grown themes whose cutoff they pass, and the versions behind undo too."""
    corpus = catalog.corpus
    for version in catalog.edits.versions():
        theme = catalog.edits.theme(version)
        if theme.cutoff is None:
            continue
        barred = corpus.resolve(theme.recipe.get("lock_out", []))
        joining = np.setdiff1d(fresh, np.concatenate([theme.members[: theme.core], barred]))
        sums = scores(corpus, theme.terms, joining)
        if (passes := sums > theme.cutoff).any():
            keys = corpus.keys(joining[passes])
            yield Absorbed(version.uid, list(zip(keys, sums[passes].tolist(), strict=True)))


def publish(catalog: Catalog, analysis: Analysis, *, keep_ids: bool = False, current: bool = True) -> None:
    """With `keep_ids` it amends the current build. Without `current` it is only kept, to be restored."""
    edited = [edit.trace for edit in catalog.edits.by_key.values()]
    facts = {"name": catalog.name if catalog.id else ""}
    Publication(catalog.store, analysis, catalog.scope).store(
        facts, edited, keep_ids=keep_ids, current=current
    )
