"""The learning queue, over a project's records and one reviewer's decisions."""

import numpy as np

from engine.arrays import Numbers
from engine.index.current import index_of
from engine.jobs import Job
from engine.records import Record
from engine.review.decisions import ABSTRACT, Code
from engine.review.rough import rough_order
from engine.review.seen import Seen

MY_INCLUDES = "My includes"
_SHORT_LIST = 500  # the queue reads so many records in a fifth of a second


def can_learn(seen: Seen, stage: str = ABSTRACT) -> bool:
    return bool((seen.codes(stage) == Code.INCLUDE).any())


def rank(
    seen: Seen, pool: Numbers, stage: str = ABSTRACT, *, is_first: bool = False, job: Job | None = None
) -> Numbers | None:
    """The pool with likely includes first, or None until there is an include. One thread may call at a time.

    Only includes and excludes that were read teach it: no maybes, duplicates or bulk exclusions.
    The first order of a long list is a rough one, since the queue takes seconds to read the records.
    """
    if not can_learn(seen, stage) or not len(pool):
        return None
    corpus, codes = seen.corpus, seen.codes(stage)
    decided = np.flatnonzero((codes == Code.INCLUDE) | (codes == Code.EXCLUDE))
    included = codes[decided] == Code.INCLUDE
    if is_first and len(pool) > _SHORT_LIST:
        return rough_order(index_of(corpus), pool, decided, included)
    from engine.review.queue import Queue

    def read(numbers: Numbers) -> list[Record]:
        return [record for _, batch in corpus.batches(numbers, 500) for record in batch]

    key = corpus.revision, pool.tobytes()
    queue = corpus.cache.value("queue", key, lambda: Queue(pool, read, lambda: index_of(corpus)))
    return queue.order(decided, included, job)
