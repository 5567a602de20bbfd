"""Handing back the pages of a vast mapped index. Batch systems and Dask count all that a process has read.

The system's cache keeps them while it has room, so reading them again costs little.
"""

import mmap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from threading import Event, Thread
from weakref import WeakSet

import numpy as np

from engine.arrays import Array
from engine.parallel import bystanders

POSTINGS_AT_A_TIME = 1 << 27
_BYTES, _BYTES_OF_A_THREAD = 800 << 20, 200 << 20
_WATCH_SECONDS = 0.02
_USAGE = Path("/proc/self/statm")

_mappings: WeakSet[mmap.mmap] = WeakSet()


def stretches(starts: Array) -> list[range]:
    """The rows of some postings, in runs that are small enough to be read or written in any order."""
    count = max(-(-int(starts[-1]) // POSTINGS_AT_A_TIME), 1)
    bounds = np.searchsorted(starts, starts[-1] * np.arange(1, count) // count).tolist()
    return [range(first, last) for first, last in pairwise([0, *bounds, len(starts) - 1])]


def offer(arrays: Iterable[Array]) -> None:
    """Let the vast ones be handed back. None may ever differ from its file, as a patched one does."""
    for array in arrays:
        owner = array.base
        while isinstance(owner, np.ndarray):
            owner = owner.base
        if isinstance(owner, mmap.mmap) and array.size > POSTINGS_AT_A_TIME:
            _mappings.add(owner)


@contextmanager
def handing_back(threads: int) -> Iterator[None]:
    """For work that reads what was offered in order, or a stretch at a time. Any other would be slowed."""

    def watch() -> None:
        with suppress(OSError):  # only Linux tells
            least = _mapped_bytes()
            while not ended.wait(_WATCH_SECONDS):
                if _mappings and _mapped_bytes() > least + _BYTES + _BYTES_OF_A_THREAD * threads:
                    _hand_back()
                    least = _mapped_bytes()
            _hand_back()

    ended = Event()
    with bystanders():
        (watcher := Thread(target=watch)).start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def _hand_back() -> None:
    for mapping in list(_mappings):
        mapping.madvise(mmap.MADV_DONTNEED)


def _mapped_bytes() -> int:
    return int(_USAGE.read_bytes().split()[2]) * mmap.PAGESIZE
