"""Let records join an analysis that was made without them. No theme's terms, weights or cutoff change.

Only the new records are read.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Array, Numbers, best_first, gather_rows, offsets, row_of_each
from engine.index.index import Index
from engine.index.sets import Sets
from engine.jobs import Job
from engine.levels.model import ACROSS, KMEANS, METHODS, Analysis
from engine.themes.crossing import crossed
from engine.themes.emphasis import Uses, emphasis
from engine.themes.forms import wordings_of
from engine.themes.holding import belongs
from engine.themes.model import EITHER, TermColumns, Theme, keep_members
from engine.themes.rows import Rows

_AT_A_TIME = 1000  # records: their scores under every theme are held at once
_ABOVE_ANY_SCORE = 1e9


def absorb(analysis: Analysis, index: Index, fresh: Numbers, job: Job) -> Analysis:
    """`fresh` are the records that are new or whose text has changed. `index` has all the records."""
    themes, positions = list(analysis.themes.values()), np.sort(index.positions(fresh))
    rules = _Admission(analysis, index)
    nothing = np.zeros(0, np.int32)
    parts: list[tuple[Array, Array, Array]] = [(nothing, nothing, nothing)]
    for first in range(0, len(positions), _AT_A_TIME):
        job.report("Adding records to themes", first, len(positions))
        some = positions[first : first + _AT_A_TIME]
        scores, is_member = rules.place(some)
        rows, docs = np.divmod(np.flatnonzero(is_member), len(some))
        parts.append((rows, index.numbers[some[docs]], scores[rows, docs]))
    rows, numbers, scores = (np.concatenate(column) for column in zip(*parts, strict=True))
    order, starts = np.argsort(rows, kind="stable"), offsets(np.bincount(rows, minlength=len(themes)))

    records = np.sort(index.numbers[index.live])
    stays = np.zeros(max(records.max(initial=0), analysis.records.max(initial=0)) + 1, bool)
    stays[records] = True
    stays[index.numbers[positions]] = False
    staying = None if stays[analysis.records].all() else stays
    spans = (order[starts[row] : starts[row + 1]] for row in range(len(themes)))
    joined = (
        _with(theme, staying, numbers[span], scores[span]) for theme, span in zip(themes, spans, strict=True)
    )
    return replace(analysis, records=records, themes={theme.id: theme for theme in joined})


class _Admission:
    """What makes a record a member of each theme, cluster and group: a row each, in the analysis's order."""

    def __init__(self, analysis: Analysis, index: Index) -> None:
        self._index, themes = index, list(analysis.themes.values())
        row_of = {theme.id: row for row, theme in enumerate(themes)}
        self._weights = _table(index, themes, lambda figures: figures[:, 1])
        self._cutoffs = np.array([np.inf if theme.cutoff is None else theme.cutoff for theme in themes])
        self._themes = np.flatnonzero([theme.kind == "theme" for theme in themes])
        self._rest = np.flatnonzero([theme.kind == "rest" for theme in themes])

        self._named = np.flatnonzero([bool(theme.subject) for theme in themes])
        ends = [(themes[row].subject[0], themes[row].subject[-1]) for row in self._named.tolist()]
        subjects, self._ends = np.unique(np.array(ends, str).reshape(-1, 2), return_inverse=True)
        texts = [subject.split(EITHER) for subject in subjects.tolist()]
        found = np.split(
            index.find_all(text for some in texts for text in some), offsets(_lengths(texts))[1:-1]
        )
        forms = [some[some >= 0].tolist() for some in found[: len(texts)]]
        self._wordings = wordings_of(index, [some for some in forms if some])
        # A subject that has left the index is a last, empty row.
        is_known = _lengths(forms) > 0
        self._ends = np.where(is_known, np.cumsum(is_known) - 1, is_known.sum())[self._ends.reshape(-1, 2)]

        def holding(kept: Sequence[Theme]) -> Rows:
            ids = {theme.id for theme in kept}
            children = [theme.children if theme.id in ids else () for theme in themes]
            held = np.array([row_of[child] for some in children for child in some], np.int64)
            return Rows.of(offsets(_lengths(children)), held, np.ones(len(held)))

        levels = {
            level.name: [
                analysis.themes[entry] for entry in level.entries if analysis.themes[entry].kind == "group"
            ]
            for level in analysis.levels
        }
        self._holding_members = holding(
            [each for each in themes if each.kind == "cluster" or each.name == METHODS]
        )
        self._holding_cores = holding([group for name in levels.keys() - {KMEANS} for group in levels[name]])
        self._partitions = [
            (np.array([row_of[group.id] for group in groups]), _table(index, groups, _direction))
            for level in levels.values()
            if (groups := [group for group in level if group.name not in (ACROSS, METHODS)])
        ]

    def place(self, positions: Array) -> tuple[Array, Array]:
        """Two tables with a column for each of these records: its score, and whether it is a member."""
        index = self._index
        starts, terms = gather_rows(index.doc_starts, index.doc_terms, positions)
        has = Rows.of(starts, terms, np.ones(len(terms)), np.float64).transposed(len(index.keys))
        scores = self._weights.times_as_table(has, len(positions))
        in_core = scores > self._cutoffs[:, None]
        is_member = in_core.copy()

        each = Sets.joined(
            [emphasis(Uses.of_some(index, positions), self._wordings), Sets.of([positions[:0]])]
        )
        both = crossed(each.take(self._ends[:, 0]), each.take(self._ends[:, 1]))
        rows = self._named[both.rows]
        is_member[rows, both.docs] = belongs(scores[rows, both.docs], self._cutoffs[rows], both.scores)

        is_member[self._rest] = ~is_member[self._themes].any(axis=0)
        for holding, is_held in (self._holding_members, is_member), (self._holding_cores, in_core):
            held = holding.times_sparse(_marked(is_held), len(positions))
            is_member[row_of_each(held.starts), held.columns] = True
        for rows, directions in self._partitions:
            fits = directions.times_as_table(has, len(positions))
            placed = np.flatnonzero(np.diff(starts))
            is_member[rows[fits.argmax(axis=0)[placed]], placed] = True
        return scores, is_member


