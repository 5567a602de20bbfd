"""Writing a review's steps off the screen's thread, one at a time."""

import time
from collections.abc import Callable
from typing import TypeVar

from engine.errors import ThematicError
from thematic_tui.screens.base import BaseScreen, Result

T = TypeVar("T")
_LANE = "review"
_TYPED_AHEAD_SECONDS = 1  # a slow disk has answered by then, so the project is held by another process


class SavingScreen(BaseScreen[Result]):
    """While a step waits to be written, scrolling, help and leaving go on, and further steps are refused."""

    _saving_since = 0.0

    def save(self, write: Callable[[], T], then: Callable[[T], object]) -> None:
        if self.app.jobs.is_free(_LANE):
            self._saving_since = time.monotonic()
        self.run_job("Saving", lambda _: write(), then, lane=_LANE, saves=True)

    def require_saved(self) -> None:
        """A key is never kept for later, since it would then decide a record that nobody had seen."""
        left = self._saving_since + _TYPED_AHEAD_SECONDS - time.monotonic()
        if not self.app.jobs.finish_within(_LANE, max(left, 0)):
            raise ThematicError("Not taken: the last step is waiting to be saved.")
