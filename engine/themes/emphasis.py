"""The records that dwell on a subject: they have it in the title or among their keywords, or repeat it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, gather_rows, offsets
from engine.index.compiled import between, kernel, kernel_part, places
from engine.index.index import Index
from engine.index.notation import ALONE, HAS_ABSTRACT, HAS_MESH, IN_TITLE, KEYWORD
from engine.index.sets import Sets

# A record's score in the sets that `emphasis` gives. One that mentions the subject only once is left out.
TWICE, REPEATED, TITLED = 1, 2, 3

_DWELLING = 3  # uses
_TERMS_FOR_A_USE = 30  # a text with no title and fewer terms than this has no room to repeat itself
_TERMS_FOR_ANOTHER_USE = 400  # a long text repeats much that it is not about
_AT_A_TIME = 20_000  # records
_BY_ITSELF = (
    IN_TITLE | ALONE
)  # "colon cancer with liver metastases" has the words of "liver cancer" in other terms


class Wordings(NamedTuple):
    """The ways to write each of some subjects, as terms."""

    starts: Array
    forms: Array  # the subject's name, and then its other forms: "inflammation", "inflammatory"
    word_starts: Array
    words: Array  # of a phrase. "Cancer of the lung", in a title, is "lung cancer"

    @classmethod
    def bare(cls, forms: Sequence[Sequence[int]]) -> "Wordings":
        """With no phrase's words."""
        starts = offsets(np.array([len(some) for some in forms], np.int64))
        terms = np.array([term for some in forms for term in some], np.int64)
        return cls(starts, terms, np.zeros_like(starts), terms[:0])

    @property
    def names(self) -> Array:
        return self.forms[self.starts[:-1]]

    def take(self, rows: Array) -> "Wordings":
        return Wordings(*gather_rows(self.starts, self.forms, rows), *gather_rows(*self[2:], rows))


class Uses(NamedTuple):
    """The postings of some records."""

    starts: Array
    ends: Array
    docs: Array
    counts: Array
    marks: Array
    traits: Array  # per record
    needed: Array  # per record: the uses that make it dwell on a term

    @classmethod
    def of(cls, index: Index) -> "Uses":
        postings = (index.term_starts, index.term_ends, index.term_docs, index.term_counts, index.term_marks)
        return cls(*postings, index.traits, _needed(index.doc_starts, index.doc_marks, index.traits))

    @classmethod
    def of_some(cls, index: Index, positions: Array) -> "Uses":
        """These records alone, numbered from 0. No other is read."""
        starts, terms = gather_rows(index.doc_starts, index.doc_terms, positions)
        counts, marks = (
            gather_rows(index.doc_starts, each, positions)[1] for each in (index.doc_counts, index.doc_marks)
        )
        order = np.argsort(terms, kind="stable")
        docs = np.repeat(np.arange(len(positions), dtype=np.uint32), np.diff(starts))[order]
        bounds = offsets(np.bincount(terms, minlength=len(index.keys)))
        needed = _needed(starts, marks, index.traits[positions])
        return cls(bounds, bounds[1:], docs, counts[order], marks[order], index.traits[positions], needed)

    @property
    def are_short(self) -> bool:
        """Whether most of the records are a sentence or so with no title, as answers to a survey are."""
        return 2 * int(np.count_nonzero(self.needed == 1)) > len(self.needed)


def _needed(starts: Array, marks: Array, traits: Array) -> Array:
    lengths = np.diff(starts)
    needed = _DWELLING + lengths // _TERMS_FOR_ANOTHER_USE
    short = np.flatnonzero((lengths < _DWELLING * _TERMS_FOR_A_USE) & (traits & HAS_ABSTRACT > 0))
    for some in np.array_split(short, len(short) // _AT_A_TIME + 1):
        bounds, held = gather_rows(starts, marks, some)
        untitled = some[np.diff(offsets(held & IN_TITLE)[bounds]) == 0]
        needed[untitled] = 1 + lengths[untitled] // _TERMS_FOR_A_USE
    return needed.astype(np.int32)


def emphasis(uses: Uses, wordings: Wordings) -> Sets:
    """For each subject, the records that do more than mention it."""
    terms = np.append(wordings.forms, wordings.words)
    room = int((uses.ends[terms] - uses.starts[terms]).sum())
    out = np.zeros(len(wordings.starts), np.int64), np.empty(room, np.int32), np.empty(room, np.int8)
    scratch = np.zeros((2, len(uses.needed)), np.int32)
    _emphasis(uses, Wordings(*(part.astype(np.int64) for part in wordings)), scratch, out)
    starts, docs, levels = out
    return Sets(starts, docs[: starts[-1]].copy(), levels[: starts[-1]].astype(float))


@kernel_part
def _states(uses: Uses, at: int) -> bool:
    """Whether this posting settles that its record is about the term.

    An author's keyword that the abstract never uses is as often a side issue, and counts only as two uses.
    """
    is_in_passing = (
        uses.counts[at] == 1 and uses.traits[uses.docs[at]] & (HAS_ABSTRACT | HAS_MESH) == HAS_ABSTRACT
    )
    return uses.marks[at] & IN_TITLE > 0 or (uses.marks[at] & KEYWORD > 0 and not is_in_passing)


@kernel
def _emphasis(uses: Uses, wordings: Wordings, scratch: Array, out: tuple[Array, Array, Array]) -> None:
    (starts, docs, levels), counts, title_words = out, scratch[0], scratch[1]
    stated = 1 << 20  # more than any count
    for row in range(len(starts) - 1):
        first = met = kept = starts[row]
        words = wordings.words[wordings.word_starts[row] : wordings.word_starts[row + 1]]
        for word in words:
            for at in between(uses.starts, uses.ends, word):
                title_words[uses.docs[at]] += uses.marks[at] & _BY_ITSELF == _BY_ITSELF
        for word in words:
            for at in between(uses.starts, uses.ends, word):
                doc = uses.docs[at]
                if title_words[doc] == len(words):
                    docs[met], counts[doc] = doc, stated
                    met += 1
                title_words[doc] = 0
        for place in places(wordings.starts, row):
            for at in between(uses.starts, uses.ends, wordings.forms[place]):
                doc = docs[met] = uses.docs[at]
                met += counts[doc] == 0
                counts[doc] += (
                    stated if _states(uses, at) else uses.counts[at] + (uses.marks[at] & KEYWORD > 0)
                )
        for doc in docs[first:met]:
            count, counts[doc] = counts[doc], 0
            docs[kept] = doc
            is_stated = count >= stated or uses.needed[doc] == 1
            levels[kept] = TITLED if is_stated else REPEATED if count >= uses.needed[doc] else TWICE
            kept += count >= min(2, uses.needed[doc])
        starts[row + 1] = kept
