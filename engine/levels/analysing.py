"""From an index to its themes and levels."""

from collections.abc import Callable, Mapping

import numpy as np

from engine.arrays import Array, Numbers
from engine.errors import CancelledError, ThematicError
from engine.index.index import Index
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch
from engine.levels import absorbing, partitions
from engine.levels.arranging import Arranger
from engine.levels.model import KMEANS, OVERVIEW, Analysis, Level
from engine.settings import Settings, stored_settings
from engine.themes.discovery import Discovery
from engine.themes.model import Theme
from engine.themes.names import Reader
from engine.themes.seeding import Threads, Workers

MOST_KMEANS_CLUSTERS = 1000
Checkpoint = Mapping[str, Array]


def analyse(
    index: Index,
    settings: Settings,
    read: Reader,
    job: Job,
    threads: int,
    *,
    workers: Workers | None = None,
    resume_from: Checkpoint | None = None,
    on_checkpoint: Callable[[Checkpoint], object] | None = None,
    watch: Stopwatch | None = None,
) -> Analysis:
    """Find the themes and arrange them.

    If the job is cancelled once there are themes to show, they are returned with `partial` set, and the last
    checkpoint resumes the work. Before that, it raises `CancelledError`.
    """
    watch = watch or Stopwatch()
    discovery = Discovery(index, settings, workers or Threads(threads), threads, watch)
    if resume_from:
        discovery.resume(resume_from)
    stopped = False
    try:
        for _ in discovery.waves(job):
            if on_checkpoint:
                on_checkpoint(discovery.checkpoint())
    except CancelledError:
        if not discovery.started:
            raise
        stopped, job = True, job.renewed()
    job.report("Placing records")
    pool, members = discovery.themes()
    analysis = Arranger(index, settings, read, threads).arrange(pool, members, job, watch)
    counts = discovery.counts() | {"distinct": len(pool)}
    sizes = {"documents": len(index), "terms": len(index.keys), "seeds": counts["seeds"], "themes": len(pool)}
    analysis.report = sizes | {"counts": counts, "stages": watch.stages}
    analysis.partial = stopped
    return analysis


def absorb(analysis: Analysis, index: Index, fresh: Numbers, read: Reader, job: Job) -> Analysis:
    """Let records that are new, or whose text has changed, join the themes. `index` has all the records."""
    is_fresh = np.zeros(len(index), bool)
    is_fresh[index.positions(fresh)] = True
    return absorbing.absorb(analysis, index, stored_settings(analysis.settings), is_fresh, read, job)


def k_means(
    analysis: Analysis, index: Index, k: int | None, read: Reader, job: Job, threads: int
) -> tuple[Level, dict[str, Theme]]:
    """The k-means level of the analysed records' index, and its clusters. k defaults to the Overview's."""
    if k is not None and not 2 <= k <= MOST_KMEANS_CLUSTERS:
        raise ThematicError(f"k must be from 2 to {MOST_KMEANS_CLUSTERS:,}, not {k:,}.")
    overview = next(level for level in analysis.levels if level.name == OVERVIEW)
    places = partitions.k_means(index, k or max(2, len(overview.entries)), job)
    themes = [theme for theme in analysis.themes.values() if theme.kind == "theme"]
    cores = Sets.of([index.positions(theme.members[: theme.core]) for theme in themes])
    arranger = Arranger(index, stored_settings(analysis.settings), read, threads)
    groups = arranger.groups(places, [theme.id for theme in themes], cores)
    return Level(KMEANS, None, tuple(groups)), groups
