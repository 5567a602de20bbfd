"""Records to an index, in memory."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.arrays import Array, Numbers, offsets
from engine.index.glossary import Glossary
from engine.index.index import Index
from engine.index.learning import Usage, glossary_of, learn_from_sample
from engine.index.matching import Matcher
from engine.index.merging import Part, merge
from engine.index.segment import Segment
from engine.jobs import Job
from engine.parallel import in_threads
from engine.records import Record

SAMPLE_WORDS = 8_000_000  # that phrases and abbreviations are learnt from: about 70,000 abstracts
_SEGMENT_RECORDS = 8000


def build_index(
    batches: Iterable[tuple[Numbers, Sequence[Record]]],
    job: Job | None = None,
    total: int | None = None,
    *,
    paper: bool = False,
    threads: int = 1,
) -> Index:
    """Of concepts, or of the paper's terms."""
    job = job or Job()
    if paper:
        from engine.index.paper.builder import build_paper_index

        return build_paper_index(batches, job, total)
    numbered: list[Array] = [np.zeros(0, np.int32)]

    def stretches() -> Iterable[list[Record]]:
        stretch: list[Record] = []
        for some, records in batches:
            job.report("Indexing", sum(map(len, numbered)), total)
            numbered.append(np.asarray(some))
            stretch += records
            while len(stretch) > _SEGMENT_RECORDS:
                yield stretch[:_SEGMENT_RECORDS]
                stretch = stretch[_SEGMENT_RECORDS:]
        yield stretch

    segments = list(in_threads(Segment.of, stretches(), threads))
    rows = [np.arange(len(segment.hashes)) for segment in segments]
    hashes, traits = (np.concatenate([segment[column] for segment in segments]) for column in (0, 1))
    order = np.lexsort((traits, hashes))
    positions = np.split(np.argsort(order), offsets(np.array(list(map(len, rows))))[1:-1])
    glossary = _glossary(segments, rows, positions, order)
    matches = list(in_threads(Matcher(glossary), segments, threads))
    parts = [Part(lambda m=m: m, *each) for m, *each in zip(matches, rows, positions, strict=True)]  # type: ignore[misc]
    return merge(parts, np.concatenate(numbered)[order], traits[order], glossary, job, threads)


def _glossary(segments: list[Segment], rows: list[Array], positions: list[Array], order: Array) -> Glossary:
    lengths = np.concatenate([np.diff(segment.stream.starts) for segment in segments])
    count = np.searchsorted(np.cumsum(lengths[order]), SAMPLE_WORDS) + 1
    pieces = [
        segment.take(np.flatnonzero(at < count)) for segment, at in zip(segments, positions, strict=True)
    ]
    sample = Segment.joined(pieces).take(np.argsort(np.concatenate([at[at < count] for at in positions])))
    usage = Usage.joined(Usage.of(segment.stream, some) for segment, some in zip(segments, rows, strict=True))
    return glossary_of(usage, *learn_from_sample(sample))
