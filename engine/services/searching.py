"""Search the themes, choose records, and explain the one by the other."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

import numpy as np

from engine.arrays import Array, Numbers, best_first
from engine.errors import ThematicError
from engine.levels.model import THEMES
from engine.services.view import MINE
from engine.themes.model import Summary, Theme

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.catalog import Catalog
    from engine.themes.explanation import Explanation, Sense
    from engine.themes.pubmed import PubMedQuery

_FIRST_YEAR, _LAST_YEAR = 1, 9999
_SPELLING_SAMPLE = 30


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


def year_range(text: str) -> tuple[int, int]:
    """The first and last year of "1991", "1990-1995", "1990-" or "-1995"."""
    found = re.fullmatch(r"\s*(\d{4})?\s*([-–:]|\.\.|to)?\s*(\d{4})?\s*", text)
    if not found or not (found[1] or found[3]) or (found[3] and not found[2]):
        raise ThematicError(f"'{text}' is not a range of years. Write 1991, 1990-1995, 1990- or -1995.")
    first, last = int(found[1] or _FIRST_YEAR), int(found[3] or (_LAST_YEAR if found[2] else found[1]))
    return min(first, last), max(first, last)


class Searching:
    def __init__(self, project: Project) -> None:
        self._project = project

    def themes(
        self, query: str, level: str | None = None, *, catalog: Catalog | None = None, hidden: bool = False
    ) -> list[tuple[Summary, float]]:
        """The rows of a level that satisfy a query, best first, each with its similarity from 0 to 1.

        Without a level, the themes and My themes are searched.
        """
        from engine.themes.query import parse

        catalog = catalog or self._project.catalog
        rows = self._rows(catalog, level, hidden)
        holds, scores = catalog.view.texts(rows).ranked(parse(query))
        return [(rows[row], float(scores[row])) for row in best_first(scores).tolist() if holds[row]]

    def senses(self, term: str, number: int | None = None) -> list[Sense]:
        """The themes that a term occurs in: by its alpha there or, given a record, by their fit to it."""
        from engine.themes.explanation import sense
        from engine.themes.query import Text

        catalog = self._project.catalog
        rows = self._rows(catalog, None, False)
        alphas = catalog.view.texts(rows).alphas(
            Text(term.rstrip("*"), term.endswith("*") and "!" not in term)
        )
        present = None if number is None else set(self._project.indexing.terms_of(number))
        senses = [
            sense(rows[row], catalog.theme(rows[row].id), term, float(alphas[row]), present)
            for row in best_first(alphas, int(np.count_nonzero(alphas))).tolist()
        ]
        return sorted(senses, key=lambda each: -(each.fit or 0))

    def why(self, number: int, theme: str | Theme) -> Explanation:
        """How a record's terms add up under a theme, given by id or itself, and the record's other themes."""
        from engine.themes.explanation import explain

        project = self._project
        theme = project.catalog.theme(theme) if isinstance(theme, str) else theme
        catalog = project.catalog.owner(theme.id)
        others = [(row, core) for row, core in catalog.themes_of(number) if row.id != theme.id]
        barred = number in project.records.numbers_of(list(theme.recipe.get("lock_out", ())))
        return explain(theme, number, set(project.indexing.terms_of(number)), others, barred=barred)

    def first_theme(self, number: int) -> Theme:
        """The most important theme that holds a record or, if none does, the one that it comes nearest to."""
        from engine.themes.explanation import nearness

        catalog = self._project.catalog
        if holders := catalog.themes_of(number):
            return catalog.theme(holders[0][0].id)
        present = set(self._project.indexing.terms_of(number))
        themes = (catalog.theme(row.id) for row in self._rows(catalog, None, False))
        nearest = max(themes, key=lambda theme: nearness(theme, theme.terms, present), default=None)
        if nearest is None:
            raise ThematicError("The project has no themes to hold this record.")
        return nearest

    def pubmed_query(self, theme: str | Theme) -> PubMedQuery:
        """A query for PubMed that finds a theme's members, and how well it does so in this collection."""
        from engine.themes.pubmed import MOST_TERMS, PubMedQuery, best_clauses, field, written

        project = self._project
        theme = project.catalog.theme(theme) if isinstance(theme, str) else theme
        # PubMed's major topics also count a starred qualifier, so stars would not mean the same there.
        terms = list(dict.fromkeys(term.term.removesuffix("*") for term in theme.terms))[:MOST_TERMS]
        postings = list(map(project.indexing.records_with, terms))
        clauses, found = best_clauses(postings, theme.members)
        if not clauses:
            raise ThematicError(f"{theme.id or theme.name} has no terms to make a query of.")
        fields = {}
        for term in {term for clause in clauses for term in clause}:
            holders = theme.members[np.isin(theme.members, postings[term])][:_SPELLING_SAMPLE]
            fields[term] = field(terms[term], list(map(project.records.get, holders.tolist())))
        right = int(np.isin(found, theme.members).sum())
        return PubMedQuery(written(clauses, fields), len(found), right, len(theme.members))

    def select(self, **selection: Unpack[Selection]) -> Numbers:
        return self.ranked(**selection).numbers

    def ranked(self, **selection: Unpack[Selection]) -> Ranked:
        """The chosen records: in their theme's order, else the query's, else as they were imported."""
        if unknown := selection.keys() - Selection.__annotations__.keys():
            raise TypeError(f"Records cannot be chosen by {', '.join(sorted(unknown))}.")
        if (selection.get("top") or 0) < 0:
            raise ThematicError("top cannot be negative.")
        records = self._project.records
        members, hits = self._members(selection), self._hits(selection)
        numbers, scores = members or hits or Ranked(records.numbers(), np.zeros(len(records)))
        kept = np.isin(numbers, hits.numbers) if members and hits else np.ones(len(numbers), bool)
        if span := _span(selection):
            years = records.years()[numbers]
            kept &= (years >= span[0]) & (years <= span[1])
        if selection.get("new"):
            kept &= np.isin(numbers, records.new())
        places = np.flatnonzero(kept)[: selection.get("top")]
        return Ranked(numbers[places], scores[places])

    def name_of(self, **selection: Unpack[Selection]) -> str:
        """A selection in a few words, to head what is made of it."""
        first, last = _span(selection) or (_FIRST_YEAR, _LAST_YEAR)
        ends = dict.fromkeys(str(year) if _FIRST_YEAR < year < _LAST_YEAR else "" for year in (first, last))
        parts = (
            " + ".join(self._project.catalog.summary(each).name for each in _theme_ids(selection)),
            selection.get("core") and "core",
            selection.get("past_cutoff") and "past the cutoff",
            *(selection.get(name) for name in ("match", "journal", "publication_type")),
            "–".join(ends),
            selection.get("new") and "new",
            selection.get("top") and f"first {selection['top']}",
        )
        return ", ".join(str(part) for part in parts if part) or "All records"

    def _rows(self, catalog: Catalog, level: str | None, hidden: bool) -> list[Summary]:
        levels = [level] if level else [THEMES] if catalog.id else [THEMES, MINE]
        rows = {row.id: row for each in levels for row in catalog.summaries(each, hidden=hidden)}
        if not rows:
            catalog.require_built()
        return list(rows.values())

    def _members(self, selection: Selection) -> Ranked | None:
        themes = [self._project.catalog.theme(each) for each in _theme_ids(selection)]
        if selection.get("past_cutoff"):
            if len(themes) != 1 or selection.get("core"):
                raise ThematicError("--past-cutoff takes one --theme, and no --core.")
            return self._past_cutoff(themes[0])
        if not themes:
            if selection.get("core"):
                raise ThematicError("--core needs --theme.")
            return None
        ends = [theme.core if selection.get("core") else None for theme in themes]
        numbers = np.concatenate([theme.members[:end] for theme, end in zip(themes, ends, strict=True)])
        scores = np.concatenate([theme.scores[:end] for theme, end in zip(themes, ends, strict=True)])
        first = np.sort(np.unique(numbers, return_index=True)[1]) if len(themes) > 1 else slice(None)
        return Ranked(numbers[first], scores[first])

    def _past_cutoff(self, theme: Theme) -> Ranked:
        """The members in their own order, then every other record by equation 3.13."""
        scores = self._project.indexing.scores(theme.terms)
        others = np.setdiff1d(self._project.records.numbers(), theme.members, assume_unique=True)
        others = others[best_first(scores[others])]
        return Ranked(np.concatenate([theme.members, others]), np.concatenate([theme.scores, scores[others]]))

    def _hits(self, selection: Selection) -> Ranked | None:
        query, journal = selection.get("match"), selection.get("journal")
        kind = selection.get("publication_type")
        if query is None and not (journal or kind):
            return None
        return Ranked(*self._project.records.search(query, journal=journal, publication_type=kind))


def _span(selection: Selection) -> tuple[int, int] | None:
    years = selection.get("years")
    if isinstance(years, tuple | list):
        return years[0] or _FIRST_YEAR, years[1] or _LAST_YEAR
    return None if years is None else year_range(str(years))


def _theme_ids(selection: Selection) -> Sequence[str]:
    given = selection.get("theme")
    return [given] if isinstance(given, str) else given or []
