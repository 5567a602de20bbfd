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
    texts, masks = list(map(plain, subjects)), np.zeros(len(subjects), np.int64)
    for form in str, singular, plural:
        unknown = np.flatnonzero(masks == 0)
        wanted = np.array([key_of(form(texts[row])) for row in unknown.tolist()], np.uint32)
        places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        masks[unknown] = np.where(keys[places] == wanted, bits[places], 0)
    named = {mask: [name for at, name in enumerate(names) if mask >> at & 1] for mask in set(masks.tolist())}
    return [named[mask] for mask in masks.tolist()]


def plain(text: str) -> str:
    return text.lower().replace("'s", "").replace("-", " ") or " "


def key_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
