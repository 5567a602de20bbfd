"""Themes and records as the commands print them: as tables, or as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from math import exp
from typing import Any

import numpy as np

from engine.arrays import Array, Numbers
from engine.project import Project
from engine.services.catalog import Catalog
from engine.themes.model import Summary, Term, Theme
from thematic_tui.cli.common import print_json, print_table
from thematic_tui.text import clean, one_line
from thematic_tui.widgets.charts import sparkline

_SHOWN_DOCUMENTS, _SHOWN_TERMS = 10, 20


def themes_json(project: Project, themes: Sequence[tuple[Theme, Summary]]) -> list[dict[str, Any]]:
    numbers = np.unique(np.concatenate([np.zeros(0, np.int32), *(theme.members for theme, _ in themes)]))
    ids = np.array(project.records.ids(numbers), object)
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


def theme_json(project: Project, theme: Theme) -> dict[str, Any]:
    return themes_json(project, [(theme, _summary(project, theme)[1])])[0]


def terms_json(terms: Sequence[Term]) -> list[dict[str, Any]]:
    return [{"term": term.term, "alpha": float(term.alpha), "weight": float(term.weight)} for term in terms]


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
            "themes": [len(row.children) or None for row in rows],
            "trend": [sparkline(row.trend) for row in rows],
            "growth": [f"×{exp(row.growth):.1f}" if row.trend else None for row in rows],
            "name": list(map(marked_name, rows)),
            **(more or {}),
        }
    )


def print_columns(columns: Mapping[str, Sequence[object]]) -> None:
    used = {name: cells for name, cells in columns.items() if any(cell not in (None, "") for cell in cells)}
    if used:
        print_table(list(used), zip(*used.values(), strict=True))


def marked_name(row: Summary) -> str:
    return f"{'★ ' * row.starred}{row.name}{' (hidden)' * row.hidden}"


def memberships(theme: Theme, numbers: Numbers) -> list[str]:
    places = np.zeros(1 + max(numbers.max(initial=0), theme.members.max(initial=0)), np.int8)
    places[theme.members], places[theme.members[: theme.core]] = 1, 2
    places[theme.locked] = 3
    return np.array(["outside", "near", "core", "locked"], object)[places[numbers]].tolist()


def print_documents(project: Project, numbers: Numbers, scores: Array, theme: Theme | None = None) -> None:
    ids, titles, years = zip(*project.records.headlines(numbers), strict=True) if len(numbers) else ((),) * 3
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


def print_record(project: Project, number: int, *, as_json: bool) -> None:
    record, holders = project.records.get(number), project.catalog.themes_of(number)
    [flags] = project.records.flags([number])
    if as_json:
        return print_json(asdict(record) | flags._asdict() | {"themes": [row.id for row, _ in holders]})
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


def print_theme(project: Project, theme: Theme, *, raw: bool = False) -> None:
    """Its name and size, its terms (with `raw`, as the paper's Table 2), its themes and its first records."""
    catalog, row = _summary(project, theme)
    print(one_line(f"{theme.id}  {marked_name(row)}".strip()))
    counts = f"{row.size:,} record{'s' * (row.size != 1)}"
    if theme.cutoff is not None:
        counts += f": {row.core:,} core, {row.size - row.core:,} near. Cutoff {theme.cutoff:.1f}"
    if row.trend:
        counts += f".  {catalog.spans[0][0]} {sparkline(row.trend)} {catalog.spans[-1][1]}"
    print(counts)
    if row.note:
        print(one_line(f"Note: {row.note}"))
    if theme.terms:
        print()
        _print_terms(theme.terms, raw)
    if theme.children and (children := catalog.children(theme.id)):
        print()
        apart = catalog.differences(theme.id).apart
        print_summaries(children, {"only here": [concepts(apart[child.id], 4) for child in children]})
    if row.size:
        print()
        print_documents(project, theme.members[:_SHOWN_DOCUMENTS], theme.scores[:_SHOWN_DOCUMENTS], theme)
    if row.size > _SHOWN_DOCUMENTS and theme.id:
        print(f"… and {row.size - _SHOWN_DOCUMENTS:,} more: thematic documents --theme {theme.id}")


def _print_terms(terms: Sequence[Term], raw: bool) -> None:
    if raw:
        print_table(("alpha", "weight", "term"), ((float(t.alpha), float(t.weight), t.term) for t in terms))
        return
    from engine.themes.spellings import fold

    folded = fold(terms)
    rows = ((float(c.alpha), float(c.weight), c.label, c.where) for c in folded[:_SHOWN_TERMS])
    print_table(("alpha", "weight", "term", "in"), rows)
    if len(folded) > _SHOWN_TERMS:
        print(f"… and {len(folded) - _SHOWN_TERMS:,} more: --raw shows all {len(terms):,} terms")


def _summary(project: Project, theme: Theme) -> tuple[Catalog, Summary]:
    catalog = project.catalog.owner(theme.id)
    return catalog, catalog.summary(theme.id) if catalog.view.has(theme.id) else catalog.summarise(theme)
