"""One reviewer's judgements on one topic, by record number. Only a record that is asked for is unpacked."""

from collections.abc import Sequence, Set
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.arrays import Array, Numbers, offsets, row_of_each
from engine.review.events import Judgement

TICK = 1e-6  # seconds between the records of one judgement, which keeps them in order
_NOTHING = np.zeros(0, np.int32)


class Filed(NamedTuple):
    key: str
    judgement: Judgement
    time: float


History: TypeAlias = tuple[Filed, ...]


class Filing(NamedTuple):
    """The arrays have an entry for each record of each judgement."""

    judgements: tuple[Judgement, ...] = ()
    numbers: Numbers = _NOTHING  # ascending
    which: Array = _NOTHING  # of the judgements
    places: Array = _NOTHING  # among that judgement's records

    def history(self, number: int) -> History:
        first, end = self.numbers.searchsorted(np.array([number, number + 1], np.int32)).tolist()
        filed = ((self.judgements[self.which[at]], int(self.places[at])) for at in range(first, end))
        return tuple(Filed(each.records[place], each, each.time + place * TICK) for each, place in filed)

    def with_more(self, judgements: Sequence[Judgement], numbers: Numbers) -> "Filing":
        """`numbers` are those of all their records in turn, or -1 for one that is not here."""
        starts = offsets(np.array([len(each.records) for each in judgements], np.int64))
        order = np.argsort(numbers, kind="stable")[np.count_nonzero(numbers < 0) :]
        which = row_of_each(starts)[order]
        more = numbers[order], which + len(self.judgements), order - starts[which]
        at = self.numbers.searchsorted(numbers[order], "right")
        columns = (np.insert(old, at, new) for old, new in zip(self[1:], more, strict=True))
        return Filing((*self.judgements, *judgements), *columns)

    def without(self, uids: Set[str]) -> "Filing":
        kept = np.array([each.uid not in uids for each in self.judgements], bool)[self.which]
        return Filing(self.judgements, *(column[kept] for column in self[1:]))
