"""One sitting: which record is on show, and which comes next."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.arrays import Array, Numbers
from engine.catalog.catalog import Catalog
from engine.catalog.naming import ALL
from engine.errors import ThematicError
from engine.review.decisions import ABSTRACT, STAGES, Code, screening_place, was_read
from engine.review.learning import can_learn
from engine.review.progress import reading, sample_members
from engine.review.seen import Seen
from engine.themes.model import Term, Theme

SAMPLE, SECOND_VOTES = "sample", "second votes"  # the ids of lists that stand in for a theme
_KEPT_SKIPS = 500


class Sitting:
    """It writes nothing. Its owner stores `places()`, and sets `seen` and `ranking` as they change."""

    def __init__(self, seen: Seen, theme: Theme, places: Mapping[str, Any], at: int | None = None) -> None:
        self.seen, self.theme, self.is_sample = seen, theme, theme.id == SAMPLE
        self._name = f"screening {theme.id or theme.name} by {seen.reviewer}"
        place = places.get(self._name) or {}
        self.stage: str = place.get("stage", ABSTRACT)
        # Only a theme or a cluster has an order worth keeping, once there are includes to learn from.
        has_order = theme.kind != "selection" or (theme.terms and not can_learn(seen))
        self.learning: bool = place.get("learning", False) or not (
            has_order or self.is_sample or place.get("chose")
        )
        self.ranking: Numbers | None = None
        self.current: int | None = None
        self._jumped: int | None = None
        self._chose: bool = place.get("chose", False)
        self._skipped: list[int] = place.get("skipped", [])
        self._behind: list[int] = []
        self._ahead: list[int] = []
        wanted = place.get("record") if at is None else at
        if wanted is not None and wanted in self.pool:
            self.current = wanted
        elif not self.awaits_ranking:
            self.current = self._next()

    @property
    def pool(self) -> Numbers:
        members = self.theme.members
        return members[self.seen.pool(self.stage)[members]]

    @property
    def is_ranked(self) -> bool:
        return self.learning and self.ranking is not None

    @property
    def awaits_ranking(self) -> bool:
        """No record is on show, since the queue has yet to say which comes first."""
        is_due = self.learning and self.ranking is None and self.current is None and self.stage == ABSTRACT
        return is_due and can_learn(self.seen) and not self.codes().all()

    @property
    def is_picked(self) -> bool:
        """Whether the record on show was chosen otherwise than in turn from all that are unread."""
        return (
            not (self.is_sample or len(self.theme.members) == len(self.seen.corpus))
            or self.current == self._jumped
        )

    def codes(self) -> Array:
        """Of the pool. In a sample, a record excluded in bulk still has to be read."""
        codes = self.seen.codes(self.stage)[self.pool]
        return codes * was_read(codes) if self.is_sample else codes

    def places(self, record: int | None) -> dict[str, Any]:
        """What lets a later sitting begin at this record."""
        place = {
            "stage": self.stage,
            "learning": self.learning,
            "chose": self._chose,
            "skipped": self._skipped,
        }
        return {self._name: place | {"record": record}}

    def upcoming(self) -> int | None:
        """The record that would follow a decision now."""
        return self._next(without=self.current)

    def move(self, number: int | None, *, jumping: bool = False) -> None:
        self._ahead.clear()
        self._show(number)
        self._jumped = number if jumping else None

    def move_on(self) -> None:
        """Leave the record on show if it has been decided by other means, such as a bulk exclusion."""
        if not self.awaits_ranking and (
            self.current is None or self.codes()[self.pool == self.current].any()
        ):
            self.move(self._next())

    def skip(self) -> None:
        """Go forward again after `back`; or else leave the record undecided, to come round later."""
        if self._ahead:
            self._show(self._ahead.pop())
        elif self.current is not None:
            self._skipped = [*(n for n in self._skipped if n != self.current), self.current][-_KEPT_SKIPS:]
            self.move(self._next())

    def back(self) -> bool:
        """To the record shown before, or in a new sitting the one decided before."""
        previous = self._behind.pop() if self._behind else self._decided_before()
        if previous is not None:
            self._ahead += [] if self.current is None else [self.current]
            self.current = previous
        return previous is not None

    def return_to(self, number: int | None) -> None:
        """After an undo, show the record that it was about."""
        if number is not None and number in self.pool:
            self._behind = [earlier for earlier in self._behind if earlier != number]
            self._ahead, self.current = [], number
        elif self.current is None:
            self.move_on()

    def set_stage(self, stage: str) -> None:
        if self.is_sample:
            raise ThematicError(f"A sample is screened at one stage: {STAGES[ABSTRACT].lower()}.")
        self.stage, self.ranking, self.current = stage, None, None
        self._behind, self._ahead, self._skipped = [], [], []
        self.move_on()

    def set_learning(self, learning: bool) -> None:
        if self.is_sample:
            raise ThematicError("A sample is screened whole, so its order does not matter.")
        self.learning, self._chose = learning, True
        if self.current is None:
            self.move_on()

    def require_current(self) -> int:
        if self.current is None:
            raise ThematicError(
                "The queue is being put in order." if self.awaits_ranking else "No record is on show."
            )
        return self.current

    def _next(self, without: int | None = None) -> int | None:
        """The pilot, then what needs this reviewer's vote, then the skipped, then what others decided."""
        order = self.pool
        if self.learning and self.ranking is not None:
            ranked = self.ranking[self.seen.pool(self.stage)[self.ranking]]
            order = np.concatenate([ranked, order[~self._among(order, self.ranking)]])
        elif len(here := np.flatnonzero(order == self.current)):
            order = np.roll(order, -int(here[0]) - 1)
        codes = self.seen.codes(self.stage)[order]
        is_unread = ~was_read(codes) if self.is_sample else codes == Code.NONE
        order = order[is_unread if without is None else is_unread & (order != without)]
        skipped = np.array(self._skipped, np.int32)
        fresh, pilot = order[~self._among(order, skipped)], self.seen.stages[ABSTRACT].pilot
        if self.is_sample:
            groups = [fresh]
        else:
            groups = [pilot[self._among(pilot, fresh)]] if self.stage == ABSTRACT else []
            groups.append(fresh[self.seen.waits_for_me(self.stage)[fresh]])
        groups += [skipped[self._among(skipped, order)], fresh]
        return next((int(group[0]) for group in groups if len(group)), None)

    def _among(self, numbers: Numbers, others: Numbers) -> Array:
        """As `np.isin`, which takes several times as long."""
        is_other = np.zeros(self.seen.corpus.capacity, bool)
        is_other[others] = True
        return is_other[numbers]

    def _decided_before(self) -> int | None:
        order = reading(self.seen, self.stage).numbers
        order = order[np.isin(order, self.pool)]
        here = np.flatnonzero(order == self.current)
        earlier = order[: here[0]] if len(here) else order
        return int(earlier[-1]) if len(earlier) else None

    def _show(self, number: int | None) -> None:
        if self.current is not None and self.current != number:
            self._behind.append(self.current)
        self.current = number


