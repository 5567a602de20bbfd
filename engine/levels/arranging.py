"""Arrange themes in levels, and describe each cluster and group as a set of documents."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch
from engine.levels import partitions
from engine.levels.group_names import Broader, first_subject, listed
from engine.levels.linkage import link
from engine.levels.model import METHODS, OVERVIEW, REST, THEMES, Analysis, Level
from engine.settings import SUMMARY_TERMS, Settings
from engine.themes.found import NO_PARENT, Found
from engine.themes.grower import Grower
from engine.themes.model import Kind, Theme
from engine.themes.names import Namer, Reader
from engine.themes.presenting import present


class Arranger:
    def __init__(
        self, index: Index, settings: Settings, read: Reader, threads: int, broader: Broader | None = None
    ) -> None:
        self._index, self._settings, self._namer, self._broader = index, settings, Namer(read), broader
        self._grower = Grower(index, replace(settings, least_share=0, boilerplate=False), threads=threads)

    def arrange(self, found: Found, job: Job, watch: Stopwatch) -> Analysis:
        index, ids = self._index, [f"theme {row}" for row in range(len(found.pool))]
        with watch("names"):
            job.report("Naming themes")
            named = list(present(index, ids, "theme", found, self._namer, self._grower.threads))
        rows = np.flatnonzero(found.parents == NO_PARENT)
        top, top_themes = found.take(rows), [named[row] for row in rows.tolist()]
        with watch("levels"):
            job.report("Linking themes")
            levels, clusters = self._dice_levels(top, top_themes)
            levels[0] = replace(levels[0], name=THEMES, entries=tuple(ids))
        with watch("overview"):
            groups = self._overview(top, top_themes, job)
            rest = self._rest(found.members.docs)
        themes = {theme.id: theme for theme in named} | clusters | groups | {REST: rest}
        levels.insert(0, Level(OVERVIEW, None, tuple(groups)))
        return Analysis(np.sort(index.numbers), themes, levels, asdict(self._settings))

    def partition(self, places: Array, theme_ids: Sequence[str], cores: Sets) -> dict[str, Theme]:
        """A group for each place, largest first, with the themes whose cores lie mostly in it."""
        sizes, homes = np.bincount(places[places != partitions.NOWHERE]), partitions.homes(cores, places)
        order = [place for place in np.argsort(-sizes, kind="stable") if sizes[place]]
        sets = Sets.of([np.flatnonzero(places == place) for place in order])
        children = [[theme_ids[row] for row in np.flatnonzero(homes == place).tolist()] for place in order]
        return self._described(
            [f"group {place}" for place in order], "group", sets, children, [""] * len(order)
        )

    def _overview(self, top: Found, themes: list[Theme], job: Job) -> dict[str, Theme]:
        """Broad groups of records, largest first, and then the methods. Each holds the cores of its themes."""
        self._namer.forget_names()  # groups are never listed beside themes
        subjects, methods = np.flatnonzero(~top.is_method), np.flatnonzero(top.is_method)
        sets, rows, names = [], [], []
        if len(subjects):
            cores, most = top.cores.take(subjects), max(self._settings.groups - (len(methods) > 0), 1)
            places = partitions.overview(
                self._index, top.members.take(subjects), cores, most, self._grower.threads, job
            )
            homes = partitions.homes(cores, places)
            for place in np.unique(homes[homes != partitions.NOWHERE]).tolist():
                own = np.flatnonzero(homes == place)
                sets.append(np.union1d(np.flatnonzero(places == place), cores.take(own).docs))
                rows.append(subjects[own])
                names.append("")
        order = np.argsort([-len(docs) for docs in sets], kind="stable").tolist()
        ids = [f"group {place}" for place in order]
        sets, rows, names = ([each[place] for place in order] for each in (sets, rows, names))
        if len(methods):
            ids.append(f"group {len(order)}")
            sets.append(np.unique(top.members.take(methods).docs))
            rows.append(methods)
            names.append(METHODS)
        children = [[themes[row].id for row in some.tolist()] for some in rows]
        return self._described(ids, "group", Sets.of(sets), children, names)

    def _rest(self, placed: Array) -> Theme:
        outside = np.ones(len(self._index), bool)
        outside[placed] = False
        return self._described([REST], "rest", Sets.of([np.flatnonzero(outside)]), [[]], ["In no theme"])[
            REST
        ]

    def _described(
        self, ids: Sequence[str], kind: Kind, sets: Sets, children: Sequence[Sequence[str]], names: list[str]
    ) -> dict[str, Theme]:
        found = replace(Found.unrelated(self._grower.describe(sets, SUMMARY_TERMS), sets), names=names)
        themes = present(self._index, ids, kind, found, self._namer, self._grower.threads)
        return {
            theme.id: replace(theme, children=tuple(held))
            for theme, held in zip(themes, children, strict=True)
        }

    def _dice_levels(self, top: Found, themes: list[Theme]) -> tuple[list[Level], dict[str, Theme]]:
        """The six levels and their clusters. One that a level leaves as it was is the same cluster."""
        entries: dict[tuple[int, ...], str] = {(row,): theme.id for row, theme in enumerate(themes)}
        levels = []
        for number, (threshold, classes) in enumerate(link(self._grower, top.pool, top.members), 1):
            parts: dict[int, list[int]] = {}
            for row, cluster in enumerate(classes.tolist()):
                parts.setdefault(cluster, []).append(row)
            held = [entries.setdefault(tuple(rows), f"cluster {len(entries)}") for rows in parts.values()]
            levels.append(Level(str(number), threshold, tuple(held)))
        clusters = {entry: rows for rows, entry in entries.items() if len(rows) > 1}
        sets = top.members.unions(list(clusters.values()))
        children = [[themes[row].id for row in rows] for rows in clusters.values()]
        # The paper's themes are many near repeats, so their names would say less than the cluster's terms.
        names = [
            "" if self._settings.is_paper else listed([first_subject(themes[row]) for row in rows])
            for rows in clusters.values()
        ]
        return levels, self._described(list(clusters), "cluster", sets, children, names)
