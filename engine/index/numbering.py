"""Dense numbers for 64-bit keys, given out as the keys stream past."""

from typing import Any

import numpy as np

from engine.arrays import Array
from engine.index.compiled import inlined, kernel, prefetch

_AHEAD = 12  # keys, whose slots are fetched early


class Numbering:
    """An open-addressing hash table. Sorting would need every occurrence of every key in memory at once."""

    def __init__(self, expected: int = 1 << 14) -> None:
        self._keys = np.zeros(1 << expected.bit_length(), np.int64)
        self._slots = np.zeros(2 * len(self._keys), np.int32)  # one more than a key's number; 0 is empty
        self._count = 0

    @property
    def keys(self) -> Array:
        """The key of each number."""
        return self._keys[: self._count]

    @property
    def table(self) -> tuple[Array, Array]:
        return self._slots, self._keys

    def find(self, keys: Array) -> Array:
        """Each key's number, or -1."""
        numbers = np.empty(len(keys), np.int32)
        _find(keys.view(np.int64), numbers, *self.table)
        return numbers

    def number(self, keys: Array) -> Array:
        """Each key's number. Keys not seen before get the next ones, in order."""
        numbers, done = np.empty(len(keys), np.int32), 0
        while True:
            done, self._count = _number(
                keys.view(np.int64), done, numbers, self._slots, self._keys, self._count
            )
            if done == len(keys):
                return numbers
            known = self.keys
            growth = 4 if len(known) < 1 << 22 else 2
            self._slots = np.zeros(len(self._slots) * growth, np.int32)
            self._keys, self._count = np.zeros(len(self._slots) // 2, np.int64), 0
            self.number(known)


@inlined
def _home(slots: Array, key: int) -> int:
    return ((key ^ key >> 29) * 0x2545F4914F6CDD1D) >> 31 & len(slots) - 1


@inlined
def _slot_of(slots: Array, known: Array, key: int) -> int:
    slot = _home(slots, key)
    while slots[slot] and known[slots[slot] - 1] != key:
        slot = (slot + 1) & len(slots) - 1
    return slot


@inlined
def number_of(slots: Array, known: Array, key: Any) -> int:
    """A key's number in a `Numbering.table`, or -1."""
    return slots[_slot_of(slots, known, key)] - 1


@kernel
def _find(keys: Array, numbers: Array, slots: Array, known: Array) -> None:
    for at in range(len(keys)):
        numbers[at] = number_of(slots, known, keys[at])


@kernel
def _number(
    keys: Array, done: int, numbers: Array, slots: Array, known: Array, count: int
) -> tuple[int, int]:
    """Number the keys from `done` on, until they end or the table is half full."""
    while done < len(keys) and count < len(known):
        key = keys[done]
        prefetch(slots, _home(slots, keys[min(done + _AHEAD, len(keys) - 1)]))
        slot = _slot_of(slots, known, key)
        if not slots[slot]:
            known[count] = key
            count += 1
            slots[slot] = count
        numbers[done] = slots[slot] - 1
        done += 1
    return done, count


def firsts(numbers: Array, known: int = 0) -> Array:
    """Where each number from `known` up is first given out."""
    highest = np.maximum.accumulate(np.append(np.int32(known - 1), numbers))
    return np.flatnonzero(highest[1:] > highest[:-1])


def commonest(groups: Array, choices: Array, votes: Array) -> Array:
    """For each group, from 0 up, the first item with the choice that has most votes. Choices are hashes."""
    pairs = Numbering().number(choices * np.uint64(0x100000001B3) + groups.astype(np.uint64))
    items, totals = firsts(pairs), np.bincount(pairs, votes)
    items = items[np.lexsort((-totals, groups[items]))]
    return items[np.diff(groups[items], prepend=-1) > 0]
