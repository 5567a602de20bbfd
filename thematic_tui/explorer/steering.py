"""Steering a theme. Each step regrows it in the background, and is one step to undo."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from rich.text import Text

from engine.errors import ThematicError
from engine.jobs import Job
from engine.services.view import MINE
from engine.themes.model import Theme
from engine.themes.spellings import in_words
from thematic_tui.colours import styled
from thematic_tui.explorer.panes import Panes, Step
from thematic_tui.explorer.seeding import GROWING
from thematic_tui.keys import with_keys
from thematic_tui.text import plain

if TYPE_CHECKING:
    from engine.services.growing import Changes

_LISTED = 200  # of the records that came, and of those that went


class Steering(Panes):
    _last_step: tuple[str, Changes] | None = None
    _copy: tuple[str, str] = ("", "")  # a theme of the build, and the copy of it that waiting steps go to

    def action_widen(self) -> None:
        self._steer("Widening", widen=1)

    def action_narrow(self) -> None:
        self._steer("Narrowing", widen=-1)

    def action_pin(self) -> None:
        self._steer_terms("pin", "Pinning")

    def action_ban(self) -> None:
        self._steer_terms("ban", "Banning")

    def action_lock_in(self) -> None:
        self._toggle("lock_in", "Locking in", self._picked_ids())

    def action_lock_out(self) -> None:
        self._toggle("lock_out", "Locking out", self._picked_ids())

    def action_changes(self) -> None:
        if self._last_step is None:
            raise ThematicError(
                with_keys(
                    "No theme has been steered yet. {explorer.widen} widens, {explorer.narrow} narrows."
                )
            )
        title, changes = self._last_step
        headlines = self.project.records.headlines
        lines = []
        for heading, sign, colour, count, items in (
            ("Terms that came", "+", "good", len(changes.terms_came), [*map(_said, changes.terms_came)]),
            ("Terms that went", "−", "bad", len(changes.terms_went), [*map(_said, changes.terms_went)]),
            *(
                (
                    f"Records that {verb}",
                    sign,
                    colour,
                    len(numbers),
                    [h.title or h.id for h in headlines(numbers[:_LISTED])],
                )
                for verb, sign, colour, numbers in (
                    ("came", "+", "good", changes.documents_came),
                    ("went", "−", "bad", changes.documents_went),
                )
            ),
        ):
            lines.append(styled(f"{heading}: {count:,}", "heading"))
            lines += [Text.assemble(styled(f"{sign} ", colour), plain(item)) for item in items]
            lines += [styled(f"and {count - len(items):,} more", "quiet")] * (count > len(items)) + [Text()]
        self.tell(title, Text("\n").join(lines[:-1]))

    def _picked_ids(self) -> tuple[str, ...]:
        numbers = self.documents.picked or [self.record]
        return tuple(self.project.records.ids(np.array(numbers)))

    def _steer_terms(self, how: str, doing: str) -> None:
        entries = self.terms.picked if self.pane is self.terms else []
        spellings = 1 if how == "pin" else None  # a ban takes every spelling, and a pin the best one
        terms = tuple(
            t for entry in entries for t in entry.terms[:spellings] or [entry.text] * bool(entry.label)
        )
        if terms:
            self._toggle(how, f"{doing} {', '.join(entry.text for entry in entries)}", terms)
        else:
            recipe = self.theme.recipe
            now = "".join(
                f"\n{name}: {', '.join(recipe[key])}"
                for key, name in (("pin", "Pinned"), ("ban", "Banned"))
                if recipe.get(key)
            )
            hint = f"A word or a phrase. In the Terms pane, the key takes the term under the cursor.{now}"
            self.ask_for_text(
                f"Term to {how}",
                lambda text: self._steer(f"{doing} {text}", **{how: (text,)}),
                hint=hint,
            )

    def _toggle(self, how: str, doing: str, given: tuple[str, ...]) -> None:
        """The same key on the same terms or records frees them."""
        if set(given) <= set(self.theme.recipe.get(how, ())):
            self._steer("Freeing", release=given)
        else:
            self._steer(doing, **{how: given})

    def _steer(self, doing: str, **step: Any) -> None:
        project, theme = self.project, self.theme
        project.folder.require_writable()
        if theme.cutoff is None:
            raise ThematicError(
                with_keys("A group or a selection cannot be steered. {explorer.seed} grows a theme from it.")
            )
        if self.app.jobs.is_free(GROWING):
            self._copy = ("", "")
        self.documents.clear_marks()
        self.terms.clear_marks()

        def steer(job: Job) -> tuple[Theme, Changes]:
            # An earlier step may have changed the theme, or made a copy of it, since the key was pressed.
            before = self.shelf.theme(self._copy[1] if self._copy[0] == theme.id else theme.id)
            growth = project.growing.steer(before, job, **step)
            job.report("Saving")
            if not growth.formed:
                raise ThematicError(f"{growth.reason} The theme stays as it was.")
            after = project.curating.save(growth.themes[0])
            self._copy = (theme.id, after.id)
            return after, project.growing.changes(before, after)

        self.run_job(doing, steer, lambda result: self._steered(theme.id, doing, *result), lane=GROWING)

    def _steered(self, from_id: str, doing: str, theme: Theme, changes: Changes) -> None:
        self.step = Step(theme.id, frozenset(changes.documents_came.tolist()), frozenset(changes.terms_came))
        self._last_step = (f"{doing}: {theme.name}", changes)
        copied = ""
        if from_id != theme.id and self.shown and self.shown.id == from_id:
            place = self.place
            self.history.append(place)
            self.shelf.withdraw(from_id)
            self.go_to(
                place._replace(level=MINE, theme_id=theme.id, parent_id=""), keep=not self.themes.filter
            )
            copied = f"Steering a copy, {theme.id}. "
        else:
            self.reload()
        self.say(
            f"{copied}Records +{len(changes.documents_came):,} −{len(changes.documents_went):,}, "
            f"terms +{len(changes.terms_came)} −{len(changes.terms_went)}. "
            + with_keys("{explorer.changes} lists them; {explorer.undo} undoes.")
        )


def _said(term: str) -> str:
    return "{} ({})".format(*in_words(term))
