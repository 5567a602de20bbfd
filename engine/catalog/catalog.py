"""The themes as a person sees them at one moment: one build, under their own themes and edits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, repeat
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Numbers
from engine.catalog.build_files import StoredBuild
from engine.catalog.builds import BuildStore
from engine.catalog.edits import STEPS, Absorbed, Edits, Merged
from engine.catalog.naming import ALL, MINE, canonical, level_name
from engine.corpus.corpus import Corpus
from engine.errors import NotBuiltError, NotFoundError
from engine.levels.model import REST, THEMES
from engine.store.cache import Arrays
from engine.store.log import Log
from engine.themes.model import Summary, Theme, keep_members
from engine.themes.trends import Timeline, chance_limit


class LevelInfo(NamedTuple):
    name: str
    threshold: float | None
    clusters: int
    largest: int  # themes in the cluster that has most


def catalog_of(corpus: Corpus, log: Log, selection: int | None = None) -> Catalog:
    """The collection's current build, or a stored selection's."""
    store = BuildStore(corpus.folder, selection)
    key = tuple(store.history()), corpus.revision, log.version(*STEPS, Absorbed), log.reader
    return corpus.cache.value(f"catalog {selection}", key, lambda: Catalog(corpus, log, store, selection))


class Catalog:
    """It never changes, so it caches freely. A selection's ids begin with its own, as S2.T5 does."""

    def __init__(self, corpus: Corpus, log: Log, store: BuildStore, selection: int | None) -> None:
        self.corpus, self._log, self.store, self.edits = corpus, log, store, Edits(corpus, log)
        self.id = "" if selection is None else f"S{selection}"
        self.scope = f"{self.id}." if self.id else ""
        self.build: StoredBuild | None = None
        self._damage: NotBuiltError | None = None
        try:
            self.build = corpus.cache.value(f"build {selection}", tuple(store.history()), store.current)
        except NotBuiltError as error:
            self._damage = error
        facts = self.build.facts if self.build else {}
        self.built = self.build is not None
        self.number: int = facts.get("number", 0)  # added records and levels do not change it
        self.version = self.build.version if self.build else 0  # no other contents ever have the same
        self.name: str = facts.get("name") or corpus.folder.name
        self.partial: bool = facts.get("partial", False)
        self.report: dict[str, Any] = facts.get("report", {})
        self.settings: dict[str, Any] = facts.get("settings", {})
        changes = facts.get("changes") or {}
        self.since: int | None = changes.get("since")
        self.changed_rows: list[list[Any]] = changes.get("themes", [])
        self._rows = self.build.rows if self.build else {}
        self._levels: dict[str, tuple[str, ...]] = {}
        self._summaries: dict[str, Summary] = {}

    def require_built(self) -> StoredBuild:
        if self.build is None:
            raise self._damage or NotBuiltError(f"{self.corpus.folder.path}: this project has no themes yet.")
        return self.build

    @cached_property
    def records(self) -> Numbers:
        """Those analysed."""
        return (
            self.build.records[self.corpus.live[self.build.records]] if self.build else np.zeros(0, np.int32)
        )

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self._counts["years"], self._counts["records"])

    def levels(self) -> list[LevelInfo]:
        """Table 1, as built."""
        if not (build := self.build):
            return []
        first = build.kinds.count("theme")  # of the clusters, which are stored after the themes
        sizes = dict(zip(build.ids[first:], map(len, build.children[first:]), strict=True))
        largest = [max(map(sizes.get, level.entries, repeat(1)), default=0) for level in build.levels]
        return [
            LevelInfo(level.name, level.threshold, len(level.entries), most)
            for level, most in zip(build.levels, largest, strict=True)
        ]

    def summaries(
        self, level: str = THEMES, *, hidden: bool = False, top: int | None = None
    ) -> list[Summary]:
        """A level's rows, most important first. A level that is not built has none."""
        name = level_name(level)
        if name not in self._levels:
            built = {each.name: each.entries for each in (self.build.levels if self.build else ())}
            self._levels[name] = self._listed(list(self.edits.mine) if name == MINE else built.get(name, ()))
        rows = map(self._summary, self._levels[name])
        return list(islice((row for row in rows if hidden or not row.hidden), top))

    def rest(self) -> Summary | None:
        """The row of the records in no theme, once there is a build."""
        return self.summary(REST) if self.has(self.scope + REST) else None

    def children(self, theme_id: str, *, hidden: bool = False) -> list[Summary]:
        rows = map(self.owner(theme_id).summary, self.summary(theme_id).children)
        return [row for row in rows if hidden or not row.hidden]

    def summary(self, theme_id: str) -> Summary:
        catalog, known_id = self.locate(theme_id)
        return catalog._summary(known_id)

    def theme(self, theme_id: str) -> Theme:
        catalog, known_id = self.locate(theme_id)
        return catalog._theme(known_id)

    def summarise(self, theme: Theme) -> Summary:
        """Of any theme, stored or not."""
        size = len(theme.members)
        measures = self.timeline.measure(self.corpus.years, np.array([0, size]), theme.members)
        row = Summary(theme.id, theme.kind, theme.name, size, int(theme.core))
        row = replace(row, children=theme.children, parent=theme.parent)
        return replace(row, **self._trend(*(column[0].tolist() for column in measures)))

    def row_of(self, theme: Theme) -> Summary:
        """With its edits, if it is stored."""
        owner = self.owner(theme.id)
        return owner._summary(theme.id) if owner.has(theme.id) else owner.summarise(theme)

    def themes_of(self, number: int) -> list[tuple[Summary, bool]]:
        """The themes that hold a record, each with whether it is core there. Core ones come first."""
        found = []
        if build := self.build:
            places = zip(*build.holders(number), strict=True)
            found += [(build.ids[row], place < build.cores[row]) for row, place in places]
        for theme in map(self._theme, self.edits.mine):
            found += [(theme.id, place < theme.core) for place in np.flatnonzero(theme.members == number)]
        rows = [(self._summary(theme_id), bool(core)) for theme_id, core in found]
        return sorted((pair for pair in rows if not pair[0].hidden), key=lambda pair: not pair[1])

    def starred(self) -> list[Theme]:
        """In the collection and in every stored selection."""
        keys = [key for key, edit in self.edits.by_key.items() if edit.starred]
        catalogs = (self.owner(""), *self.selections()) if keys else ()
        return [each.theme(theme_id) for each in catalogs for key in keys if (theme_id := each.id_of(key))]

    def has(self, theme_id: str) -> bool:
        """Whether this is one of its own ids, in the proper spelling."""
        if theme_id in self._rows or theme_id == self.scope + ALL:
            return True
        return theme_id.startswith("M") and theme_id in self.edits.mine

    def is_built(self, theme_id: str) -> bool:
        """Whether it is one of the stored build's rows, which have stored labels too."""
        return theme_id in self._rows

    def key(self, theme_id: str) -> str:
        """What edits name a theme by, in any copy of the project."""
        if self.build and theme_id in self._rows:
            return self.build.keys[self._rows[theme_id]]
        return theme_id if theme_id == self.scope + ALL else self.edits.mine[theme_id].event.key

    def id_of(self, key: str) -> str | None:
        return (self.build.id_of_key.get(key) if self.build else None) or self.edits.id_of_key.get(key)

    def locate(self, theme_id: str) -> tuple[Catalog, str]:
        """The catalog that has a theme, and the theme's id in its proper spelling."""
        wanted = canonical(theme_id)
        for candidate in (self.scope + wanted, wanted):
            if self.has(candidate):
                return self, candidate
        scope, dot, rest = wanted.partition(".")
        if dot and scope != self.id:
            return self.selection(scope).locate(rest)
        if not wanted.startswith("M"):
            self.require_built()
        if ["gone", wanted] in (row[:2] for row in self.changed_rows):
            raise NotFoundError(f"{wanted} is gone since build {self.since}.")
        raise NotFoundError(f"There is no theme or cluster '{theme_id}'.")

    def owner(self, theme_id: str) -> Catalog:
        """The catalog that an id such as S2.T5 belongs to."""
        scope, dot, _ = theme_id.partition(".")
        if dot:
            return self.selection(scope)
        return catalog_of(self.corpus, self._log) if self.id else self

    def selections(self) -> list[Catalog]:
        """The stored analyses of selections, oldest first."""
        return [catalog_of(self.corpus, self._log, number) for number in self.store.selections()]

    def selection(self, selection_id: str) -> Catalog:
        if (wanted := canonical(selection_id)) == self.id:
            return self
        stored = {f"S{number}": number for number in self.store.selections()}
        if wanted not in stored:
            known = ", ".join(stored) or "none"
            raise NotFoundError(f"There is no analysed selection '{selection_id}'. Stored: {known}.")
        return catalog_of(self.corpus, self._log, stored[wanted])

    def _summary(self, theme_id: str) -> Summary:
        if theme_id not in self._summaries:
            self._summaries[theme_id] = self._new_summary(theme_id)
        return self._summaries[theme_id]

    def _new_summary(self, theme_id: str) -> Summary:
        build, row = self.build, self._rows.get(theme_id)
        if build is None or row is None or self._differs_from_stored(build, row):
            summary = self.summarise(self._theme(theme_id))
        else:
            size, core, *measures = (column[row].tolist() for column in self._measures.values())
            summary = Summary(
                theme_id,
                build.kinds[row],
                build.names[row],
                size,
                core,
                children=self._listed(build.children[row]),
                parent=build.parents[row],
                **self._trend(*measures),
            )
        edit = self.edits.by_key.get(self.key(theme_id)) if self.edits.by_key else None
        return replace(summary, **edit.fields) if edit else summary

    def _differs_from_stored(self, build: StoredBuild, row: int) -> bool:
        if build.kinds[row] == "rest" and len(self._unplaced):
            return True
        if not self._withdrawn:
            return False
        from engine.catalog.withdrawn import words_of

        return not words_of(build.names[row]).isdisjoint(self._withdrawn)

    def _trend(self, trend: list[int], periods: list[int], chance: float) -> dict[str, Any]:
        """The fields of a summary that tell of time."""
        return {
            "trend": tuple(trend),
            "shares": self.timeline.shares(trend),
            "periods": tuple(periods),
            "growth": self.timeline.growth(*periods) if chance <= self._chance_limit else None,
        }

    def _theme(self, theme_id: str) -> Theme:
        if theme_id == self.scope + ALL:
            numbers = self.records if self.id else self.corpus.numbers
            scores = np.zeros(len(numbers), np.float32)
            theme = Theme(theme_id, "selection", "All records", (), numbers, scores, len(numbers))
        elif self.build and theme_id in self._rows:
            theme = self.build.theme(self._rows[theme_id])
            theme = replace(theme, children=self._listed(theme.children))
            if theme.kind == "rest":
                members = np.append(theme.members, self._unplaced)
                scores = np.append(theme.scores, np.zeros(len(self._unplaced), np.float32))
                theme = replace(theme, members=members, scores=scores, core=len(members))
        else:
            theme = self._own(theme_id)
        theme = keep_members(theme, self.corpus.live[theme.members])
        if self._withdrawn:
            from engine.catalog.withdrawn import without

            theme = without(theme, self._withdrawn)
        edit = self.edits.by_key.get(self.key(theme_id))
        return replace(theme, name=edit.name) if edit and edit.name else theme

    def _own(self, theme_id: str) -> Theme:
        """One of My themes. A merged one follows its parts, and keeps its old members if one is gone."""
        version = self.edits.mine[theme_id]
        theme = replace(self.edits.theme(version), id=theme_id)
        if not isinstance(version.event, Merged):
            return theme
        parts = [self._theme(part) for part in map(self.id_of, version.event.parts) if part]
        theme = replace(theme, children=tuple(part.id for part in parts))
        if len(parts) == len(version.event.parts):
            theme = keep_members(theme, np.isin(theme.members, np.concatenate([p.members for p in parts])))
        members = np.concatenate([theme.members, *(part.members for part in parts)])
        scores = np.concatenate([theme.scores, *(part.scores for part in parts)])
        first = np.unique(members, return_index=True)[1]
        order = first[np.lexsort((first, -scores[first]))]
        return replace(theme, members=members[order], scores=scores[order], core=len(order))

    def _listed(self, entries: Sequence[str]) -> tuple[str, ...]:
        """Without themes that have lost every record. A merged theme stands where its first part did."""
        if self._emptied:
            entries = [entry for entry in entries if entry not in self._emptied]
        for merged, parts in self._merges if entries else ():
            if parts.issubset(entries):
                entries = list(dict.fromkeys(merged if entry in parts else entry for entry in entries))
        return tuple(entries)

    @cached_property
    def _emptied(self) -> set[str]:
        if not (build := self.build):
            return set()
        return {build.ids[row] for row in np.flatnonzero(self._measures["sizes"] == 0)}

    @cached_property
    def _counts(self) -> Arrays:
        """Of the records in each year, and of those analysed. Stored, since counting reads them all."""

        def count() -> Arrays:
            numbers = self.records if self.id else self.corpus.numbers
            years, records = np.unique(self.corpus.years[numbers], return_counts=True)
            return {"years": years, "records": records, "analysed": np.array([len(self.records)])}

        return self._cached("counts", count)

    @cached_property
    def _merges(self) -> list[tuple[str, set[str]]]:
        merges = [
            (self.edits.id_of_key[event.key], set(filter(None, map(self.id_of, event.parts))))
            for event in self.edits.merges
        ]
        return [(merged, parts) for merged, parts in merges if len(parts) > 1]

    @cached_property
    def _unplaced(self) -> Numbers:
        """Records that have not yet joined the themes, because that step of their import was stopped."""
        if self.id or self._counts["analysed"][0] == len(self.corpus):
            return np.zeros(0, np.int32)
        return np.setdiff1d(self.corpus.numbers, self.records, assume_unique=True)

    @cached_property
    def _withdrawn(self) -> set[str]:
        if len(self.corpus.sources) == len(self.corpus.all_sources):
            return set()
        from engine.catalog.withdrawn import withdrawn_words

        def find() -> Arrays:
            built = map(self.build.theme, range(len(self._rows))) if self.build else ()
            themes = [*built, *map(self.edits.theme, self.edits.mine.values())]
            return {"words": np.array(sorted(withdrawn_words(self.corpus, themes)), str)}

        return set(self._cached("withdrawn", find, len(self.edits.versions()))["words"].tolist())

    @cached_property
    def _measures(self) -> Arrays:
        """The size, core, trend, periods and chance of each stored row, counting only live records."""
        build = self.require_built()

        def measure() -> Arrays:
            live = self.corpus.live[build.members]
            dead = np.flatnonzero(~live)
            core_ends = build.member_starts[:-1] + np.array(build.cores, np.int64)
            starts, core_ends = (at - np.searchsorted(dead, at) for at in (build.member_starts, core_ends))
            members = build.members[live] if len(dead) else build.members
            measures = self.timeline.measure(self.corpus.years, starts, members)
            return {"sizes": np.diff(starts), "cores": core_ends - starts[:-1], **measures._asdict()}

        return self._cached("sizes", measure)

    @cached_property
    def _chance_limit(self) -> float:
        if not self.build:
            return chance_limit(np.zeros(0))
        return chance_limit(self._measures["chances"][: self.build.kinds.count("theme")])

    def _cached(self, name: str, make: Callable[[], Arrays], *more: object) -> Arrays:
        made = self.build.facts["time"] if self.build else 0
        key = " ".join(map(str, (made, self.version, self.corpus.revision, *more)))
        return self.corpus.cache.arrays(f"{name}{self.id}", key, make)
