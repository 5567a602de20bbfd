"""Nested tuples of arrays as one flat mapping, which is what a cache stores and a cluster sends."""

from collections.abc import Mapping
from typing import Any, TypeVar, get_type_hints

from engine.arrays import Array

Packed = TypeVar("Packed")


def packed(parts: Any, prefix: str = "") -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for name, part in parts._asdict().items():
        arrays |= packed(part, f"{prefix}{name}-") if isinstance(part, tuple) else {prefix + name: part}
    return arrays


def unpacked(kind: type[Packed], arrays: Mapping[str, Array], prefix: str = "") -> Packed:
    parts = {
        name: unpacked(part, arrays, f"{prefix}{name}-")
        if hasattr(part, "_fields")
        else arrays[prefix + name]
        for name, part in get_type_hints(kind).items()
    }
    return kind(**parts)
