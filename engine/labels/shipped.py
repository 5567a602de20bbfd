"""The files of the foci that ship. `python -m engine.labels.make` makes them."""

from pathlib import Path

import numpy as np

from engine.arrays import Array
from engine.labels.model import SHIPPED

DATA = Path(__file__).parent / "data"
MESH, GENES, DOSED, PACKED = (
    DATA / name for name in ("mesh.tsv.xz", "genes.tsv.xz", "dosed.txt", "foci.npz")
)
BITS = {name: 1 << place for place, name in enumerate(SHIPPED)}
MESH_EDITION = "MeSH 2024"
NLM_CREDIT = "courtesy of the U.S. National Library of Medicine"
HGNC_CREDIT = "HUGO Gene Nomenclature Committee (HGNC), genenames.org"


def load() -> dict[str, Array]:
    with np.load(PACKED) as packed:
        return dict(packed)
