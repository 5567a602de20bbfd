"""The six levels of Table 1: themes joined by the Dice coefficient of their terms."""

import math

import numpy as np

from engine.arrays import Array
from engine.index.sets import Sets
from engine.levels.joining import joined, joins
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
        return list(
            zip(thresholds, [alone, *dice.single_link(pool, thresholds[1:], grower.threads)], strict=True)
        )
    if len(pool) < 2:
        return [(1.0, alone)] * LEVELS
    return _average_link(dice.dice_table(grower.describe(members, _PROFILE_TERMS)))


def _average_link(table: Array) -> list[tuple[float, Array]]:
    """Themes that do not repeat share few of their best terms, and single link would chain them.

    So the table is over longer lists of terms, and a threshold is the mean Dice of a level's last join.
    """
    themes = len(table)
    pairs, distances = joins(1 - table.clip(max=1))
    levels = [(math.floor((1 - distances[0]) * 1000 + 1) / 1000, np.arange(themes))]
    for level in range(1, LEVELS):
        done = themes - max(1, int(themes * _SHRINK**level))
        levels.append((math.floor((1 - distances[done - 1]) * 1000) / 1000, joined(themes, pairs[:done])))
    return levels
