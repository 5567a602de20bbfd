"""What people say of duplicates. Each function gives the event that says it."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from engine.corpus import keys
from engine.corpus.corpus import LATER_JOIN, Corpus
from engine.corpus.groups import Groups
from engine.errors import NotFoundError, ThematicError
from engine.store.log import Event, Log

Pair = tuple[int, int]


@dataclass(frozen=True)
class PairEvent(Event):
    pairs: Sequence[Sequence[str]]  # of keys
    says: str


class Joined(PairEvent, kind="records joined"):
    """Each pair is one paper."""


class Parted(PairEvent, kind="records parted"):
    """Each pair is two papers. If they were one record, this splits it."""


JUDGEMENTS = (Joined, Parted)


def join(corpus: Corpus, one: int, other: int) -> Joined:
    if one == other:
        raise ThematicError("These are one record already.")
    kept, gone = corpus.ids(sorted((one, other)))
    return Joined([corpus.keys([one, other])], f"join {gone} to {kept}")


def join_all(corpus: Corpus, pairs: Sequence[Sequence[int]]) -> Joined:
    """Many pairs as one step. A pair is left if an earlier one has shown its records to be two papers."""
    from engine.corpus.matching.pairs import identifiers_differ

    groups, chosen = Groups(), []
    for one, other in pairs:
        ours, theirs = ([corpus.get(number) for number in groups.members(each)] for each in (one, other))
        if not any(identifiers_differ(a, b) for a in ours for b in theirs) and groups.join(one, other):
            chosen.append(corpus.keys([one, other]))
    return Joined(chosen, f"join {len(chosen):,} pairs")


def set_apart(corpus: Corpus, one: int, other: int) -> Parted:
    if one == other:
        raise ThematicError("These are one record. Split it to make them two.")
    return Parted([corpus.keys([one, other])], "keep {} and {} apart".format(*corpus.ids([one, other])))


def split(corpus: Corpus, number: int, row: int | None = None) -> Parted:
    """Part a row from its record: by default, the last that joined it."""
    (first, *others), (name,) = corpus.origins(number), corpus.ids([number])
    key_of = {each.row: keys.row_key(corpus.sources, each.source, each.row) for each in (first, *others)}
    joined = [origin for origin in others if key_of[origin.row] != key_of[first.row]]
    if not joined:
        raise ThematicError(f"The record {name} is not a join.")
    if row is None:
        row = ([origin for origin in joined if origin.joined_by == LATER_JOIN] or joined)[-1].row
    if row not in key_of:
        raise NotFoundError(f"That record has no row {row}.")
    if key_of[row] == key_of[first.row]:
        raise ThematicError(f"Row {row} is the one that the record was made from. Split off another.")
    return Parted([[key_of[first.row], key_of[row]]], f"split {name}")


def joined_records(corpus: Corpus) -> list[int]:
    """The records that are made of rows which differ."""
    merged = corpus.db.all(
        """SELECT joined FROM records WHERE joined IS NOT NULL UNION
        SELECT record FROM rows w JOIN sources s ON s.number = w.source
        WHERE joined_by IS NOT NULL AND w.text = w.number AND NOT s.removed"""
    )
    return sorted({int(corpus.roots[number]) for (number,) in merged if number < corpus.capacity} - {-1})


def kept_apart(corpus: Corpus, log: Log) -> set[Pair]:
    """The pairs of records that a person has said are two papers, the lower number first."""
    named = [key for entry in log.of(Parted) for pair in entry.event.pairs for key in pair]
    return set(map(tuple, np.sort(corpus.resolve(named).reshape(-1, 2)).tolist()))


def digest(log: Log) -> str | None:
    """Of the judgements in force. The records keep the one that they were last brought in line with."""
    uids = [entry.uid for entry in log.of(*JUDGEMENTS)]
    return blake2b(" ".join(uids).encode(), digest_size=8).hexdigest() if uids else None
