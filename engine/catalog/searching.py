"""Search the themes, and explain a record or a term by them."""

from collections.abc import Sequence
from functools import partial
from itertools import compress

import numpy as np

from engine.arrays import Array, best_first, offsets
from engine.catalog.build_files import term_lines
from engine.catalog.catalog import Catalog
from engine.catalog.naming import MINE
from engine.catalog.theme_texts import ThemeTexts
from engine.catalog.thesaurus import MESH
from engine.corpus.query.finding import added_note
from engine.corpus.query.parsing import parse
from engine.corpus.query.tree import Text, WithSynonyms, leaves
from engine.errors import ThematicError
from engine.index import current
from engine.levels.model import THEMES
from engine.themes.explanation import Explanation, Sense, explain, nearness, sense
from engine.themes.model import Summary, Theme


def themes(
    catalog: Catalog, query: str, level: str | None = None, *, hidden: bool = False
) -> list[tuple[Summary, float]]:
    """The rows of a level that satisfy a query, best first, each with its similarity from 0 to 1.

    Without a level, the themes and My themes are searched.
    """
    rows = _rows(catalog, level, hidden)
    holds, scores = _texts(catalog, rows).ranked(parse(query, MESH).query)
    return [(rows[row], float(scores[row])) for row in best_first(scores).tolist() if holds[row]]


def notes(catalog: Catalog, query: str, level: str | None = None) -> list[str]:
    """Sentences on how a search of the themes reads a query."""
    reading, texts = parse(query, MESH), _texts(catalog, _rows(catalog, level, False))
    concepts = dict.fromkeys(part for part, _ in leaves(reading.query) if isinstance(part, WithSynonyms))
    added = (added_note(each, lambda name: bool(texts.alphas(Text(name)).any())) for each in concepts)
    return [*filter(None, added), *reading.notes]


def senses(catalog: Catalog, term: str, number: int | None = None) -> list[Sense]:
    """The themes that a term occurs in: by its alpha there or, given a record, by their fit to it."""
    rows, found = _rows(catalog, None, False), []
    alphas = _texts(catalog, rows).alphas(Text(term.rstrip("*") if "!" in term else term))
    for row in best_first(alphas, int(np.count_nonzero(alphas))).tolist():
        theme = catalog.theme(rows[row].id)
        present = None if number is None else _present(catalog, number, theme)
        found.append(sense(rows[row], theme, term, float(alphas[row]), present))
    return sorted(found, key=lambda each: -(each.fit or 0))


def why(catalog: Catalog, number: int, theme: str | Theme) -> Explanation:
    """How a record's terms add up under a theme, given by id or itself, and the record's other themes."""
    theme = catalog.theme(theme) if isinstance(theme, str) else theme
    others = [(row, core) for row, core in catalog.owner(theme.id).themes_of(number) if row.id != theme.id]
    barred = number in catalog.corpus.resolve(theme.recipe.get("lock_out", []))
    return explain(theme, number, _present(catalog, number, theme), others, barred=barred)


def first_theme(catalog: Catalog, number: int) -> Theme:
    """The most important theme that holds a record or, if none does, the one that it comes nearest to."""
    if holders := catalog.themes_of(number):
        return catalog.theme(holders[0][0].id)
    if not (every := [catalog.theme(row.id) for row in _rows(catalog, None, False)]):
        raise ThematicError("The project has no themes to hold this record.")
    return max(every, key=lambda theme: nearness(theme, theme.terms, _present(catalog, number, theme)))


def _present(catalog: Catalog, number: int, theme: Theme) -> set[str]:
    """Those of a theme's terms that a record has."""
    texts = [term.term for term in theme.terms]
    index = current.index_for(catalog.corpus, texts)
    held = [index.terms_of(position) for position in index.positions(np.array([number]))]
    return set(compress(texts, np.isin(index.find_all(texts), held)))


def _rows(catalog: Catalog, level: str | None, hidden: bool) -> list[Summary]:
    levels = [level] if level else [THEMES] if catalog.id else [THEMES, MINE]
    rows = {row.id: row for each in levels for row in catalog.summaries(each, hidden=hidden)}
    if not rows:
        catalog.require_built()
    return list(rows.values())


def _texts(catalog: Catalog, rows: Sequence[Summary]) -> ThemeTexts:
    def make() -> ThemeTexts:
        searched = list(map(partial(_searched, catalog), rows))
        alphas = np.concatenate([np.zeros(0), *(alphas for _, alphas in searched)])
        starts = offsets(np.array([len(alphas) for _, alphas in searched], np.int64))
        return ThemeTexts("".join(lines for lines, _ in searched), alphas, starts)

    return catalog.corpus.cache.value("theme texts", (catalog, tuple(row.id for row in rows)), make)


def _searched(catalog: Catalog, row: Summary) -> tuple[str, Array]:
    """A theme's terms, one to a line, and their alphas. Its name and note count as its weakest terms."""
    if catalog.build and row.id in catalog.build.rows:
        lines, values = catalog.build.term_table(catalog.build.rows[row.id])
        alphas = values[:, 0]
    else:
        terms = catalog.theme(row.id).terms
        lines, alphas = term_lines(terms), np.array([term.alpha for term in terms])
    own_words = "".join(" ".join(text.split()) + "\n" for text in (row.name, row.note))
    return lines.decode() + own_words, np.append(alphas, [alphas[-1] if len(alphas) else 1] * 2)
