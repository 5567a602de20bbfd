"""From an index to its themes and levels."""

from collections.abc import Callable, Mapping

from engine.arrays import Array
from engine.errors import CancelledError, ThematicError
from engine.index.index import Index
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch
from engine.levels.absorbing import absorb
from engine.levels.arranging import Arranger
from engine.levels.group_names import Areas
from engine.levels.kmeans import k_means_places
from engine.levels.model import KMEANS, OVERVIEW, Analysis, Level
from engine.settings import Settings, stored_settings
from engine.themes.compiling import load_kernels
from engine.themes.discovery import Discovery
from engine.themes.extending import searched
from engine.themes.model import Theme
from engine.themes.names import Reader
from engine.themes.paper import PaperDiscovery
from engine.themes.seeding import Threads, Workers

__all__ = ["absorb", "analyse", "k_means"]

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
    areas: Areas | None = None,
) -> Analysis:
    """Find the themes and arrange them. The index has the paper's terms if `settings.is_paper`.

    If the job is cancelled once there are themes to show, they are returned with `partial` set, and the last
    checkpoint resumes the work. Before that, it raises `CancelledError`.
    """
    watch = watch or Stopwatch()
    load_kernels(searched(index), job, threads)
    kind = PaperDiscovery if settings.is_paper else Discovery
    discovery = kind(index, settings, workers or Threads(threads), threads, watch)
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
    found, counts = discovery.themes(), discovery.counts()
    del discovery  # it has the members of every theme that was passed over
    analysis = Arranger(index, settings, read, threads, areas).arrange(found, job, watch)
    count = len(found.pool)
    counts["distinct"] = count
    sizes = {"documents": len(index), "terms": len(index.keys), "seeds": counts["seeds"], "themes": count}
    analysis.report = sizes | {"counts": counts, "stages": watch.stages}
    if not count:
        analysis.report["why_no_themes"] = found.why_none
    analysis.partial = stopped
    return analysis


def k_means(
    analysis: Analysis, index: Index, k: int | None, read: Reader, job: Job, threads: int
) -> tuple[Level, dict[str, Theme]]:
    """The k-means level of the analysed records' index, and its clusters. k defaults to the Overview's."""
    if k is not None and not 2 <= k <= MOST_KMEANS_CLUSTERS:
        raise ThematicError(f"k must be from 2 to {MOST_KMEANS_CLUSTERS:,}, not {k:,}.")
    overview = next(level for level in analysis.levels if level.name == OVERVIEW)
    places = k_means_places(index, k or max(2, len(overview.entries)), job)
    themes = [theme for theme in analysis.themes.values() if theme.kind == "theme" and not theme.parent]
    cores = Sets.of([index.positions(theme.members[: theme.core]) for theme in themes])
    arranger = Arranger(index, stored_settings(analysis.settings), read, threads)
    groups = arranger.partition(places, [theme.id for theme in themes], cores)
    return Level(KMEANS, None, tuple(groups)), groups
