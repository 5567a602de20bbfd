"""Where the themes of a build lie on the map. It is worked out on first use, and cached."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from engine.arrays import Array, row_of_each
from engine.catalog.build_files import StoredBuild
from engine.catalog.catalog import Catalog
from engine.errors import ThematicError
from engine.jobs import Job
from engine.store.cache import Arrays
from engine.themes.model import Theme

_VERSION = 1  # raise it when the same build would get another map
_LINKS = 10  # neighbours that are kept for each theme


@dataclass(frozen=True, eq=False)
class Places:
    """A row for each theme proper, in the build's order."""

    build: StoredBuild
    points: Array  # x and y, of which the longer runs from 0 to 1
    neighbours: Array  # the rows that are most like each, best first
    cosines: Array

    def of(self, theme_id: str) -> tuple[float, float] | None:
        """Of a theme proper."""
        row = self.build.rows.get(theme_id, len(self.points))
        return self._pairs[row] if row < len(self.points) else None

    def of_any(self, theme: Theme) -> tuple[float, float]:
        """A cluster or a person's own theme lies amid the themes that share most records with it."""
        if place := self.of(theme.id):
            return place
        starts = self.build.member_starts[: len(self.points) + 1]
        is_shared = np.isin(self.build.members[: starts[-1]], theme.members, kind="table")
        shared = np.bincount(row_of_each(starts)[is_shared], minlength=len(self.points))
        dice = shared / (np.diff(starts) + len(theme.members)).clip(1)
        x, y = np.average(self.points, axis=0, weights=dice**3 if dice.any() else None).round(4).tolist()
        return x, y

    @cached_property
    def _pairs(self) -> list[tuple[float, float]]:
        return list(map(tuple, self.points.tolist()))


def is_laid_out(catalog: Catalog) -> bool:
    if not (build := catalog.build):
        return False
    cache, name = catalog.corpus.cache, f"map{catalog.id}"
    if (held := cache.latest(name)) and held.build is build:
        return True
    return cache.load(name, cache.value(f"key of {name}", build, lambda: _key(build))) is not None


def place_of(catalog: Catalog, theme: Theme) -> tuple[float, float] | None:
    """None until a map of this build has been drawn."""
    return places_of(catalog).of_any(theme) if is_laid_out(catalog) else None


def places_of(catalog: Catalog, job: Job | None = None) -> Places:
    """Records that are added later move nothing."""
    build, cache, name = catalog.require_built(), catalog.corpus.cache, f"map{catalog.id}"

    def load() -> Places:
        return Places(build, **cache.arrays(name, _key(build), lambda: _laid_out(catalog, job or Job())))

    return cache.value(name, build, load)


def _key(build: StoredBuild) -> str:
    themes = " ".join(build.keys[: build.kinds.count("theme")])
    return f"{_VERSION} {build.number} {sha256(themes.encode()).hexdigest()}"


def _laid_out(catalog: Catalog, job: Job) -> Arrays:
    from engine.catalog.embedding import NEIGHBOURS, embed
    from engine.catalog.likeness import nearest
    from engine.index.current import index_of

    build = catalog.require_built()
    if not (count := build.kinds.count("theme")):
        raise ThematicError("No theme formed in these records, so there is nothing to put on a map.")
    if count == 1:
        return {
            "points": np.full((1, 2), 0.5),
            "neighbours": np.zeros((1, 0), int),
            "cosines": np.zeros((1, 0)),
        }
    sets = np.split(build.members[: build.member_starts[count]], build.member_starts[1:count])
    neighbours, cosines = nearest(index_of(catalog.corpus, job), sets, min(NEIGHBOURS, count - 1), job)
    points = embed(neighbours, cosines, job) if count > 2 else np.array([[0.0, 0], [1, 0]])
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).max()
    return {"points": points.round(5), "neighbours": neighbours[:, :_LINKS], "cosines": cosines[:, :_LINKS]}
