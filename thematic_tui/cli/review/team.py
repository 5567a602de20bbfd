"""The `review` commands for a team."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.errors import ThematicError
from engine.review import deciding
from engine.review.decisions import ABSTRACT, STAGES, counted
from engine.review.merging import SameNameError
from engine.review.progress import agreements
from engine.review.protocol import abstracts_opened, amend
from engine.review.seen import Seen
from engine.store.folder import SUFFIX
from thematic_tui.cli.common import print_json, print_table, project_path, say
from thematic_tui.cli.options import AsReviewer, Commands, JsonOption, Opened
from thematic_tui.cli.review.common import (
    ReasonOption,
    StageOption,
    ids_and_decision,
    numbers_of,
    report,
    say_if_not_reached,
    seen_in,
)
from thematic_tui.text import one_line

app = Commands()


def agreement_json(seen: Seen) -> list[dict[str, Any]]:
    return [
        {"stage": stage, "reviewers": names, **found._asdict()} for stage, names, found in agreements(seen)
    ]


def print_agreement(seen: Seen) -> None:
    for stage, names, found in agreements(seen):
        print(one_line(f"{STAGES[stage]}: {' and '.join(names)} {found}."))


@app.command("as")
def sign_in(project: Opened, name: Annotated[str | None, typer.Argument()] = None) -> None:
    """Review under this name from now on. Without a name, say who is reviewing."""
    if name is not None:
        project.folder.require_writable()
        project.sign_in(name)
    print(one_line(project.reviewer))


@app.command()
def blind(
    project: AsReviewer,
    state: Annotated[bool | None, typer.Argument(metavar="[on|off]")] = None,
    abstracts: Annotated[
        bool,
        typer.Option("--abstracts", help="Only for you and the first stage: to read what others passed."),
    ] = False,
) -> None:
    """Hide the reviewers' decisions from each other, as at first, or show them."""
    if state is not None:
        project.apply(*([abstracts_opened(project.reviewer, not state)] if abstracts else amend(blind=state)))
    seen = seen_in(project)
    print("on" if (ABSTRACT in seen.blind_at if abstracts else seen.blind_at) else "off")


@app.command()
def conflicts(project: Opened, as_json: JsonOption = False) -> None:
    """List the records on which reviewers differ, with Cohen's kappa."""
    seen = seen_in(project, team=True)
    rows = [
        (headline, stage, {name: each.verdict for name, each in votes.judgements(number).items()})
        for stage, votes in seen.stages.items()
        for numbers in [seen.conflicts(stage).tolist()]
        for number, headline in zip(numbers, seen.corpus.headlines(numbers), strict=True)
    ]
    if as_json:
        listed = [
            {
                **headline._asdict(),
                "stage": stage,
                "decisions": {name: verdict.decision for name, verdict in verdicts.items()},
                "reasons": {name: verdict.reason for name, verdict in verdicts.items() if verdict.reason},
            }
            for headline, stage, verdicts in rows
        ]
        print_json({"conflicts": listed, "agreement": agreement_json(seen)})
        return
    if rows:
        cells = ([line.id, stage, *map(said.get, seen.reviewers), line.title] for line, stage, said in rows)
        print_table(["id", "stage", *seen.reviewers, "title"], cells)
    else:
        say("No conflict is waiting.")
    print_agreement(seen)


@app.command()
def settle(
    project: AsReviewer,
    words: Annotated[list[str], typer.Argument(metavar="ID... DECISION")],
    reason: ReasonOption = "",
    stage: StageOption = ABSTRACT,
) -> None:
    """Give the team's decision on records, in your name. Each reviewer's own stays on record."""
    now, (ids, decision) = project.snapshot, ids_and_decision(words, None)
    numbers = numbers_of(now.corpus, ids)
    event = deciding.settle(now.review, now.reviewer, numbers, decision or "", reason, stage)
    project.apply(event)
    say(event.says)
    say_if_not_reached(project, numbers, stage)


@app.command()
def merge(
    project: Opened,
    copy: Annotated[Path, typer.Argument(help="Another copy of the project. It is not changed.")],
    name: Annotated[str | None, typer.Option("--as", help="The name to give that copy's reviewer.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Take in the decisions, notes, joins and themes of another copy of the project."""
    try:
        merged = project.merge(project_path(copy), name=name)
    except SameNameError as error:
        raise ThematicError(f"{error} --as NAME gives it.") from None
    waiting = sum(seen_in(project).waiting().conflicts.values())
    if as_json:
        print_json({**merged._asdict(), "conflicts": waiting})
    else:
        by = f" by {', '.join(merged.reviewers)}" if merged.reviewers else ""
        say(f"Took in {counted(merged.steps, 'step')}{by}. Conflicts to settle: {waiting:,}.")
    if merged.unknown:
        say(f"{merged.unknown:,} decided records are not here. Their decisions wait until they are.")


def backup(
    project: Opened,
    target: Annotated[
        Path | None, typer.Argument(help="A new folder. By default, in backups/ beside the project.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a consistent copy of the project, even while it is open."""
    dated = f"{project.folder.name}-{datetime.now():%Y-%m-%d-%H%M%S}{SUFFIX}"
    # Beside the project itself, a copy would make every later command ask for -p.
    target = target or project.folder.path.resolve().parent / "backups" / dated
    project.backup(target)
    report(f"Backed up to {target}.", as_json, path=str(target))
