"""Work that runs in threads while the person keeps moving."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from engine.jobs import Job, Progress


@dataclass(eq=False)
class Task:
    name: str
    work: Callable[[Job], Any]
    finish: Callable[[Any, Exception | None], None]  # on the screen's thread, with the result or the error
    lane: str  # tasks of one lane run in turn; lanes run side by side
    quiet: bool  # not shown, and not what Ctrl+C cancels
    progress: Progress | None = None
    unwanted: bool = False
    job: Job = field(init=False)

    def __post_init__(self) -> None:
        # The screen polls the progress, so that a stalled link never holds up the work.
        self.job = Job(lambda progress: setattr(self, "progress", progress))


class Jobs:
    def __init__(self, post: Callable[..., object], on_change: Callable[[], None]) -> None:
        """`post(function, *arguments)` must run the function on the screen's thread, without waiting."""
        self._post = post
        self._on_change = on_change
        self._lanes: dict[str, list[Task]] = {}

    @property
    def idle(self) -> bool:
        return not self._lanes

    @property
    def shown(self) -> list[Task]:
        """Those that the person is waiting for. The first is running."""
        return [task for lane in reversed(self._lanes.values()) for task in lane if not task.quiet]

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
        def work() -> None:
            result, failure = None, None
            try:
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
