"""Who belongs to a theme: its core, above the cutoff, and the records near it."""

import numpy as np

from engine.index.scoring import closeness_above, scored
from engine.index.sets import Sets
from engine.themes.grower import Grower
from engine.themes.pool import Pool

CLEAR = 0.1  # a record this close to a theme is about it
FAINT = 0.055  # and below this there is no real evidence
PROFILE_TERMS = 150


def members_of(grower: Grower, pool: Pool) -> Sets:
    """Best first by equation 3.13, so that the core comes first."""
    members = cores = grower.cores(pool)
    if grower.settings.near_share:
        # A theme's own few terms find its plainest members, and all that those share finds the others.
        plainest = cores.union(near(grower, pool, pool, cores, CLEAR))
        profiles = grower.describe(plainest, PROFILE_TERMS)
        members = cores.union(near(grower, pool, profiles, cores, FAINT))
        members = scored(grower.index, pool.queries, members, grower.threads)
    return members.best_first()


def near(grower: Grower, pool: Pool, profiles: Pool, cores: Sets, floor: float) -> Sets:
    """The records that each theme explains about as well as any, and that have one of its terms.

    A record that is clearly about no theme, and in no core, joins the closest if that is above the floor.
    """
    index = grower.index
    close = closeness_above(index, profiles.directions(index), floor, grower.threads)
    close = close.where(scored(index, pool.queries, close, grower.threads).scores > 0)
    best = close.highest(len(index))[close.docs]
    in_a_core = np.zeros(len(index), bool)
    in_a_core[cores.docs] = True
    is_clear = (close.scores > CLEAR) & (close.scores >= grower.settings.near_share * best)
    return close.where(is_clear | (close.scores == best) & ~in_a_core[close.docs])
