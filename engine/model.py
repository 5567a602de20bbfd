"""The same pipeline as a project's build, in memory, as a scikit-learn estimator."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from engine.arrays import Array, Numbers, offsets
from engine.errors import ThematicError
from engine.index.builder import build_index
from engine.index.index import Index
from engine.index.terms import terms_in_each
from engine.jobs import Job, usable_cores
from engine.levels.analysing import analyse
from engine.levels.model import THEMES
from engine.records import Record
from engine.results import ThemeResult, result
from engine.settings import preset


class ThemeModel(TransformerMixin, BaseEstimator):
    """Finds the themes of a list of texts. It writes no file.

    Args:
        themes: How many to find. By default the texts decide.
        preset: "default" or "paper".
        settings: Changes to the preset, by the names of the fields of `Settings`.
        threads: By default, every core allowed.

    Attributes:
        themes_: The themes, most important first. Their members are the texts' positions, as strings.
    """

    def __init__(
        self,
        themes: int | None = None,
        *,
        preset: str = "default",
        settings: Mapping[str, Any] | None = None,
        threads: int | None = None,
    ) -> None:
        self.themes, self.preset, self.settings, self.threads = themes, preset, settings, threads

    def fit(self, texts: Iterable[str | Record], y: object = None) -> Self:
        """Find the themes of the `texts`, which may be `Record`s. `y` is ignored."""
        records, threads = _records(texts), self.threads or usable_cores()
        if not records:
            raise ThematicError("There are no texts to find themes in.")
        count = {"themes": self.themes} if self.themes else {}
        settings = preset(self.preset).changed({**count, **(self.settings or {})})

        def read(numbers: Numbers | None = None, size: int = 0) -> Iterator[tuple[Numbers, list[Record]]]:
            chosen = np.arange(len(records), dtype=np.int32) if numbers is None else numbers
            yield chosen, [records[number] for number in chosen.tolist()]

        index = build_index(read(), paper=settings.is_paper, threads=threads)
        analysis = analyse(index, settings, read, Job(), threads)
        entries = next(level.entries for level in analysis.levels if level.name == THEMES)
        if not entries:
            raise ThematicError(analysis.report.get("why_no_themes") or "No theme formed.")
        found = [analysis.themes[entry] for entry in entries]
        self.themes_: list[ThemeResult] = [result(theme, map(str, theme.members)) for theme in found]
        self._index_arrays = index.arrays()
        self._weights = _weights(index, self.themes_)
        return self

    def transform(self, texts: Iterable[str | Record]) -> Array:
        """`texts` by themes: each one's score as a multiple of the theme's cutoff. Above 1 it is core."""
        check_is_fitted(self)
        starts, terms = terms_in_each(Index.from_arrays(self._index_arrays), _records(texts))
        shape = len(starts) - 1, self._weights.shape[1]
        return (
            csr_array((np.ones(len(terms), np.float32), terms, starts), shape) @ self._weights.T
        ).toarray()

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """The themes' names, for the columns of `transform`. `input_features` is ignored."""
        check_is_fitted(self)
        return np.array([theme.name for theme in self.themes_], object)


def _records(texts: Iterable[str | Record]) -> list[Record]:
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise ThematicError("Give a list of texts, or one column of a table.")
    # A data frame has None or NaN where a text is missing.
    return [
        text if isinstance(text, Record) else Record(abstract=text if isinstance(text, str) else "")
        for text in texts
    ]


def _weights(index: Index, themes: list[ThemeResult]) -> csr_array:
    """Themes by terms."""
    terms = index.find_all(term.term for theme in themes for term in theme.terms)
    weights = [term.weight / (theme.cutoff or 1) for theme in themes for term in theme.terms]
    starts = offsets(np.array([len(theme.terms) for theme in themes]))
    return csr_array((np.array(weights, np.float32), terms, starts), (len(themes), len(index.keys)))
