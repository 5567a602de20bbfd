"""All that the explorer can list: a project at one moment, and the sets of records made since the start."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from engine.arrays import Array, Numbers
from engine.catalog.catalog import Catalog, LevelInfo
from engine.catalog.labelling import Labelling
from engine.catalog.naming import ALL, MINE
from engine.corpus.corpus import Corpus
from engine.levels.model import KMEANS, THEMES
from engine.project import Project
from engine.snapshot import Snapshot
from engine.themes.model import Summary, Theme, keep_members

SELECTIONS, FOUND = "selections", "found"  # levels that exist only on screen
_LOOSE = "#"  # starts the id of a theme that is not stored
_THEMES_KEPT = 64  # about a screenful


def selection(name: str, numbers: Numbers, scores: Array | None = None) -> Theme:
    """A set of records, not yet described."""
    scores = np.zeros(len(numbers), np.float32) if scores is None else scores
    return Theme("", "selection", name, (), numbers, scores, len(numbers))


def is_stored(theme_id: str) -> bool:
    return not theme_id.startswith(_LOOSE)


@dataclass(frozen=True, eq=False)
class Shelf:
    project: Project  # for its verbs; all reading is from the snapshot
    snapshot: Snapshot
    scope: str = ""  # the id of an analysed selection, in place of the collection
    show_hidden: bool = False
    loose: Mapping[str, Theme] = field(default_factory=dict)  # the themes that are not stored
    # The ids of loose themes, by where they are listed: SELECTIONS, or the theme whose alternatives they are.
    under: Mapping[str, Sequence[str]] = field(default_factory=dict)
    found: Mapping[str, str] = field(default_factory=dict)  # what a search of the themes gave, and why
    found_title: str = ""

    def now(self) -> Shelf:
        return replace(self, snapshot=self.project.snapshot)

    @property
    def corpus(self) -> Corpus:
        return self.snapshot.corpus

    @cached_property
    def catalog(self) -> Catalog:
        return self.snapshot.catalog.selection(self.scope) if self.scope else self.snapshot.catalog

    @cached_property
    def labelling(self) -> Labelling:
        return self.snapshot.labelling(self.catalog)

    @cached_property
    def levels(self) -> dict[str, LevelInfo]:
        """Those that are built, by name."""
        return {level.name: level for level in self.catalog.levels()}

    @property
    def has_themes(self) -> bool:
        return THEMES in self.levels and self.levels[THEMES].clusters > 0

    @cached_property
    def foci(self) -> list[str]:
        return [focus.name for focus in self.labelling.foci()]

    @cached_property
    def reviewed(self) -> bool:
        return self.snapshot.is_reviewed and bool(self.snapshot.seen.progress(self.corpus.numbers)[0])

    @cached_property
    def waiting(self) -> str:
        """What the review has for this person to do, once it has begun."""
        has_begun = self.snapshot.is_reviewed and self.snapshot.seen.reviewers
        return str(self.snapshot.seen.waiting()) if has_begun else ""

    @property
    def within(self) -> Numbers | None:
        """The records of an analysed selection; None for the whole collection."""
        return self.catalog.records if self.scope else None

    @property
    def all_id(self) -> str:
        return self.catalog.scope + ALL

    def rows(self, level: str) -> list[Summary]:
        rest = [row] if self.has_themes and (row := self.catalog.rest()) else []
        if level == SELECTIONS:
            made = map(self.summary, [*reversed(self.under.get(SELECTIONS, ())), self.all_id])
            return [*made, *rest, *map(self.summary, self._standing_sets)]
        if level == FOUND:
            return [self.summary(theme_id) for theme_id in self.found if self.has(theme_id)]
        rows = self.catalog.summaries(level, hidden=self.show_hidden)
        if level == MINE:
            return rows[::-1]
        return rows + rest if rows and level != KMEANS else rows

    def child_ids(self, row: Summary) -> Sequence[str]:
        return self.under.get(row.id) or row.children

    def children(self, row: Summary) -> list[Summary]:
        return [
            child for child in map(self.summary, self.child_ids(row)) if self.show_hidden or not child.hidden
        ]

    def has(self, theme_id: str) -> bool:
        if is_stored(theme_id):
            return self.catalog.has(theme_id)
        return theme_id in self.loose or theme_id in self._standing_sets

    def summary(self, theme_id: str) -> Summary:
        if is_stored(theme_id):
            return self.catalog.summary(theme_id)
        return self.catalog.summarise(self.theme(theme_id))

    @cached_property
    def theme(self) -> Callable[[str], Theme]:
        """By id. The same id gives the same object, so a pane can tell that it is unchanged."""

        def read(theme_id: str) -> Theme:
            if is_stored(theme_id):
                return self.catalog.theme(theme_id)
            theme = self.loose.get(theme_id) or self._standing_sets[theme_id]
            return keep_members(theme, self.corpus.live[theme.members])

        return lru_cache(_THEMES_KEPT)(read)

    def lacks_terms(self, theme: Theme) -> bool:
        """Whether it is a selection that has terms, once they are worked out."""
        return theme.kind == "selection" and not theme.terms and 0 < len(theme.members) < len(self.corpus)

    def described(self, theme: Theme) -> Theme:
        if not self.lacks_terms(theme):
            return theme
        from engine.catalog.describing import described

        return replace(theme, terms=described(self.corpus, theme.members, theme.name).terms)

    def having_words(self, numbers: Numbers, text: str) -> Array:
        from engine.catalog.selecting import having_words

        return np.isin(numbers, having_words(self.corpus, text))

    def listing(self, themes: Sequence[Theme], place: str = SELECTIONS) -> Shelf:
        """With these themes listed last in a place, instead of any there of the same names."""
        names = {theme.name for theme in themes}
        ids = [f"{_LOOSE}{len(self.loose) + count}" for count in range(len(themes))]
        added = {each: replace(theme, id=each) for each, theme in zip(ids, themes, strict=True)}
        kept = [each for each in self.under.get(place, ()) if self.loose[each].name not in names]
        return replace(self, loose={**self.loose, **added}, under={**self.under, place: kept + ids})

    def without(self, theme_id: str) -> Shelf:
        """No longer listing a theme that is not stored."""
        under = {place: [each for each in ids if each != theme_id] for place, ids in self.under.items()}
        return replace(self, under=under)

    @cached_property
    def _standing_sets(self) -> dict[str, Theme]:
        """Those that follow the review and the imports."""
        seen = self.snapshot.seen
        sets = {
            "My includes": seen.includes(),
            "My maybes": seen.having(self.corpus.numbers, ["maybe"]),
            "New records": self.corpus.new,
        }
        return {
            _LOOSE + name: replace(selection(name, numbers), id=_LOOSE + name)
            for name, numbers in sets.items()
            if len(numbers)
        }