def _lengths(rows: Sequence[Sequence[object]]) -> Array:
    return np.array([len(row) for row in rows], np.int64)


def _marked(table: Array) -> Rows:
    rows, columns = np.divmod(np.flatnonzero(table), table.shape[1])
    return Rows.of(np.searchsorted(rows, np.arange(len(table) + 1)), columns, np.ones(len(rows)))


def _direction(figures: Array) -> Array:
    values = np.sqrt(figures[:, 0].clip(0))
    return values / max(np.linalg.norm(values), 1e-9)


def _table(index: Index, themes: Sequence[Theme], values_of: Callable[[Array], Array]) -> Rows:
    """Themes × the index's terms, holding a value for each of a theme's terms that the index has."""
    tables = [TermColumns.of(theme.terms) for theme in themes]
    texts = [text for table in tables for text in table.notations]
    distinct = list(dict.fromkeys(texts))
    number_of = dict(zip(distinct, index.find_all(distinct).tolist(), strict=True))
    found = np.fromiter(map(number_of.__getitem__, texts), np.int64, len(texts))
    held = np.concatenate([np.zeros(0), *(values_of(table.figures) for table in tables)]).clip(0)
    return Rows.of(offsets(_lengths(tables)), found, held, np.float64).where(found >= 0)


def _with(theme: Theme, stays: Array | None, numbers: Numbers, scores: Array) -> Theme:
    """The theme with these records, and without those that are gone or fresh, if any are."""
    theme = theme if stays is None else keep_members(theme, stays[theme.members])
    if not len(numbers):
        return theme
    is_core = scores > (-1 if theme.cutoff is None else theme.cutoff)
    order, core = best_first(scores + _ABOVE_ANY_SCORE * is_core), theme.core
    # Those that stay are in order already, the core first.
    falling, new = -theme.scores, scores[order].astype(theme.scores.dtype)
    in_core, near = (part.searchsorted(-new, "right") for part in (falling[:core], falling[core:]))
    places = np.where(is_core[order], in_core, core + near) + np.arange(len(order))
    is_old = np.ones(len(falling) + len(new), bool)
    is_old[places] = False
    members, merged = np.empty(len(is_old), theme.members.dtype), np.empty(len(is_old), new.dtype)
    members[is_old], members[places] = theme.members, numbers[order]
    merged[is_old], merged[places] = theme.scores, new
    return replace(theme, members=members, scores=merged, core=core + int(is_core.sum()))
