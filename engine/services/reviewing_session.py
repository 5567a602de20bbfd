"""One sitting: which record is on show and which comes next. The place is saved with each step."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array, Numbers
from engine.errors import ThematicError
from engine.review.agreement import was_read
from engine.review.decisions import ABSTRACT, STAGES, Code
from engine.services.reviewing_progress import SAMPLE
from engine.themes.model import Term, Theme

if TYPE_CHECKING:
    from engine.services.reviewing import Reviewing, Step

_KEPT_SKIPS = 500


class Screening:
    def __init__(self, reviewing: Reviewing, theme: Theme, at: int | None = None) -> None:
        self.reviewing, self.theme = reviewing, theme
        self._work = reviewing.project.work
        self._name = f"screening {theme.id or theme.name} by {reviewing.reviewer}"
        place = self._work.recall(self._name) or {}
        self.is_sample = theme.id == SAMPLE
        self.stage: str = place.get("stage", ABSTRACT)
        # Without terms there is no theme order worth keeping.
        self.learning: bool = place.get("learning", not theme.terms and not self.is_sample)
        self.current: int | None = None
        self._skipped: list[int] = place.get("skipped", [])
        self._ranked: Numbers | None = None
        self._behind: list[int] = []
        self._ahead: list[int] = []
        self.pool = self._pool()
        wanted = place.get("record") if at is None else at
        self.current = wanted if wanted is not None and wanted in self.pool else self._next()
        self._work.remember(_open_place(reviewing), _stored(theme))
        self._save()

    @property
    def ranked(self) -> bool:
        """Whether the queue has learnt enough to set the order."""
        return self.learning and self._ranked is not None

    def codes(self) -> Array:
        """Of the pool. In a sample, a record excluded in bulk still has to be read."""
        codes = self.reviewing.codes(self.stage, self.pool)
        return codes * was_read(codes) if self.is_sample else codes

    def upcoming(self) -> int | None:
        """The record that would follow a decision now."""
        return self._next(without=self.current)

    def decide(self, decision: str, reason: str = "") -> str:
        """Log the decision and the move to the next record in one commit."""
        number, following = self.require_current(), self.upcoming()
        with self._work.transaction():
            says = self.reviewing.remark(
                [number], decision=decision, reason=reason, stage=self.stage, queued=self.ranked
            )
            self._save(following)
        self._move(following)
        return says

    def skip(self) -> None:
        """Go forward again after `back`; or else leave the record undecided, to come round later."""
        if self._ahead:
            self._move(self._ahead.pop(), retracing=True)
        else:
            if self.current is not None:
                self._skipped = [*(n for n in self._skipped if n != self.current), self.current][
                    -_KEPT_SKIPS:
                ]
            self._move(self._next())
        self._save()

    def back(self) -> bool:
        """To the record shown before, or in a new sitting the one decided before."""
        previous = self._behind.pop() if self._behind else self._decided_before()
        if previous is not None:
            self._ahead += [] if self.current is None else [self.current]
            self.current = previous
            self._save()
        return previous is not None

    def go_to(self, number: int) -> None:
        self._move(number)
        self._save()

    def undo(self) -> Step | None:
        with self._work.transaction():
            step = self.reviewing.undo()
            number = step.number if step and step.number is not None and step.number in self.pool else None
            self._save(self.current if number is None else number)
        if number is not None:
            self._behind = [earlier for earlier in self._behind if earlier != number]
            self._ahead, self.current = [], number
        elif self.current is None:
            self.move_on()
        return step

    def redo(self) -> Step | None:
        step = self.reviewing.redo()
        if step:
            self.move_on()
        return step

    def move_on(self) -> None:
        """Leave the record on show if it has been decided by other means, such as a bulk exclusion."""
        if self.current is None or self.codes()[self.pool == self.current].any():
            self._move(self._next())
            self._save()

    def set_stage(self, stage: str) -> None:
        if self.is_sample:
            raise ThematicError(f"A sample is screened at one stage: {STAGES[ABSTRACT].lower()}.")
        self.stage, self._ranked, self.current = stage, None, None
        self._behind, self._ahead, self._skipped = [], [], []
        self.pool = self._pool()
        self.move_on()

    def set_learning(self, learning: bool) -> None:
        if self.is_sample:
            raise ThematicError("A sample is screened whole, so its order does not matter.")
        self.learning = learning
        self._save()

    def retrain(self) -> None:
        """Order the pool by what has been decided so far. This is slow, and may run in another thread."""
        stage, pool = self.stage, self.pool
        ranked = self.reviewing.learner.rank(pool, stage)
        if pool is self.pool:
            self._ranked = ranked

    def close(self) -> None:
        self._work.remember(_open_place(self.reviewing), None)

    def require_current(self) -> int:
        if self.current is None:
            raise ThematicError("No record is on show.")
        return self.current

    def _pool(self) -> Numbers:
        members = self.theme.members
        return members if self.stage == ABSTRACT else self.reviewing.for_full_text(members)

    def _next(self, without: int | None = None) -> int | None:
        """The first undecided record of the order. Skipped ones come last, the longest ago first."""
        order = self._ranked if self.learning and self._ranked is not None else None
        if order is None:
            here = np.flatnonzero(self.pool == self.current)
            order = np.roll(self.pool, -int(here[0]) - 1) if len(here) else self.pool
        codes = self.reviewing.codes(self.stage, order)
        waiting = order[~was_read(codes) if self.is_sample else codes == Code.NONE]
        passed_over = set(self._skipped)
        first = [n for n in waiting[: len(passed_over) + 2].tolist() if n != without]
        fresh = (number for number in first if number not in passed_over)
        return next(fresh, next((number for number in self._skipped if number in first), None))

    def _decided_before(self) -> int | None:
        order = self.reviewing.ledger.in_order(self.reviewing.reviewer, self.stage)
        order = order[np.isin(order, self.pool)]
        here = np.flatnonzero(order == self.current)
        earlier = order[: here[0]] if len(here) else order
        return int(earlier[-1]) if len(earlier) else None

    def _move(self, number: int | None, *, retracing: bool = False) -> None:
        if self.current is not None and self.current != number:
            self._behind.append(self.current)
        if not retracing:
            self._ahead.clear()
        self.current = number

    def _save(self, *record: int | None) -> None:
        place = {"stage": self.stage, "learning": self.learning, "skipped": self._skipped}
        self._work.remember(self._name, {**place, "record": record[0] if record else self.current})


def interrupted(reviewing: Reviewing) -> Theme | None:
    project = reviewing.project
    stored = project.work.recall(_open_place(reviewing))
    if not stored:
        return None
    if "members" not in stored:
        try:
            return (
                reviewing.tracking.sample_theme()
                if stored["id"] == SAMPLE
                else project.catalog.theme(stored["id"])
            )
        except ThematicError:  # a rebuild has taken the theme away
            return None
    members = np.array(stored["members"], np.int32)
    members = members[project.records.live()[members]]
    terms = tuple(Term(*term) for term in stored["terms"])
    return Theme(
        stored["id"], "selection", stored["name"], terms, members, np.zeros(len(members)), len(members)
    )


def _open_place(reviewing: Reviewing) -> str:
    return f"screening by {reviewing.reviewer}"


def _stored(theme: Theme) -> dict[str, object]:
    """An id where that is enough to find the records again; for a search or an unsaved theme, all of it."""
    if theme.id and (theme.kind != "selection" or theme.id in (SAMPLE, "all")):
        return {"id": theme.id}
    terms = [(term.term, float(term.alpha), float(term.weight)) for term in theme.terms]
    return {"id": theme.id, "name": theme.name, "members": theme.members.tolist(), "terms": terms}
