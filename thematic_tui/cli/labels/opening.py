"""The labels of a project, once they are ready."""

from engine.catalog.labelling import Labelling
from engine.catalog.naming import level_name
from engine.levels.model import KMEANS
from engine.project import Project
from thematic_tui.cli.common import catalog_in, progress_job


def labelling_of(
    project: Project, within: str | None, focus: str | None, level: str | None = None
) -> Labelling:
    """Matched against one focus, or the shipped ones. The k-means level is built on first use."""
    if level and level_name(level) == KMEANS and not catalog_in(project, within).summaries(KMEANS):
        with progress_job() as job:
            project.kmeans(None, within=within or "", job=job)
    labelling = project.snapshot.labelling(catalog_in(project, within))
    with progress_job() as job:
        labelling.prepare(job, focus)
    return labelling
