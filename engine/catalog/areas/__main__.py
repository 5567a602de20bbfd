"""Pack the area of each of MeSH's terms. Reading its whole table would take a tenth of a small build."""

import tomllib

import numpy as np

from engine.arrays import Array
from engine.catalog.areas import BRANCHES, PACKED, key_of, plain
from engine.labels import shipped
from engine.labels.forms import uninverted
from engine.labels.mesh import read_table

_LONGEST = 4  # words
_SHORTEST = 4  # letters, of a term that is not a heading. Shorter ones are abbreviations of many things


def packed() -> dict[str, Array]:
    """A heading lies in the area with the longest branch above each of its places in the tree."""
    areas = tomllib.loads(BRANCHES.read_text())
    bit_of = {
        branch: 1 << place for place, branches in enumerate(areas.values()) for branch in branches.split()
    }
    headings: dict[int, int] = {}
    terms: dict[int, int] = {}
    for row in read_table(shipped.MESH):
        bits = 0
        for tree in row.trees:
            bits |= next((bit_of[tree[:end]] for end in range(len(tree), 0, -4) if tree[:end] in bit_of), 0)
        for term in row.name, *row.terms:
            text = plain(uninverted(term))
            if bits and text.count(" ") < _LONGEST and (term == row.name or len(text) >= _SHORTEST):
                (headings if term == row.name else terms)[key_of(text)] = bits
    headings |= {key_of(word): bit for word, bit in bit_of.items() if word.islower()}
    keys, masks = np.array(sorted((terms | headings).items()), np.uint32).T
    return {"names": np.array(list(areas)), "keys": keys, "bits": masks}


if __name__ == "__main__":
    np.savez_compressed(PACKED, allow_pickle=False, **packed())
