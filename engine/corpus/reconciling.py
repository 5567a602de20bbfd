"""Bringing the records in line with what the log says of duplicates."""

from collections.abc import Iterator

import numpy as np

from engine.corpus import keys
from engine.corpus.forming import Former
from engine.corpus.groups import Groups
from engine.corpus.joins import JUDGEMENTS, Joined, digest
from engine.corpus.schema import JUDGED
from engine.corpus.sources import read_sources
from engine.store.log import Log


def reconcile(former: Former, log: Log) -> None:
    """Group the records as the log and the links say. The latest word wins, and people's beats the rules'.

    So the result does not depend on the order in which a copy learnt of them.
    """
    db, groups = former.db, Groups()
    judged = list(_judged_rows(former, log))
    for is_join, rows in judged:
        if not is_join and np.ptp(keys.homes_of(db, np.array(rows))) == 0:
            former.detach(max(rows))
    homes = keys.homes_of(db, np.array([rows for _, rows in judged], np.int64).ravel()).reshape(-1, 2)
    for (is_join, _), pair in zip(reversed(judged), homes[::-1].tolist(), strict=True):
        if is_join:
            groups.join(*pair)
        else:
            groups.part(*pair)
    for pair in db.all("SELECT low, high FROM links ORDER BY low, high"):
        groups.join(*pair)
    former.regroup(groups.wholes())
    former.set_fact(JUDGED, digest(log))


def _judged_rows(former: Former, log: Log) -> Iterator[tuple[bool, list[int]]]:
    """Oldest first. A judgement waits while this copy lacks either of its rows."""
    sources = read_sources(former.db)
    for entry in log.of(*JUDGEMENTS):
        named = [key for pair in entry.event.pairs for key in pair]
        for rows in keys.rows_of(former.db, sources, named).reshape(-1, 2).tolist():
            if min(rows) >= 0 and rows[0] != rows[1]:
                yield entry.kind == Joined.kind, rows
