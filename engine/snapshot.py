"""A project at one moment. It never changes, so any thread can read it with no lock."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from engine.arrays import Numbers
from engine.catalog.catalog import Catalog
from engine.corpus.corpus import Corpus
from engine.review.decisions import SAID
from engine.store.folder import Folder
from engine.store.log import Log

if TYPE_CHECKING:
    from engine.catalog.labelling import Labelling
    from engine.catalog.selecting import Ranked, Selection
    from engine.review.review import Review
    from engine.review.seen import Seen


@dataclass(frozen=True, eq=False)
class Snapshot:
    log: Log
    corpus: Corpus
    catalog: Catalog

    @property
    def reviewer(self) -> str:
        """The person at the keyboard."""
        return self.log.reader

    @property
    def folder(self) -> Folder:
        return self.corpus.folder

    def labelling(self, catalog: Catalog | None = None) -> Labelling:
        """The labels of the collection's themes, or of a selection's. Decisions and tags are foci too."""
        from engine.catalog.labelling import Labelling

        return Labelling(catalog or self.catalog, self._judged)

    def ranked(self, **selection: Unpack[Selection]) -> Ranked:
        """The chosen records, best first. Decisions and tags can be asked for, as columns."""
        from engine.catalog.selecting import ranked

        return ranked(self.catalog, self._judged, **selection)

    def select(self, **selection: Unpack[Selection]) -> Numbers:
        return self.ranked(**selection).numbers

    @property
    def is_reviewed(self) -> bool:
        """Whether anybody has decided, noted or tagged anything. Until then, browsing skips the review."""
        return self.log.has(SAID)

    @cached_property
    def review(self) -> Review:
        from engine.review.review import review_of

        return review_of(self.corpus, self.log)

    @property
    def seen(self) -> Seen:
        """The review, as the person at the keyboard may see it."""
        return self.review.seen_by(self.reviewer)

    def _judged(self) -> dict[str, dict[str, Numbers]]:
        return self.seen.columns() if self.is_reviewed else {}
