"""The themes of a project as a person sees them: one build, with their own themes and edits laid over it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.arrays import Numbers
from engine.errors import NotFoundError, ProjectError
from engine.jobs import Job
from engine.levels.model import KMEANS, OVERVIEW, REST, THEMES, Analysis, Level
from engine.services.publishing import Publication
from engine.services.view import MINE, View, canonical
from engine.store.build_files import StoredBuild
from engine.store.builds import BuildStore
from engine.themes.model import Summary, Theme

if TYPE_CHECKING:
    from engine.project import Project
    from engine.themes.explanation import Differences
    from engine.themes.matrices import ThemeArrays

_LEVEL_NAMES = (OVERVIEW, *"123456", KMEANS, MINE)
_LEVEL_SYNONYMS = {"themes": THEMES, "kmeans": KMEANS, "my themes": MINE}
ORDERS = ("importance", "size", "growth")


class LevelInfo(NamedTuple):
    name: str
    threshold: float | None
    clusters: int
    largest: int  # themes in the cluster that has most


class BuildInfo(NamedTuple):
    number: int
    time: float
    current: bool
    partial: bool
    documents: int
    themes: int
    settings: dict[str, Any]


class Change(NamedTuple):
    id: str
    name: str
    before: int  # members
    after: int
    edited: bool


class Changes(NamedTuple):
    since: int | None  # the earlier build's number
    new: list[Change]
    changed: list[Change]
    gone: list[Change]


def level_name(text: str | int) -> str:
    typed = str(text).strip().lower()
    name = _LEVEL_SYNONYMS.get(typed, typed)
    if name not in _LEVEL_NAMES:
        raise NotFoundError(f"There is no level '{text}'. The levels are {', '.join(_LEVEL_NAMES)}.")
    return name


def in_order(summaries: list[Summary], order: str) -> list[Summary]:
    """Summaries that came by importance, in one of `ORDERS`."""
    return summaries if order == ORDERS[0] else sorted(summaries, key=lambda row: -getattr(row, order))


class Catalog:
    """`project.catalog` is the collection's. A stored selection has its own, with ids such as S2.T5."""

    def __init__(self, project: Project, selection: int | None = None) -> None:
        self._project = project
        self._store = BuildStore(project.folder, selection)
        self.id = "" if selection is None else f"S{selection}"
        self._scope = self.id and f"{self.id}."
        self._selections: dict[str, Catalog] = {}
        # Without a lock a reader could put back an old view. A second lock would deadlock with the log's.
        self._changing = project.work.lock
        self.refresh()

    def refresh(self) -> None:
        """Move to the current build. Until then, the catalog keeps the one that it opened."""
        build, self._damage = None, None
        try:
            build = self._store.current()
        except ProjectError as error:
            self._damage = error
        with self._changing:
            self._view = View(self._project, build, self._scope)

    @property
    def built(self) -> bool:
        return self._view.build is not None

    def require_built(self) -> StoredBuild:
        if self._view.build is None:
            raise self._damage or ProjectError(
                f"{self._project.folder.path}: this project has no themes yet. Run `thematic build`."
            )
        return self._view.build

    @property
    def number(self) -> int:
        """Of the open build, or 0. Added records and levels do not change it."""
        return self._view.build.number if self._view.build else 0

    @property
    def version(self) -> int:
        """Of the open build, or 0. No other contents ever have the same one."""
        return self._view.build.version if self._view.build else 0

    @property
    def name(self) -> str:
        return self._fact("name", "") or self._project.folder.name

    @property
    def partial(self) -> bool:
        return self._fact("partial", False)

    @property
    def report(self) -> dict[str, Any]:
        return self._fact("report", {})

    @property
    def settings(self) -> dict[str, Any]:
        return self._fact("settings", {})

    @property
    def records(self) -> Numbers:
        """Those analysed."""
        return self.view.analysed

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The first and last year of each count in a `Summary.trend`."""
        return self.view.timeline.spans

    @property
    def view(self) -> View:
        """The open build under the records and the work as they are now."""
        with self._changing:
            self._view = self._view.now()
            return self._view

    def levels(self) -> list[LevelInfo]:
        """Table 1, as built."""
        if not (build := self._view.build):
            return []
        sizes = {
            theme_id: 1 if kind == "theme" else len(children)
            for theme_id, kind, children in zip(build.ids, build.kinds, build.children, strict=True)
        }
        return [
            LevelInfo(
                level.name,
                level.threshold,
                len(level.entries),
                max([0, *map(sizes.__getitem__, level.entries)]),
            )
            for level in build.levels
        ]

    def summaries(self, level: str = THEMES, *, hidden: bool = False) -> list[Summary]:
        """A level's rows, most important first. A level that is not built has none."""
        return [row for row in self.view.level(level_name(level)) if hidden or not row.hidden]

    def rest(self) -> Summary | None:
        """The row of the records in no theme, once there is a build."""
        return self.summary(REST) if self.view.has(self._scope + REST) else None

    def children(self, theme_id: str, *, hidden: bool = False) -> list[Summary]:
        rows = map(self.summary, self.summary(theme_id).children)
        return [row for row in rows if hidden or not row.hidden]

    def summary(self, theme_id: str) -> Summary:
        view, known_id = self.locate(theme_id)
        return view.summary(known_id)

    def theme(self, theme_id: str) -> Theme:
        view, known_id = self.locate(theme_id)
        return view.theme(known_id)

    def summarise(self, theme: Theme) -> Summary:
        return self.view.summarise(theme)

    def locate(self, theme_id: str) -> tuple[View, str]:
        """The view that has a theme, and the theme's id in its proper spelling."""
        wanted = canonical(theme_id)
        view = self.view
        for candidate in (self._scope + wanted, wanted):
            if view.has(candidate):
                return view, candidate
        scope, dot, rest = wanted.partition(".")
        if dot and scope != self.id:
            return self.selection(scope).locate(rest)
        if not wanted.startswith("M"):
            self.require_built()
        if any(change.id == wanted for change in self.changes().gone):
            raise NotFoundError(
                f"{wanted} is gone since build {self.changes().since}. See `thematic builds`."
            )
        raise NotFoundError(f"There is no theme or cluster '{theme_id}'. `thematic themes` lists them.")

    def owner(self, theme_id: str) -> Catalog:
        """The catalog that an id such as S2.T5 belongs to."""
        scope, dot, _ = theme_id.partition(".")
        return self.selection(scope) if dot else self._project.catalog

    def themes_of(self, number: int) -> list[tuple[Summary, bool]]:
        """The themes that hold a record, each with whether it is core there. Core ones come first."""
        found = [(row, core) for row, core in self.view.holders(number) if not row.hidden]
        return sorted(found, key=lambda pair: not pair[1])

    def differences(self, cluster_id: str) -> Differences:
        from engine.themes.explanation import differences

        return differences([self.theme(row.id) for row in self.children(cluster_id)])

    def arrays(self, level: str = THEMES) -> ThemeArrays:
        from engine.themes.matrices import theme_arrays

        records = self._project.records
        numbers = self.records if self.id else records.numbers()
        themes = [self.theme(row.id) for row in self.summaries(level)]
        return theme_arrays(themes, numbers, records.ids(numbers))

    @contextmanager
    def builder_lock(self) -> Iterator[None]:
        with self._store.lock():
            if self._store.history()[:1] != [self.version]:
                self.refresh()
            yield

    def publish(
        self, analysis: Analysis, *, keep_ids: bool = False, current: bool = True, name: str = ""
    ) -> None:
        """Make an analysis the current build. With `keep_ids` it is the current one, amended.

        Without `current` it is only kept, ready to be restored, unless no whole build can go before it.
        """
        records = self._project.records
        with self.builder_lock():
            edited = [edit.trace for edit in self.view.edits.by_key.values() if edit.trace]
            facts = {"name": name or self._fact("name", "")}
            publication = Publication(self._store, analysis, self._scope)
            publication.store(records.years(), facts, edited, keep_ids=keep_ids, current=current)
            self.refresh()

    def analysis(self) -> Analysis:
        """The open build as it was published, under its lasting ids and without edits."""
        return self.require_built().analysis()

    def add_level(self, level: Level, themes: Mapping[str, Theme]) -> None:
        """Add a level of groups, in place of any of that name. Their children are ids of this build."""
        with self.builder_lock():
            analysis = self.analysis()
            for old in analysis.levels:
                for entry in old.entries if old.name == level.name else ():
                    del analysis.themes[entry]
            analysis.themes |= {f"new {entry}": themes[entry] for entry in level.entries}
            added = replace(level, entries=tuple(f"new {entry}" for entry in level.entries))
            analysis.levels = [*(old for old in analysis.levels if old.name != level.name), added]
            self.publish(analysis, keep_ids=True)

    def publish_selection(self, analysis: Analysis, name: str) -> Catalog:
        catalog = Catalog(self._project, self._store.new_selection())
        catalog.publish(analysis, name=name)
        self._project.catalog._selections[catalog.id] = catalog
        return catalog

    def selections(self) -> list[Catalog]:
        """The stored analyses of selections, oldest first."""
        return [self.selection(f"S{number}") for number in self._store.selections()]

    def selection(self, selection_id: str) -> Catalog:
        wanted, opened = canonical(selection_id), self._project.catalog._selections
        if wanted not in opened:
            stored = {f"S{number}": number for number in self._store.selections()}
            if wanted not in stored:
                known = ", ".join(stored) or "none; `thematic analyse` makes one"
                raise NotFoundError(f"There is no analysed selection '{selection_id}'. Stored: {known}.")
            opened[wanted] = Catalog(self._project, stored[wanted])
        return opened[wanted]

    def changes(self) -> Changes:
        """Themes that are new, changed or gone since the build before the open one, under edited names."""
        stored = self._fact("changes", None) or {"since": None, "themes": []}
        changes, view = Changes(stored["since"], [], [], []), self.view
        edits = {edit.trace.id: edit for edit in view.edits.by_key.values() if edit.trace}
        for state, theme_id, name, before, after in stored["themes"]:
            edit = edits.get(theme_id) if state == "gone" else view.edits.by_key.get(view.key(theme_id))
            shown = edit.name if edit and edit.name else name
            getattr(changes, state).append(Change(theme_id, shown, before, after, edit is not None))
        return changes

    def builds(self) -> list[BuildInfo]:
        """Those that can be restored, newest first."""
        current = self._store.history()[:1]
        return [
            BuildInfo(
                build.number,
                build.facts["time"],
                [build.version] == current,
                build.facts["partial"],
                len(build.records),
                build.kinds.count("theme"),
                build.facts["settings"],
            )
            for build in sorted(self._store.kept(), key=lambda build: -build.facts["time"])
        ]

    def restore(self, number: int, job: Job | None = None) -> None:
        """Make a kept build current. Records that came after it join its themes."""
        with self._store.lock():
            left = self.report.get("last_text")
            self._store.restore(number)
            self.refresh()
            if not self.id and self.report.get("last_text") != left:
                self._project.building.absorb(job)

    def _fact(self, name: str, default: Any) -> Any:
        return self._view.build.facts[name] if self._view.build else default
