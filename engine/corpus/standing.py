"""Which text each record shows, whether it is live, and what it is part of: as arrays, kept in the cache."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from engine.arrays import Array
from engine.store.cache import Arrays, Cache
from engine.store.database import Database

_NAME = "records"
_PACKED = "(text << 17) + (live << 16) + coalesce(year, 0)"


def stored_revision(db: Database) -> str:
    """It changes whenever any process changes the records or their sources."""
    return db.one("SELECT token FROM revisions ORDER BY number DESC LIMIT 1") or "empty"


def standing(db: Database, cache: Cache, revision: str) -> Arrays:
    return cache.arrays(_NAME, revision, lambda: _arrays(db, _packed_from(db, 0)))


@contextmanager
def followed_transaction(db: Database, cache: Cache) -> Iterator[None]:
    """Afterwards the cache is up to date, though only the records that changed were read."""
    db.all("CREATE TEMP TABLE changed (number INTEGER PRIMARY KEY)")
    db.all(
        """CREATE TEMP TRIGGER follow AFTER UPDATE ON main.records
        BEGIN INSERT OR IGNORE INTO changed VALUES (new.number); END"""
    )
    with db.transaction():
        before = stored_revision(db)
        yield
        revision = stored_revision(db)
        if revision == before or not (old := cache.load(_NAME, before)):
            return
        packed = old["texts"] << 17 | old["live"].astype(np.int64) << 16 | old["years"]
        packed = np.append(packed, _packed_from(db, len(packed)))
        changed = db.many(f"number, {_PACKED}", "FROM changed CROSS JOIN records USING (number)")
        numbers, values = np.array(changed, np.int64).reshape(-1, 2).T
        packed[numbers] = values
        arrays = _arrays(db, packed)
    cache.save(_NAME, revision, arrays)


def _packed_from(db: Database, first: int) -> Array:
    listed = db.one(f"SELECT group_concat({_PACKED}) FROM records NOT INDEXED WHERE number >= ?", first)
    return np.fromstring(listed or "", np.int64, sep=",")


def _arrays(db: Database, packed: Array) -> Arrays:
    live = (packed >> 16 & 1).astype(bool)
    roots = np.arange(len(packed), dtype=np.int32)
    joins = db.many("number, joined", "FROM records WHERE joined IS NOT NULL")
    parts, wholes = np.array(joins, np.int32).reshape(-1, 2).T
    roots[parts] = wholes
    return {
        "live": live,
        "numbers": np.flatnonzero(live).astype(np.int32),
        "years": (packed & 32767).astype(np.int16),
        "texts": packed >> 17,
        "roots": np.where(live[roots], roots, np.int32(-1)),
    }
