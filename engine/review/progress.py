"""How far a review has come, and whether it can stop."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.corpus.corpus import Corpus
from engine.errors import ThematicError
from engine.review.agreement import RaterAgreement, agreement
from engine.review.decisions import ABSTRACT, Code, passes, was_read
from engine.review.events import Sampled
from engine.review.seen import Seen
from engine.review.stopping import Sample, StoppingTest, p_value, size_needed


class ReadingOrder(NamedTuple):
    """The records that were read, in the order in which they first were."""

    numbers: Numbers
    codes: Array
    apart: Array  # picked, or read before the newest unread record came: these say nothing of the unread


class Pair(NamedTuple):
    stage: str
    reviewers: tuple[str, str]
    agreement: RaterAgreement


def reading(seen: Seen, stage: str = ABSTRACT, *, together: bool = False) -> ReadingOrder:
    """This reviewer's, or the team's. In the team's, a record has the most inclusive of its votes."""
    votes = seen.stages[stage]
    columns = [votes.read_by(name) for name in (votes.votes if together or seen.team else [seen.reviewer])]
    numbers, since, codes, picked = map(np.concatenate, zip(*columns, strict=True))
    best = np.full(seen.corpus.capacity, len(Code), np.int8)
    np.minimum.at(best, numbers, codes)
    order = np.argsort(since, kind="stable")
    order = order[np.sort(np.unique(numbers[order], return_index=True)[1])]
    numbers, settled = numbers[order], votes.settlements[numbers[order]]
    apart = picked[order] | (since[order] < _latest_arrival(seen.corpus, numbers))
    return ReadingOrder(numbers, np.where(was_read(settled), settled, best[numbers]), apart)


def curve(seen: Seen, stage: str = ABSTRACT) -> Array:
    """The includes found after each record read."""
    return np.cumsum(reading(seen, stage).codes == Code.INCLUDE)


def stopping(seen: Seen, *, together: bool = False) -> StoppingTest:
    """On abstracts. Bulk exclusions are unread."""
    _, codes, apart = reading(seen, together=together)
    relevant, total, apart = passes(codes), len(seen.corpus), apart | (codes == Code.DUPLICATE)
    p = p_value(relevant[~apart], total - int(apart.sum()), int(relevant[apart].sum()))
    return StoppingTest(len(codes), total, int(relevant.sum()), p)


def votes_cast(seen: Seen) -> dict[str, dict[str, int]]:
    """How many records each reviewer has decided at each stage. It does not tell which way."""
    return {
        name: {stage: int(np.count_nonzero(votes.votes[name])) for stage, votes in seen.stages.items()}
        for name in seen.reviewers
    }


def agreements(seen: Seen, among: Numbers | None = None) -> list[Pair]:
    """For each stage, and each pair of reviewers who have read the same records."""
    among = seen.corpus.numbers if among is None else among
    pairs = [
        Pair(stage, names, agreement(*(votes.votes[name][among] for name in names)))
        for stage, votes in seen.stages.items()
        for names in combinations(seen.reviewers, 2)
    ]
    return [pair for pair in pairs if pair.agreement.records]


def suggested_size(seen: Seen) -> int:
    unread, found = _standing(seen)
    if not found:
        raise ThematicError("Nothing is included yet. A sample is for when you think of stopping.")
    return size_needed(len(unread), found)


def draw_sample(seen: Seen, size: int | None = None, seed: int | None = None) -> Sampled:
    """Draw from the unread records, those excluded in bulk among them. A drawn sample never changes."""
    unread, found = _standing(seen)
    size = suggested_size(seen) if size is None else size
    if not 1 <= size <= len(unread):
        raise ThematicError(f"A sample can have from 1 to {len(unread):,} records, which is all the unread.")
    drawn = np.random.default_rng(seed).choice(unread, size, replace=False)
    return Sampled(seen.corpus.keys(drawn), len(unread), found, len(seen.corpus))


def draw_pilot(seen: Seen, size: int, seed: int | None = None) -> list[str]:
    """The keys of a random pilot set."""
    if not 0 <= size <= len(seen.corpus):
        raise ThematicError(f"A pilot can have up to {len(seen.corpus):,} records, which is all of them.")
    return seen.corpus.keys(np.random.default_rng(seed).choice(seen.corpus.numbers, size, replace=False))


def sample_members(seen: Seen, reviewer: str) -> Numbers:
    """Of the reviewer's latest sample, in the order drawn."""
    draws = [entry for entry in seen.samples() if entry.author == reviewer]
    numbers = seen.corpus.resolve(draws[-1].event.records if draws else [])
    return np.array(list(dict.fromkeys(numbers[numbers >= 0].tolist())), np.int32)


def samples(seen: Seen) -> dict[str, Sample]:
    """Each reviewer's latest sample, counted afresh from the records and decisions that stand now."""
    found, corpus = {}, seen.corpus
    for name, draw in {entry.author: entry for entry in seen.samples()}.items():
        members, rows = sample_members(seen, name), corpus.rows()
        frame = np.zeros(corpus.capacity, bool)
        earlier = [source.number for source in corpus.sources if source.time <= draw.time]
        frame[rows.records[np.isin(rows.sources, earlier)]] = True
        frame[seen.read_before(draw)] = False
        frame[members] = True
        codes = seen.stages[ABSTRACT].votes.get(name, np.zeros(corpus.capacity, np.int8))
        settled = seen.stages[ABSTRACT].settlements
        codes = np.where(was_read(codes) & was_read(settled), settled, codes)
        # An undone decision or a restored source puts records in the frame that the draw never had.
        unread = min(int(frame.sum()), draw.event.unread)
        found[name] = Sample(
            size=len(members),
            unread=max(unread, len(members)),
            found_before=int((codes[~frame] == Code.INCLUDE).sum()),
            decided=int(was_read(codes[members]).sum()),
            relevant=int(passes(codes[members]).sum()),
            included=int((codes[members] == Code.INCLUDE).sum()),
            drawn=sum(entry.author == name for entry in seen.samples()),
            uncovered=int((corpus.live & ~frame & ~was_read(codes)).sum() + frame.sum()) - unread,
        )
    return found


def _latest_arrival(corpus: Corpus, read: Numbers) -> float:
    """When the newest of the unread records was imported."""
    rows, unread = corpus.rows(), corpus.live.copy()
    unread[read] = False
    for source in corpus.sources if unread.any() else ():
        unread[rows.records[rows.sources == source.number]] = False
        if not unread.any():
            return source.time
    return 0.0


def _standing(seen: Seen) -> tuple[Numbers, int]:
    codes = seen.codes(ABSTRACT)
    unread = np.flatnonzero(seen.corpus.live & ~was_read(codes))
    if not len(unread):
        raise ThematicError("Every record has been read, so there is nothing to sample.")
    return unread, int(np.count_nonzero(codes == Code.INCLUDE))
