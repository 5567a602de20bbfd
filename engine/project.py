"""The public face of the engine."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.lazy import cached_property
from engine.settings import preset as named_preset
from engine.store.folder import Folder
from engine.store.work import WorkLog
from engine.themes.recipe import Growth, Recipe

if TYPE_CHECKING:
    from engine.jobs import Job
    from engine.labels.model import Label
    from engine.records import Headline
    from engine.services.building import Building
    from engine.services.catalog import Catalog
    from engine.services.curating import Curating
    from engine.services.duplicates import Duplicates
    from engine.services.fetching import Fetching
    from engine.services.growing import Growing
    from engine.services.importing import Importing
    from engine.services.indexing import Indexing
    from engine.services.labelling import Labelling
    from engine.services.reviewing import Reviewing
    from engine.services.searching import Searching
    from engine.sources.report import Report
    from engine.store.records import RecordStore
    from engine.themes.matrices import ThemeArrays
    from engine.themes.model import Theme

Names = str | int | Iterable[str | int]  # one or several; a PMID may be a number


class Project:
    """A collection of records, its themes, and the work done on it.

    The methods are the short API. The parts below them hold the rest, and each is imported on first use,
    so that browsing never pays for SciPy, numba or scikit-learn.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    @classmethod
    def open(cls, path: str | PathLike[str], *, create: bool = False) -> Project:
        return cls(Folder(Path(path), create=create))

    def add(self, *paths: str | PathLike[str], job: Job | None = None) -> Report:
        """Import files or folders. If the project has themes, the new records join them."""
        return self.importing.add(paths, job)

    def build(
        self, preset: str = "default", *, threads: int | None = None, job: Job | None = None, **settings: Any
    ) -> dict[str, Any]:
        """Find the themes. Any field of `Settings` can be given, such as `themes=50`."""
        return self.building.build(named_preset(preset).changed(settings), job, threads)

    def themes(self, level: str | int = "1", *, match: str | None = None) -> list[Theme]:
        """A level's themes or clusters, most important first; or those that match a query, best first."""
        level = level.lower() if isinstance(level, str) else str(level)
        if level != "mine":
            self.catalog.require_built()
        if level == "k-means" and not self.catalog.summaries(level):
            self.building.kmeans()
        if match is None:
            return [self.theme(row.id) for row in self.catalog.summaries(level)]
        return [self.theme(row.id) for row, _ in self.searching.themes(match, level)]

    def theme(self, theme_id: str) -> Theme:
        return self.catalog.theme(theme_id)

    def arrays(self, level: str = "1") -> ThemeArrays:
        """A level as sparse matrices over records and over terms."""
        return self.catalog.arrays(level)

    def ids(self, theme: Theme) -> list[str]:
        """Of a theme's members, best first."""
        return self.records.ids(theme.members)

    def grow(
        self,
        documents: Names = (),
        *,
        text: str = "",
        terms: Names = (),
        soft: bool = False,
        preset: str = "default",
        save: bool = True,
    ) -> Growth:
        """A new theme from records, text or terms. With `save`, the best goes to My themes."""
        growth = self.growing.grow(
            Recipe(_listed(documents), text, _listed(terms), soft, named_preset(preset))
        )
        if save and growth.formed:
            growth.themes[0] = self.curating.save(growth.themes[0])
        return growth

    def search(self, query: str | None = None, **selection: Any) -> list[Headline]:
        """Records by full text, best first. The filters are those of `searching.Selection`."""
        if query is not None:
            selection["match"] = query
        return self.records.headlines(self.searching.select(**selection))

    def labels(self, theme: str | Theme, focus: str = "General", top: int = 20) -> list[Label]:
        if isinstance(theme, str):
            return self.labelling.theme_labels(theme, focus, top, self.catalog.owner(theme))
        return self.labelling.labels(theme.members, focus, top)

    def review(self, documents: Names, decision: str, reason: str = "") -> None:
        """Decide on records: include, exclude, maybe or duplicate. It is on disk when this returns."""
        numbers = [self.records.number_of(name) for name in _listed(documents)]
        self.reviewing.decide(np.array(numbers, np.int32), decision, reason)

    def export(
        self,
        path: str | PathLike[str],
        *,
        format: str | None = None,
        overwrite: bool = False,
        **selection: Any,
    ) -> int:
        """Write the records that meet the filters, and return how many. The format follows the suffix."""
        from engine.export import export

        return export(
            self, path, self.searching.select(**selection) if selection else None, format, overwrite
        )

    @cached_property
    def work(self) -> WorkLog:
        return WorkLog(self.folder)

    @cached_property
    def records(self) -> RecordStore:
        from engine.store.records import RecordStore

        return RecordStore(self.folder)

    @cached_property
    def importing(self) -> Importing:
        from engine.services.importing import Importing

        return Importing(self)

    @cached_property
    def fetching(self) -> Fetching:
        from engine.services.fetching import Fetching

        return Fetching(self)

    @cached_property
    def duplicates(self) -> Duplicates:
        from engine.services.duplicates import Duplicates

        return Duplicates(self)

    @cached_property
    def indexing(self) -> Indexing:
        from engine.services.indexing import Indexing

        return Indexing(self)

    @cached_property
    def building(self) -> Building:
        from engine.services.building import Building

        return Building(self)

    @cached_property
    def catalog(self) -> Catalog:
        from engine.services.catalog import Catalog

        return Catalog(self)

    @cached_property
    def growing(self) -> Growing:
        from engine.services.growing import Growing

        return Growing(self)

    @cached_property
    def labelling(self) -> Labelling:
        from engine.services.labelling import Labelling

        return Labelling(self)

    @cached_property
    def reviewing(self) -> Reviewing:
        from engine.services.reviewing import Reviewing

        return Reviewing(self)

    @cached_property
    def curating(self) -> Curating:
        from engine.services.curating import Curating

        return Curating(self)

    @cached_property
    def searching(self) -> Searching:
        from engine.services.searching import Searching

        return Searching(self)


def _listed(names: Names) -> tuple[str, ...]:
    return (
        (str(names),) if isinstance(names, str) or not isinstance(names, Iterable) else tuple(map(str, names))
    )
