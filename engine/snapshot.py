"""A project at one moment. It never changes, so any thread can read it with no lock."""

from dataclasses import dataclass

from engine.catalog.catalog import Catalog
from engine.corpus.corpus import Corpus
from engine.store.folder import Folder
from engine.store.log import Log


@dataclass(frozen=True, eq=False)
class Snapshot:
    log: Log
    corpus: Corpus
    catalog: Catalog
    reviewer: str  # the person at the keyboard

    @property
    def folder(self) -> Folder:
        return self.corpus.folder
