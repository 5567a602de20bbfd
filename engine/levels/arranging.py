"""Arrange themes in levels, and describe each cluster and group as a set of documents."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.scoring import scored
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch
from engine.levels import partitions
from engine.levels.linkage import link
from engine.levels.model import OVERVIEW, REST, Analysis, Level
from engine.settings import SUMMARY_TERMS, Settings
from engine.themes.grower import Grower
from engine.themes.model import Kind, Theme
from engine.themes.names import Namer, Reader
from engine.themes.pool import Pool
from engine.themes.presenting import present


class Arranger:
    def __init__(self, index: Index, settings: Settings, read: Reader, threads: int) -> None:
        self._index, self._settings, self._namer = index, settings, Namer(read)
        self._grower = Grower(index, replace(settings, least_share=0), threads=threads)

    def arrange(self, pool: Pool, members: Sets, job: Job, watch: Stopwatch) -> Analysis:
        """The themes come most important first, and their members best first."""
        index, ids = self._index, [f"theme {row}" for row in range(len(pool))]
        with watch("names"):
            job.report("Naming themes")
            themes = {theme.id: theme for theme in present(index, ids, "theme", pool, members, self._namer)}
        with watch("levels"):
            job.report("Linking themes")
            levels = self._dice_levels(ids, pool, members, themes)
        with watch("overview"):
            groups: dict[str, Theme] = {}
            if len(pool):
                cores = members.where(members.scores > pool.cutoffs[members.rows])
                places = partitions.overview(
                    index, members, cores, self._settings.groups, self._grower.threads, job
                )
                groups = self.groups(places, ids, cores)
            themes |= groups | {REST: self.rest(members.docs)}
        levels.insert(0, Level(OVERVIEW, None, tuple(groups)))
        return Analysis(np.sort(index.numbers), themes, levels, asdict(self._settings))

    def groups(self, places: Array, theme_ids: Sequence[str], cores: Sets) -> dict[str, Theme]:
        """A group for each place, largest first, with the themes whose cores lie mostly in it."""
        self._namer.forget_names()  # groups are never listed beside themes
        sizes, homes = np.bincount(places[places != partitions.NOWHERE]), partitions.homes(cores, places)
        order = [place for place in np.argsort(-sizes, kind="stable") if sizes[place]]
        sets = Sets.of([np.flatnonzero(places == place) for place in order])
        children = [
            tuple(theme_ids[row] for row in np.flatnonzero(homes == place).tolist()) for place in order
        ]
        return self.described([f"group {place}" for place in order], "group", sets, children)

    def rest(self, placed: Array) -> Theme:
        outside = np.ones(len(self._index), bool)
        outside[placed] = False
        theme = self.described([REST], "rest", Sets.of([np.flatnonzero(outside)]), [()])[REST]
        return replace(theme, name="In no theme")

    def described(
        self, ids: Sequence[str], kind: Kind, sets: Sets, children: Sequence[tuple[str, ...]]
    ) -> dict[str, Theme]:
        pool = self._grower.describe(sets, SUMMARY_TERMS)
        members = scored(self._index, pool.queries, sets, self._grower.threads).best_first()
        themes = present(self._index, ids, kind, pool, members, self._namer)
        return {theme.id: replace(theme, children=held) for theme, held in zip(themes, children, strict=True)}

    def _dice_levels(
        self, ids: list[str], pool: Pool, members: Sets, themes: dict[str, Theme]
    ) -> list[Level]:
        """Adds the clusters to `themes`. One that a level leaves as it was is the same cluster."""
        entries: dict[tuple[int, ...], str] = {(row,): theme_id for row, theme_id in enumerate(ids)}
        levels = []
        for number, (threshold, classes) in enumerate(link(self._grower, pool, members), 1):
            parts: dict[int, list[int]] = {}
            for row, cluster in enumerate(classes.tolist()):
                parts.setdefault(cluster, []).append(row)
            listed = [entries.setdefault(tuple(rows), f"cluster {len(entries)}") for rows in parts.values()]
            levels.append(Level(str(number), threshold, tuple(listed)))
        clusters = {entry: rows for rows, entry in entries.items() if len(rows) > 1}
        sets = members.unions(list(clusters.values()))
        children = [tuple(ids[row] for row in rows) for rows in clusters.values()]
        themes |= self.described(list(clusters), "cluster", sets, children)
        return levels
