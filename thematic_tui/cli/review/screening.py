"""The `review` commands for one reviewer's decisions."""

from typing import Annotated

import typer

from engine.errors import ThematicError
from engine.review import bulk as in_bulk
from engine.review import deciding, progress
from engine.review.decisions import ABSTRACT, parse_list
from engine.review.learning import MY_INCLUDES
from thematic_tui.cli.common import print_json, print_table, say
from thematic_tui.cli.options import AsReviewer, Commands, JsonOption
from thematic_tui.cli.review.common import (
    ReasonOption,
    StageOption,
    ids_and_decision,
    numbers_of,
    report,
    say_if_not_reached,
    seen_in,
)

app = Commands()


@app.command("set")
def set_(
    project: AsReviewer,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="ID... [DECISION]",
            help="Records, then include, maybe, exclude, duplicate, not-retrieved or none.",
        ),
    ],
    decision: Annotated[str | None, typer.Option(help="The decision, as an option.")] = None,
    reason: ReasonOption = "",
    note: Annotated[str | None, typer.Option(help="Replaces your note.")] = None,
    tag: Annotated[
        list[str] | None, typer.Option(help="Replaces your tags. Repeats. design=trial makes a column.")
    ] = None,
    stage: StageOption = ABSTRACT,
    as_json: JsonOption = False,
) -> None:
    """Decide on records, or give them a note or tags. The id `-` reads ids from standard input."""
    now = project.snapshot
    ids, decision = ids_and_decision(words, decision, needed=note is None and tag is None)
    numbers, tags = numbers_of(now.corpus, ids), None if tag is None else parse_list(",".join(tag))
    event = deciding.remark(
        now.review, now.reviewer, numbers, decision=decision, reason=reason, stage=stage, note=note, tags=tags
    )
    project.apply(event)
    report(event.says, as_json, records=now.corpus.ids(numbers), reviewer=now.reviewer)
    say_if_not_reached(project, numbers, stage)


@app.command()
def bulk(
    project: AsReviewer,
    theme_id: Annotated[str, typer.Argument(metavar="THEME")],
    near: Annotated[bool, typer.Option("--near", help="Take its near members too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Exclude an off-topic theme's core, unread. Decided records and those in a starred theme are spared."""
    now = project.snapshot
    theme = now.catalog.theme(theme_id)
    taken = in_bulk.taken(now.seen, now.catalog, theme, near=near)
    says = f"{'Would exclude' if dry_run else 'Excluded'} {taken}."
    if len(taken.numbers) and not dry_run:
        project.apply(in_bulk.exclude(now.review, now.reviewer, taken.numbers, theme.name))
        says += " `thematic review undo` takes it back."
    report(
        says, as_json, excluded=len(taken.numbers), spared_decided=taken.decided, spared_starred=taken.starred
    )


@app.command()
def undo(project: AsReviewer, as_json: JsonOption = False) -> None:
    """Take back your last decision, note, bulk exclusion or import."""
    if step := deciding.undo(project.snapshot.review, project.reviewer):
        project.apply(step.event)
    report(f"Undone: {step.says}" if step else "Nothing to undo.", as_json, done=bool(step))


@app.command()
def redo(project: AsReviewer, as_json: JsonOption = False) -> None:
    """Put back what you undid."""
    if step := deciding.redo(project.snapshot.review, project.reviewer):
        project.apply(step.event)
    report(f"Redone: {step.says}" if step else "Nothing to redo.", as_json, done=bool(step))


@app.command()
def sample(
    project: AsReviewer,
    size: Annotated[
        int | None, typer.Option(help="By default, enough to show 95% recall if it holds no include.")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Draw a new sample although there is one.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Draw a random sample of the unread records, or list the one that was drawn."""
    drawn = progress.samples(seen_in(project)).get(project.reviewer)
    if again or not drawn:
        project.apply(progress.draw_sample(seen_in(project), size))
    elif size not in (None, drawn.size):
        raise ThematicError(
            f"A sample of {drawn.size:,} has been drawn, and is frozen. --again draws another."
        )
    seen = seen_in(project)
    drawn = progress.samples(seen)[seen.reviewer]
    headlines = seen.corpus.headlines(progress.sample_members(seen, seen.reviewer))
    if as_json:
        print_json({**drawn.as_json(), "records": [headline.id for headline in headlines]})
    else:
        print_table(("id", "title"), (headline[:2] for headline in headlines))
        say(drawn.statement())


@app.command()
def includes(
    project: AsReviewer,
    focus: Annotated[str | None, typer.Option(help="List their labels under this focus.")] = None,
    grow: Annotated[
        bool, typer.Option("--grow", help="Grow a theme from them, and keep it in My themes.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Describe your includes as a theme is described, label them, or grow them into a theme."""

    from engine.catalog.describing import described
    from thematic_tui.cli.printing import print_theme, theme_json

    if not len(numbers := seen_in(project).includes()):
        raise ThematicError(f"{project.reviewer} has included no record yet.")
    if grow:
        growth = project.grow(project.snapshot.corpus.ids(numbers))
        if not growth.formed:
            raise ThematicError(f"No theme formed: {growth.reason}")
        theme = project.snapshot.catalog.theme(growth.themes[0].id)
    else:
        theme = described(project.snapshot.corpus, numbers, MY_INCLUDES)
    catalog = project.snapshot.catalog
    found = project.snapshot.labelling().labels(theme.members, focus) if focus else []
    if as_json:
        print_json({**theme_json(catalog, theme), "labels": [label._asdict() for label in found]})
    elif focus:
        print_table(("label", "score", "documents"), (label[:3] for label in found))
    else:
        print_theme(catalog, theme)
