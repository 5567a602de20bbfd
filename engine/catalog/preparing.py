"""What the first search and the first labels would wait for, made beside a build."""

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
from engine.parallel import Crew, can_fork, process_beside

_WHEN_IDLE = 6  # a niceness. At a higher one, a busy server would keep the build waiting for this work
_POLL_SECONDS = 0.1


@contextmanager
def prepared_beside(corpus: Corpus, job: Job, threads: int, crew: Crew | None) -> Iterator[None]:
    """While the block runs, or after it if there is only one thread and no cluster."""
    is_large = len(corpus) >= WORTH_PROCESSES
    with ExitStack() as stack:
        running: list[Any] = []
        # A large full-text index has one writer, so it must keep up. The rest can wait for idle cores.
        for work, niceness in (_index_for_search, 0 if is_large else _WHEN_IDLE), (_match, _WHEN_IDLE):
            task = partial(work, corpus, threads, crew)
            if not crew and threads > 1 and (is_large or can_fork()):
                running.append(stack.enter_context(process_beside(task, niceness)))
            elif crew or threads > 1:
                running.append(stack.enter_context(_thread_beside(task)))
        yield
        with suppress(CancelledError):  # the build stands, and what is missing is made on first use
            for each in running:
                while each.is_alive():
                    job.report("Preparing search and labels")
                    each.join(_POLL_SECONDS)
            # This finds nothing to do, unless the work beside failed or never ran.
            _index_for_search(corpus, threads, None, job)
            _match(corpus, threads, None, job)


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
        list(crew(fulltext.prepare, [corpus]))
    else:
        fulltext.prepare(corpus, job)


def _match(corpus: Corpus, threads: int, crew: Crew | None, job: Job | None = None) -> None:
    pieces_of(corpus, matches.recipe(corpus), job, None, threads, crew)
    matches.prepare(corpus, job)
