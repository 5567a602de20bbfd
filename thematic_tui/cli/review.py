"""The `review` commands for one reviewer, and `backup`."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import ThematicError
from engine.review.decisions import ABSTRACT, STAGES, parse_list
from engine.review.stopping import pace
from engine.store.folder import SUFFIX
from thematic_tui.cli import review_files, review_team
from thematic_tui.cli.common import open_project, print_json, print_table, say
from thematic_tui.cli.options import JsonOption, ProjectOption
from thematic_tui.cli.review_team import (
    ReasonOption,
    ReviewerOption,
    StageOption,
    as_reviewer,
    ids_and_decision,
)
from thematic_tui.text import one_line

app = typer.Typer()
review = typer.Typer(help="Screen records, alone or in a team.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(review, name="review")
review.add_typer(review_files.app)
review.add_typer(review_team.app)


@review.command()
def status(
    theme: Annotated[
        str | None, typer.Option(metavar="ID", help="Count only a theme's or cluster's records.")
    ] = None,
    reviewer: ReviewerOption = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show your counts at each stage, the sample's bound, and the team's agreement."""
    reviewing = as_reviewer(path, reviewer)
    tracking, team = reviewing.tracking, reviewing.team
    numbers = reviewing.project.catalog.theme(theme).members if theme else None
    counts = {stage: tracking.counts(stage, numbers) for stage in STAGES}
    sample, conflicts = tracking.sample(), len(team.conflicts())
    if as_json:
        print_json(
            {
                "reviewer": reviewing.reviewer,
                **counts[ABSTRACT],
                "stages": counts,
                "curve": tracking.curve().tolist(),
                "sample": sample and sample.as_json(),
                "reviewers": team.progress(),
                "blind": team.blind,
                "conflicts": conflicts,
                "agreement": review_team.agreement_json(team),
                "prisma": asdict(tracking.flow()),
            }
        )
        return
    print(one_line(f"Reviewer: {reviewing.reviewer}"))
    print_table(
        ["stage", *counts[ABSTRACT]], ([STAGES[stage], *row.values()] for stage, row in counts.items())
    )
    print(pace(tracking.curve()))
    if sample:
        print(sample.statement())
    if team.others:
        print(f"\nThe team{', blind to each other' * team.blind}:")
        print_table(["reviewer", *STAGES], ([name, *row.values()] for name, row in team.progress().items()))
        review_team.print_agreement(team)
        print(f"Conflicts to settle: {conflicts:,}")


@review.command("set")
def set_(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="ID... [DECISION]", help="Records, then include, maybe, exclude, duplicate or none."
        ),
    ],
    decision: Annotated[str | None, typer.Option(help="The decision, as an option.")] = None,
    reason: ReasonOption = "",
    note: Annotated[str | None, typer.Option(help="Replaces your note.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Replaces your tags. Repeats.")] = None,
    stage: StageOption = ABSTRACT,
    reviewer: ReviewerOption = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Decide on records, or give them a note or tags. The id `-` reads ids from standard input."""
    reviewing = as_reviewer(path, reviewer)
    needed = note is None and tag is None
    numbers, decision = ids_and_decision(reviewing, words, decision, needed=needed)
    tags = None if tag is None else parse_list(",".join(tag))
    says = reviewing.remark(numbers, decision=decision, reason=reason, stage=stage, note=note, tags=tags)
    _report(says, as_json, records=reviewing.project.records.ids(numbers), reviewer=reviewing.reviewer)


@review.command()
def bulk(
    theme_id: Annotated[str, typer.Argument(metavar="THEME")],
    near: Annotated[bool, typer.Option("--near", help="Take its near members too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False,
    reviewer: ReviewerOption = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Exclude an off-topic theme's core, unread. Decided records and those in a starred theme are spared."""
    reviewing = as_reviewer(path, reviewer)
    act = reviewing.bulk.preview if dry_run else reviewing.bulk.exclude
    taken = act(reviewing.project.catalog.theme(theme_id), near=near)
    undoing = " `thematic review undo` takes it back." * (not dry_run and len(taken.numbers) > 0)
    says = f"{'Would exclude' if dry_run else 'Excluded'} {taken}.{undoing}"
    _report(
        says, as_json, excluded=len(taken.numbers), spared_decided=taken.decided, spared_starred=taken.starred
    )


