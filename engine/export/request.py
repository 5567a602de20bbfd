"""What to export."""

from dataclasses import dataclass, field

from engine.arrays import Numbers
from engine.catalog.catalog import Catalog
from engine.jobs import Job
from engine.levels.model import THEMES
from engine.review.seen import Seen
from engine.snapshot import Snapshot


@dataclass
class Request:
    """Tables and the report take the themes that hold any of the records."""

    snapshot: Snapshot
    numbers: Numbers | None = None  # None is all of them
    name: str = ""  # of that selection
    catalog: Catalog | None = None
    level: str = THEMES
    focus: str = ""
    reviewer: str | None = None  # whose decisions; None is the person at the keyboard
    team: bool = False  # everybody's, in place of one reviewer's
    job: Job = field(default_factory=Job)

    @property
    def records(self) -> Numbers:
        return self.snapshot.corpus.numbers if self.numbers is None else self.numbers

    @property
    def themes(self) -> Catalog:
        return self.catalog or self.snapshot.catalog

    @property
    def seen(self) -> Seen:
        return self.snapshot.review.seen_by(self.reviewer or self.snapshot.reviewer, self.team)
