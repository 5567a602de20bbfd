"""Work that runs in threads while the person keeps moving."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from engine.jobs import Job, Progress

_KEY_SECONDS = 0.015  # enough to answer a key, and half the time between a held key's repeats
_SAVE_SECONDS = 0.1  # a healthy disk has answered by then


@dataclass(eq=False)
class Task:
    name: str
    work: Callable[[Job], Any]
    finish: Callable[[Future[Any]], None]  # on the screen's thread
    lane: str  # tasks of one lane run in turn; lanes run side by side
    quiet: bool  # not shown, and not what Ctrl+C cancels
    saves: bool = False  # it writes a person's work, so quitting waits for it
    progress: Progress | None = None
    unwanted: bool = False
    paused_until: float = 0
    job: Job = field(init=False)
    outcome: Future[Any] = field(default_factory=Future)

    def __post_init__(self) -> None:
        self.job = Job(self._report)

    def give_way(self) -> None:
        """Threads share one interpreter, so work stands still while a key is answered."""
        if (pause := self.paused_until - time.monotonic()) > 0:
            time.sleep(pause)

    def run(self) -> None:
        try:
            if not (self.quiet or self.saves):
                self.give_way()
            self.job.check()
            self.outcome.set_result(self.work(self.job))
        except Exception as error:
            self.outcome.set_exception(error)

    def _report(self, progress: Progress) -> None:
        self.progress = progress  # the screen polls it, so that a stalled link never holds up the work
        self.give_way()


class Jobs:
    def __init__(self, post: Callable[..., object], on_change: Callable[[], None]) -> None:
        """`post(function, *arguments)` must run the function on the screen's thread, without waiting."""
        self._post = post
        self._on_change = on_change
        self._lanes: dict[str, list[Task]] = {}
        self._paused_until = 0.0

    @property
    def idle(self) -> bool:
        return not self._lanes

    @property
    def shown(self) -> list[Task]:
        """Those that the person is waiting for. The first is running."""
        return [task for lane in reversed(self._lanes.values()) for task in lane if not task.quiet]

    def key_pressed(self) -> None:
        self.pause(_KEY_SECONDS)

    def pause(self, seconds: float) -> None:
        """Leave the interpreter to the screen."""
        self._paused_until = time.monotonic() + seconds
        for lane in self._lanes.values():
            lane[0].paused_until = self._paused_until

    def is_free(self, lane: str) -> bool:
        return lane not in self._lanes

    def start(self, task: Task, *, replace: bool = False) -> None:
        lane = self._lanes.setdefault(task.lane, [])
        if replace:
            self.drop(task.lane)
        lane.append(task)
        if len(lane) == 1:
            self._run(task)
            # Keys that arrive together then see each other's changes, unless the disk is slow.
            if task.saves:
                self.finish_within(task.lane, _SAVE_SECONDS)
        self._on_change()

    def finish_within(self, lane: str, seconds: float) -> bool:
        """Wait that long at most for the lane's running task, and say whether the lane is then free."""
        if (tasks := self._lanes.get(lane)) and wait([tasks[0].outcome], seconds).done:
            self._finish(tasks[0])
        return self.is_free(lane)

    def drop(self, lane: str) -> None:
        """Stop a lane's tasks, and never report on them."""
        tasks = self._lanes.get(lane, [])
        del tasks[1:]
        for task in tasks:
            task.unwanted = True
            task.job.cancel()

    def cancel(self) -> bool:
        """Cancel the job on show. False when there is none left to cancel."""
        for task in self.shown:
            if not task.job.cancelled:
                task.job.cancel()
                return True
        return False

    def stop(self) -> None:
        for task in chain(*self._lanes.values()):
            task.unwanted = True
            if not task.saves:
                task.job.cancel()

    @property
    def unsaved(self) -> list[Task]:
        return [task for task in chain(*self._lanes.values()) if task.saves and not task.job.cancelled]

    def finish_saving(self) -> None:
        """Once the screen has closed: write what still waits, and raise if that fails."""
        for task in self.unsaved:
            if task is not self._lanes[task.lane][0]:
                task.run()
            task.outcome.result()

    def status(self) -> str:
        if not (tasks := self.shown):
            return ""
        task, now = tasks[0], tasks[0].progress
        state = ""
        if task.job.cancelled:
            state = "stopping"
        elif now and now.total:
            state = f"{now.stage} {now.done / now.total:.0%} {now.detail}".strip()
        elif now:
            state = now.detail or now.stage
        line = f"{task.name}: {state}" if state else f"{task.name}…"
        return line + (f" (+{len(tasks) - 1} waiting)" if len(tasks) > 1 else "")

    def _run(self, task: Task) -> None:
        task.paused_until = self._paused_until
        task.outcome.add_done_callback(lambda _: self._post(self._finish, task))
        # A daemon, unlike Textual's workers, so that work that will not stop cannot delay quitting.
        threading.Thread(target=task.run, name=task.lane, daemon=True).start()

    def _finish(self, task: Task) -> None:
        lane = self._lanes.get(task.lane, [])
        if task not in lane:  # `finish_within` has finished it
            return
        try:
            if not task.unwanted:
                task.finish(task.outcome)  # first, so that the next task starts from its result
        finally:
            lane.remove(task)
            if lane:
                self._run(lane[0])
            else:
                del self._lanes[task.lane]
            self._on_change()
