"""Which records have which concepts of a focus."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import ClassVar

import numpy as np

from engine.arrays import Array, Numbers, gather_rows, offsets
from engine.labels.vocabulary import to_lines

_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Concepts lie in the order of their names, so ties never depend on the order of the records."""

    candidates_per_label: ClassVar[int] = 1

    starts: Array  # a row for each record number
    concepts: Array
    uses: Array  # the `Use` of each occurrence
    frequency: Array
    name_starts: Array
    name_lines: Array

    @classmethod
    def of(
        cls, numbers: Numbers, concepts: Array, uses: Array, names: Sequence[str], rows: int
    ) -> "Occurrences":
        """From distinct pairs of record and concept, in the order of the records."""
        frequency = np.bincount(concepts, minlength=len(names))
        met = sorted(np.flatnonzero(frequency).tolist(), key=lambda concept: names[concept].casefold())
        places = np.zeros(len(names), np.int32)
        places[met] = np.arange(len(met))
        lines = to_lines([names[concept] for concept in met])
        name_starts = np.append(0, np.flatnonzero(lines == ord("\n")) + 1)
        starts = offsets(np.bincount(numbers, minlength=rows)).astype(np.int32)
        return cls(starts, places[concepts], uses, frequency[met].astype(np.int32), name_starts, lines)

    def arrays(self) -> Mapping[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(Occurrences)}

    def rows(self, numbers: Numbers) -> Array:
        """Where these records lie in `starts`."""
        return numbers

    def may_label(self, concepts: Array) -> Array:
        return np.ones(len(concepts), bool)

    def of_record(self, number: int) -> Array:
        return self.concepts[self.starts[number] : self.starts[number + 1]]

    def count(self, numbers: Numbers) -> tuple[Array, Array]:
        """The concepts that these records have, ascending, and how many of the records have each."""
        if len(numbers) * 100 < len(self.frequency):
            return np.unique(gather_rows(self.starts, self.concepts, numbers)[1], return_counts=True)
        counts = np.zeros(len(self.frequency), np.int64)
        for first in range(0, len(numbers), _ROWS_AT_ONCE):
            met = gather_rows(self.starts, self.concepts, numbers[first : first + _ROWS_AT_ONCE])[1]
            counts += np.bincount(met, minlength=len(counts))
        concepts = np.flatnonzero(counts)
        return concepts, counts[concepts]

    def count_uses(self, numbers: Numbers, concepts: Array, uses: Sequence[int]) -> list[Array]:
        """For each use, how many of the records have each of the concepts with it."""
        met, flags = (gather_rows(self.starts, column, numbers)[1] for column in (self.concepts, self.uses))
        return [np.bincount(met[flags & use > 0], minlength=len(self.frequency))[concepts] for use in uses]

    def holders(self, concept: int, use: int = 0) -> Numbers:
        places = np.flatnonzero(self.concepts == concept)
        places = places[self.uses[places] & use == use].astype(self.starts.dtype)
        return np.searchsorted(self.starts, places, side="right") - 1

    def name(self, concept: int) -> str:
        return (
            self.name_lines[self.name_starts[concept] : self.name_starts[concept + 1] - 1].tobytes().decode()
        )

    def find(self, name: str) -> int:
        """The concept of that name, in any case, or -1."""
        wanted, known = name.strip().casefold(), range(len(self.frequency))
        concept = bisect_left(known, wanted, key=lambda number: self.name(number).casefold())
        return concept if concept in known and self.name(concept).casefold() == wanted else -1

    def named(self, concepts: Array, counts: Array, top: int) -> dict[int, str]:
        """Those of the candidates, best first, that are shown: the place and the name of each."""
        return dict(enumerate(map(self.name, concepts[:top].tolist())))
