"""Themes and records as the commands print them: as tables, or as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from math import exp
from typing import Any

import numpy as np

from engine.arrays import Array, Numbers
from engine.catalog.catalog import Catalog
from engine.catalog.places import place_of
from engine.corpus.corpus import Corpus
from engine.themes.model import Summary, Term, Theme
from engine.themes.trends import Timeline
from thematic_tui.cli.common import print_json, print_table
from thematic_tui.text import clean, counted, one_line
from thematic_tui.widgets.charts import sparkline

_SHOWN_DOCUMENTS, _SHOWN_TERMS = 10, 20


def themes_json(catalog: Catalog, themes: Sequence[tuple[Theme, Summary]]) -> list[dict[str, Any]]:
    numbers = np.unique(np.concatenate([np.zeros(0, np.int32), *(theme.members for theme, _ in themes)]))
    ids = np.array(catalog.corpus.ids(numbers), object)
    return [
        {
            "id": theme.id,
            "name": theme.name,
            "kind": theme.kind,
            "size": len(theme.members),
            "core": int(theme.core),
            "cutoff": None if theme.cutoff is None else float(theme.cutoff),
            "trend": row.trend,
            "growth": row.growth,
            "periods": _periods_json(catalog.owner(theme.id).timeline, row),
            "parent": theme.parent,
            "place": place_of(catalog.owner(theme.id), theme),
            "starred": row.starred,
            "hidden": row.hidden,
            "note": row.note,
            "themes": theme.children,
            "documents": ids[np.searchsorted(numbers, theme.members)].tolist(),
            "terms": terms_json(theme.terms),
            **({} if theme.probabilities is None else {"probabilities": theme.probabilities.tolist()}),
        }
        for theme, row in themes
    ]


def _periods_json(timeline: Timeline, row: Summary) -> list[dict[str, int]]:
    return [
        {"first": first, "last": last, "documents": count, "of": total}
        for (first, last), count, total in zip(
            timeline.periods, row.periods, timeline.period_totals, strict=False
        )
    ]


def theme_json(catalog: Catalog, theme: Theme) -> dict[str, Any]:
    return themes_json(catalog, [(theme, catalog.row_of(theme))])[0]


def terms_json(terms: Sequence[Term]) -> list[dict[str, Any]]:
    return [
        {"term": term.term, "alpha": float(term.alpha), "weight": float(term.weight)}
        | {"text": term.text, "share": float(term.share) or None}
        for term in terms
    ]


def concepts(terms: Sequence[Term], count: int) -> str:
    """The first few terms on one line, each concept once."""
    from engine.themes.spellings import fold

    return " · ".join(concept.label for concept in fold(terms)[:count])


def print_summaries(rows: Sequence[Summary], more: Mapping[str, Sequence[object]] | None = None) -> None:
    """A list of themes or clusters, with `more` columns after the names. Empty columns are left out."""
    print_columns(
        {
            "id": [row.id for row in rows],
            "records": [row.size for row in rows],
            "core": [row.core if row.kind in ("theme", "grown") else None for row in rows],
            "under": [row.parent for row in rows],
            "themes": [len(row.children) or None for row in rows],
            "trend": [sparkline(row.shares) for row in rows],
            "growth": [None if row.growth is None else f"×{exp(row.growth):.1f}" for row in rows],
            "name": list(map(marked_name, rows)),
            **(more or {}),
        }
    )


def print_columns(columns: Mapping[str, Sequence[object]]) -> None:
    used = {name: cells for name, cells in columns.items() if any(cell not in (None, "") for cell in cells)}
    if used:
        print_table(list(used), zip(*used.values(), strict=True))


def marked_name(row: Summary) -> str:
    return f"{'★ ' if row.starred else ''}{row.name}{' (hidden)' if row.hidden else ''}"


def memberships(theme: Theme, numbers: Numbers) -> list[str]:
    places = np.zeros(1 + max(numbers.max(initial=0), theme.members.max(initial=0)), np.int8)
    places[theme.members], places[theme.members[: theme.core]] = 1, 2
    places[theme.locked] = 3
    return np.array(["outside", "near", "core", "locked"], object)[places[numbers]].tolist()


def print_documents(corpus: Corpus, numbers: Numbers, scores: Array, theme: Theme | None = None) -> None:
    ids, titles, years = zip(*corpus.headlines(numbers), strict=True) if len(numbers) else ((),) * 3
    chances = {}
    if theme and theme.probabilities is not None:
        chances = dict(zip(theme.members.tolist(), theme.probabilities.tolist(), strict=True))
    print_columns(
        {
            "id": ids,
            "score": scores.astype(float).tolist() if scores.any() else (),
            "probability": list(map(chances.get, numbers.tolist())) if chances else (),
            "member": memberships(theme, numbers) if theme and theme.cutoff is not None else (),
            "year": years,
            "title": titles,
        }
    )


def print_record(catalog: Catalog, number: int, *, as_json: bool) -> None:
    record, holders = catalog.corpus.get(number), catalog.themes_of(number)
    [flags] = catalog.corpus.flags([number])
    if as_json:
        return print_json(
            asdict(record)
            | {"extra": record.columns}
            | flags._asdict()
            | {"themes": [row.id for row, _ in holders]}
        )
    details = {
        "Flagged": [name for name, is_set in flags._asdict().items() if is_set],
        "Authors": record.authors,
        "Published": (record.journal, str(record.year or ""), *record.publication_types),
        "PMID": (record.pmid,),
        "DOI": (record.doi,),
        "MeSH": record.mesh,
        "Keywords": record.subject_keywords,
        "Themes": [f"{row.id} {row.name}{'' if core else ' (near)'}" for row, core in holders],
    }
    lines = [
        one_line(f"{name}: {'; '.join(filter(None, parts))}") for name, parts in details.items() if any(parts)
    ]
    heading = one_line(f"{record.id}  {record.title}")
    print("\n\n".join(filter(None, (heading, clean(record.abstract), "\n".join(lines)))))


def print_theme(catalog: Catalog, theme: Theme, *, raw: bool = False) -> None:
    """Its name and size, its terms (with `raw`, as the paper's Table 2), its themes and its first records."""
    catalog, row = catalog.owner(theme.id), catalog.row_of(theme)
    print(one_line(f"{theme.id}  {marked_name(row)}".strip()))
    counts = counted(row.size, "record")
    if theme.cutoff is not None:
        counts += f": {row.core:,} core, {row.size - row.core:,} near. Cutoff {theme.cutoff:.1f}"
    if row.shares:
        spans = catalog.timeline.spans
        counts += f".  {spans[0][0]} {sparkline(row.shares)} {spans[-1][1]}"
    print(counts)
    if row.growth is not None:
        print(f"Growth {catalog.timeline.describe(row)}")
    if row.parent:
        print(one_line(f"Under {row.parent}  {catalog.summary(row.parent).name}"))
    if row.note:
        print(one_line(f"Note: {row.note}"))
    if theme.terms:
        print()
        _print_terms(theme.terms, raw)
    if theme.children and (children := catalog.children(theme.id)):
        print()
        from engine.themes.explanation import differences

        apart = differences([catalog.theme(child.id) for child in children]).apart
        print_summaries(children, {"only here": [concepts(apart[child.id], 4) for child in children]})
    if row.size:
        print()
        print_documents(
            catalog.corpus, theme.members[:_SHOWN_DOCUMENTS], theme.scores[:_SHOWN_DOCUMENTS], theme
        )
    if row.size > _SHOWN_DOCUMENTS and theme.id:
        print(f"… and {row.size - _SHOWN_DOCUMENTS:,} more: thematic documents --theme {theme.id}")


def _print_terms(terms: Sequence[Term], raw: bool) -> None:
    if raw:
        print_table(("alpha", "weight", "term"), ((float(t.alpha), float(t.weight), t.term) for t in terms))
        return
    from engine.themes.spellings import fold

    folded = fold(terms)
    shown = folded[:_SHOWN_TERMS]
    print_columns(
        {
            "alpha": [float(concept.alpha) for concept in shown],
            "weight": [float(concept.weight) for concept in shown],
            "members": [f"{concept.share:4.0%}" if concept.share else None for concept in shown],
            "term": [concept.label for concept in shown],
            "in": [concept.where for concept in shown],
        }
    )
    if len(folded) > _SHOWN_TERMS:
        print(f"… and {len(folded) - _SHOWN_TERMS:,} more: --raw shows all {len(terms):,} terms")
