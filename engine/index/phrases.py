"""Which runs of words are concepts: those that records share, that hold together, and that stand whole."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, row_of_each
from engine.index.compiled import kernel
from engine.index.folding import BASE
from engine.index.lines import Lines
from engine.index.numbering import Numbering, commonest
from engine.index.stream import JOINT, LETTER, LINK, MOST_WORDS, ROLE, UNSPACED, WORD, Stream, votes

_FEW_RECORDS = 2000  # under which two records make a phrase. Otherwise it takes three
_LEAST_LIFT = 6  # times as often as its parts would meet by chance
_BOUND_SHARE = 0.5  # or else it has this share of the uses of its rarer part
_LINKED_SHARE = 0.25  # "quality of life" must have this share of both "quality of" and "of life"
_FRAGMENT_SHARE = 0.9  # of a run's records. If one longer phrase is in as many, the run is only a piece of it


class Phrases(NamedTuple):
    lines: Lines
    hashes: Array
    words: Array
    uses: Array
    is_unspaced: Array
    openings: Array


@dataclass
class _WordRuns:
    """The runs of one length that enough records have."""

    begins: Array  # of every use
    rows: Array  # which run each use is
    hashes: Array  # per run
    uses: Array
    records: Array
    examples: Array  # where its first use begins
    heads: Array  # the run without its last word, among those one shorter
    tails: Array  # and without its first


def learn_phrases(stream: Stream, defined: Array) -> Phrases:
    """`defined` has the hashes of the long forms of abbreviations, which are phrases for sure."""
    levels = _frequent_runs(stream)
    found: list[Phrases] = []
    widest = np.zeros(len(levels[-1].hashes), np.int64)  # the records of the commonest phrase around each run
    is_opening = np.zeros(len(widest), bool)
    for length in range(len(levels), 1, -1):
        runs, shorter = levels[length - 1], levels[length - 2]
        roles = stream.flags[runs.examples[:, None] + np.arange(length)] & ROLE
        is_defined = np.isin(runs.hashes, defined)
        is_phrase = (roles[:, 0] <= LETTER) & (roles[:, -1] != LINK) & (roles == WORD).any(axis=1)
        is_phrase &= _holds_together(stream, levels, length, (roles == LINK).any(axis=1))
        is_kept = is_defined | is_phrase & (widest < _FRAGMENT_SHARE * runs.records)
        is_opening |= is_kept
        found.append(_written(stream, runs, length, is_kept, runs.hashes[is_opening]))

        around = np.where(is_kept, runs.records, widest)
        widest, opens = np.zeros(len(shorter.hashes), np.int64), runs.heads[is_opening]
        np.maximum.at(widest, runs.heads, around)
        np.maximum.at(widest, runs.tails, around)
        is_opening = np.zeros(len(widest), bool)
        is_opening[opens] = True
    lines, *columns = zip(*found, strict=True)
    return Phrases(Lines.joined(lines), *map(np.concatenate, columns))


def _frequent_runs(stream: Stream) -> list[_WordRuns]:
    """A run can be frequent only if both of its shorter runs are, so each length starts from the last."""
    fewest = 2 if len(stream.starts) <= _FEW_RECORDS else 3
    record_of, distinct = row_of_each(stream.starts), Numbering()
    rows = distinct.number(stream.spellings.keys).take(stream.words)
    begins, hashes = np.arange(len(rows), dtype=np.int32), distinct.keys.view(np.uint64)
    levels: list[_WordRuns] = []
    heads = tails = rows
    for length in range(1, MOST_WORDS + 1):
        uses, records, examples, last = np.zeros((4, len(hashes)), np.int32)
        _count(rows, begins, record_of, uses, records, examples, last)
        is_frequent = records >= fewest
        kept = np.flatnonzero(is_frequent)
        example = examples[kept]
        per_run = (
            hashes[kept],
            uses[kept].astype(np.int64),
            records[kept],
            begins[example],
            heads[example],
            tails[example],
        )
        count = _keep(np.cumsum(is_frequent, dtype=np.int32) * is_frequent - 1, begins, rows)
        levels.append(runs := _WordRuns(begins[:count], rows[:count], *per_run))
        if length < MOST_WORDS:
            longer: list[Array] = [*np.empty((3, count), np.int32), np.empty(count, np.uint64)]
            words = stream.words, stream.flags, stream.spellings.keys, stream.spellings.scales
            count = _lengthen((runs.begins, runs.rows, runs.hashes), words, length, tuple(longer))
            begins, heads, tails, keys = (column[:count] for column in longer)
            distinct = Numbering(count // 2)
            rows, hashes = distinct.number(keys), distinct.keys.view(np.uint64)
    return levels


@kernel
def _keep(new_rows: Array, begins: Array, rows: Array) -> int:
    """Move the uses of the runs that have a new row to the front, and count them."""
    count = 0
    for at in range(len(rows)):
        row = new_rows[rows[at]]
        begins[count], rows[count] = begins[at], row
        count += row >= 0
    return count


@kernel
def _lengthen(
    runs: tuple[Array, ...], stream: tuple[Array, ...], length: int, longer: tuple[Array, ...]
) -> int:
    """Two uses that overlap in all but a word make a longer one: its begin, head, tail and key."""
    (begins, rows, hashes), (words, flags, keys, scales), count = runs, stream, 0
    for at in range(len(rows) - 1):
        word = words[begins[at + 1] + length - 1]
        longer[0][count], longer[1][count], longer[2][count] = begins[at], rows[at], rows[at + 1]
        longer[3][count] = hashes[rows[at]] * scales[word] + keys[word]
        count += (begins[at + 1] - begins[at] == 1) & (flags[begins[at + 1]] & JOINT > 0)
    return count


@kernel
def _count(
    rows: Array, begins: Array, record_of: Array, uses: Array, records: Array, examples: Array, last: Array
) -> None:
    for at in range(len(rows) - 1, -1, -1):
        row, record = rows[at], record_of[begins[at]] + 1
        uses[row] += 1
        records[row] += last[row] != record
        last[row], examples[row] = record, at


def _holds_together(stream: Stream, levels: list[_WordRuns], length: int, has_link: Array) -> Array:
    runs, shorter, words = levels[length - 1], levels[length - 2], levels[0]
    holds = np.ones(len(runs.uses), bool)
    for part, place in (runs.heads, length - 1), (runs.tails, 0):
        rest = shorter.uses[part]
        word = words.uses[words.rows[np.searchsorted(words.begins, runs.examples + place)]]
        by_chance = rest * word / max(len(stream.words), 1)
        holds &= (runs.uses >= _LEAST_LIFT * by_chance) | (runs.uses >= _BOUND_SHARE * np.minimum(rest, word))
        holds &= ~has_link | (runs.uses >= _LINKED_SHARE * rest)
    return holds


def _written(stream: Stream, runs: _WordRuns, length: int, is_kept: Array, openings: Array) -> Phrases:
    """The kept runs, each as it is most often written."""
    at = np.flatnonzero(is_kept[runs.rows])
    begins, spelt = runs.begins[at], np.zeros(len(at), np.uint64)
    for place in range(length):
        joints = stream.flags[begins + place] & (JOINT if place else 0)
        spelt = (spelt + joints) * BASE + stream.spellings.exact[stream.words[begins + place]]
    begins = begins[commonest(runs.rows[at], spelt, votes(stream.flags[begins]))]
    lengths, is_unspaced = np.full(len(begins), length), stream.flags[begins + 1] & JOINT == UNSPACED
    lines, words = stream.spans(begins, lengths).written(), stream.word_ids(begins, lengths)
    return Phrases(lines, runs.hashes[is_kept], words, runs.uses[is_kept], is_unspaced, openings)
