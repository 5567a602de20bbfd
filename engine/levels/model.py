"""What a build finds, before it is stored."""

from dataclasses import dataclass, field
from typing import Any

from engine.arrays import Numbers
from engine.themes.model import Theme

OVERVIEW, THEMES, KMEANS = "overview", "1", "k-means"
REST = "rest"  # the id of the records in no theme
# The names of the Overview's last groups, which are made of their themes alone.
ACROSS, METHODS = "Subjects that cut across groups", "Study designs and statistics"


@dataclass(frozen=True)
class Level:
    name: str  # "overview", "1" to "6", or "k-means"
    threshold: float | None  # the Dice coefficient at which its clusters were joined
    entries: tuple[str, ...]  # ids, most important first; a theme that joined no other stands as itself


@dataclass
class Analysis:
    records: Numbers  # those analysed: the collection, or a selection of it
    themes: dict[str, Theme]  # every theme, cluster and group, and REST, by id
    levels: list[Level]
    settings: dict[str, Any]
    report: dict[str, Any] = field(default_factory=dict)  # counts and times of each stage
    partial: bool = False  # the build was stopped, and these are the themes so far
