"""Labels for any set of records, under any focus."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.arrays import Numbers
from engine.errors import NotFoundError
from engine.jobs import Job
from engine.labels import comparisons
from engine.labels.comparisons import Association, HeatMap, Overview, Sets
from engine.labels.general import Words, term_of
from engine.labels.model import GENERAL, SHIPPED, Focus, Label, Passage, Use
from engine.labels.scoring import Scorer, Source
from engine.lazy import cached_property
from engine.levels.model import OVERVIEW, THEMES
from engine.services.labelling_foci import Foci
from engine.services.labelling_matches import Matches
from engine.services.labelling_rows import RowLabels
from engine.themes.model import Summary

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.catalog import Catalog


class Coverage(NamedTuple):
    labels: int  # the concepts of a focus that some record has
    records: int  # the records that have any


class Labelling:
    """A focus is named in any case. Under a selection's `catalog`, p(w) is measured in that selection."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._foci = Foci(project.folder)
        self._matches = Matches(project, self._foci)
        self._scorers: dict[tuple[str, str], tuple[str, Scorer]] = {}

    def foci(self) -> list[Focus]:
        return self._foci.all()

    def focus(self, name: str) -> Focus:
        return self._foci.get(name)

    def add_focus(
        self,
        name: str,
        file: str | PathLike[str] | None = None,
        *,
        mesh: Sequence[str] = (),
        replace: bool = False,
    ) -> tuple[Focus, int]:
        """Store a vocabulary file, or branches of MeSH. Returns the focus and its number of concepts."""
        roots = [mesh] if isinstance(mesh, str) else mesh
        return self._foci.add(name, None if file is None else Path(file), roots, replace=replace)

    def remove_focus(self, name: str) -> Focus:
        return self._foci.remove(name)

    def update_mesh(self, source: str | Path | None = None, job: Job | None = None) -> tuple[str, int, int]:
        """From a file, an address or NLM. Returns the edition, its descriptors, and how many are new."""
        return self._foci.update(source, job or Job())

    def is_ready(self, focus: str | None = None) -> bool:
        """Whether labels come at once, under one focus or all, or must wait for `summarise`."""
        wanted = [self.focus(focus)] if focus else self.foci()
        return all(
            (each.kind == "general" or self._matches.cached(each))
            and self._rows.has(each, self._project.catalog)
            for each in wanted
        )

    def prepare(self, job: Job | None = None) -> None:
        """Match the records against every focus that they have not been matched against."""
        self._matches.prepare(job or Job())

    def summarise(self, job: Job | None = None, catalog: Catalog | None = None) -> None:
        """Prepare, and store the first labels of every row of the build and of a selection's `catalog`."""
        job = job or Job()
        self.prepare(job)
        catalogs = dict.fromkeys((self._project.catalog, catalog or self._project.catalog))
        missing = [
            (focus, each) for each in catalogs for focus in self.foci() if not self._rows.has(focus, each)
        ]
        for done, (focus, each) in enumerate(missing):
            if focus.kind == "general":
                self._project.indexing.index(job)
            job.report("Labelling", done, len(missing))
            self._rows.store(focus, each)

    def warm(self) -> None:
        """Load what `passages` needs."""
        self._matches.meanings("warm", self.focus(SHIPPED[0]))

    def coverage(self, focus: str) -> Coverage:
        source = self._source(self.focus(focus))
        labels = np.count_nonzero(source.may_label(np.arange(len(source.frequency))))
        return Coverage(int(labels), int(np.count_nonzero(np.diff(source.starts))))

    def labels(
        self, numbers: Numbers, focus: str, top: int = 20, catalog: Catalog | None = None
    ) -> list[Label]:
        """The labels that have support, by equation 1."""
        return self._scorer(self.focus(focus), catalog).labels(np.asarray(numbers, np.int64), top)

    def theme_labels(
        self, theme_id: str, focus: str, top: int = 20, catalog: Catalog | None = None
    ) -> list[Label]:
        catalog = catalog or self._project.catalog.owner(theme_id)
        return self.labels(catalog.theme(theme_id).members, focus, top, catalog)

    def row_labels(self, ids: Sequence[str], focus: str, catalog: Catalog | None = None) -> list[list[str]]:
        """The first few labels of each theme or cluster: none, where no label has support."""
        return self._rows.of(ids, self.focus(focus), catalog or self._project.catalog)

    def records_with(
        self, focus: str, label: str, within: Numbers | None = None, use: Use | None = None
    ) -> Numbers:
        """The records behind a label, in the order of `within`."""
        source = self._source(self.focus(focus))
        concept = source.find(label)
        holders = source.holders(concept, int(use or 0)) if concept >= 0 else np.zeros(0, np.int32)
        if within is None:
            return holders
        within = np.asarray(within, np.int64)
        return within[np.isin(within, holders, kind="table")]

    def passages(self, number: int, focus: str, label: str | None = None) -> list[Passage]:
        """Where a record has a label or, except under General, any concept of the focus."""
        chosen = self.focus(focus)
        if chosen.kind != "general":
            found = self._matches.passages(number, chosen)
            return [each for each in found if label is None or each.label.casefold() == label.casefold()]
        from engine.index.notation import mark_terms

        record = self._project.records.get(number)
        return [
            Passage(field, 0, *span, label or "")
            for field in ("title", "abstract")
            for span in mark_terms(getattr(record, field), [term_of(label)] if label else [])
        ]

    def find(self, label: str, focus: str | None = None) -> tuple[str, str]:
        """The focus and the proper name of a label that some record has. A synonym will do."""
        foci = [self.focus(focus)] if focus else [each for each in self.foci() if each.kind != "general"]
        for by_synonym in (False, True):
            for each in foci:
                source, has_synonyms = self._source(each), each.kind in ("shipped", "own")
                names = (
                    self._matches.meanings(label.strip(), each) if by_synonym and has_synonyms else [label]
                )
                for concept in map(source.find, names):
                    if concept >= 0:
                        return each.name, source.name(concept)
        if focus:
            raise NotFoundError(f"No record has '{label}' under {foci[0].name}.")
        try:
            return self.find(label, GENERAL)
        except NotFoundError:
            raise NotFoundError(f"No record has '{label}' under any focus.") from None

    def themes_for(
        self, label: str, focus: str | None = None, level: str = THEMES, catalog: Catalog | None = None
    ) -> Association:
        """The reverse question: the themes or clusters that a label goes with."""
        catalog = catalog or self._project.catalog
        rows = self._level(level, catalog)
        focus, label = self.find(label, focus)
        scorer = self._scorer(self.focus(focus), catalog)
        concept = scorer.source.find(label)
        themes = comparisons.associated(scorer, concept, rows, self._sets(rows, catalog))
        return Association(focus, label, int(scorer.frequency[concept]), themes)

    def overview(
        self,
        level: str | list[Summary] = OVERVIEW,
        foci: Sequence[str] | None = None,
        top: int = 3,
        catalog: Catalog | None = None,
    ) -> Overview:
        """A level's clusters, or these rows, against foci: by default, all that label any of them."""
        catalog = catalog or self._project.catalog
        rows = self._level(level, catalog)
        chosen = list(map(self.focus, foci)) if foci else self.foci()
        columns = {
            focus.name: self._rows.of([row.id for row in rows], focus, catalog, top) for focus in chosen
        }
        columns = {name: cells for name, cells in columns.items() if foci or any(cells)}
        return Overview(
            rows, list(columns), [[cells[at] for cells in columns.values()] for at in range(len(rows))]
        )

    def heat_map(
        self,
        focus: str,
        level: str | list[Summary] = OVERVIEW,
        columns: int = 20,
        catalog: Catalog | None = None,
    ) -> HeatMap:
        """A level's clusters, or these rows, against the best labels of one focus."""
        catalog, chosen = catalog or self._project.catalog, self.focus(focus)
        rows = self._level(level, catalog)
        best = self._rows.of([row.id for row in rows], chosen, catalog)
        scorer = self._scorer(chosen, catalog)
        return comparisons.heat_map(chosen.name, scorer, rows, self._sets(rows, catalog), best, columns)

    @cached_property
    def _rows(self) -> RowLabels:
        return RowLabels(self._project, self._scorer, self._matches.key)

    def _level(self, level: str | list[Summary], catalog: Catalog) -> list[Summary]:
        if not isinstance(level, str):
            return level
        rows = catalog.summaries(level)
        if not rows:
            catalog.require_built()
        # The paper's preset makes no Overview.
        return rows or (catalog.summaries(THEMES) if level == OVERVIEW else [])

    def _sets(self, rows: Sequence[Summary], catalog: Catalog) -> Sets:
        return Sets(self._rows.members([row.id for row in rows], catalog), self._project.records.capacity)

    def _source(self, focus: Focus) -> Source:
        return Words(self._project.indexing.index()) if focus.kind == "general" else self._matches.of(focus)

    def _scorer(self, focus: Focus, catalog: Catalog | None) -> Scorer:
        scope, key = catalog.id if catalog else "", self._matches.key(focus)
        if self._scorers.get((scope, focus.name), ("",))[0] != key:
            source = self._source(focus)
            if catalog and scope:
                scorer = Scorer.within(source, catalog.records)
            else:
                scorer = Scorer(source, source.frequency, len(self._project.records))
            self._scorers[scope, focus.name] = key, scorer
        return self._scorers[scope, focus.name][1]
