"""The boxes that the review screen opens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array
from engine.errors import ThematicError
from engine.review.decisions import ABSTRACT, EXCLUDE, UNDECIDED, WORDS, Code, checked_name
from engine.services.reviewing_session import Screening
from thematic_tui.colours import styled
from thematic_tui.keys import with_keys
from thematic_tui.screens.dialogs import Choice
from thematic_tui.screens.review_marks import mark
from thematic_tui.widgets.rows import Cell, Column, Rows

if TYPE_CHECKING:
    from thematic_tui.screens.review import ReviewScreen


def choose_reason(screen: ReviewScreen) -> None:
    def exclude(reason: str) -> None:
        screen.action_decide(EXCLUDE, reason)

    options = [
        (f"{n} {reason}", lambda r=reason: exclude(r)) for n, reason in enumerate(screen.side.reasons, 1)
    ]
    others = [
        ("  Another reason…", lambda: screen.ask("Exclude, because", exclude)),
        ("  Edit this list…", lambda: edit_reasons(screen)),
    ]
    screen.choose("Exclude, because", [*options, *others], lambda act: act())


def edit_reasons(screen: ReviewScreen) -> None:
    def keep(text: str) -> None:
        screen.reviewing.set_reasons([reason for reason in text.split(";") if reason.strip()])
        screen.reload()

    hint = "Up to nine, with semicolons between. Decisions already made keep their reasons."
    screen.ask("Reasons for exclusion", keep, value="; ".join(screen.side.reasons), hint=hint)


def exclude_in_bulk(screen: ReviewScreen) -> None:
    screening, reviewing = screen.screening, screen.reviewing
    theme = screening.theme
    if screening.is_sample or screening.stage != ABSTRACT or theme.id == "all":
        raise ThematicError("Bulk exclusion is for a theme, a cluster or a search, on title and abstract.")

    def exclude(near: bool) -> None:
        bulk = reviewing.bulk.exclude(theme, near=near)
        screening.move_on()
        screen.changed(
            styled(
                f"Excluded in bulk: {bulk}."
                + with_keys(" {review.undo} undoes it.") * bool(len(bulk.numbers)),
                "heading",
            )
        )

    has_near = len(reviewing.bulk.core(theme)) < len(theme.members)
    scopes = [("Core members", False), ("Near ones too", True)] if has_near else [("Members", False)]
    options = [(f"{name}: {reviewing.bulk.preview(theme, near=near)}", near) for name, near in scopes]
    screen.choose(f"Exclude {theme.name}, unread", options, exclude, hint="{table.choose} excludes")


def choose_reviewer(screen: ReviewScreen) -> None:
    reviewing = screen.reviewing

    def sign_in(name: str) -> None:
        screening, name = screen.screening, checked_name(name)
        screening.close()
        reviewing.sign_in(name)
        # A sample belongs to the reviewer who drew it.
        screen.switch_to(screen.project.catalog.theme("all") if screening.is_sample else screening.theme)

    names = dict.fromkeys([reviewing.reviewer, *reviewing.team.reviewers])
    options = [*((name, name) for name in names), ("Someone else…", "")]
    screen.choose(
        "Who is reviewing?", options, lambda name: sign_in(name) if name else screen.ask("Your name", sign_in)
    )


def list_records(screen: ReviewScreen) -> None:
    def go_to(number: int) -> None:
        screen.screening.go_to(int(number))
        screen.show()

    rows = _DecisionRows(screen.screening)
    box = Choice(
        screen.screening.theme.name,
        rows,
        hint="{table.choose} opens · {table.filter} filters: maybe, #tag or any words",
    )
    box.table.cursor = (
        int(np.argmax(screen.screening.pool == screen.screening.current)) if len(rows.values) else 0
    )
    screen.open(box, go_to)


class _DecisionRows(Rows[int]):
    slow = True

    def __init__(self, screening: Screening) -> None:
        columns = [Column("", 1), Column("title", share=3), Column("remarks")]
        super().__init__(columns, screening.pool)
        self._screening, self._codes = screening, screening.codes()
        self._records, self._ledger = screening.reviewing.project.records, screening.reviewing.ledger

    def fetch(self, positions: list[int]) -> list[Sequence[Cell]]:
        numbers = self._screening.pool[positions]
        return [
            [mark(self._codes[at]), headline.title, self._remarks(number)]
            for at, number, headline in zip(
                positions, numbers.tolist(), self._records.headlines(numbers), strict=True
            )
        ]

    def matching(self, text: str) -> Array:
        word = text.strip().lower()
        if codes := [code for code in Code if word in (WORDS[code] or UNDECIDED, code.name.lower())]:
            return np.flatnonzero(np.isin(self._codes, codes))
        return super().matching(text)

    def _remarks(self, number: int) -> str:
        remarks = self._ledger.remarks(self._screening.reviewing.reviewer, number)
        verdict = remarks.verdicts.get(self._screening.stage)
        parts = (verdict.reason if verdict else "", *(f"#{tag}" for tag in remarks.tags), remarks.note)
        return " ".join(filter(None, parts))