def listed(theme_id: str, name: str, members: Numbers, terms: tuple[Term, ...] = ()) -> Theme:
    """Any records, to be screened as a theme's are."""
    return Theme(theme_id, "selection", name, terms, members, np.zeros(len(members)), len(members))


def sample_theme(seen: Seen) -> Theme:
    if not len(members := sample_members(seen, seen.reviewer)):
        raise ThematicError("No sample has been drawn.")
    return listed(SAMPLE, "Random sample", members)


def open_place(reviewer: str, theme: Theme | None) -> tuple[str, Any]:
    """The place that says what a reviewer is screening: an id where that is enough, or else all of it."""
    name = screening_place(reviewer)
    if theme is None:
        return name, None
    if theme.id and (theme.kind != "selection" or theme.id in (SAMPLE, ALL)):
        return name, {"id": theme.id}
    terms = [(term.term, float(term.alpha), float(term.weight)) for term in theme.terms]
    return name, {"id": theme.id, "name": theme.name, "members": theme.members.tolist(), "terms": terms}


def interrupted(seen: Seen, catalog: Catalog, places: Mapping[str, Any]) -> Theme | None:
    """What this reviewer was screening, if the program ended in the middle of it."""
    if not (stored := places.get(screening_place(seen.reviewer))):
        return None
    if "members" in stored:
        members = np.array(stored["members"], np.int32)
        terms = tuple(Term(*term) for term in stored["terms"])
        return listed(stored["id"], stored["name"], members[seen.corpus.live[members]], terms)
    try:
        return sample_theme(seen) if stored["id"] == SAMPLE else catalog.theme(stored["id"])
    except ThematicError:  # a rebuild has taken the theme away
        return None
