"""The broad areas of MeSH's tree that a subject lies in. They name groups, and find no theme."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.labels.forms import plural, singular

BRANCHES, PACKED = (Path(__file__).with_name(name) for name in ("areas.toml", "areas.npz"))


def areas_of(subjects: Sequence[str]) -> list[list[str]]:
    """None for a subject that MeSH lacks."""
    with np.load(PACKED) as packed:
        names, keys, bits = packed["names"].tolist(), packed["keys"], packed["bits"]
    forms = [(text, singular(text), plural(text)) for text in map(plain, subjects)]
    wanted = np.array([list(map(key_of, some)) for some in forms], np.uint32).reshape(-1, 3)
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    found = np.where(keys[places] == wanted, bits[places], 0).tolist()
    firsts = (next(filter(None, some), 0) for some in found)
    return [[name for place, name in enumerate(names) if mask >> place & 1] for mask in firsts]


def plain(text: str) -> str:
    return text.lower().replace("'s", "").replace("-", " ") or " "


def key_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
