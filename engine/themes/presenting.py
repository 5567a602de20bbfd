"""From an index's term numbers and positions to `Theme`s, which have text, record numbers and a name."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.arrays import row_of_each
from engine.index.index import Index
from engine.themes.found import NO_PARENT, Found
from engine.themes.model import Kind, Term, Theme
from engine.themes.names import Namer, salience
from engine.themes.tallying import tally


def present(
    index: Index, ids: Sequence[str], kind: Kind, found: Found, namer: Namer, threads: int
) -> Iterator[Theme]:
    """Only a theme that the EM made has a cutoff, and so near members."""
    pool, has_cutoff = found.pool, kind == "theme"
    members, shares = tally(index, pool, found.members, threads)
    members = members.best_first()
    used, places = np.unique(pool.terms, return_inverse=True)
    texts = np.array(index.texts(used), object)[places].tolist()
    terms = list(map(Term, texts, pool.alphas.tolist(), pool.weights.tolist(), shares.tolist()))
    numbers, cores = index.numbers[members.docs], (found.cores if has_cutoff else members).lengths.tolist()
    names = [name and namer.claim(name) for name in found.names]
    if unnamed := [row for row, name in enumerate(names) if not name]:
        is_unnamed, merits = np.isin(row_of_each(pool.starts), unnamed), np.zeros(len(terms))
        merits[is_unnamed] = salience(index, pool.terms[is_unnamed], shares[is_unnamed])
        namer.read_ahead(numbers[members.span(row)] for row in unnamed)
        for row in unnamed:
            span, held = pool.span(row), numbers[members.span(row)]
            names[row] = namer.name(terms[span], merits[span], shares[span], held, broad=not has_cutoff)
    children: list[list[str]] = [[] for _ in ids]
    for row in np.flatnonzero(found.parents != NO_PARENT).tolist():
        children[found.parents[row]].append(ids[row])
    for row, (theme_id, parent) in enumerate(zip(ids, found.parents.tolist(), strict=True)):
        held = members.span(row)
        yield Theme(
            *(theme_id, kind, names[row], tuple(terms[pool.span(row)]), numbers[held], members.scores[held]),
            core=cores[row],
            cutoff=float(pool.cutoffs[row]) if has_cutoff else None,
            children=tuple(children[row]),
            parent=None if parent == NO_PARENT else ids[parent],
            subject=found.subjects[row],
        )
