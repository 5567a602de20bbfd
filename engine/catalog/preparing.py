"""What the first search and the first labels would wait for, made beside a build."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from threading import Thread
from typing import Any

from engine.corpus.corpus import Corpus
from engine.corpus.query import fulltext
from engine.errors import CancelledError
from engine.index.segments import WORTH_PROCESSES, pieces_of
from engine.jobs import Job
from engine.labels import matches
from engine.parallel import Crew, can_fork, process_beside, stop
from engine.store.folder import Folder

_WHEN_IDLE = 19  # a niceness
# A busy server has no idle cores, so a build takes over after these seconds and this share of its time.
_PATIENCE, _PATIENCE_SHARE = 0.5, 0.1
_POLL_SECONDS = 0.1


@contextmanager
def prepared_beside(corpus: Corpus, job: Job, threads: int, crew: Crew | None) -> Iterator[None]:
    """While the block runs, or after it if there is only one thread and no cluster."""
    is_large, started = len(corpus) >= WORTH_PROCESSES, time.monotonic()
    with ExitStack() as stack:
        helpers: list[tuple[Callable[..., None], Any, bool]] = []
        # A large full-text index has one writer, so it must keep up. The rest can wait for idle cores.
        for work, may_wait in (_match, True), (_index_for_search, not is_large):
            task = partial(work, corpus, threads, crew)
            if not crew and threads > 1 and (is_large or can_fork()):
                process = stack.enter_context(process_beside(task, _WHEN_IDLE if may_wait else 0))
                helpers.append((work, process, may_wait))
            else:
                thread = stack.enter_context(_thread_beside(task)) if crew or threads > 1 else None
                helpers.append((work, thread, False))
        yield
        deadline = (now := time.monotonic()) + _PATIENCE + _PATIENCE_SHARE * (now - started)
        with suppress(CancelledError):  # the build stands, and what is missing is made on first use
            for work, helper, is_idler in helpers:
                while helper and helper.is_alive():
                    job.report("Preparing search and labels")
                    if is_idler and time.monotonic() > deadline:
                        stop(helper)
                    helper.join(_POLL_SECONDS)
                work(corpus, threads, None, job)  # it goes on from what the helper stored


@contextmanager
def _thread_beside(work: Callable[[Job], None]) -> Iterator[Thread]:
    def quietly() -> None:
        with suppress(Exception):
            work(job)

    job, thread = Job(), Thread(target=quietly)
    thread.start()
    try:
        yield thread
    finally:
        job.cancel()
        thread.join()


def _index_for_search(corpus: Corpus, _threads: int, crew: Crew | None, job: Job | None = None) -> None:
    if crew:
        list(crew(_index_folder, [corpus.folder]))
    else:
        fulltext.prepare(corpus, job)


def _index_folder(folder: Folder) -> None:
    fulltext.prepare(Corpus(folder))


def _match(corpus: Corpus, threads: int, crew: Crew | None, job: Job | None = None) -> None:
    pieces_of(corpus, matches.recipe(corpus), job, None, threads, crew)
    matches.prepare(corpus, job)
