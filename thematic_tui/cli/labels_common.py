"""What `labels`, `matrix` and `focus` share."""

from pathlib import Path

from engine.levels.model import KMEANS
from engine.project import Project
from engine.services.catalog import Catalog, level_name
from thematic_tui.cli.common import open_project, progress_job


def open_matched(path: Path | None, focus: str | None) -> Project:
    """The project, once it is ready to give labels under a focus, or under all."""
    project = open_project(path)
    if not project.labelling.is_ready(focus):
        with progress_job() as job:
            project.labelling.summarise(job)
    return project


def catalog_with(level: str, project: Project, within: str | None) -> Catalog:
    """The collection's or a selection's. The k-means level is built on first use."""
    catalog = project.catalog.selection(within) if within else project.catalog
    if level_name(level) == KMEANS and not catalog.summaries(KMEANS):
        with progress_job() as job:
            project.building.kmeans(None, job, catalog)
    return catalog
