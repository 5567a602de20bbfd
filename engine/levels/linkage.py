"""The six levels of Table 1: themes joined by the Dice coefficient of their terms."""

import math

import numpy as np

from engine.arrays import Array
from engine.index.sets import Sets
from engine.themes import dice
from engine.themes.grower import Grower
from engine.themes.pool import Pool

LEVELS = 6
_PROFILE_TERMS = 80
_SHRINK = 0.72  # clusters in a level, for each in the level before


def link(grower: Grower, pool: Pool, members: Sets) -> list[tuple[float, Array]]:
    """For each level, its threshold and the cluster of each theme. In the first, each is its own."""
    alone = np.arange(len(pool))
    if thresholds := grower.settings.thresholds:
        return list(zip(thresholds, [alone, *dice.single_link(pool, thresholds[1:])], strict=True))
    if len(pool) < 2:
        return [(1.0, alone)] * LEVELS
    return _average_link(dice.dice_table(grower.describe(members, _PROFILE_TERMS)))


def _average_link(table: Array) -> list[tuple[float, Array]]:
    """Themes that do not repeat share few of their best terms, and single link would chain them.

    So the table is over longer lists of terms, and a threshold is the mean Dice of a level's last join.
    """
    from scipy.cluster.hierarchy import linkage

    themes = len(table)
    joins = linkage(1 - table[np.triu_indices(themes, 1)].clip(max=1), "average")
    clusters, done = np.arange(themes), 0
    levels = [(math.floor((1 - joins[0, 2]) * 1000 + 1) / 1000, clusters.copy())]
    for level in range(1, LEVELS):
        while themes - done > max(1, int(themes * _SHRINK**level)):
            clusters[(clusters == joins[done, 0]) | (clusters == joins[done, 1])] = themes + done
            done += 1
        levels.append((math.floor((1 - joins[done - 1, 2]) * 1000) / 1000, clusters.copy()))
    return levels
