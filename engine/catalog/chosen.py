"""Themes as they are among some chosen records."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Numbers, offsets
from engine.catalog.catalog import Catalog
from engine.themes.model import Summary, Theme, keep_members
from engine.themes.trends import Timeline, chance_limit


def themes_among(
    catalog: Catalog, rows: Sequence[Summary], numbers: Numbers | None
) -> list[tuple[Summary, Theme]]:
    """Those that hold any of the records, largest first, with members, sizes and trends of those alone.

    Without `numbers`, they are whole, and in the order given.
    """
    themes = [(row, catalog.theme(row.id)) for row in rows]
    if numbers is None:
        return themes
    is_chosen = np.zeros(catalog.corpus.capacity, bool)
    is_chosen[numbers] = True
    parts = ((row, keep_members(theme, is_chosen[theme.members])) for row, theme in themes)
    held = sorted((pair for pair in parts if len(pair[1].members)), key=lambda pair: -len(pair[1].members))
    if not held:
        return []
    members, years = [theme.members for _, theme in held], catalog.corpus.years
    timeline = Timeline(years[numbers])
    measures = timeline.measure(years, offsets(np.array(list(map(len, members)))), np.concatenate(members))
    limit, cut = chance_limit(measures.chances), []
    for (row, theme), trend, periods, chance in zip(held, *(each.tolist() for each in measures), strict=True):
        row = replace(row, size=len(theme.members), core=theme.core, trend=tuple(trend))
        growth = timeline.growth(*periods) if chance <= limit else None
        cut.append(
            (replace(row, shares=timeline.shares(trend), periods=tuple(periods), growth=growth), theme)
        )
    return cut
