"""One build, under the records and the work log as they stood at one moment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array, Numbers, offsets
from engine.lazy import cached_property
from engine.levels.model import REST
from engine.services.edits import KINDS, MERGED, Edit, Edits, keep_members
from engine.store.build_files import StoredBuild, term_lines
from engine.themes.model import Summary, Theme
from engine.themes.trends import Timeline

if TYPE_CHECKING:
    from engine.project import Project
    from engine.themes.search import ThemeTexts

ALL = "all"  # the id of all records
MINE = "mine"  # the level of My themes


def canonical(theme_id: str) -> str:
    parts = theme_id.strip().upper().split(".")
    return ".".join(part.lower() if part.lower() in (REST, ALL) else part for part in parts)


class View:
    """What it shows never changes, so it caches freely. Ids must be ones that it `has`."""

    def __init__(self, project: Project, build: StoredBuild | None, scope: str) -> None:
        self._project, self.build, self._scope = project, build, scope
        self._revisions = self._revisions_now()
        self._rows = build.rows if build else {}
        self._levels: dict[str, list[Summary]] = {}
        self._texts: dict[tuple[str, ...], ThemeTexts] = {}
        self.edits = Edits(project)

    def now(self) -> View:
        revisions = self._revisions_now()
        if revisions == self._revisions:
            return self
        same_records = revisions[0] == self._revisions[0]
        if same_records and not self._project.work.changes(KINDS, self._revisions[1], revisions[1]):
            self._revisions = revisions  # only decisions were added
            return self
        view = View(self._project, self.build, self._scope)
        if same_records:
            measured = vars(self).keys() & {"_live", "_years", "analysed", "_measures", "timeline"}
            vars(view).update({name: vars(self)[name] for name in measured})
            view.edits.carry_on(self.edits)
        return view

    def has(self, theme_id: str) -> bool:
        if theme_id in self._rows or theme_id == self._scope + ALL:
            return True
        return theme_id.startswith("M") and theme_id in self.edits.mine

    def key(self, theme_id: str) -> str:
        if self.build and theme_id in self._rows:
            return self.build.keys[self._rows[theme_id]]
        return theme_id if theme_id == self._scope + ALL else self.edits.mine[theme_id].body["key"]

    def id_of(self, key: str) -> str | None:
        return (self.build.id_of_key.get(key) if self.build else None) or self.edits.id_of_key.get(key)

    @cached_property
    def analysed(self) -> Numbers:
        return self.build.records[self._live[self.build.records]] if self.build else np.zeros(0, np.int32)

    @cached_property
    def timeline(self) -> Timeline:
        return self.build.timeline if self.build else Timeline.of(self._years[self._live])

    def level(self, name: str) -> list[Summary]:
        if name not in self._levels:
            built = {level.name: level.entries for level in (self.build.levels if self.build else ())}
            entries = self._merged(list(self.edits.mine) if name == MINE else built.get(name, ()))
            self._levels[name] = [self.summary(entry) for entry in entries]
        return self._levels[name]

    def summary(self, theme_id: str) -> Summary:
        if self.build and (row := self._rows.get(theme_id)) is not None:
            build, (sizes, cores, trends, growth) = self.build, self._measures
            counts = (sizes[row], cores[row], tuple(trends[row]), growth[row])
            children = self._merged(build.children[row])
            summary = Summary(theme_id, build.kinds[row], build.names[row], *counts, children)
        else:
            summary = self.summarise(self.theme(theme_id))
        edit = self.edits.by_key.get(self.key(theme_id))
        return replace(summary, **edit.fields) if edit else summary

    def theme(self, theme_id: str) -> Theme:
        if theme_id == self._scope + ALL:
            numbers = self.analysed if self._scope else self._project.records.numbers()
            scores = np.zeros(len(numbers), np.float32)
            theme = Theme(theme_id, "selection", "All records", (), numbers, scores, len(numbers))
        elif self.build and theme_id in self._rows:
            theme = self.build.theme(self._rows[theme_id])
            theme = replace(theme, children=self._merged(theme.children))
        else:
            theme = self._own(theme_id)
        theme = keep_members(theme, self._live[theme.members])
        return replace(theme, name=self.edits.by_key.get(self.key(theme_id), Edit()).name or theme.name)

    def summarise(self, theme: Theme) -> Summary:
        size = len(theme.members)
        trends, growth = self.timeline.measure(self._years, np.array([0, size]), theme.members)
        counts = (size, int(theme.core), tuple(trends[0].tolist()), float(growth[0]))
        return Summary(theme.id, theme.kind, theme.name, *counts, theme.children)

    def holders(self, number: int) -> Iterator[tuple[Summary, bool]]:
        if build := self.build:
            for row, place in zip(*build.holders(number), strict=True):
                yield self.summary(build.ids[row]), bool(place < build.cores[row])
        for theme in map(self.theme, self.edits.mine):
            for place in np.flatnonzero(theme.members == number):
                yield self.summary(theme.id), bool(place < theme.core)

    def texts(self, rows: Sequence[Summary]) -> ThemeTexts:
        """These rows, ready to be searched."""
        from engine.themes.search import ThemeTexts

        ids = tuple(row.id for row in rows)
        if ids not in self._texts:
            searched = list(map(self._searched, rows))
            alphas = np.concatenate([np.zeros(0), *(alphas for _, alphas in searched)])
            starts = offsets(np.array([len(alphas) for _, alphas in searched], np.int64))
            self._texts[ids] = ThemeTexts("".join(lines for lines, _ in searched), alphas, starts)
        return self._texts[ids]

    def _searched(self, row: Summary) -> tuple[str, Array]:
        """A theme's terms, one to a line, and their alphas. Its name and note count as its weakest terms."""
        if self.build and row.id in self._rows:
            lines, values = self.build.term_table(self._rows[row.id])
            alphas = values[:, 0]
        else:
            terms = self.theme(row.id).terms
            lines, alphas = term_lines(terms), np.array([term.alpha for term in terms])
        own_words = "".join(" ".join(text.lower().split()) + "\n" for text in (row.name, row.note))
        return lines.decode() + own_words, np.append(alphas, [alphas[-1] if len(alphas) else 1] * 2)

    def _own(self, theme_id: str) -> Theme:
        """One of My themes. A merged one follows its parts, and keeps its old members if one is gone."""
        theme, event = self.edits.theme(theme_id), self.edits.mine[theme_id]
        if event.kind != MERGED:
            return theme
        parts = [self.theme(part) for part in map(self.id_of, event.body["parts"]) if part]
        theme = replace(theme, children=tuple(part.id for part in parts))
        if len(parts) == len(event.body["parts"]):
            theme = keep_members(theme, np.isin(theme.members, np.concatenate([p.members for p in parts])))
        members = np.concatenate([theme.members, *(part.members for part in parts)])
        scores = np.concatenate([theme.scores, *(part.scores for part in parts)])
        first = np.unique(members, return_index=True)[1]
        order = first[np.lexsort((first, -scores[first]))]
        return replace(theme, members=members[order], scores=scores[order], core=len(order))

    def _merged(self, entries: Sequence[str]) -> tuple[str, ...]:
        """In a list that holds all parts of a merged theme, it stands where the first of them did."""
        for merged, parts in self._merges if entries else ():
            if parts.issubset(entries):
                entries = list(dict.fromkeys(merged if entry in parts else entry for entry in entries))
        return tuple(entries)

    @cached_property
    def _merges(self) -> list[tuple[str, set[str]]]:
        merges = [
            (self.edits.id_of_key[event.body["key"]], set(filter(None, map(self.id_of, event.body["parts"]))))
            for event in self.edits.merges
        ]
        return [(merged, parts) for merged, parts in merges if len(parts) > 1]

    @cached_property
    def _measures(self) -> tuple[list[int], list[int], list[list[int]], list[float]]:
        """The size, core, trend and growth of each stored row, counting only records that still exist."""
        build = self.build
        assert build
        starts, cores = build.member_starts, np.array(build.cores, np.int64)
        trends, growth = build.trends, build.growth
        if len(self.analysed) < len(build.records):
            live = self._live[build.members]
            dead = np.flatnonzero(~live)
            starts, ends = (at - np.searchsorted(dead, at) for at in (starts, starts[:-1] + cores))
            cores = ends - starts[:-1]
            trends, growth = self.timeline.measure(self._years, starts, build.members[live])
        return np.diff(starts).tolist(), cores.tolist(), trends.tolist(), growth.tolist()

    @cached_property
    def _live(self) -> Array:
        return self._project.records.live()

    @cached_property
    def _years(self) -> Array:
        return self._project.records.years()

    def _revisions_now(self) -> tuple[str, int]:
        return self._project.records.revision, self._project.work.revision
