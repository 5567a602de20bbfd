"""The `review` commands for a team, and the options that all `review` commands share."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from engine.arrays import Numbers
from engine.errors import NotFoundError, ThematicError
from engine.project import Project
from engine.review.decisions import ABSTRACT, DECISIONS, STAGES, is_decision
from engine.services.reviewing import Reviewing
from engine.services.reviewing_team import Team
from thematic_tui.cli.common import open_project, print_json, print_table, project_path, say
from thematic_tui.cli.export import ReviewerOption
from thematic_tui.cli.options import JsonOption, ProjectOption
from thematic_tui.text import one_line

app = typer.Typer()

StageOption = Annotated[str, typer.Option(help="abstract or full-text.")]
ReasonOption = Annotated[str, typer.Option(help="Why, in words or by its number in `review reasons`.")]


def as_reviewer(path: Path | None, name: str | None) -> Reviewing:
    return open_project(path).reviewing.as_reviewer(name)


def ids_and_decision(
    reviewing: Reviewing, words: list[str], decision: str | None, *, needed: bool = True
) -> tuple[Numbers, str | None]:
    """The decision may stand after the ids or before them. Digits are always an id."""
    words = list(words)
    for end in (-1, 0):
        if decision is None and len(words) > 1 and words[end].isalpha() and is_decision(words[end]):
            decision = words.pop(end)
    if decision is None and needed:
        raise ThematicError(f"Give the records' ids, and then {', '.join(DECISIONS)} or none.")
    ids = [each for word in words for each in (sys.stdin.read().split() if word == "-" else [word])]
    numbers = reviewing.project.records.numbers_of(ids)
    if (numbers < 0).any():
        raise NotFoundError(
            f"No record has the id, PMID or DOI '{ids[numbers.argmin()]}'. Nothing was changed."
        )
    return np.array(list(dict.fromkeys(numbers.tolist())), np.int32), decision


def agreement_json(team: Team) -> list[dict[str, Any]]:
    return [
        {"stage": stage, "reviewers": [a, b], **found._asdict()} for stage, a, b, found in team.agreements()
    ]


def print_agreement(team: Team) -> None:
    for stage, first, second, found in team.agreements():
        print(one_line(f"{STAGES[stage]}: {first} and {second} {found}."))


@app.command("as")
def sign_in(name: Annotated[str | None, typer.Argument()] = None, path: ProjectOption = None) -> None:
    """Review under this name from now on. Without a name, say who is reviewing."""
    project = open_project(path)
    if name is not None:
        project.folder.require_writable()
        project.reviewing.sign_in(name)
    print(one_line(project.reviewing.reviewer))


@app.command()
def blind(
    state: Annotated[bool | None, typer.Argument(metavar="[on|off]")] = None, path: ProjectOption = None
) -> None:
    """Hide the reviewers' decisions from each other, as at first, or show them."""
    team = open_project(path).reviewing.team
    if state is not None:
        team.set_blind(state)
    print("on" if team.blind else "off")


@app.command()
def conflicts(path: ProjectOption = None, as_json: JsonOption = False) -> None:
    """List the records on which reviewers differ, with Cohen's kappa."""
    project = open_project(path)
    team = project.reviewing.team
    found = team.conflicts()
    rows = list(zip(found, project.records.headlines([each.number for each in found]), strict=True))
    if as_json:
        listed = [
            {
                **headline._asdict(),
                "stage": conflict.stage,
                "decisions": {name: verdict.decision for name, verdict in conflict.verdicts.items()},
            }
            for conflict, headline in rows
        ]
        print_json({"conflicts": listed, "agreement": agreement_json(team)})
        return
    if rows:
        names = team.reviewers
        cells = ([line.id, c.stage, *map(c.verdicts.get, names), line.title] for c, line in rows)
        print_table(["id", "stage", *names, "title"], cells)
    else:
        say("No conflict is waiting.")
    print_agreement(team)


@app.command()
def settle(
    words: Annotated[list[str], typer.Argument(metavar="ID... DECISION")],
    reason: ReasonOption = "",
    stage: StageOption = ABSTRACT,
    reviewer: ReviewerOption = None,
    path: ProjectOption = None,
) -> None:
    """Give the team's decision on records. Each reviewer's own stays on record."""
    reviewing = as_reviewer(path, reviewer)
    numbers, decision = ids_and_decision(reviewing, words, None)
    say(reviewing.team.settle(numbers, decision or "", reason, stage))


@app.command()
def merge(
    copy: Annotated[Path, typer.Argument(help="Another copy of the project. It is not changed.")],
    name: Annotated[str | None, typer.Option("--as", help="The name to give that copy's reviewer.")] = None,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take in the decisions, notes and themes of another copy of the project."""
    from engine.services import reviewing_merge

    project = open_project(path)
    merged = reviewing_merge.merge(project, Project.open(project_path(copy)), name=name)
    waiting = len(project.reviewing.team.conflicts())
    if as_json:
        print_json({**merged._asdict(), "conflicts": waiting})
    else:
        by = f" by {', '.join(merged.reviewers)}" * bool(merged.reviewers)
        say(f"Took in {merged.steps:,} steps{by}. Conflicts to settle: {waiting:,}.")
    if merged.unknown:
        say(f"{merged.unknown:,} decided records are not here. Their decisions wait until they are.")
