"""One record from the rows that describe the same paper."""

from collections.abc import Sequence
from dataclasses import replace

from engine.records import Record
from engine.sources.findings import Row
from engine.sources.mesh import descriptors

# NLM's own records. They outrank other vendors' copies, and a later one replaces an earlier.
PUBMED_FORMATS = ("pubmed_xml", "medline")
_SINGLE = ("title", "year", "authors", "journal", "mesh", "pmid", "doi")


def is_from_pubmed(row: Row) -> bool:
    return row.format in PUBMED_FORMATS and bool(row.record.pmid)


def best_of(rows: Sequence[Row]) -> Record:
    """Each field from the best row that has it. `rows` are in the order of their import."""
    current, replaced = _versions(rows)
    ranked = [row.record for row in current] + replaced
    best = replace(ranked[0], extra={})
    for record in ranked:
        for field in _SINGLE:
            setattr(best, field, getattr(best, field) or getattr(record, field))
        best.extra = best.extra | record.extra | best.extra
    if not (is_from_pubmed(current[0]) and best.abstract):
        abstracts = [row.record.abstract for row in current]  # some vendors cut them short
        best.abstract = max(abstracts, key=len) or next(
            (old.abstract for old in replaced if old.abstract), ""
        )
    if len(current) > 1:
        known = descriptors(best.mesh)
        best.keywords = _union([row.record.keywords for row in current], known)
        best.publication_types = _union([row.record.publication_types for row in current], set())
    best.keywords = best.keywords or next((old.keywords for old in replaced if old.keywords), ())
    return best


def differ_in_substance(one: Record, other: Record) -> bool:
    """Beyond a vendor's own details, such as a link or its name for the type."""
    fields = (*_SINGLE, "abstract", "subject_keywords")
    return any(getattr(one, field) != getattr(other, field) for field in fields)


def _versions(rows: Sequence[Row]) -> tuple[list[Row], list[Record]]:
    """The rows that stand, PubMed's first, and the records that later versions replaced, latest first."""
    latest: dict[object, Row] = {}
    replaced = []
    for position, row in enumerate(rows):
        lineage = ("pubmed", row.record.pmid) if is_from_pubmed(row) else row.record.id or position
        if earlier := latest.get(lineage):
            if "" < row.record.extra.get("revised", "") < earlier.record.extra.get("revised", ""):
                earlier, row = row, earlier
            replaced.append(earlier.record)
        latest[lineage] = row
    return sorted(latest.values(), key=lambda row: not is_from_pubmed(row)), replaced[::-1]


def _union(lists: Sequence[Sequence[str]], known: set[str]) -> tuple[str, ...]:
    """The first list as it is, and what the others add."""
    union, seen = list(lists[0]), known | {term.casefold() for term in lists[0]}
    for term in (term for terms in lists[1:] for term in terms):
        if term.casefold() not in seen:
            seen.add(term.casefold())
            union.append(term)
    return tuple(union)
