"""The concepts of a glossary that each record of a segment has."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.abbreviations import rewritten
from engine.index.compiled import inlined, kernel
from engine.index.glossary import Glossary
from engine.index.notation import ALONE, CLOSED, IN_TEXT, IN_TITLE, KEYWORD, OPENED
from engine.index.numbering import Numbering, number_of
from engine.index.segment import Segment
from engine.index.stream import ASIDE, IN_KEYWORD, JOINT, LINK, MOST_WORDS, ROLE, TITLE, WORD

MOST_USES = 255


class Matches(NamedTuple):
    """Records × concepts."""

    starts: Array
    concepts: Array  # places in `rows`, in no order
    counts: Array
    marks: Array
    rows: Array  # of the glossary, or -1
    frequency: Array  # of each of those


class _Words(NamedTuple):
    keys: Array  # per spelling
    scales: Array
    concepts: Array


class _Openings(NamedTuple):
    slots: Array
    keys: Array
    concepts: Array  # -1 where it is only the start of a phrase


class Matcher:
    """Several threads may call it at once."""

    def __init__(self, glossary: Glossary) -> None:
        self._glossary, self._openings = glossary, Numbering()
        self._openings.number(glossary.openings)
        self._phrases, concepts = np.unique(glossary.rows_of(glossary.openings), return_inverse=True)
        self._concepts = np.where(self._phrases[concepts] >= 0, concepts, -1).astype(np.int32)

    def __call__(self, segment: Segment) -> Matches:
        stream = rewritten(segment, self._glossary.abbreviations)
        spellings = stream.spellings
        # Concepts are numbered afresh for each segment, so that the kernel's tables stay in the cache.
        word_rows = self._glossary.rows_of(spellings.keys)
        local = Numbering()
        local.number(self._phrases)
        words = _Words(
            spellings.keys, spellings.scales, np.where(word_rows >= 0, local.number(word_rows), -1)
        )
        openings = _Openings(*self._openings.table, self._concepts)
        rows, room = local.keys, len(stream.words) + 1
        while True:
            room *= 2
            postings = np.empty(room, np.int32), np.empty(room, np.uint8), np.empty(room, np.uint8)
            found = Matches(np.zeros_like(stream.starts), *postings, rows, np.zeros(len(rows), np.int32))
            if _match(stream[:3], words, openings, np.full(len(rows), -1), found):
                end = found.starts[-1]
                return found._replace(
                    concepts=found.concepts[:end], counts=found.counts[:end], marks=found.marks[:end]
                )


@kernel
def _match(
    stream: tuple[Array, Array, Array], spellings: _Words, openings: _Openings, place_of: Array, out: Matches
) -> bool:
    """Every concept that begins at each token, longest last. Returns whether `out` had the room."""
    starts, words, flags = stream
    count = 0
    for record in range(len(starts) - 1):
        first, last, covered = count, starts[record + 1], 0
        for begin in range(starts[record], last):
            flag = flags[begin]
            if flag & ROLE == LINK:
                continue
            if count + MOST_WORDS > len(out.concepts):
                return False
            marks = (0 if flag & ASIDE else IN_TEXT) | (IN_TITLE if flag & TITLE else 0)
            marks |= KEYWORD if flag & IN_KEYWORD else 0
            marks |= OPENED if flag & JOINT == 0 or flags[begin - 1] & ROLE == LINK else 0
            end, key, longest, longest_end = begin + 1, spellings.keys[words[begin]], -1, 0
            concept = spellings.concepts[words[begin]] if flag & ROLE == WORD or flag & IN_KEYWORD else -1
            while True:
                goes_on = end < last and flags[end] & JOINT > 0
                if concept >= 0:
                    if place_of[concept] < first:
                        place_of[concept] = count
                        out.concepts[count], out.counts[count], out.marks[count] = concept, 0, 0
                        out.frequency[concept] += 1
                        count += 1
                    longest, longest_end = place_of[concept], end
                    is_closed = not goes_on or flags[end] & ROLE == LINK
                    _use(out, longest, marks | (CLOSED if is_closed else 0))
                if not goes_on or end - begin == MOST_WORDS:
                    break
                key = key * spellings.scales[words[end]] + spellings.keys[words[end]]
                opening = number_of(openings.slots, openings.keys, np.int64(key))
                if opening < 0:
                    break
                concept, end = openings.concepts[opening], end + 1
            if longest_end > covered:
                out.marks[longest] |= ALONE
                covered = longest_end
        out.starts[record + 1] = count
    return True


@inlined
def _use(out: Matches, place: int, marks: int) -> None:
    out.counts[place] += out.counts[place] < MOST_USES
    out.marks[place] = out.marks[place] & ~(CLOSED | OPENED) | marks
