"""What an index keeps of a record besides its terms."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from engine.arrays import Array
from engine.index.notation import HAS_ABSTRACT, HAS_MESH, NOTICE
from engine.records import Record

_NOTICE_TYPES = frozenset(
    {
        *("comment", "editorial", "editorial material", "letter", "news", "news item"),
        *("correction", "erratum", "published erratum", "expression of concern"),
        *("retraction", "retraction of publication", "retraction notice"),
    }
)


def facts_of(records: Sequence[Record]) -> tuple[Array, Array]:
    """The hash of each record's content, and its traits."""
    hashes = np.frombuffer(bytearray().join(map(_content_hash, records)), "<u8")
    return hashes, np.array(list(map(_traits, records)), np.uint8)


def _content_hash(record: Record) -> bytes:
    """Documents lie in its order, so that no result depends on the order in which they came."""
    content = "\n".join((record.title, record.abstract, *record.mesh, *record.subject_keywords))
    return blake2b(content.encode(errors="replace"), digest_size=8).digest()


def _traits(record: Record) -> int:
    traits = HAS_ABSTRACT if record.abstract else 0
    if record.mesh:
        traits |= HAS_MESH
    if not _NOTICE_TYPES.isdisjoint(map(str.lower, record.publication_types)):
        traits |= NOTICE
    return traits
