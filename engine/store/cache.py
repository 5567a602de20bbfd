"""Sets of arrays that can be made again, kept as memory-mapped files. Deleting them loses nothing."""

import json
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from engine.arrays import Array
from engine.store.folder import Folder

Arrays = Mapping[str, Array]
_MANIFEST = "manifest.json"


def cached(folder: Folder, name: str, key: str, make: Callable[[], Arrays]) -> Arrays:
    """The arrays stored under `name` for this `key`, made and stored first if need be."""
    arrays = load(folder, name, key)
    if arrays is None:
        arrays = make()
        save(folder, name, key, arrays)
    return arrays


def load(folder: Folder, name: str, key: str) -> Arrays | None:
    """None if the arrays are missing, damaged, or were made for another key."""
    path = folder.cache / name
    try:
        manifest = json.loads((path / _MANIFEST).read_text(encoding="utf-8"))
        if manifest["key"] != key:
            return None
        # Copy-on-write mapping gives kernels the same array type as memory does, so they compile once.
        arrays = {
            part: np.asarray(np.load(path / f"{part}.npy", mmap_mode="c")) for part in manifest["parts"]
        }
    except (OSError, ValueError, EOFError, KeyError, TypeError):
        return None
    return arrays if _fingerprints(arrays) == manifest["parts"] else None


def save(folder: Folder, name: str, key: str, arrays: Arrays) -> None:
    """Store the arrays if that is possible: a read-only project or a full disk only costs time."""
    with suppress(OSError):
        folder.cache.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{name}-", dir=folder.cache) as scratch:
            draft = Path(scratch, name)
            draft.mkdir()
            for part, array in arrays.items():
                np.save(draft / f"{part}.npy", array, allow_pickle=False)
            manifest = {"key": key, "parts": _fingerprints(arrays)}
            (draft / _MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
            drop(folder, name)
            draft.rename(folder.cache / name)


def drop(folder: Folder, name: str) -> None:
    shutil.rmtree(folder.cache / name, ignore_errors=True)


def _fingerprints(arrays: Arrays) -> dict[str, str]:
    return {part: _fingerprint(array) for part, array in arrays.items()}


def _fingerprint(array: Array) -> str:
    """Type, shape and a sum of the bytes. Past 16 MB, 256 evenly spaced pages stand for the rest."""
    content = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    whole_pages = len(content) // 4096
    pages = content[: whole_pages * 4096].view(np.uint64).reshape(whole_pages, 512)
    sampled = pages if whole_pages <= 4096 else pages[:: whole_pages // 256]
    return f"{array.dtype.str} {array.shape} {sampled.sum()} {content[whole_pages * 4096 :].sum()}"
