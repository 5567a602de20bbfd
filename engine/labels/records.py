"""The foci of a collection, and which records have which of their labels."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus import columns
from engine.corpus.columns import FIELDS, Column, name_key, value_key
from engine.corpus.corpus import Corpus
from engine.errors import NotFoundError
from engine.index.notation import CONCEPT, mark_terms
from engine.index.version import index_key
from engine.jobs import Job
from engine.labels import shipped
from engine.labels.foci import StoredFoci, stored_foci
from engine.labels.matches import VERSION, FocusMatches
from engine.labels.model import GENERAL, NAMES, SHIPPED, Focus, Passage, Use

if TYPE_CHECKING:
    from engine.index.index import Index
    from engine.labels.scoring import Concepts

# The columns that reviewing has made, such as "decision": the records with each value of each.
Judged = Mapping[str, Mapping[str, Numbers]]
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


class RecordLabels:
    """A focus is named in any case."""

    def __init__(self, corpus: Corpus, judged: Callable[[], Judged] | None = None) -> None:
        self.corpus, self._read_judged = corpus, judged

    def all_foci(self) -> list[Focus]:
        """Where two have one name, the later gets its kind in brackets."""
        stored, corpus = self._stored, self.corpus
        found: dict[str, Focus] = {}
        for focus in (
            *self._shipped.values(),
            *(Focus(own.name, "own", own.source) for own in stored.own.values()),
            Focus(NAMES, "names", "the records' own proper names"),
            *(Focus(name, "field", "the records") for name in FIELDS),
            *(Focus(name, "column", name) for name in columns.names(corpus)),
            *(Focus(name, "review", name) for name in self.judged),
        ):
            name = f"{focus.name} ({focus.kind})" if name_key(focus.name) in found else focus.name
            found[name_key(name)] = focus._replace(name=name)
        return list(found.values())

    def foci(self) -> list[Focus]:
        """Those that the collection has. It never matches: until that is done, it has every shipped one."""
        corpus, sorting = self.corpus, columns.sorting(self.corpus)
        coverage = FocusMatches(corpus, self._stored).known_coverage()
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

    def prepare(self, job: Job | None = None, focus: str | None = None) -> None:
        """Match the records that have not been, against one focus or else the shipped ones."""
        if focus:
            self.concepts(focus, job)
        else:
            FocusMatches(self.corpus, self._stored).thresholds(job)

    def warm(self) -> None:
        """Load what `passages` needs."""
        FocusMatches(self.corpus, self._stored).meanings("warm", SHIPPED[0])

    def concepts(self, focus: str, job: Job | None = None) -> Concepts:
        """Which records have which concepts of a focus."""
        chosen, corpus = self.focus(focus), self.corpus
        if chosen.kind in ("general", "names"):
            from engine.index.current import index_of
            from engine.labels.general import Terms, general_terms

            index = index_of(corpus, job)
            if chosen.kind == "general":
                return corpus.cache.value("terms", index, lambda: Terms(index, general_terms(index)))
            return corpus.cache.value("names", index, lambda: Terms(index, _proper_names(corpus, index)))
        if chosen.kind == "review":
            return Column.of_sets(self.judged[chosen.source], corpus.capacity)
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
            for number, record_id in zip(numbers.tolist(), self.corpus.ids(numbers), strict=True)
            for name, column, ids in tables
            for value in column.of_record(number).tolist()
        )
        return ["id", "focus", "label", "concept"], rows

    @property
    def _stored(self) -> StoredFoci:
        return stored_foci(self.corpus.folder)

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
    def judged(self) -> Judged:
        return self._read_judged() if self._read_judged else {}

    def _matches(self, focus: Focus) -> FocusMatches:
        own = self._stored.own.get(focus.name)
        return FocusMatches(self.corpus, self._stored, own if own and not own.is_branch else None)

    def _term_passages(self, number: int, focus: Focus, label: str | None) -> Iterator[Passage]:
        if label is None and focus.kind == "general":
            return
        record, terms = self.corpus.get(number), self.concepts(focus.name)
        for name in [label] if label else terms.names_of(terms.count(np.array([number]))[0]):
            for field in ("title", "abstract"):
                yield from (
                    Passage(field, 0, *span, name)
                    for span in mark_terms(getattr(record, field), [name + CONCEPT])
                )

    def _field_passages(self, number: int, focus: Focus) -> Iterator[Passage]:
        if focus.kind != "field" or not (field := _LISTS.get(focus.name)):
            return
        column, value = self.concepts(focus.name), getattr(self.corpus.get(number), field)
        names = {value_key(name): name for name in column.names_of(column.count(np.array([number]))[0])}
        for at, text in enumerate([value] if isinstance(value, str) else value):
            if name := names.get(value_key(text)):
                yield Passage(field, at, 0, len(text), name)


def _column_name(focus: Focus) -> str:
    return focus.source if focus.kind == "column" else focus.name.removesuffix(" (field)")


def _proper_names(corpus: Corpus, index: Index) -> Array:
    from engine.labels.general import proper_names

    # A patched index and one that is merged again have the same records, but number their terms otherwise.
    key = f"{VERSION} {index_key(corpus)} {zlib.crc32(index.keys.data)}"
    return corpus.cache.arrays("foci/names", key, lambda: {"names": proper_names(index, corpus)})["names"]
