"""Why a record is in a theme, which sense of a term it has, and how the themes of a cluster differ."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from engine.themes.model import Summary, Term, Theme
from engine.themes.spellings import spelling_of

Status = Literal["locked", "core", "near", "locked out", "outside"]
_USUAL_STRINGENCY = 10  # stands in for the cutoff of a merged theme, which has none


class Explanation(NamedTuple):
    status: Status
    score: float  # equation 3.13: the sum of the matching terms' weights
    cutoff: float | None  # clusters and selections have none
    matching: tuple[Term, ...]  # heaviest first
    missing: tuple[Term, ...]  # the theme's other terms, by alpha
    others: list[tuple[Summary, bool]]  # the record's other themes, each with whether it is core there

    @property
    def verdict(self) -> str:
        if self.cutoff is None:
            place = "Not a member" if self.status == "outside" else "A member"
            return f"{place}. Its terms score {self.score:.1f}; this set is not chosen by a cutoff."
        side = "above" if self.score > self.cutoff else "short of"
        sums = f"its terms add up to {self.score:.1f}, {side} the cutoff of {self.cutoff:.1f}"
        if self.status == "outside" and self.score > self.cutoff:
            return f"Not a member: {sums}, but it is too far from the theme's subject or its seed."
        return {
            "locked": f"Locked in, whatever it scores: {sums}.",
            "locked out": f"Locked out, whatever it scores: {sums}.",
            "core": f"A core member: {sums}.",
            "near": f"A near member: {sums}, but it dwells on the theme's subject.",
            "outside": f"Not a member: {sums}.",
        }[self.status]


class Sense(NamedTuple):
    theme: Summary
    alpha: float  # of the term, in this theme
    context: tuple[Term, ...]  # the theme's other terms; given a record, those that it has
    fit: float | None  # the weight of that context in the record, as a share of the theme's cutoff


class Differences(NamedTuple):
    shared: tuple[Term, ...]  # in more than half of the themes, with their mean alpha and weight there
    apart: dict[str, tuple[Term, ...]]  # for each theme's id, the terms that none of the others has


def score_of(terms: Sequence[Term], present: Collection[str]) -> float:
    return sum(term.weight for term in terms if term.term in present)


def nearness(theme: Theme, terms: Sequence[Term], present: Collection[str]) -> float:
    """The score of these terms as a share of the theme's cutoff, which makes themes comparable."""
    mean_weight = sum(term.weight for term in theme.terms) / max(len(theme.terms), 1)
    return score_of(terms, present) / (theme.cutoff or _USUAL_STRINGENCY * mean_weight or 1)


def explain(
    theme: Theme, number: int, present: Collection[str], others: list[tuple[Summary, bool]], *, barred: bool
) -> Explanation:
    """`present` holds the record's terms, and `barred` says that the person locked it out."""
    status: Status = "locked out" if barred else "outside"
    if number in theme.locked:
        status = "locked"
    elif number in theme.members:
        status = "core" if number in theme.members[: theme.core] else "near"
    matching = sorted((term for term in theme.terms if term.term in present), key=lambda term: -term.weight)
    missing = tuple(term for term in theme.terms if term.term not in present)
    return Explanation(status, score_of(theme.terms, present), theme.cutoff, tuple(matching), missing, others)


def sense(row: Summary, theme: Theme, term: str, alpha: float, present: Collection[str] | None) -> Sense:
    """The term alone is no evidence, since every sense has it. A phrase around it is."""
    stems = spelling_of(term.lower()).stems
    context = tuple(other for other in theme.terms if not spelling_of(other.term).stems <= stems)
    if present is None:
        return Sense(row, alpha, context, None)
    held = tuple(other for other in context if other.term in present)
    return Sense(row, alpha, held, nearness(theme, held, present))


def differences(themes: Sequence[Theme]) -> Differences:
    uses: dict[str, list[Term]] = {}
    for theme in themes:
        for term in theme.terms:
            uses.setdefault(term.term, []).append(term)
    shared = [
        Term(text, sum(t.alpha for t in found) / len(found), sum(t.weight for t in found) / len(found))
        for text, found in uses.items()
        if len(found) > max(len(themes) / 2, 1)
    ]
    apart = {theme.id: tuple(term for term in theme.terms if len(uses[term.term]) == 1) for theme in themes}
    return Differences(tuple(sorted(shared, key=lambda term: -term.alpha)), apart)
