"""From an index's term numbers and positions to `Theme`s, which have text, record numbers and a name."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from engine.arrays import Array, Numbers, renumbered, row_of_each
from engine.index.index import Index
from engine.index.sets import Sets
from engine.themes.found import NO_PARENT, Found
from engine.themes.model import Kind, Term, TermColumns, Theme
from engine.themes.names import TERMS_READ, Namer, salience
from engine.themes.tallying import tally


def present(
    index: Index, ids: Sequence[str], kind: Kind, found: Found, namer: Namer, threads: int
) -> Iterator[Theme]:
    """Only a theme that the EM made has a cutoff, and so near members."""
    pool, has_cutoff = found.pool, kind == "theme"
    members, shares = tally(index, pool, found.members, threads)
    used, places = renumbered(pool.terms)
    texts = np.array(index.texts(used), object)[places].tolist()
    figures = np.column_stack([pool.alphas, pool.weights, shares])
    tables = [
        TermColumns(texts[a:b], figures[a:b], [""] * (b - a)) for a, b in pairwise(pool.starts.tolist())
    ]
    ranked = [_best_first(index, members, row) for row in range(len(members))]
    cores = [len(found.core(row)) for row in range(len(pool))] if has_cutoff else members.lengths.tolist()
    del members
    names = [name and (name if kind == "cluster" else namer.claim(name)) for name in found.names]
    if unnamed := [row for row, name in enumerate(names) if not name]:
        rows = row_of_each(pool.starts)
        held = np.flatnonzero(np.isin(rows, unnamed))
        worth = pool.alphas[held] * salience(index, pool.terms[held], shares[held])
        held = held[np.argsort(rows[held] - worth / (2 * worth.max(initial=1)), kind="stable")]
        firsts = np.searchsorted(rows[held], [*unnamed, len(pool)]).tolist()
        examples = [int(ranked[row][0][0]) if len(ranked[row][0]) else None for row in unnamed]
        if index.is_paper:
            namer.read_ahead(number for number in examples if number is not None)
        for row, example, (first, last) in zip(unnamed, examples, pairwise(firsts), strict=True):
            places = held[first : min(last, first + TERMS_READ)]
            best = list(map(Term, map(texts.__getitem__, places.tolist()), *figures[places].T.tolist()))
            names[row] = namer.name(best, example, broad=not has_cutoff)
    children: list[list[str]] = [[] for _ in ids]
    for row in np.flatnonzero(found.parents != NO_PARENT).tolist():
        children[found.parents[row]].append(ids[row])
    for row, (theme_id, parent) in enumerate(zip(ids, found.parents.tolist(), strict=True)):
        yield Theme(
            *(theme_id, kind, names[row], tables[row], *ranked[row]),
            core=cores[row],
            cutoff=float(pool.cutoffs[row]) if has_cutoff else None,
            children=tuple(children[row]),
            parent=None if parent == NO_PARENT else ids[parent],
            subject=found.subjects[row],
        )


def _best_first(index: Index, sets: Sets, row: int) -> tuple[Numbers, Array]:
    """A set's records and their scores. Ties go to the lower position."""
    docs, scores = sets.docs[sets.span(row)], sets.scores[sets.span(row)]
    order = np.lexsort((docs, -scores))
    return index.numbers[docs[order]], scores[order].astype(np.float32)
