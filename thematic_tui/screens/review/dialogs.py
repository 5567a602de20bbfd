"""The boxes that choose what is screened and by whom, and that give an account of it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from rich.text import Text

from engine.arrays import Array
from engine.catalog.naming import ALL
from engine.errors import ThematicError
from engine.review import bulk
from engine.review.decisions import ABSTRACT, UNDECIDED, WORDS, Code, Remarks, checked_name
from engine.review.methods import methods
from engine.review.sitting import SECOND_VOTES, Sitting, listed
from thematic_tui.keys import with_keys
from thematic_tui.screens.dialogs import Choice
from thematic_tui.screens.review.base import SittingScreen
from thematic_tui.screens.review.marks import mark
from thematic_tui.text import clean
from thematic_tui.widgets.rows import Cell, ListColumn, ListRows


def exclude_in_bulk(screen: SittingScreen) -> None:
    sitting, catalog = screen.sitting, screen.project.snapshot.catalog
    theme = sitting.theme
    if sitting.is_sample or sitting.stage != ABSTRACT or theme.id == ALL:
        raise ThematicError("Bulk exclusion is for a theme, a cluster or a search, on title and abstract.")

    def exclude(taken: bulk.Taken) -> None:
        says = f"Excluded in bulk: {taken}."
        if not len(taken.numbers):
            screen.move_on(says)
            return
        event = bulk.exclude(screen.review, sitting.seen.reviewer, taken.numbers, theme.name)
        screen.write(event, then=partial(screen.move_on, says + with_keys(" {review.undo} undoes it.")))

    has_near = len(bulk.core_of(catalog, theme)) < len(theme.members)
    scopes = {"Core members": False, "Near ones too": True} if has_near else {"Members": False}
    taken = {name: bulk.taken(sitting.seen, catalog, theme, near=near) for name, near in scopes.items()}
    options = [(f"{name}: {each}", each) for name, each in taken.items()]
    screen.choose(f"Exclude {theme.name}, unread", options, exclude, hint="{table.choose} excludes")


def choose_reviewer(screen: SittingScreen) -> None:
    def sign_in(name: str) -> None:
        name = checked_name(name)
        screen.close()
        screen.save(partial(screen.project.sign_in, name), signed_in)

    def signed_in(_: None) -> None:
        sitting = screen.sitting
        # A sample belongs to the reviewer who drew it.
        screen.switch_to(screen.project.snapshot.catalog.theme(ALL) if sitting.is_sample else sitting.theme)

    names = dict.fromkeys([screen.seen.reviewer, *screen.seen.reviewers])
    options = [*((name, name) for name in names), ("Someone else…", "")]
    screen.choose(
        "Who is reviewing?", options, lambda name: sign_in(name) if name else screen.ask("Your name", sign_in)
    )


def screen_second_votes(screen: SittingScreen) -> None:
    """Or, from those, go back to all records."""
    screen.require_saved()
    now = screen.project.refresh()
    if screen.sitting.theme.id == SECOND_VOTES:
        screen.switch_to(now.catalog.theme(ALL))
        return
    if not len(numbers := now.seen.second_votes()):
        raise ThematicError("No abstract that another has voted on is waiting for you.")
    screen.switch_to(listed(SECOND_VOTES, "Waiting for my second vote", numbers))


def show_account(screen: SittingScreen) -> None:
    paragraphs = methods(screen.project.refresh().seen)
    screen.tell("The review so far", Text(clean("\n\n".join(paragraphs))))


def list_records(screen: SittingScreen) -> None:
    sitting = screen.sitting

    def go_to(number: int) -> None:
        sitting.move(int(number), jumping=True)
        screen.moved()

    hint = "{table.choose} opens · {table.filter} filters: maybe, #tag or any words"
    box = Choice(sitting.theme.name, _DecisionRows(sitting), hint=hint)
    box.table.cursor = int(np.argmax(sitting.pool == sitting.current)) if len(sitting.pool) else 0
    screen.open(box, go_to)


class _DecisionRows(ListRows[int]):
    slow = True

    def __init__(self, sitting: Sitting) -> None:
        self._seen, self._stage, self._pool, self._codes = (
            sitting.seen,
            sitting.stage,
            sitting.pool,
            sitting.codes(),
        )
        super().__init__([ListColumn("", 1), ListColumn("title", share=3), ListColumn("remarks")], self._pool)

    def fetch(self, positions: list[int]) -> list[Sequence[Cell]]:
        numbers = self._pool[positions].tolist()
        rows = zip(positions, numbers, self._seen.corpus.headlines(numbers), strict=True)
        return [
            [mark(self._codes[at]), headline.title, self._remarks(number)] for at, number, headline in rows
        ]

    def matching(self, text: str) -> Array:
        word = text.strip().lower()
        if codes := [code for code in Code if word in (WORDS[code] or UNDECIDED, code.name.lower())]:
            return np.flatnonzero(np.isin(self._codes, codes))
        return super().matching(text)

    def _remarks(self, number: int) -> str:
        remarks = self._seen.remarks(number).get(self._seen.reviewer, Remarks({}))
        verdict = remarks.verdicts.get(self._stage)
        parts = (verdict.reason if verdict else "", *(f"#{tag}" for tag in remarks.tags), remarks.note)
        return " ".join(filter(None, parts))