@review.command()
def undo(reviewer: ReviewerOption = None, path: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Take back your last decision, note, bulk exclusion or import."""
    step = as_reviewer(path, reviewer).undo()
    _report(f"Undone: {step.says}" if step else "Nothing to undo.", as_json, done=bool(step))


@review.command()
def redo(reviewer: ReviewerOption = None, path: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Put back what you undid."""
    step = as_reviewer(path, reviewer).redo()
    _report(f"Redone: {step.says}" if step else "Nothing to redo.", as_json, done=bool(step))


@review.command()
def reasons(
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="[REASON]...", help="Up to nine new ones.")
    ] = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the numbered reasons for exclusion, or replace them."""
    reviewing = open_project(path).reviewing
    if texts:
        reviewing.set_reasons(texts)
    if as_json:
        print_json(reviewing.reasons)
    else:
        print_table(("key", "reason"), enumerate(reviewing.reasons, 1))


@review.command()
def sample(
    size: Annotated[
        int | None, typer.Option(help="By default, enough to show 95% recall if it holds no include.")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Draw a new sample although there is one.")] = False,
    reviewer: ReviewerOption = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draw a random sample of the unread records, or list the one that was drawn."""
    reviewing = as_reviewer(path, reviewer)
    drawn = None if again else reviewing.tracking.sample()
    if drawn and size not in (None, drawn.size):
        raise ThematicError(
            f"A sample of {drawn.size:,} has been drawn, and is frozen. --again draws another."
        )
    drawn = drawn or reviewing.tracking.draw_sample(size)
    headlines = reviewing.project.records.headlines(reviewing.tracking.sample_theme().members)
    if as_json:
        print_json({**drawn.as_json(), "records": [headline.id for headline in headlines]})
    else:
        print_table(("id", "title"), (headline[:2] for headline in headlines))
        say(drawn.statement())


@review.command()
def includes(
    focus: Annotated[str | None, typer.Option(help="List their labels under this focus.")] = None,
    grow: Annotated[
        bool, typer.Option("--grow", help="Grow a theme from them, and keep it in My themes.")
    ] = False,
    reviewer: ReviewerOption = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Describe your includes as a theme is described, label them, or grow them into a theme."""
    from thematic_tui.cli.printing import print_theme, theme_json

    reviewing = as_reviewer(path, reviewer)
    project, theme = reviewing.project, reviewing.learner.grown() if grow else reviewing.learner.described()
    labels = project.labelling.labels(theme.members, focus, 20) if focus else []
    if as_json:
        print_json({**theme_json(project, theme), "labels": [label._asdict() for label in labels]})
    elif focus:
        print_table(("label", "score", "documents"), (label[:3] for label in labels))
    else:
        print_theme(project, theme)


@app.command()
def backup(
    target: Annotated[
        Path | None, typer.Argument(help="A new folder. By default, in backups/ beside the project.")
    ] = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a consistent copy of the project, even while it is open."""
    from engine.store.backup import back_up

    folder = open_project(path).folder
    dated = f"{folder.name}-{datetime.now():%Y-%m-%d-%H%M%S}{SUFFIX}"
    # Beside the project itself, a copy would make every later command ask for -p.
    target = target or folder.path.resolve().parent / "backups" / dated
    back_up(folder, target)
    _report(f"Backed up to {target}.", as_json, path=str(target))


def _report(says: str, as_json: bool, **facts: object) -> None:
    if as_json:
        print_json({"says": says, **facts})
    else:
        say(says)
