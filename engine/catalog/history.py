"""The builds that are kept, and what the latest changed."""

from typing import Any, NamedTuple

from engine.catalog.catalog import Catalog


class BuildInfo(NamedTuple):
    number: int
    time: float
    current: bool
    partial: bool
    documents: int
    themes: int
    settings: dict[str, Any]


class Change(NamedTuple):
    id: str
    name: str
    before: int  # members
    after: int
    edited: bool


class BuildChanges(NamedTuple):
    since: int | None  # the earlier build's number
    new: list[Change]
    changed: list[Change]
    gone: list[Change]


def changes(catalog: Catalog) -> BuildChanges:
    """Themes that are new, changed or gone since the build before, under their edited names."""
    found, by_key = BuildChanges(catalog.since, [], [], []), catalog.edits.by_key
    by_id = {edit.trace.id: edit for edit in by_key.values()}
    for state, theme_id, name, before, after in catalog.changed_rows:
        edit = by_id.get(theme_id) if state == "gone" else by_key.get(catalog.key(theme_id))
        shown = edit.name if edit and edit.name else name
        getattr(found, state).append(Change(theme_id, shown, before, after, edit is not None))
    return found


def builds(catalog: Catalog) -> list[BuildInfo]:
    """Those that can be restored, newest first."""
    return [
        BuildInfo(
            build.number,
            build.facts["time"],
            build.version == catalog.version,
            build.facts["partial"],
            len(build.records),
            build.kinds.count("theme"),
            build.facts["settings"],
        )
        for build in sorted(catalog.store.kept(), key=lambda build: -build.facts["time"])
    ]
