"""`builds`: the builds that are kept, what the latest changed, and the way back."""

import time
from typing import Annotated, Any

import typer

from engine.catalog import history
from engine.catalog.history import BuildChanges, BuildInfo
from engine.settings import PRESETS
from thematic_tui.cli.common import print_json, progress_job, say
from thematic_tui.cli.options import Commands, JsonOption, Opened
from thematic_tui.cli.printing import print_columns

app = Commands()

_STATES = ("new", "changed", "gone")


@app.command()
def builds(
    project: Opened,
    restore: Annotated[int | None, typer.Option(metavar="N", help="Make build N the current one.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the builds kept and the themes that are new, changed or gone; or restore a build."""
    if restore is not None:
        with progress_job() as job:
            project.restore_build(restore, job)
        say(f"Build {restore} is the current one.")
    catalog = project.snapshot.catalog
    kept, changes = history.builds(catalog), history.changes(catalog)
    if not kept:
        catalog.require_built()
    selections = [
        {"id": each.id, "records": len(each.records), "themes": len(each.summaries()), "name": each.name}
        for each in catalog.selections()
    ]
    if as_json:
        listed = {state: [change._asdict() for change in getattr(changes, state)] for state in _STATES}
        changed = {"since": changes.since, **listed}
        print_json(
            {"builds": [each._asdict() for each in kept], "changes": changed, "selections": selections}
        )
        return
    _print_builds(kept)
    if selections:
        print("\nAnalysed selections (`thematic themes --in ID`):")
        print_columns({name: [each[name] for each in selections] for name in selections[0]})
    if changes.since is not None and restore is None:
        print(f"\n{changes_in_brief(changes)}")
        _print_changes(changes)


def changes_in_brief(changes: BuildChanges) -> str:
    counts = ", ".join(f"{len(getattr(changes, state)):,} {state}" for state in _STATES)
    return f"Themes since build {changes.since}: {counts}."


def _print_builds(kept: list[BuildInfo]) -> None:
    print_columns(
        {
            "build": [each.number for each in kept],
            "made": [time.strftime("%Y-%m-%d %H:%M", time.localtime(each.time)) for each in kept],
            "records": [each.documents for each in kept],
            "themes": [each.themes for each in kept],
            "state": [
                ", ".join(flag for flag in ("current", "partial") if getattr(each, flag)) for each in kept
            ],
            "settings": [_in_brief(each.settings) for each in kept],
        }
    )


def _in_brief(stored: dict[str, Any]) -> str:
    """The nearest preset, and the settings that differ from it."""
    given = {name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()}
    ways = [
        [name, *(f"{key}={value}" for key, value in given.items() if value != getattr(preset, key, None))]
        for name, preset in PRESETS.items()
    ]
    nearest = min(ways, key=len)
    return ", ".join(nearest)


def _print_changes(changes: BuildChanges) -> None:
    rows = [(state, change) for state in _STATES for change in getattr(changes, state)]
    print_columns(
        {
            "theme": [state for state, _ in rows],
            "id": [change.id for _, change in rows],
            "before": [change.before or None for _, change in rows],
            "now": [change.after or None for _, change in rows],
            "edited": ["yes" if change.edited else "" for _, change in rows],
            "name": [change.name for _, change in rows],
        }
    )
