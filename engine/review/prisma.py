"""The counts of a PRISMA 2020 flow diagram. Every record identified ends in exactly one box."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.review.decisions import Code


@dataclass(frozen=True)
class Flow:
    identified: int  # = duplicates_joined + duplicates_marked + bulk_excluded + to_screen
    duplicates_joined: int
    duplicates_marked: int
    bulk_excluded: int
    to_screen: int  # = unscreened + screened
    unscreened: int
    screened: int  # = excluded + in_conflict + sought
    excluded: int
    in_conflict: int
    sought: int  # = full_text_waiting + full_text_excluded + included
    full_text_waiting: int  # undecided, maybe or in conflict
    full_text_excluded: int
    included: int
    reasons: dict[str, int]  # of the full-text exclusions


def goes_to_full_text(abstract: Array, full_text: Array) -> Array:
    """Includes and maybes do, and so does a record that was judged on its full text straight away."""
    return np.isin(abstract, (Code.INCLUDE, Code.MAYBE)) | (
        (abstract == Code.NONE) & (full_text != Code.NONE)
    )


def count_flow(identified: int, abstract: Array, full_text: Array, reason: Callable[[int], str]) -> Flow:
    """`abstract` and `full_text` hold the team's code for each record; `reason` takes a position."""
    sought = goes_to_full_text(abstract, full_text)
    first = np.bincount(abstract[~sought], minlength=len(Code)).tolist()
    dropped = np.flatnonzero(sought & np.isin(full_text, (Code.EXCLUDE, Code.DUPLICATE, Code.BULK)))
    named = {Code.DUPLICATE: "Duplicate", Code.BULK: "Excluded in bulk"}
    reasons = Counter(named.get(full_text[at]) or reason(at) or "No reason given" for at in dropped.tolist())
    included = int((sought & (full_text == Code.INCLUDE)).sum())
    to_screen = len(abstract) - first[Code.DUPLICATE] - first[Code.BULK]
    return Flow(
        identified=identified,
        duplicates_joined=identified - len(abstract),
        duplicates_marked=first[Code.DUPLICATE],
        bulk_excluded=first[Code.BULK],
        to_screen=to_screen,
        unscreened=first[Code.NONE],
        screened=to_screen - first[Code.NONE],
        excluded=first[Code.EXCLUDE],
        in_conflict=first[Code.CONFLICT],
        sought=int(sought.sum()),
        full_text_waiting=int(sought.sum()) - len(dropped) - included,
        full_text_excluded=len(dropped),
        included=included,
        reasons=dict(reasons.most_common()),
    )
