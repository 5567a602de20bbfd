"""How much the people who describe records dwell on a heading."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Array

_UNKNOWN = 0.4  # where no heading is starred
_LEAST, _MOST = 0.03, 0.8


def heading_stress(headings: Sequence[str], frequency: Array, as_keyword: Array) -> Array:
    """How often indexers star a descriptor, or authors choose it. Neither does so for "Humans"."""
    starred = np.array([heading[-1] == "*" for heading in headings], bool)
    if not starred.any():
        return np.full(len(headings), _UNKNOWN)
    names: dict[str, int] = {}
    descriptors = np.array([names.setdefault(each.partition("!")[0], len(names)) for each in headings])
    chosen = frequency * starred + as_keyword / 2
    uses = np.ones(len(names))
    np.maximum.at(uses, descriptors, frequency.astype(float))
    return np.clip(np.bincount(descriptors, chosen) / uses, _LEAST, _MOST)[descriptors]
