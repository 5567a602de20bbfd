"""What the Python API returns. Records are named by id, and results compare and print as values do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from engine.catalog.catalog import Catalog
from engine.errors import ThematicError
from engine.labels.model import Label
from engine.themes.model import Summary, Term, Theme

_COLUMNS = {
    "themes": ("parent", "size", "core", "cutoff", "growth", "starred", "note"),
    "terms": ("term", "alpha", "weight", "share", "notation"),
    "members": ("id", "score", "core"),
    "labels": ("label", "score", "documents", "share", "lift"),
}


@dataclass(frozen=True, repr=False)
class ThemeResult:
    """A theme, a cluster or any other described set of records."""

    id: str  # empty if it was not saved
    name: str
    kind: str
    terms: tuple[Term, ...]  # by alpha
    members: tuple[str, ...]  # ids, best first
    scores: tuple[float, ...]  # of each member
    core: int  # how many of the first members pass the cutoff or are locked in
    cutoff: float | None
    parent: str | None  # the id of the theme that it lies under
    children: tuple[str, ...]  # the ids of its sub-themes, or of a cluster's themes
    growth: float | None  # None where the change over the years could be chance
    starred: bool
    note: str
    probabilities: tuple[float, ...] | None = None  # of each member, under the soft EM

    def __repr__(self) -> str:
        terms = ", ".join(term.text for term in self.terms[:4])
        return f"<Theme {self.id or '(not saved)'} {self.name!r}: {len(self.members):,} records; {terms}>"


class GrowthResult(NamedTuple):
    formed: bool
    reason: str  # why none formed, or what was left out of the seed
    themes: list[ThemeResult]  # the best and its alternatives; if none formed, the nearest neighbours


def results(catalog: Catalog, themes: Sequence[Theme]) -> list[ThemeResult]:
    numbers = np.unique(np.concatenate([np.zeros(0, np.int32), *(theme.members for theme in themes)]))
    ids = np.array(catalog.corpus.ids(numbers), object)
    return [
        result(theme, ids[np.searchsorted(numbers, theme.members)], catalog.row_of(theme)) for theme in themes
    ]


def result(theme: Theme, ids: Iterable[str], row: Summary | None = None) -> ThemeResult:
    return ThemeResult(
        id=theme.id,
        name=theme.name,
        kind=theme.kind,
        terms=tuple(theme.terms),
        members=tuple(ids),
        scores=tuple(theme.scores.tolist()),
        core=int(theme.core),
        cutoff=None if theme.cutoff is None else float(theme.cutoff),
        parent=theme.parent,
        children=theme.children,
        growth=row.growth if row else None,
        starred=bool(row and row.starred),
        note=row.note if row else "",
        probabilities=None if theme.probabilities is None else tuple(theme.probabilities.tolist()),
    )


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Any:
    """A pandas data frame, or a list of dicts where pandas is not installed."""
    if not find_spec("pandas"):
        return [dict(zip(columns, row, strict=True)) for row in rows]
    import pandas

    return pandas.DataFrame(list(rows), columns=list(columns))


def table_of(of: str, themes: Sequence[ThemeResult], labels: Callable[[ThemeResult], Sequence[Label]]) -> Any:
    """Each row starts with its theme's id and name."""

    def rows(theme: ThemeResult) -> Iterable[Sequence[object]]:
        match of:
            case "terms":
                return ((term.text, term.alpha, term.weight, term.share, term.term) for term in theme.terms)
            case "members":
                places = enumerate(zip(theme.members, theme.scores, strict=True))
                return ((member, score, place < theme.core) for place, (member, score) in places)
            case "labels":
                return map(attrgetter(*_COLUMNS[of]), labels(theme))
        return [(theme.parent, len(theme.members), *attrgetter(*_COLUMNS[of][2:])(theme))]

    if of not in _COLUMNS:
        raise ThematicError(f"There is no table of '{of}'. There are {', '.join(_COLUMNS)}.")
    named = ((theme.id, theme.name, *row) for theme in themes for row in rows(theme))
    return table(("theme", "name", *_COLUMNS[of]), named)
