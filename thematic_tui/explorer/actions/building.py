"""Long work from the screen: analysing a selection, k-means, adding records and building again."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text

from engine.catalog import history
from engine.errors import CancelledError, ThematicError
from engine.jobs import Job
from engine.levels.model import KMEANS
from engine.settings import stored_settings
from thematic_tui.colours import styled
from thematic_tui.explorer.actions.starting import remarks
from thematic_tui.explorer.effects import Action, Ask, Choose, Explore, Outcome, Run, Say, Tell, named
from thematic_tui.explorer.state import State
from thematic_tui.keys import with_keys
from thematic_tui.text import counted, plain

_BUILDING = "building"


def analyse(state: State) -> Run:
    chosen = state.chosen_records()

    def work(now: State, job: Job) -> str:
        return now.project.analyse(now.shelf.corpus.ids(chosen.members), chosen.name, job=job)

    def analysed(now: State, selection_id: str) -> Outcome:
        if now.theme_id == state.theme_id:
            return Explore(selection_id)
        return Say(f"Analysed {chosen.name}. It is {selection_id}, under Levels.")

    return Run(f"Analysing {chosen.name}", work, analysed, _BUILDING)


def open_level(state: State) -> Outcome:
    return (
        kmeans(state)
        if state.place.level == KMEANS and not state.shelf.rows(KMEANS)
        else state.in_pane("themes")
    )


def kmeans(_state: State) -> Ask:
    hint = "Leave it empty for a number that suits the collection."
    return Ask("How many k-means clusters?", _cluster, hint, may_be_empty=True)


def _cluster(_state: State, text: str) -> Run:
    if text and not text.isdecimal():
        raise ThematicError(f"'{text}' is not a whole number.")

    def work(state: State, job: Job) -> None:
        state.project.kmeans(int(text) if text else None, within=state.shelf.scope, job=job)

    def clustered(state: State, _: None) -> Outcome:
        return (
            state.in_pane("themes") if (state.place.level, state.place.pane) == (KMEANS, "levels") else None
        )

    return Run("k-means", work, clustered, _BUILDING)


def builds(state: State) -> Choose:
    catalog = state.shelf.catalog
    _require_collection(state)
    options: list[tuple[str, Action]] = [
        ("Resume the build" if catalog.partial else "Build the themes again", rebuild),
        ("Add records from a file…", lambda _: Ask("File to add", _add)),
    ]
    if catalog.built:
        options.append(("Cluster by k-means, with k of your choice…", kmeans))
    if catalog.since:
        options.append(("List what is new, changed or gone since the build before", _list_changes))
    for build in history.builds(catalog):
        if not build.current:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(build.time))
            holds = counted(build.themes, "theme") + (", partial" if build.partial else "")
            options.append(
                (f"Restore build {build.number} of {when}: {holds}", partial(_restore, number=build.number))
            )
    return Choose("Builds", options)


def rebuild(_state: State, **changes: Any) -> Run:
    def build(state: State, job: Job) -> bool:
        with suppress(CancelledError):
            state.project.build(stored_settings(state.shelf.catalog.settings), job=job, **changes)
        return not job.cancelled

    def built(state: State, finished: bool) -> Outcome:
        changes, said = history.changes(state.shelf.catalog), "Built."
        if not finished:
            said = "The build was stopped. {explorer.builds} resumes it."
        elif not state.shelf.has_themes:
            said = state.shelf.catalog.report.get("why_no_themes", "No theme forms.")
        elif changes.since:
            new, changed, gone = map(len, (changes.new, changes.changed, changes.gone))
            said += f" Themes: {new:,} new, {changed:,} changed, {gone:,} gone."
            said += " {explorer.builds} lists them, or restores the earlier build."
        return state.but(behind=None), Say(with_keys(said))

    return Run("Building", build, built, _BUILDING)


def ignore(state: State) -> Ask:
    def build_without(now: State, text: str) -> Outcome:
        words = tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
        return now.but(marked_entries=()), None if list(words) == ignored else rebuild(now, ignored=words)

    _require_collection(state)
    ignored = list(state.shelf.catalog.settings.get("ignored", ()))
    listed = ", ".join([*ignored, *(entry.text.replace(",", "") for entry in state.entries)])
    hint = (
        "Words or phrases, with commas between, that are to form no theme and reach no name.\n"
        "The themes are built again. Your edits follow them."
    )
    return Ask("Words that the project ignores", build_without, hint, listed, may_be_empty=True)


def _require_collection(state: State) -> None:
    if state.shelf.scope:
        raise ThematicError(
            with_keys("This is an analysed selection. {screen.back} goes back to the collection.")
        )


def _add(state: State, name: str) -> Run:
    project, path = state.project, Path(name).expanduser()

    def add(_now: State, job: Job) -> Outcome:
        from engine.corpus import near

        report, after = project.add(path, job=job), project.snapshot
        lines = report.lines() if report.warnings() else ()
        return (
            Say(
                f"{counted(len(after.corpus) - len(state.shelf.corpus), 'record')} added, and marked as new."
            ),
            remarks(f"Added {path.name}", lines, len(near.waiting(after.corpus, after.log, job))),
        )

    return Run(f"Adding {path.name}", add, lambda now, said: (now.but(behind=None), said), _BUILDING)


def _restore(_state: State, number: int) -> Run:
    def restored(state: State, _: None) -> Outcome:
        return state.but(behind=None), Say(f"Build {number} is the current one.")

    return Run("Restoring", lambda state, job: state.project.restore_build(number, job), restored, _BUILDING)


def _list_changes(state: State) -> Tell:
    changes, lines = history.changes(state.shelf.catalog), []
    for heading, listed in (("New", changes.new), ("Changed", changes.changed), ("Gone", changes.gone)):
        lines.append(styled(f"{heading}: {len(listed):,}", "heading"))
        for change in listed:
            sizes = f"  {change.before:,} → {change.after:,} records" + (", edited" if change.edited else "")
            lines.append(Text.assemble(plain(f"{change.id} {change.name}"), styled(sizes, "quiet")))
        lines.append(Text())
    return Tell(f"Since build {changes.since}", lines[:-1])


ACTIONS = named(analyse, builds, ignore)
