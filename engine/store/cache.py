"""All that can be made again: values in memory, and arrays in mapped files. Deleting it loses nothing."""

import json
import shutil
import zlib
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from engine.arrays import Array
from engine.store.scratch import scratch

Arrays = Mapping[str, Array]
_Value = TypeVar("_Value")
_MANIFEST = "manifest.json"


class Cache:
    """It holds one value under each name, together with the key that it was made for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._held: dict[str, tuple[Hashable, Any]] = {}
        self._making: dict[tuple[str, Hashable], Future[None]] = {}

    def value(self, name: str, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """The value for this key, made first if need be. Threads that come at once share one making."""
        while (held := self._held.get(name)) is None or held[0] != key:
            mine: Future[None] = Future()
            if (running := self._making.setdefault((name, key), mine)) is not mine:
                running.result()  # if it failed or was cancelled, this thread tries for itself
                continue
            try:
                self._held[name] = key, (made := make())
                return made
            finally:
                del self._making[name, key]
                mine.set_result(None)
        return held[1]

    def latest(self, name: str) -> Any:
        """The value last made under a name, or None. A new one can often be had by updating it."""
        return self._held.get(name, (None, None))[1]

    def arrays(self, name: str, key: str, make: Callable[[], Arrays]) -> Arrays:
        """As `value`, and kept on disk for later runs."""

        def load_or_make() -> Arrays:
            if (arrays := self.load(name, key)) is None:
                self.save(name, key, arrays := make())
            return arrays

        return self.value(f"arrays {name}", key, load_or_make)

    def load(self, name: str, key: str) -> Arrays | None:
        """None if the arrays are missing, damaged, or were made for another key."""
        path = self.path / name
        try:
            manifest = json.loads((path / _MANIFEST).read_text(encoding="utf-8"))
            if manifest["key"] != key:
                return None
            # Copy-on-write mapping gives kernels the same array type as memory does, so they compile once.
            arrays = {
                part: np.asarray(np.load(f"{path}/{part}.npy", mmap_mode="c")) for part in manifest["parts"]
            }
        except (OSError, ValueError, EOFError, KeyError, TypeError):
            return None
        return arrays if _fingerprints(arrays) == manifest["parts"] else None

    def save(self, name: str, key: str, arrays: Arrays, drafts: Path | None = None) -> None:
        """Store the arrays if that is possible: a read-only project or a full disk only costs time.

        Those that are mapped from a file of their name in `drafts` are moved rather than written.
        """
        with suppress(OSError):
            self.path.mkdir(exist_ok=True)
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            with scratch(self.path) as draft:
                for part, array in arrays.items():
                    file = f"{part}.npy"
                    if drafts and (drafts / file).exists():
                        (drafts / file).rename(draft / file)
                    else:
                        np.save(draft / file, array, allow_pickle=False)
                manifest = {"key": key, "parts": _fingerprints(arrays)}
                (draft / _MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
                self.drop(name)
                draft.rename(self.path / name)

    def drop(self, name: str) -> None:
        shutil.rmtree(self.path / name, ignore_errors=True)

    def forget(self) -> None:
        """Let go of what is in memory, and so of the mapped files."""
        self._held.clear()


def _fingerprints(arrays: Arrays) -> dict[str, str]:
    return {part: _fingerprint(array) for part, array in arrays.items()}


def _fingerprint(array: Array) -> str:
    """Type, shape and a sum of the bytes. Past 16 MB, 256 evenly spaced pages stand for the rest."""
    content = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    whole_pages = len(content) // 4096
    pages = content[: whole_pages * 4096].view(np.uint64).reshape(whole_pages, 512)
    sampled = pages if whole_pages <= 4096 else pages[:: whole_pages // 256]
    return f"{array.dtype.str} {array.shape} {sampled.sum()} {zlib.crc32(content[whole_pages * 4096 :].data)}"
