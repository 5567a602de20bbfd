"""What the `review` commands share."""

import sys
from typing import Annotated

import typer

from engine.corpus.corpus import Corpus
from engine.errors import NotFoundError, ThematicError
from engine.project import Project
from engine.review.decisions import DECISIONS, FULL_TEXT, counted, is_decision, parse_stage, passes
from engine.review.seen import Seen
from thematic_tui.cli.common import print_json, say
from thematic_tui.cli.options import MadeBy, ProjectOption, ReviewerOption, TeamOption, as_reviewer

StageOption = Annotated[str, typer.Option(help="abstract or full-text.")]
ReasonOption = Annotated[str, typer.Option(help="Why, in words or by its number in `review reasons`.")]


def seen_in(project: Project, team: bool = False) -> Seen:
    return project.snapshot.review.seen_by(project.reviewer, team)


def _shown(team: TeamOption = False, reviewer: ReviewerOption = None, path: ProjectOption = None) -> Seen:
    return seen_in(as_reviewer(reviewer, path), team)


Shown = Annotated[Seen, MadeBy(_shown)]


def numbers_of(corpus: Corpus, words: list[str]) -> list[int]:
    """The id `-` stands for those on standard input."""
    ids = [each for word in words for each in (sys.stdin.read().split() if word == "-" else [word])]
    numbers = corpus.numbers_of(ids)
    if (numbers < 0).any():
        raise NotFoundError(
            f"No record has the id, PMID or DOI '{ids[numbers.argmin()]}'. Nothing was changed."
        )
    return list(dict.fromkeys(numbers.tolist()))


def ids_and_decision(
    words: list[str], decision: str | None, *, needed: bool = True
) -> tuple[list[str], str | None]:
    """The decision may stand after the ids or before them. Digits are always an id."""
    words = list(words)
    for end in (-1, 0):
        if decision is None and len(words) > 1 and words[end][:1].isalpha() and is_decision(words[end]):
            decision = words.pop(end)
    if decision is None and needed:
        raise ThematicError(f"Give the records' ids, and then {', '.join(DECISIONS)} or none.")
    return words, decision


def say_if_not_reached(project: Project, numbers: list[int], stage: str) -> None:
    if parse_stage(stage) == FULL_TEXT and (count := int((~passes(seen_in(project).passed[numbers])).sum())):
        say(f"Not counted until the abstract has passed: the full text of {counted(count, 'record')}.")


def report(says: str, as_json: bool, **facts: object) -> None:
    if as_json:
        print_json({"says": says, **facts})
    else:
        say(says)
