"""The part of the review screen that holds the sitting and writes its steps. The dialogs act through it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from rich.text import Text

from engine.project import Project
from engine.review import deciding
from engine.review.decisions import EXCLUDE, FULL_TEXT
from engine.review.review import Review
from engine.review.seen import Seen
from engine.review.sitting import Sitting, open_place
from engine.snapshot import Snapshot
from engine.store.log import Event
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.screens.base import BaseScreen
from thematic_tui.screens.review.marks import verdict_text
from thematic_tui.screens.review.saving import SavingScreen


class SittingScreen(SavingScreen[bool]):
    def __init__(self, project: Project, theme: Theme, at: int | None) -> None:
        super().__init__()
        self.project = project
        self.sitting = self._begin(theme, at)

    @property
    def seen(self) -> Seen:
        return self.sitting.seen

    @property
    def review(self) -> Review:
        return self.project.snapshot.review

    def changed(self, last: Text | None = None, *, keep: bool = False) -> None:
        """Draw again. `last` says what was done, and `keep` leaves the text scrolled as it is."""
        raise NotImplementedError

    def switch_to(self, theme: Theme) -> None:
        self.sitting = self._begin(theme, None)
        self.changed(Text())

    def current_record(self) -> int:
        """The record that a key is about."""
        self.require_saved()
        return self.sitting.require_current()

    def write(
        self, *events: Event, then: Callable[[], object], places: Mapping[str, Any] | None = None
    ) -> None:
        """`then` is called once the events are on disk, and the sitting has them."""

        def written(now: Snapshot) -> None:
            self.sitting.seen = now.seen
            then()

        self.save(partial(self.project.apply, *events, places=places), written)

    def apply(self, *events: Event, says: str = "") -> None:
        """A step that leaves the record on show."""
        self.write(*events, then=lambda: self.changed(styled(says, "quiet"), keep=True))

    def decide(self, decision: str, reason: str = "") -> None:
        """The decision and the move to the next record are one commit."""
        number, sitting = self.current_record(), self.sitting
        following = sitting.upcoming()
        event = deciding.remark(
            self.review,
            self.seen.reviewer,
            [number],
            decision=decision,
            reason=reason,
            stage=sitting.stage,
            queued=sitting.is_ranked,
            picked=sitting.is_picked,
        )

        def decided() -> None:
            sitting.move(following)
            verdict = self.seen.remarks(number)[self.seen.reviewer].verdicts[sitting.stage]
            title = self.seen.corpus.headlines([number])[0].title
            self.changed(verdict_text(verdict) + styled(f": {title}", "quiet"))

        self.write(event, then=decided, places=sitting.places(following))

    def exclude(self, reason: str = "") -> None:
        """At the full text, an exclusion without a reason asks for one."""
        if reason or self.sitting.stage != FULL_TEXT:
            self.decide(EXCLUDE, reason)
        else:
            self.current_record()
            choose_reason(self, self.seen, self.exclude)

    def moved(self, last: Text | None = None, *, keep: bool = False) -> None:
        """Keep the place, and draw."""
        for name, place in self.sitting.places(self.sitting.current).items():
            self.project.remember(name, place)
        self.changed(last, keep=keep)

    def move_on(self, says: str) -> None:
        """After a step that may have decided the record on show."""
        self.sitting.move_on()
        self.moved(styled(says, "heading"))

    def close(self) -> None:
        self.project.remember(*open_place(self.seen.reviewer, None))

    def _begin(self, theme: Theme, at: int | None) -> Sitting:
        now = self.project.refresh()
        sitting = Sitting(now.seen, theme, now.log.places, at)
        for name, place in (open_place(now.reviewer, theme), *sitting.places(sitting.current).items()):
            self.project.remember(name, place)
        return sitting


def choose_reason(
    screen: BaseScreen[bool],
    seen: Seen,
    then: Callable[[str], object],
    *more: tuple[str, Callable[[], object]],
    given: Mapping[str, str] | None = None,
) -> None:
    """`given` has the reasons of reviewers, by name, which then come first."""
    title, reasons = "Exclude, because", enumerate(seen.protocol.reasons, 1)
    options: list[tuple[str, Callable[[], object]]] = [
        (f"  {reason} ({name})", partial(then, reason)) for name, reason in (given or {}).items()
    ]
    options += [(f"{digit} {reason}", partial(then, reason)) for digit, reason in reasons]
    another = "  Another reason…", partial(screen.ask_for_text, title, then)
    options += [another, *more]
    screen.choose(title, options, lambda act: act())
