"""All that the Themes pane can list: a catalog's rows, and the sets of records made since the start."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array, Numbers
from engine.levels.model import KMEANS, THEMES
from engine.services.view import ALL, MINE
from engine.themes.model import Summary, Theme

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.catalog import Catalog

SELECTIONS, FOUND = "selections", "found"  # levels that exist only on screen


def selection(name: str, numbers: Numbers, scores: Array | None = None) -> Theme:
    """A set of records, not yet described."""
    scores = np.zeros(len(numbers), np.float32) if scores is None else scores
    return Theme("", "selection", name, (), numbers, scores, len(numbers))


class Shelf:
    def __init__(self, project: Project, catalog: Catalog) -> None:
        self.project, self.catalog = project, catalog
        self.show_hidden = False
        self.found: dict[str, str] = {}  # the ids that a search of the themes gave, each with what it matched
        self.found_title = ""
        self._loose: dict[str, Theme] = {}  # themes that are not stored
        self._selections: list[str] = []
        self._alternatives: dict[str, list[str]] = {}
        self._all = f"{catalog.id}.{ALL}".lstrip(".")

    @property
    def has_themes(self) -> bool:
        return any(level.name == THEMES and level.clusters for level in self.catalog.levels())

    def rows(self, level: str) -> list[Summary]:
        if level == SELECTIONS:
            made = map(self.summary, [*reversed(self._selections), self._all])
            return [*made, *self._rest(), *self._standing_sets()]
        if level == FOUND:
            return [self.summary(theme_id) for theme_id in self.found if self.has(theme_id)]
        rows = self.catalog.summaries(level, hidden=self.show_hidden)
        if level == MINE:
            return rows[::-1]
        return rows + self._rest() if rows and level != KMEANS else rows

    def has_children(self, row: Summary) -> bool:
        return bool(row.children or self._alternatives.get(row.id))

    def children(self, row: Summary) -> list[Summary]:
        rows = map(self.summary, self._alternatives.get(row.id) or row.children)
        return [child for child in rows if self.show_hidden or not child.hidden]

    def has(self, theme_id: str) -> bool:
        return theme_id in self._loose or self.catalog.view.has(theme_id)

    def is_stored(self, theme_id: str) -> bool:
        return theme_id not in self._loose

    def summary(self, theme_id: str) -> Summary:
        if self.is_stored(theme_id):
            return self.catalog.summary(theme_id)
        return self.catalog.summarise(self._loose[theme_id])

    def theme(self, theme_id: str) -> Theme:
        return self._loose.get(theme_id) or self.catalog.theme(theme_id)

    def add(self, theme: Theme) -> str:
        """List a set under Selections, in place of any of the same name, and return its id."""
        theme_id = next((i for i in self._selections if self._loose[i].name == theme.name), None)
        if theme_id is None:
            self._selections.append(theme_id := self._new_id())
        self._loose[theme_id] = replace(theme, id=theme_id)
        return theme_id

    def offer(self, kept_id: str, alternatives: list[Theme]) -> None:
        """List other themes of a seed under the one that was kept."""
        ids = self._alternatives[kept_id] = []
        for theme in alternatives:
            ids.append(self._new_id())
            self._loose[ids[-1]] = replace(theme, id=ids[-1])

    def withdraw(self, theme_id: str) -> None:
        """Stop listing a theme that is not stored."""
        for ids in (self._selections, *self._alternatives.values()):
            if theme_id in ids:
                ids.remove(theme_id)

    def _new_id(self) -> str:
        return f"#{len(self._loose) + 1}"

    def _rest(self) -> list[Summary]:
        return [rest] if (rest := self.catalog.rest()) and self.has_themes else []

    def _standing_sets(self) -> list[Summary]:
        """Those that follow the review and the imports."""
        project = self.project
        sets = {
            "My includes": project.reviewing.includes(),
            "My maybes": project.reviewing.with_decision("maybe"),
            "New records": project.records.new(),
        }
        for name, numbers in sets.items():
            self._loose[f"#{name}"] = replace(selection(name, numbers), id=f"#{name}")
        return [self.summary(f"#{name}") for name, numbers in sets.items() if len(numbers)]
