"""Work that runs in threads while the person keeps moving."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from engine.jobs import Job, Progress

_KEY_SECONDS = 0.015  # enough to answer a key, and half the time between a held key's repeats


@dataclass(eq=False)
class Task:
    name: str
    work: Callable[[Job], Any]
    finish: Callable[[Any, Exception | None], None]  # on the screen's thread, with the result or the error
    lane: str  # tasks of one lane run in turn; lanes run side by side
    quiet: bool  # not shown, and not what Ctrl+C cancels
    progress: Progress | None = None
    unwanted: bool = False
    paused_until: float = 0
    job: Job = field(init=False)

    def __post_init__(self) -> None:
        self.job = Job(self._report)

    def give_way(self) -> None:
        """Threads share one interpreter, so work stands still while a key is answered."""
        if (wait := self.paused_until - time.monotonic()) > 0:
            time.sleep(wait)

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
        self._paused_until = time.monotonic() + _KEY_SECONDS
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
        self._on_change()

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
        for lane in self._lanes:
            self.drop(lane)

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

        def work() -> None:
            result, failure = None, None
            try:
                if not task.quiet:
                    task.give_way()
                task.job.check()
                result = task.work(task.job)
            except Exception as error:
                failure = error
            self._post(self._finish, task, result, failure)

        # A daemon, unlike Textual's workers, so that work that will not stop cannot delay quitting.
        threading.Thread(target=work, name=task.lane, daemon=True).start()

    def _finish(self, task: Task, result: Any, failure: Exception | None) -> None:
        lane = self._lanes[task.lane]
        lane.remove(task)
        if lane:
            self._run(lane[0])
        else:
            del self._lanes[task.lane]
        self._on_change()
        if not task.unwanted:
            task.finish(result, failure)
