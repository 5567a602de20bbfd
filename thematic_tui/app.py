"""The application: wiring between the terminal, the screens and background jobs."""

import asyncio
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from textual import events
from textual.app import App
from textual.reactive import Reactive
from textual.screen import Screen
from textual.timer import Timer

from engine.errors import CancelledError
from engine.jobs import Job
from thematic_tui import colours, keys
from thematic_tui.config import load_config
from thematic_tui.faults import explain
from thematic_tui.jobs import Jobs, Task
from thematic_tui.keys import bindings
from thematic_tui.pacing import Pacing

T = TypeVar("T")
_PROGRESS_SECONDS = 0.2
_MOUNT_SECONDS = 2


class _Beneath(Screen[None], inherit_bindings=False, inherit_css=False):
    """Textual keeps one screen under all the others. This one has no styles to parse."""


class ThematicApp(App[Any], inherit_bindings=False, inherit_css=False):
    """Shows `first`, and exits with whatever that screen is dismissed with."""

    BINDINGS = bindings("app")
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    TITLE = "Thematic"
    DEFAULT_CSS = "ThematicApp { background: ansi_default; color: ansi_default; }"
    theme = Reactive("ansi-dark")

    def __init__(self, first: Screen[Any]) -> None:
        config = load_config()
        colours.use(config.colours)
        keys.use(config.keys)
        super().__init__(ansi_color=True)
        self.animation_level = "none"
        self._disable_tooltips = self._disable_notifications = True  # each would add a widget to every screen
        self.jobs = Jobs(self._post, self._jobs_changed)
        self.pacing = Pacing()
        self.message = ("", False)  # for the status line, and whether it is an error
        self.status_watchers: set[Callable[[], None]] = set()
        self.fault: Exception | None = None
        self._first = first
        self._own_keys = config.keys
        self._progress_timer: Timer | None = None
        self._put_off: Callable[[], object] | None = None

    def get_default_screen(self) -> Screen[None]:
        return _Beneath()

    def on_mount(self) -> None:
        if self._own_keys:
            self.set_keymap(self._own_keys)
        self.push_screen(self._first, self.exit)

    def on_unmount(self) -> None:
        self.jobs.stop()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            if self._exit:
                return
            self.jobs.key_pressed()
            if not self.pacing.is_held(event.key, time.monotonic()):
                self._run_put_off()
            self.pacing.key_pressed(event.key, time.monotonic())
            if self.message[0]:
                self.say("")
            await self._screen_ready()
            with self.reporting():
                await self._take_key(event)
            self.jobs.key_pressed()  # its drawing is still to come
        else:
            if isinstance(event, events.Paste) and not event.is_forwarded:
                await self._screen_ready()
            await super().on_event(event)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        with self.reporting():
            return await super().run_action(*arguments, **options)
        return True

    def say(self, message: str, *, error: bool = False) -> None:
        """Put a message on the status line, until the next key."""
        self.message = (message, error)
        self._show_status()

    def run_job(
        self,
        name: str,
        work: Callable[[Job], T],
        then: Callable[[T], object],
        *,
        lane: str,
        quiet: bool = False,
        replace: bool = False,
        saves: bool = False,
    ) -> None:
        """Run `work` in a thread, after the lane's earlier jobs or, with `replace`, in their place.

        `then` gets the result on the screen's thread. A failure that the person can put right becomes a
        message. A `quiet` job is not shown, and Ctrl+C leaves it alone. One that `saves` a person's work
        is finished before this returns if the disk is prompt, and quitting waits for it.
        """

        def finish(outcome: Future[T]) -> None:
            with self.reporting():
                if isinstance(outcome.exception(), CancelledError):
                    self.say(f"Cancelled: {name}")
                else:
                    then(outcome.result())

        self.jobs.start(Task(name, work, finish, lane, quiet, saves), replace=replace)

    def when_released(self, update: Callable[[], object]) -> None:
        """Run an update now or, while a key is held, only the last one asked for, once it is let go."""
        waiting, self._put_off = self._put_off is not None, update
        if not waiting:
            self._await_release()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn a failure that the person can put right into a message."""
        try:
            yield
        except Exception as error:
            if (message := explain(error)) is None:
                raise
            self.say(message, error=True)

    def action_interrupt(self) -> None:
        if not self.jobs.cancel():
            self.exit()

    async def _take_key(self, event: events.Key) -> None:
        """Act on a key before the next is read. Textual would queue it at the widget, and lose the order."""
        typing_in = getattr(self.focused, "take_key", None)
        if typing_in and typing_in(event):
            return
        if not typing_in:
            await super().on_event(event)
        elif not await self._check_bindings(event.key, priority=True):
            await self._check_bindings(event.key)

    async def _screen_ready(self) -> None:
        """Over a slow link, keys for a new screen arrive together with the key that opens it."""
        deadline = time.monotonic() + _MOUNT_SECONDS
        while not self.screen.is_mounted and time.monotonic() < deadline:
            await asyncio.sleep(0.002)
        if self.focused is None:
            self.screen.focus_next()

    def _await_release(self) -> None:
        if wait := self.pacing.held_for(time.monotonic()):
            self.set_timer(wait, self._await_release)
        else:
            self._run_put_off()

    def _run_put_off(self) -> None:
        update, self._put_off = self._put_off, None
        if update:
            with self.reporting():
                update()

    def _post(self, function: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):  # the event loop has closed
            self.call_later(function, *arguments)

    def _jobs_changed(self) -> None:
        if self.jobs.shown and self._progress_timer is None:
            self._progress_timer = self.set_interval(_PROGRESS_SECONDS, self._show_status)
        elif not self.jobs.shown and self._progress_timer is not None:
            self._progress_timer.stop()
            self._progress_timer = None
        self._show_status()

    def _show_status(self) -> None:
        for redraw in self.status_watchers:
            redraw()

    def _handle_exception(self, error: Exception) -> None:
        self.fault = self.fault or error
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        """Textual's traceback shows local variables, document text among them. The caller raises `fault`."""
