"""Themes as SciPy arrays, for use outside the product."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Array, Numbers, offsets
from engine.themes.model import Theme


class ThemeArrays(NamedTuple):
    """Every matrix has a row for each of `ids`."""

    ids: list[str]
    names: list[str]
    documents: list[str]  # record ids: the columns of the next three
    members: csr_array  # bool
    core: csr_array  # bool
    scores: csr_array  # equation 3.13, for members
    terms: list[str]  # the columns of the next two
    alphas: csr_array
    weights: csr_array

    def __repr__(self) -> str:
        themes, documents, terms = map(len, (self.ids, self.documents, self.terms))
        return f"<ThemeArrays: {themes:,} themes, {documents:,} documents, {terms:,} terms>"


def theme_arrays(themes: Sequence[Theme], numbers: Numbers, documents: list[str]) -> ThemeArrays:
    """`numbers` is sorted, holds every member, and has the ids in `documents`."""
    terms = sorted({term.term for theme in themes for term in theme.terms})
    column = {term: position for position, term in enumerate(terms)}
    member_columns = [np.searchsorted(numbers, theme.members) for theme in themes]
    core_columns = [columns[: theme.core] for columns, theme in zip(member_columns, themes, strict=True)]
    term_columns = [np.array([column[term.term] for term in theme.terms], np.int64) for theme in themes]
    return ThemeArrays(
        [theme.id for theme in themes],
        [theme.name for theme in themes],
        documents,
        _matrix(member_columns, len(numbers)),
        _matrix(core_columns, len(numbers)),
        _matrix(member_columns, len(numbers), [score for theme in themes for score in theme.scores.tolist()]),
        terms,
        _matrix(term_columns, len(terms), [term.alpha for theme in themes for term in theme.terms]),
        _matrix(term_columns, len(terms), [term.weight for theme in themes for term in theme.terms]),
    )


def _matrix(rows: list[Array], width: int, values: list[float] | None = None) -> csr_array:
    columns = np.concatenate([np.zeros(0, np.int64), *rows])
    data = np.ones(len(columns), bool) if values is None else np.array(values, np.float64)
    starts = offsets(np.array([len(row) for row in rows], np.int64))
    return csr_array((data, columns, starts), shape=(len(rows), width)).sorted_indices()
