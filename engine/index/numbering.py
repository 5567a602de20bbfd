"""Dense numbers for 64-bit keys, given out as the keys stream past."""

import numpy as np
from numba import njit

from engine.arrays import Array


class Numbering:
    """An open-addressing hash table. Sorting would need every occurrence of every key in memory at once."""

    def __init__(self) -> None:
        self._slots = np.zeros(1 << 16, np.int32)  # one more than a key's number; 0 is empty
        self._keys = np.zeros(1 << 15, np.int64)
        self._count = 0

    @property
    def keys(self) -> Array:
        """The key of each number."""
        return self._keys[: self._count]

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


@njit(nogil=True, cache=True)
def _number(
    keys: Array, done: int, numbers: Array, slots: Array, known: Array, count: int
) -> tuple[int, int]:
    """Number the keys from `done` on, until they end or the table is half full."""
    mask = len(slots) - 1
    while done < len(keys) and count < len(known):
        key = keys[done]
        slot = ((key ^ key >> 29) * 0x2545F4914F6CDD1D) >> 31 & mask
        while slots[slot] and known[slots[slot] - 1] != key:
            slot = (slot + 1) & mask
        if not slots[slot]:
            known[count] = key
            count += 1
            slots[slot] = count
        numbers[done] = slots[slot] - 1
        done += 1
    return done, count
