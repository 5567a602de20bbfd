"""Labels for any set of records, under any focus."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Numbers
from engine.catalog.catalog import Catalog
from engine.corpus import columns
from engine.corpus.columns import FIELDS, Column, name_key, value_key
from engine.errors import NotFoundError
from engine.index.current import index_key, index_of
from engine.index.lines import Lines
from engine.index.notation import mark_terms
from engine.jobs import Job
from engine.labels import matrices, shipped
from engine.labels.foci import StoredFoci, file_name, stored_foci
from engine.labels.general import Terms, eligible_terms
from engine.labels.matches import Matches
from engine.labels.matrices import Association, HeatMap, Overview, Sets
from engine.labels.model import GENERAL, NAMES, SHIPPED, Focus, Label, Passage, Use
from engine.labels.scoring import Concepts, Scorer
from engine.levels.model import OVERVIEW, THEMES
from engine.store.cache import Arrays
from engine.themes.model import Summary

PER_ROW = 6  # labels that are stored for each row of a build
# Shares of the records. A collection is medical if so many name a disease, a drug, a procedure or a gene;
# and it has a focus if so many have any of its concepts.
_MEDICAL, _LEAST_IN_MEDICINE, _LEAST_ELSEWHERE = 0.15, 0.01, 0.05
_LISTS = {
    "Journals": "journal",
    "Authors": "authors",
    "Publication types": "publication_types",
    "Keywords": "keywords",
}


class Coverage(NamedTuple):
    labels: int  # the concepts of a focus that some record has
    records: int  # the records that have any


@dataclass(frozen=True, eq=False)
class Labelling:
    """A focus is named in any case. Under a selection's catalog, p(w) is measured in that selection."""

    catalog: Catalog
    # The columns that reviewing has made, such as "decision": the records with each value of each.
    judged: Callable[[], Mapping[str, Mapping[str, Numbers]]] | None = None

    @property
    def records(self) -> Numbers:
        """The collection's, or the selection's."""
        return self.catalog.records if self.catalog.id else self.catalog.corpus.numbers

    def all_foci(self) -> list[Focus]:
        """Where two have one name, the later gets its kind in brackets."""
        stored, corpus = self._stored, self.catalog.corpus
        found: dict[str, Focus] = {}
        for focus in (
            *self._shipped.values(),
            *(Focus(own.name, "own", own.source) for own in stored.own.values()),
            Focus(NAMES, "names", "the records' own proper names"),
            *(Focus(name, "field", "the records") for name in FIELDS),
            *(Focus(name, "column", name) for name in columns.names(corpus)),
            *(Focus(name, "review", name) for name in self._judged),
        ):
            name = f"{focus.name} ({focus.kind})" if name_key(focus.name) in found else focus.name
            found[name_key(name)] = focus._replace(name=name)
        return list(found.values())

    def foci(self) -> list[Focus]:
        """Those that the collection has. It never matches: until that is done, it has every shipped one."""
        corpus, sorting = self.catalog.corpus, columns.sorting(self.catalog.corpus)
        coverage = Matches(corpus, self._stored).known_coverage()
        shares = dict(
            zip(
                SHIPPED,
                np.ones(len(SHIPPED)) if coverage is None else coverage / max(len(corpus), 1),
                strict=True,
            )
        )
        is_medical = max(shares[name] for name in ("Diseases", "Drugs", "Procedures", "Genes")) >= _MEDICAL
        least = _LEAST_IN_MEDICINE if is_medical else _LEAST_ELSEWHERE

        def is_offered(focus: Focus) -> bool:
            if focus.kind == "shipped":
                return bool(shares[focus.name] >= least)
            if focus.kind in ("field", "column"):
                return _column_name(focus) in sorting
            return focus.kind != "names" or not is_medical

        return list(filter(is_offered, self.all_foci()))

    def focus(self, name: str) -> Focus:
        """By its name, or by the start of it."""
        if name.capitalize() in self._shipped:
            return self._shipped[name.capitalize()]
        foci, wanted = self.all_foci(), name_key(name)
        for is_it in (wanted.__eq__, f"{wanted}s".__eq__, lambda known: wanted and known.startswith(wanted)):
            found = [focus for focus in foci if is_it(name_key(focus.name))]
            if len(found) > 1:  # so that a new column never takes a short name from a shipped focus
                found = [focus for focus in found if focus.kind in ("general", "shipped", "field", "own")]
            if len(found) == 1:
                return found[0]
        raise NotFoundError(f"There is no focus '{name}'. The foci are {', '.join(f.name for f in foci)}.")

    def is_ready(self, focus: str) -> bool:
        """Whether the labels of every row come at once, or must wait for `summarise`."""
        chosen, cache = self.focus(focus), self.catalog.corpus.cache
        if chosen.kind == "review":
            return True
        name, key = self._rows_place(chosen)
        return (cache.latest(name) or ("",))[0] == key or cache.load(name, key) is not None

    def prepare(self, job: Job | None = None, focus: str | None = None) -> None:
        """Match the records that have not been, against one focus or else the shipped ones."""
        if focus:
            self.concepts(focus, job)
        else:
            Matches(self.catalog.corpus, self._stored).thresholds(job)

    def summarise(self, job: Job | None = None, focus: str | None = None) -> None:
        """Match the records, and store the first labels of every row, under one focus or all."""
        self.prepare(job)
        for chosen in [self.focus(focus)] if focus else self.foci():
            self._stored_rows(chosen, job)

    def warm(self) -> None:
        """Load what `passages` needs."""
        Matches(self.catalog.corpus, self._stored).meanings("warm", SHIPPED[0])

    def concepts(self, focus: str, job: Job | None = None) -> Concepts:
        """Which records have which concepts of a focus."""
        chosen, corpus = self.focus(focus), self.catalog.corpus
        if chosen.kind in ("general", "names"):
            index, key = index_of(corpus, job), index_key(corpus)
            eligible = corpus.cache.arrays("foci/terms", key, lambda: eligible_terms(index))[chosen.kind]
            return corpus.cache.value(f"terms {chosen.kind}", index, lambda: Terms(index, eligible))
        if chosen.kind == "review":
            return Column.of_sets(self._judged[chosen.source], corpus.capacity)
        if chosen.kind in ("field", "column"):
            return columns.column(corpus, _column_name(chosen))
        return self._matches(chosen).column(chosen.name, job)

    def coverage(self, focus: str, job: Job | None = None) -> Coverage | None:
        """Of any focus but those that are made of the index's terms."""
        if self.focus(focus).kind in ("general", "names") or not isinstance(
            column := self.concepts(focus, job), Column
        ):
            return None
        return Coverage(
            int(np.count_nonzero(column.frequency)), int(np.count_nonzero(np.diff(column.starts)))
        )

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
        return members[self.catalog.corpus.live[members]].astype(np.int64)

    def records_with(
        self, focus: str, label: str, within: Numbers | None = None, use: Use | None = None
    ) -> Numbers:
        """The records behind a label, in the order of `within`."""
        concepts = self.concepts(focus)
        value = concepts.find(label)
        holders = concepts.holders(value, int(use or 0)) if value >= 0 else np.zeros(0, np.int32)
        if within is None:
            return holders
        within = np.asarray(within, np.int64)
        return within[np.isin(within, holders, kind="table")]

    def judged_having(self, column: str, value: str) -> Numbers | None:
        """The records with a decision, a tag or the like. None if reviewing has made no such column."""
        for name, sets in self._judged.items():
            if name_key(name) == name_key(column):
                found = Column.of_sets(sets, self.catalog.corpus.capacity)
                return found.holders(found.find(value))
        return None

    def passages(self, number: int, focus: str, label: str | None = None) -> list[Passage]:
        """Where a record has a label or, except under General, any concept of the focus."""
        chosen = self.focus(focus)
        if chosen.kind in ("shipped", "own"):
            found = self._matches(chosen).passages(number, chosen.name)
        elif chosen.kind in ("general", "names"):
            found = list(self._term_passages(number, chosen, label))
        else:
            found = list(self._field_passages(number, chosen))
        return [each for each in found if label is None or each.label.casefold() == label.casefold()]

    def find(self, label: str, focus: str | None = None) -> tuple[str, str]:
        """The focus and the proper name of a label that some record has. A synonym will do."""
        foci = (
            [self.focus(focus)]
            if focus
            else [each for each in self.all_foci() if each.kind in ("shipped", "own")]
        )
        attempts = [(each, by_synonym) for by_synonym in (False, True) for each in foci]
        if not focus:
            others = [
                each
                for each in self.foci()
                if each.kind in ("field", "column", "review") and each.name != "Keywords"
            ]
            attempts += [(each, False) for each in (*others, self.focus(GENERAL))]
        for each, by_synonym in attempts:
            concepts, has_synonyms = self.concepts(each.name), each.kind in ("shipped", "own")
            names = (
                self._matches(each).meanings(label.strip(), each.name)
                if by_synonym and has_synonyms
                else [label]
            )
            for value in map(concepts.find, names):
                if value >= 0 and concepts.frequency[value]:
                    return each.name, concepts.names_of(np.array([value]))[0]
        raise NotFoundError(f"No record has '{label}' under {foci[0].name if focus else 'any focus'}.")

    def themes_for(self, label: str, focus: str | None = None, level: str = THEMES) -> Association:
        """The reverse question: the themes or clusters that a label goes with."""
        rows, sets = self._rows(level)
        focus, label = self.find(label, focus)
        scorer = self._scorer(self.focus(focus))
        value = scorer.concepts.find(label)
        themes = matrices.associated(scorer, value, label, rows, Sets(sets, self.catalog.corpus.capacity))
        return Association(focus, label, int(scorer.frequency[value]), themes)

    def overview(
        self, level: str | list[Summary] = OVERVIEW, foci: Sequence[str] | None = None, top: int = 3
    ) -> Overview:
        """A level's clusters, or these rows, against foci: by default, all that label any of them."""
        rows, _ = self._rows(level)
        self.prepare()
        chosen = list(map(self.focus, foci)) if foci else self.foci()
        cells = {focus.name: self.row_labels([row.id for row in rows], focus.name, top) for focus in chosen}
        cells = {name: column for name, column in cells.items() if foci or any(column)}
        return Overview(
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
            chosen.name, scorer, summaries, Sets(sets, self.catalog.corpus.capacity), labels
        )
        return replace(heat, supported=heat.documents > 0) if is_column else heat.along_diagonal()

    def mentions(
        self, numbers: Numbers, focus: str | None = None, job: Job | None = None
    ) -> tuple[list[str], Iterator[list[str]]]:
        """Each record's concepts, exactly as the labels count them: under one focus, or every vocabulary."""
        foci = (
            [self.focus(focus)]
            if focus
            else [each for each in self.all_foci() if each.kind in ("shipped", "own")]
        )
        tables = []
        for each in foci:
            if not isinstance(column := self.concepts(each.name, job), Column):
                raise NotFoundError(f"{each.name} has no vocabulary, so it has no mentions to list.")
            is_matched = each.kind in ("shipped", "own")
            ids = self._matches(each).vocabulary.ids(column.codes) if is_matched else [""] * len(column.codes)
            tables.append((each.name, column, ids))
        rows = (
            [record_id, name, column.names[value], ids[value]]
            for number, record_id in zip(numbers.tolist(), self.catalog.corpus.ids(numbers), strict=True)
            for name, column, ids in tables
            for value in column.of_record(number).tolist()
        )
        return ["id", "focus", "label", "concept"], rows

    @property
    def _stored(self) -> StoredFoci:
        return stored_foci(self.catalog.corpus.folder)

    @cached_property
    def _shipped(self) -> dict[str, Focus]:
        """Those whose names no column can take, so that finding them reads no records."""
        mesh = f"{self._stored.edition}, {shipped.NLM_CREDIT}"
        return {
            GENERAL: Focus(GENERAL, "general", "the records' own words and phrases"),
            **{
                name: Focus(name, "shipped", shipped.HGNC_CREDIT if name == "Genes" else mesh)
                for name in SHIPPED
            },
        }

    @cached_property
    def _judged(self) -> Mapping[str, Mapping[str, Numbers]]:
        return self.judged() if self.judged else {}

    def _matches(self, focus: Focus) -> Matches:
        own = self._stored.own.get(focus.name)
        return Matches(self.catalog.corpus, self._stored, own if own and not own.is_branch else None)

    def _scorer(self, focus: Focus) -> Scorer:
        catalog, concepts = self.catalog, self.concepts(focus.name)
        if not catalog.id:
            return Scorer(concepts, concepts.frequency, len(catalog.corpus))
        name, key = f"scorer {catalog.id} {focus.name}", (concepts, catalog.version)
        return catalog.corpus.cache.value(name, key, lambda: Scorer.within(concepts, catalog.records))

    def _rows_place(self, focus: Focus) -> tuple[str, str]:
        catalog, own = self.catalog, self._stored.own.get(focus.name)
        made = catalog.build.facts["time"] if catalog.build else 0
        parts = made, catalog.version, index_key(catalog.corpus), self._matches(focus).key, own and own.digest
        return f"foci/rows{catalog.id}-{file_name(focus.name)}", str(parts)

    def _stored_rows(self, focus: Focus, job: Job | None = None) -> dict[str, str]:
        """The first labels of each row of the build, each ended by a tab."""
        if focus.kind == "review":
            return {}
        ids, cache = self.catalog.build.ids if self.catalog.build else [], self.catalog.corpus.cache

        def make() -> Arrays:
            self.concepts(focus.name, job)
            scorer, lines = self._scorer(focus), list[str]()
            for theme_id in ids:
                (job or Job()).report("Labelling", len(lines), len(ids))
                lines.append("".join(f"{name}\t" for name in scorer.names(self.members(theme_id), PER_ROW)))
            return Lines.of(lines)._asdict()

        name, key = self._rows_place(focus)
        return cache.value(
            name,
            key,
            lambda: (key, dict(zip(ids, Lines(**cache.arrays(name, key, make)).texts(), strict=True))),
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

    def _term_passages(self, number: int, focus: Focus, label: str | None) -> Iterator[Passage]:
        if label is None and focus.kind == "general":
            return
        record, terms = self.catalog.corpus.get(number), self.concepts(focus.name)
        assert isinstance(terms, Terms)
        for name in [label] if label else terms.names_of(terms.count(np.array([number]))[0]):
            for field in ("title", "abstract"):
                yield from (
                    Passage(field, 0, *span, name)
                    for span in mark_terms(getattr(record, field), [terms.notation(name)])
                )

    def _field_passages(self, number: int, focus: Focus) -> Iterator[Passage]:
        if focus.kind != "field" or not (field := _LISTS.get(focus.name)):
            return
        column, value = self.concepts(focus.name), getattr(self.catalog.corpus.get(number), field)
        names = {value_key(name): name for name in column.names_of(column.count(np.array([number]))[0])}
        for at, text in enumerate([value] if isinstance(value, str) else value):
            if name := names.get(value_key(text)):
                yield Passage(field, at, 0, len(text), name)


def _column_name(focus: Focus) -> str:
    return focus.source if focus.kind == "column" else focus.name.removesuffix(" (field)")


def _natural(label: str) -> tuple[float, str]:
    """Ranges in their order, and then words."""
    number = re.match(r"([<>=]*)(-?[\d.]*\d)", label)
    return (
        float(number[2]) - (number[1] == "<") if number and number[2].count(".") < 2 else np.inf
    ), label.casefold()
