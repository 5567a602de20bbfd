"""Choose records: by theme, query, year, journal or type."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict, Unpack

import numpy as np

from engine.arrays import Array, Numbers
from engine.catalog.catalog import Catalog
from engine.corpus.corpus import Corpus
from engine.corpus.query.filters import FIRST_YEAR, LAST_YEAR, Judged, having, year_range
from engine.errors import ThematicError


class Selection(TypedDict, total=False):
    """Records must meet all that is given."""

    theme: str | Sequence[str] | None  # members of any of these
    core: bool
    past_cutoff: bool  # the theme ranks every record, members first
    match: str | None
    years: tuple[int | None, int | None] | int | str | None  # the first and the last, or as typed
    journal: str | None
    publication_type: str | None
    new: bool
    top: int | None


class Ranked(NamedTuple):
    numbers: Numbers
    scores: Array  # the theme's (equation 3.13), else the query's (BM25), else 0
    notes: tuple[str, ...] = ()  # sentences on how the query was read


def ranked(catalog: Catalog, judged: Judged = dict, /, **selection: Unpack[Selection]) -> Ranked:
    """The chosen records: in their theme's order, else the query's, else as they were imported.

    `judged` gives the columns that a review adds, such as its decisions.
    """
    if unknown := selection.keys() - Selection.__annotations__.keys():
        raise TypeError(f"Records cannot be chosen by {', '.join(sorted(unknown))}.")
    if (selection.get("top") or 0) < 0:
        raise ThematicError("The number of records to keep cannot be negative.")
    corpus, members, query = catalog.corpus, _members(catalog, selection), selection.get("match")
    hits = None if query is None else _hits(catalog, judged, query, in_order=members is None)
    numbers, scores, _ = members or hits or Ranked(corpus.numbers, np.zeros(len(corpus)))
    kept = np.isin(numbers, hits.numbers) if members and hits else np.ones(len(numbers), bool)
    if span := _span(selection):
        kept &= (corpus.years[numbers] >= span[0]) & (corpus.years[numbers] <= span[1])
    if selection.get("new"):
        kept &= np.isin(numbers, corpus.new)
    for column, value in ("journal", selection.get("journal")), ("type", selection.get("publication_type")):
        if value:
            kept[kept] = having(corpus, numbers[kept], column, value)
    places = np.flatnonzero(kept)[: selection.get("top")]
    return Ranked(numbers[places], scores[places], hits.notes if hits else ())


def having_words(corpus: Corpus, text: str) -> Numbers:
    """The records that have every word of a text that is being typed, whose last word may be unfinished."""
    from engine.corpus.query.finding import find
    from engine.corpus.query.tree import ParsedQuery, Text, joined
    from engine.corpus.query.words import words_of

    if not (words := [" ".join(parts) for parts in map(words_of, text.split()) if parts]):
        return corpus.numbers
    query = joined("AND", list(map(Text, [*words[:-1], f"{words[-1]}*"])))
    return find(corpus, ParsedQuery(query, ()), ranked=False).numbers


def name_of(catalog: Catalog, **selection: Unpack[Selection]) -> str:
    """A selection in a few words, to head what is made of it."""
    first, last = _span(selection) or (FIRST_YEAR, LAST_YEAR)
    ends = dict.fromkeys(str(year) if FIRST_YEAR < year < LAST_YEAR else "" for year in (first, last))
    parts = (
        " + ".join(catalog.summary(each).name for each in _theme_ids(selection)),
        selection.get("core") and "core",
        selection.get("past_cutoff") and "past the cutoff",
        *(selection.get(name) for name in ("match", "journal", "publication_type")),
        "–".join(ends),
        selection.get("new") and "new",
        selection.get("top") and f"first {selection['top']}",
    )
    return ", ".join(str(part) for part in parts if part) or "All records"


def _hits(catalog: Catalog, judged: Judged, query: str, *, in_order: bool) -> Ranked:
    from engine.catalog.thesaurus import MESH
    from engine.corpus.query.finding import find
    from engine.corpus.query.parsing import parse

    return Ranked(*find(catalog.corpus, parse(query, MESH), judged, ranked=in_order))


def _members(catalog: Catalog, selection: Selection) -> Ranked | None:
    themes = [catalog.theme(each) for each in _theme_ids(selection)]
    if selection.get("past_cutoff"):
        if len(themes) != 1 or selection.get("core"):
            raise ThematicError("Going past the cutoff takes exactly one theme, and not just its core.")
        from engine.catalog.ranking import ranking

        return Ranked(*ranking(catalog.corpus, themes[0]))
    if not themes:
        if selection.get("core"):
            raise ThematicError("Only a theme has core members, and none is named.")
        return None
    ends = [theme.core if selection.get("core") else None for theme in themes]
    numbers = np.concatenate([theme.members[:end] for theme, end in zip(themes, ends, strict=True)])
    scores = np.concatenate([theme.scores[:end] for theme, end in zip(themes, ends, strict=True)])
    first = np.sort(np.unique(numbers, return_index=True)[1]) if len(themes) > 1 else slice(None)
    return Ranked(numbers[first], scores[first])


def _span(selection: Selection) -> tuple[int, int] | None:
    years = selection.get("years")
    if isinstance(years, tuple | list):
        return years[0] or FIRST_YEAR, years[1] or LAST_YEAR
    return None if years is None else year_range(str(years))


def _theme_ids(selection: Selection) -> Sequence[str]:
    given = selection.get("theme")
    return [given] if isinstance(given, str) else given or []
