"""The themes on the map, each with its place and its group."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.catalog.catalog import Catalog
from engine.catalog.chosen import themes_among
from engine.catalog.places import places_of
from engine.jobs import Job
from engine.levels.model import KMEANS, OVERVIEW, THEMES
from engine.themes.model import Summary

NO_GROUP = -1


class Atlas(NamedTuple):
    rows: list[Summary]
    points: Array  # x and y of each
    homes: list[int]  # the place of each one's group in `groups`, or NO_GROUP
    groups: list[Summary]  # all of the build's, so that a group has one colour whatever is chosen
    centres: Array  # of the groups

    def tints(self, colours: int) -> list[int]:
        """For each group, its colour plus `colours` times how often that was used before it.

        A colour that must serve again goes to a group that lies far from its other users.
        """
        tints: list[int] = []
        for place, centre in enumerate(self.centres):
            nearest = np.full(colours, np.inf)
            np.minimum.at(
                nearest, np.array(tints, int) % colours, np.hypot(*(self.centres[:place] - centre).T)
            )
            first = place - place % colours
            nearest[[tint - first for tint in tints[first:]]] = -1
            tints.append(first + int(nearest.argmax()))
        return tints


def atlas_of(catalog: Catalog, numbers: Numbers | None = None, job: Job | None = None) -> Atlas:
    """With `numbers`, only the themes that hold any of those records, and their sizes among them."""
    places, every, groups = places_of(catalog, job), catalog.summaries(THEMES), _groups(catalog)
    points = {row.id: places.of(row.id) or places.of_any(catalog.theme(row.id)) for row in every}
    homes, held = _homes(catalog.summaries(THEMES, hidden=True), groups), defaultdict(list)
    for theme_id, point in points.items():
        held[homes[theme_id]].append(point)
    centres = np.array([np.median(held[home] or [(0, 0)], axis=0) for home in range(len(groups))])
    rows = every if numbers is None else [row for row, _ in themes_among(catalog, every, numbers)]
    chosen = np.array([points[row.id] for row in rows]).reshape(-1, 2)
    return Atlas(rows, chosen, [homes[row.id] for row in rows], groups, centres.reshape(-1, 2))


def spread_out(points: Array, evenness: float) -> Array:
    """From 0 to 1 on both axes. Toward an `evenness` of 1, only the order counts, so strays waste no room."""
    if len(points) == 1:
        return np.full((1, 2), 0.5)
    scaled = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)
    ranks = points.argsort(axis=0, kind="stable").argsort(axis=0) / (len(points) - 1)
    return (1 - evenness) * scaled + evenness * ranks


def _groups(catalog: Catalog) -> list[Summary]:
    """The Overview's. The paper's preset makes none, so there the broadest clusters serve."""
    if groups := catalog.summaries(OVERVIEW):
        return groups
    broadest = [level.name for level in catalog.levels() if level.name not in (OVERVIEW, KMEANS)][-1]
    return [row for row in catalog.summaries(broadest) if row.kind == "cluster"]


def _homes(rows: Sequence[Summary], groups: Sequence[Summary]) -> dict[str, int]:
    """A sub-theme is in the group of the theme that it lies under."""
    listed = {child: place for place, group in reversed(list(enumerate(groups))) for child in group.children}
    parents = {row.id: row.parent for row in rows}

    def home(theme_id: str | None) -> int:
        while theme_id and theme_id not in listed:
            theme_id = parents.get(theme_id)
        return listed[theme_id] if theme_id else NO_GROUP

    return {row.id: home(row.id) for row in rows}
