"""Rename, annotate, star, hide, merge and delete themes, and undo any of it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from engine.errors import ThematicError
from engine.jobs import Job
from engine.themes.model import Summary
from thematic_tui.explorer.effects import Ask, Outcome, Run, Say, named
from thematic_tui.explorer.shelf import is_stored
from thematic_tui.explorer.state import State
from thematic_tui.keys import key_for, with_keys


def rename(state: State) -> Ask:
    row = _stored_rows(state)[-1]
    hint = "An empty name brings back the one that it came with."
    return Ask(f"Name of {row.id}", lambda now, name: _edit(now, [row], name=name), hint, row.name, True)


def annotate(state: State) -> Ask:
    row = _stored_rows(state)[-1]
    return Ask(f"Note on {row.name}", lambda now, note: _edit(now, [row], note=note), "", row.note, True)


def star(state: State) -> Outcome:
    rows = _stored_rows(state)
    return _edit(state, rows, starred=not all(row.starred for row in rows))


def hide(state: State) -> Outcome:
    rows = _stored_rows(state)
    if all(row.hidden for row in rows):
        return _edit(state, rows, hidden=False)
    keys = with_keys("{explorer.show_hidden} lists hidden themes; {explorer.undo} undoes.")
    return _edit(state, rows, Say(f"Hid {', '.join(row.name for row in rows)}. {keys}"), hidden=True)


def show_hidden(state: State) -> Outcome:
    shelf = replace(state.shelf, show_hidden=not state.shelf.show_hidden)
    return state.but(shelf=shelf), Say(
        "Hidden themes are listed too." if shelf.show_hidden else "Hidden themes are left out."
    )


def merge(state: State) -> Outcome:
    ids = [row.id for row in _stored_rows(state)]
    if len(ids) < 2:
        raise ThematicError(
            with_keys("Mark two or more themes with {table.mark}, then press {explorer.merge}.")
        )

    def merged(now: State, theme_id: str) -> Outcome:
        theme = now.shelf.summary(theme_id)
        keys = with_keys("{explorer.rename} renames it; {explorer.undo} undoes.")
        return now.at(now.place._replace(path=(theme.id,))), Say(
            f"Merged into {theme.id} {theme.name}. {keys}"
        )

    return state.but(marked_themes=()), Run(
        "Merging", lambda now, _: now.project.merge_themes(ids), merged, saves=True
    )


def delete(state: State) -> Outcome:
    theme = state.theme
    if not is_stored(theme.id):
        return state.but(shelf=state.shelf.without(theme.id))
    said = Say(f"Deleted {theme.name}. {key_for('explorer.undo')} undoes.")
    return Run("Deleting", lambda now, _: now.project.delete(theme.id), lambda *_: said, saves=True)


def undo(state: State) -> Run:
    return _through_history("undo", "Undid", state.project.undo)


def redo(state: State) -> Run:
    return _through_history("redo", "Redid", state.project.redo)


def _through_history(verb: str, done: str, step: Callable[[], str | None]) -> Run:
    def report(state: State, what: str | None) -> Outcome:
        return state.but(step=None), Say(f"{done}: {what}." if what else f"Nothing to {verb}.")

    return Run(verb.title(), lambda *_: step(), report, saves=True)


def _stored_rows(state: State) -> list[Summary]:
    ids = state.marked_themes or [state.theme.id]
    if not all(map(is_stored, ids)):
        raise ThematicError(with_keys("This is not stored yet. {explorer.keep} keeps it in My themes."))
    return list(map(state.shelf.summary, ids))


def _edit(state: State, rows: list[Summary], said: Say | None = None, **fields: Any) -> Outcome:
    def write(now: State, _job: Job) -> None:
        for row in rows:
            now.project.edit(row.id, **fields)

    return state.but(marked_themes=()), Run("Saving", write, lambda *_: said, saves=True)


ACTIONS = named(rename, annotate, star, hide, show_hidden, merge, delete, undo, redo)
