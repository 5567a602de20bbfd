"""The public face of the engine."""

from __future__ import annotations

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from engine.store.folder import Folder
from engine.store.work import WorkLog

if TYPE_CHECKING:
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
    from engine.store.records import RecordStore


class Project:
    """A collection of records, its themes, and the work done on it.

    Each part is imported on first use, so that browsing never pays for SciPy, numba or scikit-learn.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    @classmethod
    def open(cls, path: str | PathLike[str], *, create: bool = False) -> Project:
        return cls(Folder(Path(path), create=create))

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
