"""The counts of a PRISMA 2020 flow diagram. Every record identified ends in exactly one box."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.review.decisions import FULL_TEXT, STUDY, Code, passes
from engine.review.searches import OTHER, Search, searches
from engine.review.seen import Seen


@dataclass(frozen=True)
class Flow:
    """One column of the diagram, or both together."""

    identified: int  # = duplicates_joined + already_screened + duplicates_marked + bulk_excluded + to_screen
    duplicates_joined: int
    already_screened: int  # in an update, the version before had them
    duplicates_marked: int
    bulk_excluded: int
    to_screen: int  # = unscreened + withheld + screened
    unscreened: int  # with those that lack their second vote
    withheld: int  # others have decided them, and the blind reviewer who is looking has not
    screened: int  # = excluded + in_conflict + sought
    excluded: int
    in_conflict: int
    sought: int  # = not_retrieved + full_text_waiting + assessed
    not_retrieved: int
    full_text_waiting: int  # undecided, maybe, in conflict or withheld
    assessed: int  # = full_text_excluded + included
    full_text_excluded: int
    included: int  # reports
    studies: int  # that those reports are of, less any that the version before had
    reasons: dict[str, int]  # of the full-text exclusions
    boxes: dict[str, Numbers] = field(compare=False, repr=False)  # the records behind the counts

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "boxes"}


class Previous(NamedTuple):
    """What the version before an update included."""

    studies: int
    reports: int


class Prisma(NamedTuple):
    whole: Flow
    databases: Flow  # and registers
    other: Flow | None  # what only other methods found
    previous: Previous | None
    total_studies: int
    total_reports: int
    searches: list[Search]  # of this version

    def as_json(self) -> dict[str, Any]:
        return self.whole.as_json() | {
            "databases": self.databases.as_json(),
            "other": self.other and self.other.as_json(),
            "previous": self.previous and self.previous._asdict(),
            "total_studies": self.total_studies,
            "total_reports": self.total_reports,
            "searches": [search.as_json() for search in self.searches],
        }


def prisma(seen: Seen, numbers: Numbers | None = None) -> Prisma:
    """With `numbers`, only those records and the rows that brought them are counted."""
    every = searches(seen)
    if numbers is not None:
        every = [each._replace(records=each.records[np.isin(each.records, numbers)]) for each in every]
    new = [search for search in every if not search.is_previous]
    main, other = ([each for each in new if (each.kind == OTHER) == side] for side in (False, True))
    old = _found_by(seen, [search for search in every if search.is_previous])
    included = _found_by(seen, every) & passes(seen.passed) & (seen.stages[FULL_TEXT].outcome == Code.INCLUDE)
    studies, reports = studies_of(seen, np.flatnonzero(included)), int(included.sum())
    old_studies = studies_of(seen, np.flatnonzero(included & old))
    databases = _flow(seen, main, old, old, old_studies)
    known_studies = old_studies | studies_of(seen, databases.boxes["included"])
    return Prisma(
        whole=_flow(seen, new, old, old, old_studies),
        databases=databases,
        other=_flow(seen, other, old, old | _found_by(seen, main), known_studies) if other else None,
        previous=Previous(len(old_studies), int((included & old).sum())) if len(new) < len(every) else None,
        total_studies=len(studies),
        total_reports=reports,
        searches=new,
    )


def studies_of(seen: Seen, numbers: Numbers) -> set[str | int]:
    """A report that is linked to no other is a study of its own."""
    return {seen.shared(STUDY, number) or number for number in numbers.tolist()}


def exclusion_reason(seen: Seen, number: int) -> str:
    verdict = seen.stages[FULL_TEXT].verdict(number)
    return "Duplicate" if verdict.code == Code.DUPLICATE else verdict.reason or "No reason given"


def _found_by(seen: Seen, some: Sequence[Search]) -> Array:
    found = np.zeros(seen.corpus.capacity, bool)
    for search in some:
        found[search.records] = True
    return found


def _flow(
    seen: Seen, some: Sequence[Search], old: Array, known: Array, known_studies: set[str | int]
) -> Flow:
    """`known` are the records that another column has. `old` are those of the version before."""
    found = _found_by(seen, some)
    numbers = np.flatnonzero(found & ~known).astype(np.int32)
    abstract = seen.passed[numbers]
    sought = numbers[passes(abstract)]
    full_text = seen.stages[FULL_TEXT].outcome[sought]
    dropped = (Code.EXCLUDE, Code.DUPLICATE, Code.BULK)
    boxes = {
        "already_screened": np.flatnonzero(found & old),
        "duplicates_marked": numbers[abstract == Code.DUPLICATE],
        "bulk_excluded": numbers[abstract == Code.BULK],
        "to_screen": numbers[~np.isin(abstract, (Code.DUPLICATE, Code.BULK))],
        "unscreened": numbers[abstract == Code.NONE],
        "withheld": numbers[abstract == Code.WITHHELD],
        "screened": numbers[np.isin(abstract, (Code.INCLUDE, Code.MAYBE, Code.EXCLUDE, Code.CONFLICT))],
        "excluded": numbers[abstract == Code.EXCLUDE],
        "in_conflict": numbers[abstract == Code.CONFLICT],
        "sought": sought,
        "not_retrieved": sought[full_text == Code.NOT_RETRIEVED],
        "full_text_waiting": sought[~np.isin(full_text, (Code.INCLUDE, Code.NOT_RETRIEVED, *dropped))],
        "assessed": sought[np.isin(full_text, (Code.INCLUDE, *dropped))],
        "full_text_excluded": sought[np.isin(full_text, dropped)],
        "included": sought[full_text == Code.INCLUDE],
    }
    reasons = [exclusion_reason(seen, number) for number in boxes["full_text_excluded"].tolist()]
    spelt = {reason.casefold(): reason for reason in reversed(reasons)}
    identified = sum(search.identified for search in some)
    return Flow(
        identified=identified,
        duplicates_joined=identified - len(numbers) - len(boxes["already_screened"]),
        studies=len(studies_of(seen, boxes["included"]) - known_studies),
        reasons=dict(Counter(spelt[reason.casefold()] for reason in reasons).most_common()),
        boxes=boxes,
        **{name: len(members) for name, members in boxes.items()},
    )
