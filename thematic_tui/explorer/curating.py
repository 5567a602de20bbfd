"""Rename, annotate, star, hide, merge and delete themes, and undo any of it."""

from collections.abc import Callable

from engine.errors import ThematicError
from engine.themes.model import Summary, Theme
from thematic_tui.explorer.panes import Panes, Step
from thematic_tui.explorer.seeding import GROWING
from thematic_tui.keys import key_for, with_keys


class Curating(Panes):
    def action_rename(self) -> None:
        row = self._stored_rows()[-1]
        hint = "An empty name brings back the one that it came with."
        self.ask(f"Name of {row.id}", lambda name: self._edit([row], name=name), value=row.name, hint=hint)

    def action_annotate(self) -> None:
        row = self._stored_rows()[-1]
        self.ask(f"Note on {row.name}", lambda note: self._edit([row], note=note), value=row.note)

    def action_star(self) -> None:
        rows = self._stored_rows()
        self._edit(rows, starred=not all(row.starred for row in rows))

    def action_hide(self) -> None:
        rows = self._stored_rows()
        hidden = not all(row.hidden for row in rows)
        self._edit(rows, hidden=hidden)
        if hidden:
            self.say(
                f"Hid {', '.join(row.name for row in rows)}. "
                + with_keys("{explorer.show_hidden} lists hidden themes; {explorer.undo} undoes.")
            )

    def action_show_hidden(self) -> None:
        self.shelf.show_hidden = not self.shelf.show_hidden
        self.reload()
        self.say("Hidden themes are listed too." if self.shelf.show_hidden else "Hidden themes are left out.")

    def action_merge(self) -> None:
        ids = [row.id for row in self._stored_rows()]
        if len(ids) < 2:
            raise ThematicError(
                with_keys("Mark two or more themes with {table.mark}, then press {explorer.merge}.")
            )

        def merged(theme: Theme) -> None:
            self.labels.forget()
            self.go_to(self.place._replace(theme_id=theme.id), keep=True)
            self.say(
                f"Merged into {theme.id} {theme.name}. "
                + with_keys("{explorer.rename} renames it; {explorer.undo} undoes.")
            )

        self.themes.clear_marks()
        self.run_job("Merging", lambda _: self.project.curating.merge(ids), merged, lane=GROWING)

    def action_delete(self) -> None:
        theme = self.theme
        if self.shelf.is_stored(theme.id):
            self.project.curating.delete(theme.id)
            self.say(f"Deleted {theme.name}. {key_for('explorer.undo')} undoes.")
        self.shelf.withdraw(theme.id)
        self.reload()

    def action_undo(self) -> None:
        self._step_through_history("undo", "Undid", self.project.curating.undo)

    def action_redo(self) -> None:
        self._step_through_history("redo", "Redid", self.project.curating.redo)

    def _step_through_history(self, verb: str, done: str, step: Callable[[], str | None]) -> None:
        def report(what: str | None) -> None:
            self.step = Step()
            self.reload()
            self.say(f"{done}: {what}." if what else f"Nothing to {verb}.")

        if self.app.jobs.is_free(GROWING):
            report(step())
        else:  # the last thing asked for is still on its way
            self.run_job(verb.title(), lambda _: step(), report, lane=GROWING)

    def _stored_rows(self) -> list[Summary]:
        ids = [node.row.id for node in self.themes.picked] or [self.theme.id]
        if not all(map(self.shelf.is_stored, ids)):
            raise ThematicError(with_keys("This is not stored yet. {explorer.keep} keeps it in My themes."))
        return list(map(self.shelf.summary, ids))

    def _edit(self, rows: list[Summary], **fields: object) -> None:
        for row in rows:
            self.project.curating.edit(row.id, **fields)
        self.themes.clear_marks()
        self.reload()
