"""The boxes of a PRISMA 2020 flow diagram (Page et al. 2021), in words."""

from typing import NamedTuple

from engine.review.prisma import Flow, Prisma
from engine.review.searches import DATABASE, OTHER, REGISTER, Search

_MOST_LISTED = 10  # sources or reasons in one box; the rest are summed


class Item(NamedTuple):
    text: str
    depth: int = 0


Box = list[Item]


class FlowStep(NamedTuple):
    """The count in `main` is that in `side` plus that in the next step's `main`."""

    main: Box
    side: Box


class Arm(NamedTuple):
    heading: str
    steps: list[FlowStep | None]  # identified, screened, sought and assessed


class Flowchart(NamedTuple):
    arms: list[Arm]  # databases and registers, and then any other methods
    included: Box
    previous: Box  # this and the total are empty, unless the review is an update
    total: Box


def flowchart(prisma: Prisma) -> Flowchart:
    new = "new " if prisma.previous else ""
    arms = [
        _arm(
            f"Identification of {new}studies via databases and registers", prisma.databases, _sources(prisma)
        )
    ]
    if prisma.other:
        found = _listed(_by_name([each for each in prisma.searches if each.kind == OTHER]), "Others", 1)
        sources = [_item("Records identified", prisma.other.identified), *found]
        arms.append(
            _arm(f"Identification of {new}studies via other methods", prisma.other, sources, is_other=True)
        )
    included = [
        _item(f"{new}studies included in review".capitalize(), prisma.whole.studies),
        _item(f"Reports of {new}included studies", prisma.whole.included),
    ]
    if not prisma.previous:
        return Flowchart(arms, included, [], [])
    previous = [
        _item("Studies included in previous version of review", prisma.previous.studies),
        _item("Reports of studies included in previous version of review", prisma.previous.reports),
    ]
    total = [
        _item("Total studies included in review", prisma.total_studies),
        _item("Reports of total included studies", prisma.total_reports),
    ]
    return Flowchart(arms, included, previous, total)


def _sources(prisma: Prisma) -> Box:
    box = [_item("Records identified", prisma.databases.identified)]
    for kind, heading in (DATABASE, "Databases"), (REGISTER, "Registers"):
        if chosen := [each for each in prisma.searches if each.kind == kind]:
            box.append(_item(heading, sum(each.identified for each in chosen), 1))
            box += _listed(_by_name(chosen), "Others", 2)
    return box


def _by_name(searches: list[Search]) -> dict[str, int]:
    counts = dict.fromkeys((each.name for each in searches), 0)
    for each in searches:
        counts[each.name] += each.identified
    return counts


def _arm(heading: str, flow: Flow, sources: Box, *, is_other: bool = False) -> Arm:
    """The statement has no boxes for screening what other methods found, so they show only where needed."""
    duplicates = flow.duplicates_joined + flow.duplicates_marked
    removed = [] if is_other and not duplicates else [_item("Duplicate records", duplicates, 1)]
    removed += _any(
        {
            "Found by the previous version": flow.already_screened,
            "Excluded by theme, unread": flow.bulk_excluded,
        },
        1,
    )
    unread = _any(
        {
            "Records not screened": flow.unscreened,
            "Records decided by others, hidden by blinding": flow.withheld,
        }
    )
    identified = FlowStep(
        sources, [*([Item("Records removed before screening:")] if removed else []), *removed, *unread]
    )
    screened = FlowStep(
        [_item("Records screened", flow.screened)],
        [_item("Records excluded", flow.excluded), *_any({"Records in conflict": flow.in_conflict})],
    )
    sought = FlowStep(
        [_item("Reports sought for retrieval", flow.sought)],
        [
            _item("Reports not retrieved", flow.not_retrieved),
            *_any({"Reports awaiting assessment": flow.full_text_waiting}),
        ],
    )
    assessed = FlowStep(
        [_item("Reports assessed for eligibility", flow.assessed)],
        [_item("Reports excluded", flow.full_text_excluded), *_listed(flow.reasons, "Other reasons", 1)],
    )
    return Arm(
        heading,
        [identified, None if is_other and flow.screened == flow.sought else screened, sought, assessed],
    )


def _item(text: str, count: int, depth: int = 0) -> Item:
    return Item(f"{text} (n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{count:,})", depth)


def _any(counts: dict[str, int], depth: int = 0) -> Box:
    return [_item(text, count, depth) for text, count in counts.items() if count]


def _listed(counts: dict[str, int], rest: str, depth: int) -> Box:
    ordered = sorted(counts.items(), key=lambda pair: -pair[1])
    if len(ordered) > _MOST_LISTED:
        ordered[_MOST_LISTED - 1 :] = [(rest, sum(count for _, count in ordered[_MOST_LISTED - 1 :]))]
    return [_item(text, count, depth) for text, count in ordered]
