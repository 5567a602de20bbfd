"""A theme as it is stored and shown: term text and record numbers, with no tie to any index."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.index.notation import split

if TYPE_CHECKING:
    from engine.index.index import Index

# "cluster": themes joined by Dice. "group": an Overview or k-means cluster, which owns its records.
# "rest": the records in no theme. "selection": any other set of records, such as a search result.
Kind = Literal["theme", "grown", "cluster", "group", "rest", "selection"]
EITHER = " | "  # between the forms of a subject


class Term(NamedTuple):
    term: str  # in the paper's notation: "pneumocystis!!t", "pentamidine!adverse effects"
    alpha: float
    weight: float
    share: float = 0.0  # of the members that have it; 0 in builds stored before shares were kept
    written: str = ""  # as the records write it, where that is known

    @property
    def text(self) -> str:
        """The term for people to read: "COVID-19", "pentamidine/adverse effects"."""
        return self.written or split(self.term)[0].replace("!*", "*").rstrip("!").replace("!", "/")


@dataclass(frozen=True, eq=False)
class TermColumns(Sequence[Term]):
    """Terms in columns. A build has up to millions, and most are stored without being looked at."""

    notations: list[str]
    figures: Array  # alpha, weight and share
    written: list[str]

    @classmethod
    def of(cls, terms: Sequence[Term]) -> "TermColumns":
        if isinstance(terms, TermColumns):
            return terms
        figures = np.array([term[1:4] for term in terms], np.float64).reshape(-1, 3)
        return cls([term.term for term in terms], figures, [term.written for term in terms])

    def __len__(self) -> int:
        return len(self.notations)

    def __iter__(self) -> Iterator[Term]:
        return map(Term, self.notations, *self.figures.T.tolist(), self.written)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return tuple(TermColumns(self.notations[at], self.figures[at], self.written[at]))
        return Term._make((self.notations[at], *self.figures[at].tolist(), self.written[at]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)


def terms_of(index: "Index", terms: Array, alphas: Array, weights: Array) -> tuple[Term, ...]:
    return tuple(map(Term, index.texts(terms), alphas.tolist(), weights.tolist()))


@dataclass(frozen=True, slots=True)
class Summary:
    """What a list shows of a theme or cluster."""

    id: str
    kind: Kind
    name: str
    size: int
    core: int
    trend: tuple[int, ...] = ()  # members in each of up to eight equal spans of the collection's years
    # The log of its share of the newer period over its share of the older; None if that could be chance.
    growth: float | None = None
    periods: tuple[int, int] = (0, 0)  # members in the older period and in the newer
    shares: tuple[float | None, ...] = ()  # of each span's records; None where a span has too few to tell
    children: tuple[str, ...] = ()  # the ids of a cluster's themes, or of a theme's sub-themes
    starred: bool = False
    hidden: bool = False
    note: str = ""
    parent: str | None = None  # the id of the theme that it lies under


@dataclass(frozen=True, slots=True)
class Theme:
    """Any described set of records. Clusters and selections have no cutoff, and all members are core."""

    id: str
    kind: Kind
    name: str
    terms: Sequence[Term]  # by alpha
    members: Numbers  # best first; the first `core` are V, the rest are near
    scores: Array  # equation 3.13 for each member, without the prior
    core: int
    cutoff: float | None = None
    children: tuple[str, ...] = ()  # a cluster's or group's themes, or a theme's sub-themes
    locked: Numbers = field(default_factory=lambda: np.zeros(0, np.int32))
    probabilities: Array | None = None  # of each member, under the soft EM
    recipe: dict[str, Any] = field(default_factory=dict)  # a grown theme's seeds, steering and settings
    parent: str | None = None  # the id of the theme that it lies under
    # The one or two subjects that it is named for, each as its terms. A record that dwells on them belongs.
    subject: tuple[str, ...] = ()


def keep_members(theme: Theme, kept: Array) -> Theme:
    """The theme with only the members that the mask marks."""
    if kept.all():
        return theme
    return replace(
        theme,
        members=theme.members[kept],
        scores=theme.scores[kept],
        core=int(kept[: theme.core].sum()),
        locked=np.intersect1d(theme.locked, theme.members[kept]),
        probabilities=None if theme.probabilities is None else theme.probabilities[kept],
    )
