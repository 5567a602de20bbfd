"""A merged index, brought up to date in place: in the room after its postings, and in memory only.

Its files are mapped copy-on-write, so a change costs the pages that it touches.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Array, gather_rows, offsets
from engine.index import merging
from engine.index.builder import facts_of_pieces, maker, matches_in_memory
from engine.index.compiled import between, kernel
from engine.index.index import Index, Shares
from engine.index.merging import Part, Postings
from engine.index.segments import Piece


def patched(base: Index, gone: Array, pieces: Sequence[Piece], threads: int) -> Index | None:
    """Without the documents at the positions `gone`, and with those of the pieces.

    None if it lacks the room. Either way `base` is spent.
    """
    live, ends = base.live.copy(), base.term_ends.copy()
    live[gone] = False
    index = replace(base, live=live, term_ends=ends)
    _remove(_by_term(index), np.unique(gather_rows(base.doc_starts, base.doc_terms, gone)[1]), live)
    return _with_records(index, pieces, threads) if pieces else index


def _with_records(base: Index, pieces: Sequence[Piece], threads: int) -> Index | None:
    numbers, _, traits = facts_of_pieces(pieces)
    glossary = maker(base.is_paper).extended(base.glossary, pieces)
    bounds = offsets(np.array([len(piece.rows) for piece in pieces]))
    parts = [
        Part(matches, piece.rows, np.arange(len(piece.rows)) + first)
        for matches, piece, first in zip(
            matches_in_memory(glossary, pieces, threads), pieces, bounds, strict=False
        )
    ]
    rows, counts = map(np.concatenate, zip(*map(merging.frequencies, parts), strict=True))
    rows, places = np.unique(rows, return_inverse=True)
    keys, counts = glossary.keys(rows), np.bincount(places, counts).astype(np.int64)
    terms = base.find_keys(keys)
    is_new = (terms < 0) & (counts > 1)
    terms[is_new] = len(base.keys) + np.arange(is_new.sum())
    term_of = np.full(glossary.size + 1, -1, np.int32)
    term_of[rows] = terms

    lengths = np.zeros(len(numbers), np.int64)
    for part in parts:
        merging.measure_rows(part, term_of, lengths)
    starts = base.doc_starts[-1] + offsets(lengths)
    by_term = _with_room(_by_term(base), terms[terms >= 0], counts[terms >= 0])
    if by_term is None or starts[-1] > len(base.doc_terms):
        return None
    by_doc = Postings(starts, starts[1:], base.doc_terms, base.doc_counts, base.doc_marks)
    for part in parts:
        merging.write_rows(part, term_of, by_doc)
    merging.transpose(by_doc, by_term, len(base), 0, len(by_term.ends))

    new_keys, known = keys[is_new], len(base.keys)
    of_new = by_term._replace(starts=by_term.starts[known:], ends=by_term.ends[known:])
    shares = Shares(*map(np.append, base.shares, merging.shares_of(of_new, new_keys, glossary)))
    order = np.argsort(new_keys)
    places = np.searchsorted(base.keys, new_keys[order], sorter=base.key_order)
    index = replace(
        base,
        numbers=np.append(base.numbers, numbers.astype(np.int32)),
        traits=np.append(base.traits, traits),
        live=np.append(base.live, np.ones(len(numbers), bool)),
        lengths=np.append(base.lengths, np.zeros(len(numbers), np.float32)),
        doc_starts=np.append(base.doc_starts, starts[1:]),
        term_starts=by_term.starts,
        term_ends=by_term.ends,
        keys=np.append(base.keys, new_keys),
        key_order=np.insert(base.key_order, places, known + order),
        glossary=glossary,
        **shares._asdict(),
    )
    merging.measure_lengths(index, index.rarity**2, range(len(base), len(index)))
    return index


def _by_term(index: Index) -> Postings:
    return Postings(index.term_starts, index.term_ends, index.term_docs, index.term_counts, index.term_marks)


def _with_room(by_term: Postings, terms: Array, more: Array) -> Postings | None:
    """Room for more postings of these terms. New terms, and those that are full, go after all the others."""
    free, added = by_term.starts[-1:], max(0, terms.max(initial=-1) + 1 - len(by_term.ends))
    starts, ends = (np.append(column, free.repeat(added)) for column in by_term[:2])
    is_full = ends[terms] + more > starts[terms + 1]
    terms, more = terms[is_full], more[is_full]
    lengths = ends[terms] - starts[terms]
    moved = free + offsets(lengths + more)
    if moved[-1] > len(by_term.items):
        return None
    within = np.arange(lengths.sum()) - np.repeat(offsets(lengths)[:-1], lengths)
    old, new = (np.repeat(begins, lengths) + within for begins in (starts[terms], moved[:-1]))
    for column in by_term[2:]:
        column[new] = column[old]
    starts[terms], ends[terms], starts[-1] = moved[:-1], moved[:-1] + lengths, moved[-1]
    return by_term._replace(starts=starts, ends=ends)


@kernel
def _remove(by_term: Postings, terms: Array, live: Array) -> None:
    for term in terms:
        end = by_term.starts[term]
        for at in between(by_term.starts, by_term.ends, term):
            if live[by_term.items[at]]:
                if end != at:  # a page that is not written is not copied
                    by_term.items[end], by_term.counts[end] = by_term.items[at], by_term.counts[at]
                    by_term.marks[end] = by_term.marks[at]
                end += 1
        by_term.ends[term] = end
