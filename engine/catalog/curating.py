"""Rename, annotate, star, hide, merge and keep themes. Each function gives the event that does it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.catalog.catalog import Catalog
from engine.catalog.edits import Deleted, Edit, Edited, Merged, Saved, Trace, stored_form
from engine.catalog.naming import canonical
from engine.errors import NotFoundError, ThematicError
from engine.themes.model import Theme

_TRACED_TERMS = 30
_LONGEST = {"name": 200, "note": 100_000}
_VERBS = {
    "name": ("reset the name of", "rename"),
    "note": ("clear the note on", "annotate"),
    "starred": ("unstar", "star"),
    "hidden": ("unhide", "hide"),
}


def save(catalog: Catalog, theme: Theme, *, private: bool = False) -> Saved:
    """Keep a theme in My themes. One that is already there is replaced."""
    stored, earlier = stored_form(catalog.corpus, theme), catalog.edits.mine.get(theme.id)
    if earlier and isinstance(earlier.event, Saved):
        return Saved(earlier.event.key, earlier.event.id, f"change {theme.id}", stored, earlier.event.private)
    new_id = catalog.edits.next_id
    return Saved(os.urandom(8).hex(), new_id, f"save {new_id}", stored, private)


def merge(catalog: Catalog, theme_ids: Sequence[str], name: str | None = None) -> Merged:
    """One theme, in My themes, with the records of all these. In lists it stands in their place."""
    from engine.catalog.describing import described

    parts = {known: owner.key(known) for owner, known in map(catalog.locate, theme_ids)}
    if len(parts) < 2:
        raise ThematicError("Merging takes two or more different themes.")
    members = np.unique(np.concatenate([catalog.theme(part).members for part in parts]))
    theme = replace(described(catalog.corpus, members, _checked("name", name or "") or None), kind="cluster")
    new_id, stored = catalog.edits.next_id, stored_form(catalog.corpus, theme)
    says = f"merge {', '.join(parts)} into {new_id}"
    return Merged(os.urandom(8).hex(), new_id, says, stored, list(parts.values()))


def delete(catalog: Catalog, theme_id: str) -> Deleted:
    """Take a theme out of My themes. A merged one falls back into its parts."""
    _, known = catalog.locate(theme_id)
    if known not in catalog.edits.mine:
        raise ThematicError(f"{known} belongs to the build, so it can be hidden but not deleted.")
    event = catalog.edits.mine[known].event
    return Deleted(event.key, event.id, f"delete {known}")


def edit(catalog: Catalog, theme_id: str, **fields: Any) -> Edited | None:
    """Set any of `name`, `note`, `starred` and `hidden`. None if they are so already."""
    fields = {name: _checked(name, value) for name, value in fields.items() if value is not None}
    trace = _trace(catalog, theme_id)
    now = catalog.edits.by_key.get(trace.key, Edit(trace))
    if not (changed := {name: value for name, value in fields.items() if value != getattr(now, name)}):
        return None
    says = f"{' and '.join(_VERBS[name][bool(value)] for name, value in changed.items())} {trace.id}"
    return Edited(trace, changed, says, notes_seen=[uid for uid, _ in now.notes])


def move_edits(catalog: Catalog, gone_id: str, theme_id: str) -> Edited:
    """Give a theme the name, note, star and hiding of one that is gone."""
    for stray in strays(catalog):
        if stray.trace.id == canonical(gone_id):
            trace = _trace(catalog, theme_id)
            says = f"move the edits of {stray.trace.id} to {trace.id}"
            return Edited(trace, stray.fields, says, moved_from=stray.trace.key, notes_seen=[])
    raise NotFoundError(f"'{gone_id}' is not a gone theme with edits.")


def edited(catalog: Catalog) -> list[tuple[str, str, Edit, bool]]:
    """The id, name and edits of each edited theme, and whether it is gone."""
    present = {
        theme_id: (theme_id, each.summary(theme_id).name, edit, False)
        for each in (catalog, *catalog.selections())
        for key, edit in catalog.edits.by_key.items()
        if (theme_id := each.id_of(key))
    }
    gone = [(stray.trace.id, stray.name or stray.trace.name, stray, True) for stray in strays(catalog)]
    return [*present.values(), *gone]


def strays(catalog: Catalog) -> list[Edit]:
    """Edits whose themes are gone. They return when their theme does, or can be moved to another."""
    catalogs = (catalog, *catalog.selections())
    return [
        edit
        for key, edit in catalog.edits.by_key.items()
        if edit.trace.kind != "selection" and not edit.trace.id.startswith("M")
        if not any(each.id_of(key) for each in catalogs)
    ]


def _trace(catalog: Catalog, theme_id: str) -> Trace:
    owner, known = catalog.locate(theme_id)
    theme = owner.theme(known)
    return Trace(owner.key(known), known, theme.name, theme.kind, tuple(theme.terms[:_TRACED_TERMS]))


def _checked(field: str, value: Any) -> Any:
    if field not in _LONGEST:
        return bool(value)
    if len(value) > _LONGEST[field]:
        raise ThematicError(f"A {field} can have at most {_LONGEST[field]:,} characters.")
    return " ".join(value.split()) if field == "name" else value.strip()
