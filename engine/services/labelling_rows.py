"""The first labels of each row of a list: stored with a build's cache, or else worked out on demand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Numbers
from engine.labels.model import Focus
from engine.labels.scoring import Scorer
from engine.labels.vocabulary import from_lines, to_lines
from engine.services.labelling_foci import file_name
from engine.store import cache

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.catalog import Catalog

PER_ROW = 6


class RowLabels:
    def __init__(
        self, project: Project, scorer: Callable[[Focus, Catalog], Scorer], key: Callable[[Focus], str]
    ) -> None:
        self._project, self._scorer, self._matches_key = project, scorer, key
        self._known: dict[str, tuple[str, dict[str, str]]] = {}  # each row's labels, joined by tabs

    def of(self, ids: Sequence[str], focus: Focus, catalog: Catalog, top: int = PER_ROW) -> list[list[str]]:
        known = self._stored(focus, catalog) if top <= PER_ROW else {}
        # A person's own themes change as they are steered, so only the build's rows are remembered.
        built = catalog.require_built().rows if catalog.built else {}
        missing = [theme_id for theme_id in ids if theme_id not in known]
        fresh = {
            theme_id: _joined(self._scorer(focus, catalog).names(members, max(top, PER_ROW)))
            for theme_id, members in zip(missing, self.members(missing, catalog), strict=True)
        }
        known.update((theme_id, line) for theme_id, line in fresh.items() if theme_id in built)
        lines = (fresh[theme_id] if theme_id in fresh else known[theme_id] for theme_id in ids)
        return [line.split("\t")[:top] if line else [] for line in lines]

    def has(self, focus: Focus, catalog: Catalog) -> bool:
        """Whether no row of the build is left to work out."""
        return not catalog.built or len(self._stored(focus, catalog)) == len(catalog.require_built().ids)

    def store(self, focus: Focus, catalog: Catalog) -> None:
        build = catalog.require_built()
        name, key = self._place(focus, catalog)
        labels = self._scorer(focus, catalog).names_of_each(self.members(build.ids, catalog), PER_ROW)
        lines = list(map(_joined, labels))
        cache.save(self._project.folder, name, key, {"lines": to_lines(lines)})
        self._known[name] = key, dict(zip(build.ids, lines, strict=True))

    def members(self, ids: Sequence[str], catalog: Catalog) -> list[Numbers]:
        """As `catalog.theme` gives them, but without reading the terms."""
        if not ids:
            return []
        build, live = catalog.view.build, self._project.records.live()
        found = []
        for theme_id in ids:
            if build and (row := build.rows.get(theme_id)) is not None:
                members = build.members[build.member_starts[row] : build.member_starts[row + 1]]
                found.append(members[live[members]].astype(np.int64))
            else:
                found.append(catalog.theme(theme_id).members)
        return found

    def _stored(self, focus: Focus, catalog: Catalog) -> dict[str, str]:
        name, key = self._place(focus, catalog)
        if self._known.get(name, ("",))[0] != key:
            arrays = cache.load(self._project.folder, name, key)
            rows = (
                zip(catalog.require_built().ids, from_lines(arrays["lines"]), strict=True) if arrays else ()
            )
            self._known[name] = key, dict(rows)
        return self._known[name][1]

    def _place(self, focus: Focus, catalog: Catalog) -> tuple[str, str]:
        return f"labels{catalog.id}-{file_name(focus.name)}", f"{catalog.version} {self._matches_key(focus)}"


def _joined(labels: Sequence[str]) -> str:
    return "\t".join([label.replace("\t", " ") for label in labels])
