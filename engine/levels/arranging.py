"""Arrange themes in levels, and describe each cluster and group as a set of documents."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch
from engine.levels.group_names import Areas, first_subject, group_names, listed
from engine.levels.linkage import link
from engine.levels.model import ACROSS, METHODS, OVERVIEW, REST, THEMES, Analysis, Level
from engine.levels.overview import AT_HOME, group_counts, overview
from engine.levels.vectors import NOWHERE, homes
from engine.settings import SUMMARY_TERMS, Settings
from engine.themes.extending import searched
from engine.themes.found import NO_PARENT, Found
from engine.themes.grower import Grower
from engine.themes.lexicon import lexicon_of
from engine.themes.model import Kind, Theme
from engine.themes.names import Namer, Reader
from engine.themes.presenting import present

_AS_A_GROUP = 0.75  # of the mean group's records
_FIRST_THEMES = 3  # later ones of that size are such vague subjects as "gene"


class Arranger:
    def __init__(
        self, index: Index, settings: Settings, read: Reader, threads: int, areas: Areas | None = None
    ) -> None:
        self._index, self._settings, self._read, self._areas = index, settings, read, areas
        describing = replace(settings, least_share=0, boilerplate=False)
        self._grower = Grower(searched(index), describing, threads=threads)

    def arrange(self, found: Found, job: Job, watch: Stopwatch) -> Analysis:
        index, ids = self._index, [f"theme {row}" for row in range(len(found.pool))]
        with watch("names"):
            job.report("Naming themes")
            named = list(present(index, ids, "theme", found, Namer(self._read), self._grower.threads))
        sampled = self._sampled(found.members)
        job.report("Linking themes")

        def linked() -> tuple[list[Level], dict[str, Theme]]:
            with watch("levels"):
                return self._dice_levels(found, sampled, named)

        # Each has steps that use one core, so they run side by side.
        with ThreadPoolExecutor(1) as beside:
            linking = beside.submit(linked)
            if self._grower.threads == 1:
                linking.result()
            with watch("overview"):
                groups, rest = self._overview(found, sampled, named, job), self._rest(found.members.docs)
            levels, clusters = linking.result()
        levels[0] = replace(levels[0], name=THEMES, entries=tuple(ids))
        themes = {theme.id: theme for theme in named} | clusters | groups | {REST: rest}
        levels.insert(0, Level(OVERVIEW, None, tuple(groups)))
        return Analysis(np.sort(index.numbers), themes, levels, asdict(self._settings))

    def partition(self, places: Array, theme_ids: Sequence[str], cores: Sets) -> dict[str, Theme]:
        """A group for each place, largest first, with the themes whose cores lie mostly in it."""
        sizes, home = np.bincount(places[places != NOWHERE]), homes(cores, places)[0]
        order = [place for place in np.argsort(-sizes, kind="stable") if sizes[place]]
        sets = Sets.of([np.flatnonzero(places == place) for place in order])
        children = [[theme_ids[row] for row in np.flatnonzero(home == place).tolist()] for place in order]
        return self._described(
            [f"group {place}" for place in order], "group", sets, children, [""] * len(order)
        )

    def _overview(self, found: Found, sampled: Sets, themes: list[Theme], job: Job) -> dict[str, Theme]:
        """Broad groups, largest first, and then the themes of no group. Each holds its themes' cores."""
        is_top = found.parents == NO_PARENT
        subjects, methods = (
            np.flatnonzero(is_top & ~found.is_method),
            np.flatnonzero(is_top & found.is_method),
        )
        groups: list[tuple[Array, Array]] = []  # records, and the rows of themes
        across = subjects
        if len(subjects):
            tops, unheld = sampled.take(subjects), sum(not found.subjects[row] for row in subjects)
            # The sub-themes of those that lie apart only repeat them, and would leave the rest in one group.
            members = tops if unheld else sampled.take(np.flatnonzero(~found.is_method))
            wanted = group_counts(len(self._index), len(subjects), unheld, max(self._settings.groups - 2, 1))
            places = overview(self._index, self._unusable(), members, tops, wanted, self._grower.threads, job)
            home, share = homes(tops, places)
            home[share < AT_HOME], across = NOWHERE, subjects[share < AT_HOME]
            for place in np.unique(home[home != NOWHERE]).tolist():
                own = subjects[home == place]
                groups.append((np.union1d(np.flatnonzero(places == place), found.cores(own)), own))
            # A subject as large as a group, such as COVID-19 in 2021, is a group by itself.
            is_vast = found.members.lengths[across] >= _AS_A_GROUP * len(self._index) / wanted[-1]
            is_vast &= across < _FIRST_THEMES
            groups += [
                (np.sort(found.members.docs[found.members.span(row)]), row[None]) for row in across[is_vast]
            ]
            across = across[~is_vast]
        groups.sort(key=lambda group: -len(group[0]))
        names = group_names([[themes[row] for row in rows.tolist()] for _, rows in groups], self._areas)
        if len(across):
            groups.append((found.cores(across), across))
            names.append(ACROSS)
        if len(methods):
            groups.append((np.unique(found.members.take(methods).docs), methods))
            names.append(METHODS)
        ids = [f"group {place}" for place in range(len(groups))]
        children = [[themes[row].id for row in rows.tolist()] for _, rows in groups]
        return self._described(ids, "group", Sets.of([docs for docs, _ in groups]), children, names)

    def _unusable(self) -> Array:
        """Plain words tell fields apart, though they name none. Study designs do not."""
        lexicon = lexicon_of(self._index)
        return self._index.boilerplate | lexicon.is_method | lexicon.holding(self._settings.ignored)

    def _rest(self, placed: Array) -> Theme:
        outside = np.ones(len(self._index), bool)
        outside[placed] = False
        return self._described([REST], "rest", Sets.of([np.flatnonzero(outside)]), [[]], ["In no theme"])[
            REST
        ]

    def _described(
        self, ids: Sequence[str], kind: Kind, sets: Sets, children: Sequence[Sequence[str]], names: list[str]
    ) -> dict[str, Theme]:
        pool = self._grower.describe(self._sampled(sets), SUMMARY_TERMS)
        found = replace(Found.unrelated(pool, sets), names=names)
        themes = present(self._index, ids, kind, found, Namer(self._read), self._grower.threads)
        return {
            theme.id: replace(theme, children=tuple(held))
            for theme, held in zip(themes, children, strict=True)
        }

    def _sampled(self, sets: Sets) -> Sets:
        sample = self._grower.index
        return sets if sample is self._index else sets.where(sets.docs < len(sample))

    def _dice_levels(
        self, found: Found, sampled: Sets, named: list[Theme]
    ) -> tuple[list[Level], dict[str, Theme]]:
        """The six levels and their clusters. One that a level leaves as it was is the same cluster."""
        tops = np.flatnonzero(found.parents == NO_PARENT)
        themes = [named[row] for row in tops.tolist()]
        entries: dict[tuple[int, ...], str] = {(row,): theme.id for row, theme in enumerate(themes)}
        levels, linked = [], link(self._grower, found.pool.take(tops), sampled.take(tops))
        for number, (threshold, classes) in enumerate(linked, 1):
            parts: dict[int, list[int]] = {}
            for row, cluster in enumerate(classes.tolist()):
                parts.setdefault(cluster, []).append(row)
            held = [entries.setdefault(tuple(rows), f"cluster {len(entries)}") for rows in parts.values()]
            levels.append(Level(str(number), threshold, tuple(held)))
        clusters = {entry: rows for rows, entry in entries.items() if len(rows) > 1}
        sets = found.members.unions([tops[list(rows)] for rows in clusters.values()])
        children = [[themes[row].id for row in rows] for rows in clusters.values()]
        names, subjects = {theme.id: theme.name for theme in themes}, list(map(first_subject, themes))
        for level in levels:  # a name need only differ from those that are listed beside it
            namer = Namer(self._read)
            for entry in sorted(level.entries, key=lambda entry: entry not in names):
                name = names.get(entry) or listed(subjects[row] for row in clusters[entry])
                names[entry] = namer.claim(name)
        return levels, self._described(
            list(clusters), "cluster", sets, children, [names[entry] for entry in clusters]
        )
