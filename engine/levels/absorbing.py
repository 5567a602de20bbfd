"""Let records join an analysis that was made without them. No theme's terms, weights or cutoff change."""

from dataclasses import replace

import numpy as np

from engine.arrays import Array, best_first, offsets
from engine.index.index import Index
from engine.index.scoring import scored, scores_above
from engine.index.sets import Sets
from engine.jobs import Job
from engine.levels import partitions
from engine.levels.arranging import Arranger
from engine.levels.model import Analysis
from engine.settings import Settings
from engine.themes import membership
from engine.themes.grower import Grower
from engine.themes.model import Theme
from engine.themes.names import Reader
from engine.themes.pool import Pool


def absorb(
    analysis: Analysis, index: Index, settings: Settings, fresh: Array, read: Reader, job: Job
) -> Analysis:
    """`fresh` marks, by position, the documents that are new or whose text has changed."""
    by_id = dict(analysis.themes)

    def put(themes: list[Theme], members: Sets) -> None:
        members = scored(index, _pool_of(index, themes).queries, members)
        for row, theme in enumerate(themes):
            joining = fresh[members.docs[members.span(row)]]
            by_id[theme.id] = _with(
                theme, index, fresh, *(a[members.span(row)][joining] for a in (members.docs, members.scores))
            )

    themes = [theme for theme in by_id.values() if theme.kind == "theme"]
    pool, before = _pool_of(index, themes), Sets.of([index.positions(theme.members) for theme in themes])
    joining = cores = scores_above(index, pool.queries, np.array([theme.cutoff for theme in themes], float))
    if settings.near_share:
        grower = Grower(index, settings)
        profiles = grower.describe(before, membership.PROFILE_TERMS)
        joining = cores.union(membership.near(grower, pool, profiles, cores, membership.FAINT))
    members = before.where(~fresh[before.docs]).union(joining.where(fresh[joining.docs]))
    put(themes, members)

    row_of = {theme.id: row for row, theme in enumerate(themes)}
    clusters = [theme for theme in by_id.values() if theme.kind == "cluster"]
    put(clusters, members.unions([[row_of[child] for child in cluster.children] for cluster in clusters]))

    for level in analysis.levels:
        if groups := [by_id[entry] for entry in level.entries if by_id[entry].kind == "group"]:
            places = np.full(len(index), partitions.NOWHERE)
            for place, group in enumerate(groups):
                places[index.positions(group.members)] = place
            places = partitions.completed(index, places, len(groups), job)
            put(groups, Sets.of([np.flatnonzero(places == place) for place in range(len(groups))]))

    rest = Arranger(index, settings, read, 1).rest(members.docs)
    by_id |= {key: replace(rest, id=key) for key, theme in by_id.items() if theme.kind == "rest"}
    return replace(analysis, records=np.sort(index.numbers), themes=by_id)


def _pool_of(index: Index, themes: list[Theme]) -> Pool:
    """Stored themes in this index's term numbers, with the weights that they have."""
    terms = [term for theme in themes for term in theme.terms]
    found = index.find_all(term.term for term in terms)
    alphas, weights = np.array([term[1:3] for term in terms], float).reshape(-1, 2).T
    starts = offsets(found >= 0)[offsets(np.array([len(theme.terms) for theme in themes], int))]
    unknown, held = np.zeros(len(themes), int), found >= 0
    return Pool(unknown, unknown, starts, found[held], np.zeros(held.sum(), int), alphas[held], weights[held])


def _with(theme: Theme, index: Index, fresh: Array, docs: Array, scores: Array) -> Theme:
    """The theme with these documents in place of its fresh ones, and without those that are gone."""
    stays = np.isin(theme.members, index.numbers[~fresh], kind="table")
    is_core = np.arange(len(theme.members)) < theme.core
    is_core = np.append(is_core[stays], scores > (-1 if theme.cutoff is None else theme.cutoff))
    members, scores = (
        np.append(theme.members[stays], index.numbers[docs]),
        np.append(theme.scores[stays], scores),
    )
    order = best_first(scores + 1e9 * is_core)
    return replace(theme, members=members[order], scores=scores[order], core=int(is_core.sum()))
