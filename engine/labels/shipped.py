"""The files of the foci that ship. `python -m engine.labels.making` makes them."""

from __future__ import annotations

import zlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from engine.labels.model import SHIPPED

if TYPE_CHECKING:
    from engine.labels.vocabulary import Vocabulary

DATA = Path(__file__).parent / "data"
PACKED, COMPANY, DOSED = DATA / "foci.npz", DATA / "company.npz", DATA / "dosed.txt"
MESH, SUPPLEMENT, GENES, OTHER_NAMES, DICTIONARY = (
    DATA / f"{name}.tsv.xz" for name in ("mesh", "supplement", "genes", "other-names", "dictionary")
)
BITS = {name: 1 << place for place, name in enumerate(SHIPPED)}
OTHER_GENOME = 1 << 15  # beside those bits: a microbe or a plant, whose genes have names of their own
_DIRECTORY_BYTES = 8192  # at the end of the zip, which lists each part's checksum there
MESH_EDITION = "MeSH 2024"
NLM_CREDIT = "courtesy of the U.S. National Library of Medicine"
HGNC_CREDIT = "HUGO Gene Nomenclature Committee (HGNC), genenames.org"


@cache
def digest() -> str:
    with PACKED.open("rb") as packed:
        packed.seek(-_DIRECTORY_BYTES, 2)
        return f"{zlib.crc32(packed.read()):08x}"


@cache
def vocabulary() -> Vocabulary:
    from engine.labels.vocabulary import Vocabulary

    return Vocabulary(PACKED)
