"""What the first search and the first labels would wait for, made beside a build."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from engine.corpus.corpus import Corpus
from engine.corpus.query import fulltext
from engine.errors import CancelledError
from engine.index.segments import WORTH_PROCESSES, pieces_of
from engine.jobs import Job
from engine.labels import matches
from engine.parallel import Crew, in_order, process_pool

_NICENESS = 10
_POLL_SECONDS = 0.1


@contextmanager
def prepared_beside(corpus: Corpus, job: Job, threads: int, crew: Crew | None) -> Iterator[None]:
    """While the block runs, or after it if there is only one thread and no cluster."""
    beside = Job()
    with ExitStack() as stack:
        running = []
        if crew or threads > 1:
            here = stack.enter_context(ThreadPoolExecutor(2))
            searching = matching = crew
            if crew is None and len(corpus) >= WORTH_PROCESSES:
                # The full-text index has one writer, so it must keep up. Matching can wait for idle cores.
                searching = partial(in_order, stack.enter_context(process_pool(1)), ahead=1)
                matching = partial(
                    in_order, stack.enter_context(process_pool(threads, _NICENESS)), ahead=threads
                )
            stack.callback(beside.cancel)
            running.append(here.submit(_index_for_search, corpus, beside, searching))
            running.append(here.submit(_match, corpus, beside, threads if matching else 1, matching))
        yield
        with suppress(CancelledError):  # the build stands, and what is missing is made on first use
            while wait(running, _POLL_SECONDS).not_done:
                job.report("Preparing search and labels")
            # This finds nothing to do, unless the work beside failed or never ran.
            fulltext.prepare(corpus, job)
            _match(corpus, job, threads, None)


def _index_for_search(corpus: Corpus, job: Job, crew: Crew | None) -> None:
    if crew:
        list(crew(fulltext.prepare, [corpus]))
    else:
        fulltext.prepare(corpus, job)


def _match(corpus: Corpus, job: Job, threads: int, crew: Crew | None) -> None:
    pieces_of(corpus, matches.recipe(corpus), job, None, threads, crew)
    matches.prepare(corpus, job)
