"""Which records have which concepts: matched once for each focus, and cached."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array
from engine.jobs import Job
from engine.labels.model import FIELDS, Focus, Passage
from engine.labels.occurrences import Occurrences
from engine.labels.shipped import BITS
from engine.services.labelling_foci import Foci, file_name
from engine.store import cache

if TYPE_CHECKING:
    from engine.labels.matching import ConceptMatcher, FieldMatcher, Pairs
    from engine.labels.mentions import Reader
    from engine.project import Project


class Matches:
    def __init__(self, project: Project, foci: Foci) -> None:
        self._project, self._foci = project, foci
        self._loaded: dict[str, tuple[str, Occurrences]] = {}
        self._readers: dict[str, Reader] = {}
        self._branches: dict[str, set[str] | None] = {}
        self._matching, self._reading = threading.Lock(), threading.RLock()

    def key(self, focus: Focus) -> str:
        return f"{self._project.records.revision} {self._foci.digest(focus)}"

    def cached(self, focus: Focus) -> Occurrences | None:
        key = self.key(focus)
        if self._loaded.get(focus.name, ("",))[0] != key:
            arrays = cache.load(self._project.folder, self._cache_name(focus), key)
            if arrays is None:
                return None
            self._loaded[focus.name] = key, Occurrences(**arrays)
        return self._loaded[focus.name][1]

    def of(self, focus: Focus) -> Occurrences:
        # Matching the other foci as well costs little, once the records are being read.
        while (occurrences := self.cached(focus)) is None:
            self.prepare(Job())
        return occurrences

    def prepare(self, job: Job) -> None:
        """Match every focus that is not matched yet, in one pass over the records."""
        with self._matching:
            missing = [
                focus for focus in self._foci.all() if focus.kind != "general" and not self.cached(focus)
            ]
            if missing:
                self._match(missing, job)

    def passages(self, number: int, focus: Focus) -> list[Passage]:
        from engine.labels.matching import ConceptMatcher, field_key

        record = self._project.records.get(number)
        if focus.kind == "field":
            field, occurrences = FIELDS[focus.name], self.of(focus)
            names = {field_key(name): name for name in map(occurrences.name, occurrences.of_record(number))}
            values = enumerate([record.journal] if field == "journal" else getattr(record, field))
            return [
                Passage(field, at, 0, len(text), names[key])
                for at, text in values
                if (key := field_key(text))
            ]
        found = list(ConceptMatcher(self.reader(focus)).passages(record))
        belongs = self._belongs(focus, np.array([concept for concept, _ in found], np.int32))
        return [passage for (_, passage), kept in zip(found, belongs, strict=True) if kept]

    def meanings(self, text: str, focus: Focus) -> list[str]:
        """The names of the concepts of a focus that a text is a term of, as typed or in capitals."""
        texts = [text, text.upper(), text.title(), f"{text.upper()} gene"]
        mentions = self.reader(focus).read(texts)
        concepts = mentions.concepts[(mentions.begins == 0) & (mentions.ends >= len(text.rstrip(".)")))]
        return [self.reader(focus).names[concept] for concept in concepts[self._belongs(focus, concepts)]]

    def reader(self, focus: Focus) -> Reader:
        """The shipped foci share one, and so do a person's branches of MeSH."""
        from engine.labels.files import as_concepts
        from engine.labels.mentions import Reader
        from engine.labels.vocabulary import pack

        with self._reading:
            is_list = focus.kind == "own" and self._branch(focus) is None
            digest = self._foci.digest(focus if is_list else focus._replace(kind="shipped"))
            if digest not in self._readers and is_list:
                self._readers[digest] = Reader(pack(as_concepts(self._foci.body(focus)["concepts"])))
            elif digest not in self._readers:
                self._readers[digest] = Reader(self._foci.vocabulary())
            return self._readers[digest]

    def _match(self, foci: Sequence[Focus], job: Job) -> None:
        from engine.labels.matching import ConceptMatcher, FieldMatcher, Pairs

        records = self._project.records
        keys, rows, total = list(map(self.key, foci)), records.capacity, len(records)
        job.report("Matching foci", 0, total)
        sources = [FIELDS[focus.name] if focus.kind == "field" else self.reader(focus) for focus in foci]
        matchers: dict[str | Reader, FieldMatcher | ConceptMatcher] = {
            source: FieldMatcher(source) if isinstance(source, str) else ConceptMatcher(source)
            for source in dict.fromkeys(sources)
        }
        parts: dict[str | Reader, list[Pairs]] = {source: [] for source in matchers}
        done = 0
        for numbers, batch in records.batches():
            for source, matcher in matchers.items():
                parts[source].append(matcher.match(numbers, batch))
            done += len(batch)
            job.report("Matching foci", done, total)
        found = {source: Pairs.joined(parts.pop(source)) for source in matchers}
        for focus, source, key in zip(foci, sources, keys, strict=True):
            pairs, names = found[source], matchers[source].names
            if focus.kind != "field":
                kept = np.flatnonzero(self._belongs(focus, np.arange(len(names)))[pairs.concepts])
                pairs = Pairs(*(column[kept] for column in pairs))
            occurrences = Occurrences.of(*pairs, names, rows)
            cache.save(self._project.folder, self._cache_name(focus), key, occurrences.arrays())
            self._loaded[focus.name] = key, occurrences

    def _belongs(self, focus: Focus, concepts: Array) -> Array:
        reader = self.reader(focus)
        if focus.kind == "shipped":
            return reader.foci[concepts] & BITS[focus.name] > 0
        branch = self._branch(focus)
        return np.array(
            [branch is None or reader.names[concept] in branch for concept in concepts.tolist()], bool
        )

    def _branch(self, focus: Focus) -> set[str] | None:
        """The headings of a person's focus, if it is a part of MeSH."""
        from engine.labels.mesh import branch

        digest = self._foci.digest(focus)
        if digest not in self._branches:
            roots = self._foci.body(focus).get("mesh")
            self._branches[digest] = branch(self._foci.descriptors(), roots) if roots else None
        return self._branches[digest]

    def _cache_name(self, focus: Focus) -> str:
        return f"focus-{file_name(focus.name)}"
