"""The `review` commands that say where a review stands."""

from typing import Annotated

import numpy as np
import typer

from engine.errors import ThematicError
from engine.review import progress, tables
from engine.review.decisions import ABSTRACT, STAGES, counted, parse_stage
from engine.review.methods import methods as paragraphs
from engine.review.prisma import Flow
from engine.review.prisma import prisma as flows_of
from engine.review.searches import searches
from engine.review.seen import Seen
from engine.review.stopping import pace
from thematic_tui.cli.common import print_json, print_table, say
from thematic_tui.cli.options import AsReviewer, Commands, JsonOption, TeamOption
from thematic_tui.cli.review.common import Shown, StageOption, seen_in
from thematic_tui.cli.review.team import agreement_json, print_agreement
from thematic_tui.text import one_line

app = Commands()
_ALWAYS_SHOWN = ("records", "include", "maybe", "exclude", "undecided")  # all would not fit in 80 columns


@app.command()
def status(
    project: AsReviewer,
    theme: Annotated[
        str | None, typer.Option(metavar="ID", help="Count only a theme's or cluster's records.")
    ] = None,
    team: TeamOption = False,
    as_json: JsonOption = False,
) -> None:
    """Show your counts at each stage, what is waiting, whether you can stop, and the team's agreement."""
    seen, numbers = seen_in(project, team), project.snapshot.catalog.theme(theme).members if theme else None
    counts = {stage: seen.counts(stage, numbers) for stage in STAGES}
    samples, waiting, test = progress.samples(seen), seen.waiting(), progress.stopping(seen)
    if as_json:
        print_json(
            {
                "reviewer": seen.reviewer,
                **counts[ABSTRACT],
                "stages": counts,
                "waiting": waiting._asdict(),
                "curve": progress.curve(seen).tolist(),
                "stopping": test.as_json(),
                "sample": samples[seen.reviewer].as_json() if seen.reviewer in samples else None,
                "reviewers": progress.votes_cast(seen),
                "blind": seen.protocol.blind,
                "conflicts": sum(waiting.conflicts.values()),
                "agreement": agreement_json(seen),
                "prisma": flows_of(seen).as_json(),
            }
        )
        return
    print(one_line("The team's decisions" if team else f"Reviewer: {seen.reviewer}"))
    shown = [
        name for name in counts[ABSTRACT] if name in _ALWAYS_SHOWN or any(r[name] for r in counts.values())
    ]
    rows = ([STAGES[stage], *(row[name] for name in shown)] for stage, row in counts.items())
    print_table(["stage", *(name.replace("_", " ") for name in shown)], rows)
    whose = ", by any reviewer's vote" if team and len(seen.reviewers) > 1 else ""
    so_far = f"{STAGES[ABSTRACT]}{whose}: {pace(progress.curve(seen))}"
    print(*filter(None, (str(waiting), so_far, test.statement())), sep="\n")
    for name, sample in samples.items():
        print(one_line(sample.statement() if name == seen.reviewer else f"{name}: {sample.statement()}"))
    if seen.others:
        print("\nThe team, blind to each other:" if seen.protocol.blind else "\nThe team:")
        print_table(
            ["reviewer", *STAGES], ([name, *row.values()] for name, row in progress.votes_cast(seen).items())
        )
        print_agreement(seen)
        print(f"Conflicts to settle: {sum(waiting.conflicts.values()):,}")
        _say_what_is_withheld(seen)


@app.command()
def prisma(seen: Shown, as_json: JsonOption = False) -> None:
    """Print the counts of the PRISMA 2020 flow diagram."""
    flows = flows_of(seen)
    if as_json:
        print_json(flows.as_json())
        return
    columns: dict[str, Flow] = {"records": flows.whole}
    if flows.other:
        columns = {"databases": flows.databases, "other methods": flows.other, "together": flows.whole}
    rows = [[name, *(getattr(flow, name) for flow in columns.values())] for name in flows.whole.as_json()]
    reasons = (
        [f"  {why}", *(flow.reasons.get(why, 0) for flow in columns.values())] for why in flows.whole.reasons
    )
    at = [row[0] for row in rows].index("included")
    print_table(["box", *columns], [*rows[:at], *reasons, *rows[at:-1]])
    if flows.previous:
        print(f"Previous version: {_included(*flows.previous)}.")
        print(f"In all: {_included(flows.total_studies, flows.total_reports)}.")
    _say_what_is_withheld(seen)


@app.command("list")
def list_(
    seen: Shown,
    what: Annotated[
        str, typer.Argument(help="studies, exclusions, waiting, or a box of `review prisma`, such as sought.")
    ],
    stage: StageOption = ABSTRACT,
    as_json: JsonOption = False,
) -> None:
    """List the included studies, the full-text exclusions, what waits for you, or the records in a box."""
    what = what.lower().replace("-", "_")
    named = {"studies": tables.included_studies, "exclusions": tables.full_text_exclusions}
    boxes = {"waiting": np.flatnonzero(seen.waits_for_me(parse_stage(stage))), **flows_of(seen).whole.boxes}
    if what in named:
        headers, rows = named[what](seen)
    elif what in boxes:
        headers, rows = ["id", "title", "year"], list(map(list, seen.corpus.headlines(boxes[what])))
    else:
        raise ThematicError(f"There is no list '{what}'. There are {', '.join([*named, *boxes])}.")
    if as_json:
        print_json([dict(zip(headers, row, strict=True)) for row in rows])
    else:
        shown = [
            at
            for at, name in enumerate(headers)
            if name not in ("pmid", "doi", "authors", "journal", "title")
        ]
        shown.append(headers.index("title"))
        print_table([headers[at] for at in shown], ([row[at] for at in shown] for row in rows))
    if what != "waiting":
        _say_what_is_withheld(seen)


@app.command()
def methods(seen: Shown, as_json: JsonOption = False) -> None:
    """Print the review's methods, in paragraphs for a journal."""
    found = paragraphs(seen)
    if as_json:
        print_json(found)
    else:
        print(*map(one_line, found), sep="\n\n")
    if not all(search.is_named for search in searches(seen)):
        say("`thematic review search` gives each file its database, date and strategy.")
    _say_what_is_withheld(seen)


def _say_what_is_withheld(seen: Seen) -> None:
    if seen.withheld:
        say(f"You are blind to others' votes on {counted(seen.withheld, 'record')}. --team counts them.")


def _included(studies: int, reports: int) -> str:
    return f"{counted(studies, 'study', 'studies')} in {counted(reports, 'report')}"
