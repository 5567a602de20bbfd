"""Labels for any set of records, and for the themes of a catalog."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Numbers
from engine.catalog.catalog import Catalog
from engine.index.lines import Lines
from engine.index.version import index_key
from engine.jobs import Job
from engine.labels.foci import file_name
from engine.labels.model import Focus, Label
from engine.labels.records import Judged, RecordLabels
from engine.levels.model import OVERVIEW, THEMES
from engine.store.cache import Arrays
from engine.themes.model import Summary

if TYPE_CHECKING:
    from engine.labels.matrices import Association, HeatMap, Overview
    from engine.labels.scoring import Scorer

PER_ROW = 6  # labels that are stored for each row of a build
# Standard deviations. A column has few values, so in any set some of them have a lift above 1 by chance.
_COLUMN_MARGIN = 2


class Labelling(RecordLabels):
    """Under a selection's catalog, p(w) is measured in that selection."""

    def __init__(self, catalog: Catalog, judged: Callable[[], Judged] | None = None) -> None:
        super().__init__(catalog.corpus, judged)
        self.catalog = catalog

    @property
    def records(self) -> Numbers:
        """The collection's, or the selection's."""
        return self.catalog.records if self.catalog.id else self.corpus.numbers

    def is_ready(self, focus: str) -> bool:
        """Whether the labels of every row come at once, or must wait for `summarise`."""
        chosen, cache = self.focus(focus), self.corpus.cache
        if chosen.kind == "review":
            return True
        name, key = self._rows_place(chosen)
        if (cache.latest(name) or ("",))[0] == key:
            return True
        if (stored := cache.load(name, key)) is not None:
            self._held_rows(name, key, lambda: stored)
        return stored is not None

    def summarise(self, job: Job | None = None, focus: str | None = None) -> None:
        """Match the records, and store the first labels of every row, under one focus or all."""
        self.prepare(job)
        for chosen in [self.focus(focus)] if focus else self.foci():
            self._stored_rows(chosen, job)

    def labels(self, numbers: Numbers, focus: str, top: int = 20, by_count: bool = False) -> list[Label]:
        """Those that have support, by equation 1; or, by count or for all the records, the commonest."""
        return self._scorer(self.focus(focus)).labels(np.asarray(numbers, np.int64), top, by_count)

    def row_labels(self, ids: Sequence[str], focus: str, top: int = PER_ROW) -> list[list[str]]:
        """The first few labels of each theme or cluster: none, where no label has support."""
        chosen = self.focus(focus)
        known = self._stored_rows(chosen) if top <= PER_ROW and self.is_ready(chosen.name) else {}
        missing = [theme_id for theme_id in ids if theme_id not in known]
        scorer = self._scorer(chosen) if missing else None
        fresh = {theme_id: scorer.names(self.members(theme_id), top) for theme_id in missing if scorer}
        return [fresh[each] if each in fresh else known[each].split("\t")[:-1][:top] for each in ids]

    def members(self, theme_id: str) -> Numbers:
        """As `catalog.theme` gives them, but without reading the terms."""
        build = self.catalog.build
        if not build or (row := build.rows.get(theme_id)) is None or build.kinds[row] == "rest":
            return self.catalog.theme(theme_id).members
        members = build.members[build.member_starts[row] : build.member_starts[row + 1]]
        return members[self.corpus.live[members]].astype(np.int64)

    def themes_for(self, label: str, focus: str | None = None, level: str = THEMES) -> Association:
        """The reverse question: the themes or clusters that a label goes with."""
        from engine.labels import matrices

        rows, sets = self._rows(level)
        focus, label = self.find(label, focus)
        scorer = self._scorer(self.focus(focus))
        value = scorer.concepts.find(label)
        themes = matrices.associated(
            scorer, value, label, rows, matrices.ClusterMembers(sets, self.corpus.capacity)
        )
        return matrices.Association(focus, label, int(scorer.frequency[value]), themes)

    def overview(
        self, level: str | list[Summary] = OVERVIEW, foci: Sequence[str] | None = None, top: int = 3
    ) -> Overview:
        """A level's clusters, or these rows, against foci: by default, all that label any of them."""
        from engine.labels import matrices

        rows, _ = self._rows(level)
        self.prepare()
        chosen = list(map(self.focus, foci)) if foci else self.foci()
        cells = {focus.name: self.row_labels([row.id for row in rows], focus.name, top) for focus in chosen}
        cells = {name: column for name, column in cells.items() if foci or any(column)}
        return matrices.Overview(
            rows, list(cells), [[column[at] for column in cells.values()] for at in range(len(rows))]
        )

    def heat_map(
        self,
        focus: str,
        level: str | list[Summary] = OVERVIEW,
        columns: int = 20,
        rows: str | None = None,
        within: Numbers | None = None,
    ) -> HeatMap:
        """A level's clusters, or the commonest labels of the focus `rows`, against one focus's labels.

        With `within`, only those records are counted.
        """
        from engine.labels import matrices

        chosen = self.focus(focus)
        summaries, sets = self._label_rows(rows, 2 * columns) if rows else self._rows(level)
        scorer = self._scorer(chosen)
        if within is not None:
            sets = [members[np.isin(members, within, kind="table")] for members in sets]
            summaries = [
                replace(row, size=len(members)) for row, members in zip(summaries, sets, strict=True)
            ]
        is_column = chosen.kind in ("field", "column", "review") and len(scorer.frequency) <= columns
        if is_column:
            labels = sorted(scorer.concepts.names_of(np.flatnonzero(scorer.frequency)), key=_natural)
        else:
            is_stored = not rows and within is None
            firsts = (
                self.row_labels([row.id for row in summaries], chosen.name)
                if is_stored
                else [scorer.names(members, PER_ROW) for members in sets]
            )
            labels = matrices.in_turn(firsts)[:columns]
        heat = matrices.heat_map(
            chosen.name, scorer, summaries, matrices.ClusterMembers(sets, self.corpus.capacity), labels
        )
        return replace(heat, supported=heat.documents > 0) if is_column else heat.along_diagonal()

    def _scorer(self, focus: Focus) -> Scorer:
        from engine.labels.scoring import Scorer

        catalog, concepts = self.catalog, self.concepts(focus.name)
        margin = _COLUMN_MARGIN if focus.kind in ("column", "review") else 0
        if not catalog.id:
            return Scorer(concepts, concepts.frequency, len(catalog.corpus), margin)
        name, key = f"scorer {catalog.id} {focus.name}", (concepts, catalog.version)
        return catalog.corpus.cache.value(name, key, lambda: Scorer.within(concepts, catalog.records, margin))

    def _rows_place(self, focus: Focus) -> tuple[str, str]:
        catalog, own = self.catalog, self._stored.own.get(focus.name)
        made = catalog.build.facts["time"] if catalog.build else 0
        parts = made, catalog.version, index_key(catalog.corpus), self._matches(focus).key, own and own.digest
        return f"foci/rows{catalog.id}-{file_name(focus.name)}", str(parts)

    def _stored_rows(self, focus: Focus, job: Job | None = None) -> dict[str, str]:
        """The first labels of each row of the build, each ended by a tab."""
        if focus.kind == "review":
            return {}
        ids, cache = self.catalog.build.ids if self.catalog.build else [], self.corpus.cache

        def make() -> Arrays:
            self.concepts(focus.name, job)
            scorer, lines = self._scorer(focus), list[str]()
            for theme_id in ids:
                (job or Job()).report("Labelling", len(lines), len(ids))
                lines.append("".join(f"{name}\t" for name in scorer.names(self.members(theme_id), PER_ROW)))
            return Lines.of(lines)._asdict()

        name, key = self._rows_place(focus)
        return self._held_rows(name, key, lambda: cache.arrays(name, key, make))

    def _held_rows(self, name: str, key: str, read: Callable[[], Arrays]) -> dict[str, str]:
        ids = self.catalog.build.ids if self.catalog.build else []
        return self.corpus.cache.value(
            name, key, lambda: (key, dict(zip(ids, Lines(**read()).texts(), strict=True)))
        )[1]

    def _rows(self, level: str | list[Summary]) -> tuple[list[Summary], list[Numbers]]:
        rows = self.catalog.summaries(level) if isinstance(level, str) else level
        if not rows and isinstance(level, str):
            self.catalog.require_built()
            rows = (
                self.catalog.summaries(THEMES) if level == OVERVIEW else []
            )  # the paper's preset makes no Overview
        return rows, [self.members(row.id) for row in rows]

    def _label_rows(self, focus: str, most: int) -> tuple[list[Summary], list[Numbers]]:
        """Rows with no id, each of the records that have one label."""
        everything = self.records
        names = [label.label for label in self.labels(everything, focus, most, by_count=True)]
        names = sorted(names, key=_natural) if all(map(re.compile(r"[<>=-]*\d").match, names)) else names
        sets = [self.records_with(focus, name, everything) for name in names]
        return [
            Summary("", "selection", name, len(each), len(each))
            for name, each in zip(names, sets, strict=True)
        ], sets


def _natural(label: str) -> tuple[float, str]:
    """Ranges in their order, and then words."""
    number = re.match(r"([<>=]*)(-?[\d.]*\d)", label)
    return (
        float(number[2]) - (number[1] == "<") if number and number[2].count(".") < 2 else np.inf
    ), label.casefold()
