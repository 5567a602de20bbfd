"""How far a review has come, and whether it can stop."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array, Numbers
from engine.errors import ThematicError
from engine.review.agreement import was_read
from engine.review.decisions import ABSTRACT, FULL_TEXT, UNDECIDED, WORDS, Code
from engine.review.prisma import Flow, count_flow
from engine.review.stopping import Sample, size_needed
from engine.services.reviewing import SAMPLED
from engine.store.work import Event
from engine.themes.model import Theme

if TYPE_CHECKING:
    from engine.services.reviewing import Reviewing

SAMPLE = "sample"  # the id of the random sample, where it stands in for a theme


class Tracking:
    def __init__(self, reviewing: Reviewing) -> None:
        self._reviewing = reviewing
        self._records = reviewing.project.records

    def counts(self, stage: str = ABSTRACT, numbers: Numbers | None = None) -> dict[str, int]:
        """Records by decision, with bulk exclusions apart. At the full text, of those that got that far."""
        numbers = self._records.numbers() if numbers is None else numbers
        pool = numbers if stage == ABSTRACT else self._reviewing.for_full_text(numbers)
        found = np.bincount(self._reviewing.codes(stage, pool), minlength=len(Code)).tolist()
        decided = {
            WORDS[code]: found[code] for code in (Code.INCLUDE, Code.MAYBE, Code.EXCLUDE, Code.DUPLICATE)
        }
        return {"records": len(pool), **decided, "bulk": found[Code.BULK], UNDECIDED: found[Code.NONE]}

    def curve(self, stage: str = ABSTRACT) -> Array:
        """The includes found after each record read."""
        reviewing = self._reviewing
        order = reviewing.ledger.in_order(reviewing.reviewer, stage)
        return np.cumsum(reviewing.codes(stage, order[self._records.live()[order]]) == Code.INCLUDE)

    def suggested_size(self) -> int:
        unread, found = self._standing()
        if not found:
            raise ThematicError("Nothing is included yet. A sample is for when you think of stopping.")
        return size_needed(len(unread), found)

    def draw_sample(self, size: int | None = None, seed: int | None = None) -> Sample:
        """Draw from the unread records, those excluded in bulk among them. A drawn sample never changes."""
        unread, found = self._standing()
        size = self.suggested_size() if size is None else size
        if not 1 <= size <= len(unread):
            raise ThematicError(
                f"A sample can have from 1 to {len(unread):,} records, which is all the unread."
            )
        drawn = np.random.default_rng(seed).choice(unread, size, replace=False)
        body = {"records": self._records.ids(drawn), "unread": len(unread), "found": found}
        body["collection"] = len(self._records)
        self._reviewing.project.work.append(SAMPLED, body, self._reviewing.reviewer)
        return self._sample(self._draws())

    def sample(self) -> Sample | None:
        """The reviewer's latest sample, with what they have found in it so far."""
        draws = self._draws()
        return self._sample(draws) if draws else None

    def sample_theme(self) -> Theme:
        if not (draws := self._draws()):
            raise ThematicError("No sample has been drawn. `thematic review sample` draws one.")
        members = self._members(draws[-1])
        members = members[np.sort(np.unique(members, return_index=True)[1])]
        return Theme(SAMPLE, "selection", "Random sample", (), members, np.zeros(len(members)), len(members))

    def flow(self) -> Flow:
        """The team's PRISMA counts."""
        reviewing, numbers = self._reviewing, self._records.numbers()
        abstract, full_text = (reviewing.team_codes(stage)[numbers] for stage in (ABSTRACT, FULL_TEXT))

        def reason(at: int) -> str:
            return reviewing.team.verdict(FULL_TEXT, int(numbers[at])).reason

        reports = [source.report for source in reviewing.project.importing.sources()]
        identified = sum(report["added"] + report["duplicates"] for report in reports)
        return count_flow(identified, abstract, full_text, reason)

    def _standing(self) -> tuple[Numbers, int]:
        numbers = self._records.numbers()
        codes = self._reviewing.codes(ABSTRACT, numbers)
        if was_read(codes).all():
            raise ThematicError("Every record has been read, so there is nothing to sample.")
        return numbers[~was_read(codes)], int(np.count_nonzero(codes == Code.INCLUDE))

    def _draws(self) -> list[Event]:
        events = self._reviewing.project.work.events([SAMPLED])
        return [event for event in events if event.author == self._reviewing.reviewer]

    def _members(self, draw: Event) -> Numbers:
        numbers = self._records.numbers_of(draw.body["records"])
        numbers = numbers[numbers >= 0]
        return numbers[self._records.live()[numbers]]

    def _sample(self, draws: list[Event]) -> Sample:
        body, codes = draws[-1].body, self._reviewing.codes(ABSTRACT, self._members(draws[-1]))
        return Sample(
            size=len(codes),
            unread=body["unread"],
            found_before=body["found"],
            decided=int(np.count_nonzero(was_read(codes))),
            relevant=int(np.isin(codes, (Code.INCLUDE, Code.MAYBE)).sum()),
            included=int(np.count_nonzero(codes == Code.INCLUDE)),
            drawn=len(draws),
            uncovered=max(len(self._records) - body["collection"], 0),
        )
