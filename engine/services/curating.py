"""Rename, annotate, star, hide, merge and keep themes. Each is one entry of the work log, so each undoes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.arrays import Numbers
from engine.errors import NotFoundError, ThematicError
from engine.services.edits import DELETED, EDITED, JOINED, MERGED, SAVED, UNDOABLE, Edit, home_of, stored_form
from engine.services.publishing import Trace
from engine.services.view import canonical
from engine.themes.model import Theme

if TYPE_CHECKING:
    from engine.project import Project

_TRACED_TERMS = 30
_LONGEST = {"name": 200, "note": 100_000}
_VERBS = {
    "name": ("reset the name of", "rename"),
    "note": ("clear the note on", "annotate"),
    "starred": ("unstar", "star"),
    "hidden": ("unhide", "hide"),
}


class Curating:
    def __init__(self, project: Project) -> None:
        self._project = project

    def save(self, theme: Theme) -> Theme:
        """Keep a theme in My themes. One that is already there is replaced."""
        earlier = self._project.catalog.view.edits.mine.get(theme.id)
        if earlier and earlier.kind == SAVED:
            identity = {name: earlier.body[name] for name in ("key", "id")}
            return self._keep(SAVED, theme, {**identity, "says": f"change {theme.id}"})
        with self._project.work.transaction():
            identity = self._new_identity()
            return self._keep(SAVED, theme, {**identity, "says": f"save {identity['id']}"})

    def merge(self, theme_ids: Sequence[str], name: str | None = None) -> Theme:
        """One theme, in My themes, with the records of all these. In lists it stands in their place."""
        catalog = self._project.catalog
        parts = {known: view.key(known) for view, known in map(catalog.locate, theme_ids)}
        if len(parts) < 2:
            raise ThematicError("Merging takes two or more different themes.")
        self._project.folder.require_writable()
        members = np.unique(np.concatenate([catalog.theme(part).members for part in parts]))
        theme = self._project.indexing.describe(members, _checked("name", name or "") or None)
        with self._project.work.transaction():
            identity = self._new_identity()
            body = {"parts": list(parts.values()), "says": f"merge {', '.join(parts)} into {identity['id']}"}
            return self._keep(MERGED, replace(theme, kind="cluster"), {**identity, **body})

    def delete(self, theme_id: str) -> None:
        """Take a theme out of My themes. A merged one falls back into its parts."""
        view, known = self._project.catalog.locate(theme_id)
        if known not in view.edits.mine:
            raise ThematicError(f"{known} belongs to the build, so it can be hidden but not deleted.")
        body = view.edits.mine[known].body
        self._project.work.append(DELETED, {"key": body["key"], "id": body["id"], "says": f"delete {known}"})

    def rename(self, theme_id: str, name: str) -> None:
        """An empty name brings back the one that the theme came with."""
        self.edit(theme_id, name=name)

    def annotate(self, theme_id: str, note: str) -> None:
        self.edit(theme_id, note=note)

    def star(self, theme_id: str, starred: bool = True) -> None:
        self.edit(theme_id, starred=starred)

    def hide(self, theme_id: str, hidden: bool = True) -> None:
        self.edit(theme_id, hidden=hidden)

    def edit(self, theme_id: str, **fields: Any) -> None:
        """Set any of `name`, `note`, `starred` and `hidden`, as one step to undo."""
        fields = {name: _checked(name, value) for name, value in fields.items()}
        trace = self._trace(theme_id)
        now = self._project.catalog.view.edits.by_key.get(trace.key, Edit())
        if changed := {name: value for name, value in fields.items() if value != getattr(now, name)}:
            says = f"{' and '.join(_VERBS[name][bool(value)] for name, value in changed.items())} {trace.id}"
            self._project.work.append(EDITED, {"trace": trace, "set": changed, "says": says})

    def edited(self) -> list[tuple[str, str, Edit, bool]]:
        """The id, name and edits of each edited theme, and whether it is gone."""
        catalog = self._project.catalog
        present = {
            theme_id: (theme_id, view.summary(theme_id).name, edit, False)
            for view in (each.view for each in (catalog, *catalog.selections()))
            for key, edit in view.edits.by_key.items()
            if (theme_id := view.id_of(key))
        }
        gone = [(trace.id, edit.name or trace.name, edit, True) for trace, edit in self.strays()]
        return [*present.values(), *gone]

    def strays(self) -> list[tuple[Trace, Edit]]:
        """Edits whose themes are gone. They return when their theme does, or can be moved to another."""
        catalog = self._project.catalog
        views = [each.view for each in (catalog, *catalog.selections())]
        return [
            (edit.trace, edit)
            for key, edit in views[0].edits.by_key.items()
            if edit.trace and edit.trace.kind != "selection" and not edit.trace.id.startswith("M")
            if not any(view.id_of(key) for view in views)
        ]

    def move_edits(self, gone_id: str, theme_id: str) -> None:
        """Give a theme the name, note, star and hiding of one that is gone."""
        for gone, edit in self.strays():
            if gone.id == canonical(gone_id):
                trace = self._trace(theme_id)
                says = f"move the edits of {gone.id} to {trace.id}"
                body = {"trace": trace, "set": edit.fields, "from": gone.key, "says": says}
                self._project.work.append(EDITED, body)
                return
        raise NotFoundError(f"'{gone_id}' is not a gone theme with edits. `thematic edit` lists those.")

    def undo(self) -> str | None:
        """Take back the latest step, and say what it was."""
        event = self._project.work.undo(UNDOABLE)
        return event.body["says"] if event else None

    def redo(self) -> str | None:
        event = self._project.work.redo(UNDOABLE)
        return event.body["says"] if event else None

    def absorb(self, new_numbers: Numbers) -> None:
        """Add these records to the grown themes whose cutoff they pass, and to the versions behind undo."""
        project = self._project
        edits = project.catalog.view.edits
        for version in project.work.events([SAVED, MERGED], undone=True):
            theme = edits.read(version)
            if theme.cutoff is None:
                continue
            scores = project.indexing.scores(theme.terms)
            barred = project.records.numbers_of(list(theme.recipe.get("lock_out", ())))
            joining = np.setdiff1d(new_numbers, np.concatenate([theme.members[: theme.core], barred]))
            joining = joining[scores[joining] > theme.cutoff]
            if len(joining):
                pairs = list(zip(project.records.ids(joining), scores[joining].tolist(), strict=True))
                project.work.append(JOINED, {"version": version.uid, "records": pairs})

    def _trace(self, theme_id: str) -> Trace:
        view, known = self._project.catalog.locate(theme_id)
        theme = view.theme(known)
        return Trace(view.key(known), known, theme.name, theme.kind, theme.terms[:_TRACED_TERMS])

    def _new_identity(self) -> dict[str, str]:
        work = self._project.work
        used = [int(event.body["id"][1:]) for event in work.events([SAVED, MERGED], undone=True)]
        identity = {"key": os.urandom(8).hex(), "id": f"M{max(used, default=0) + 1}"}
        work.remember(home_of(identity["id"]), identity["key"])
        return identity

    def _keep(self, kind: str, theme: Theme, body: dict[str, Any]) -> Theme:
        self._project.work.append(kind, {**body, "theme": stored_form(self._project, theme)})
        view = self._project.catalog.view
        return view.theme(view.edits.id_of_key[body["key"]])


def _checked(field: str, value: Any) -> Any:
    if field not in _LONGEST:
        return bool(value)
    if len(value) > _LONGEST[field]:
        raise ThematicError(f"A {field} can have at most {_LONGEST[field]:,} characters.")
    return " ".join(value.split()) if field == "name" else value.strip()
