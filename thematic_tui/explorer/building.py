"""Long work from the screen: analysing a selection, k-means, and building again."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from engine.errors import CancelledError, ThematicError
from engine.jobs import Job
from engine.levels.model import KMEANS
from thematic_tui.colours import styled
from thematic_tui.explorer.level_rows import LevelRow
from thematic_tui.explorer.panes import Panes
from thematic_tui.explorer.status import counted, near_matches_note
from thematic_tui.keys import with_keys
from thematic_tui.text import plain

if TYPE_CHECKING:
    from engine.services.catalog import Catalog

_BUILDING = "building"


class Building(Panes):
    def action_analyse(self) -> None:
        chosen, place = self.chosen_records(), self.place

        def analysed(catalog: Catalog) -> None:
            self.reload()
            if self.is_active and self.place[:2] == place[:2]:
                self._explore(catalog)
            else:
                self.say(f"Analysed {chosen.name}. It is {catalog.id}, under Levels.")

        def analyse(job: Job) -> Catalog:
            return self.project.building.analyse(chosen.members, chosen.name, job)

        self.run_job(f"Analysing {chosen.name}", analyse, analysed, lane=_BUILDING)

    def open_level(self, row: LevelRow) -> None:
        if row.analysed:
            self._explore(self.catalog.selection(row.name))
        elif row.name == KMEANS and row.size is None:
            self.ask_for_kmeans()
        else:
            self.go_to_pane(self.themes)

    def ask_for_kmeans(self) -> None:
        self.ask(
            "How many k-means clusters?",
            self._cluster,
            hint="Leave it empty for a number that suits the collection.",
        )

    def action_builds(self) -> None:
        if self.catalog.id:
            raise ThematicError(
                with_keys(
                    "This is an analysed selection. {screen.back} goes back to the collection and its builds."
                )
            )
        catalog = self.catalog
        again = "Resume the build" if catalog.partial else "Build the themes again"
        options: list[tuple[str, Callable[[], object]]] = [
            (again, self._build),
            ("Add records from a file…", partial(self.ask, "File to add", self._add)),
        ]
        if catalog.built:
            options.append(("Cluster by k-means, with k of your choice…", self.ask_for_kmeans))
        if catalog.changes().since:
            options.append(("List what is new, changed or gone since the build before", self._list_changes))
        for build in catalog.builds():
            if not build.current:
                when = time.strftime("%Y-%m-%d %H:%M", time.localtime(build.time))
                holds = f"{counted(build.themes, 'theme')}{', partial' * build.partial}"
                options.append(
                    (f"Restore build {build.number} of {when}: {holds}", partial(self._restore, build.number))
                )
        self.choose("Builds", options, lambda start: start())

    def _explore(self, catalog: Catalog) -> None:
        inner = type(self)(self.project, catalog)
        inner.focus_name, inner.term_view = self.focus_name, self.term_view
        self.app.push_screen(inner, lambda _: self.reload())

    def _cluster(self, text: str) -> None:
        if text and not text.isdecimal():
            raise ThematicError(f"'{text}' is not a whole number.")
        k = int(text) if text else None

        def clustered(_: object) -> None:
            self.reload()
            if self.level == KMEANS and self.pane is self.levels:
                self.go_to_pane(self.themes)

        self.run_job(
            "k-means",
            lambda job: self.project.building.kmeans(k, job, catalog=self.catalog),
            clustered,
            lane=_BUILDING,
        )

    def _build(self) -> None:
        def build(job: Job) -> bool:
            try:
                self.project.building.build(job=job)
            except CancelledError:
                return False
            return not job.cancelled

        def built(finished: bool) -> None:
            self._refresh()
            changes = self.catalog.changes()
            if not finished:
                self.say(with_keys("The build was stopped. {explorer.builds} resumes it."))
            elif changes.since:
                counts = (
                    f"{len(changes.new):,} new, {len(changes.changed):,} changed, {len(changes.gone):,} gone"
                )
                self.say(
                    f"Built. Themes: {counts}. "
                    + with_keys("{explorer.builds} lists them, or restores the earlier build.")
                )
            else:
                self.say("Built.")

        self.run_job("Building", build, built, lane=_BUILDING)

    def _add(self, name: str) -> None:
        before = len(self.project.records)

        def add(job: Job) -> list[str]:
            report = self.project.importing.add([Path(name).expanduser()], job)
            near = near_matches_note(len(self.project.duplicates.waiting(job)))
            return [*(report.lines() if report.warnings() else ()), *near]

        def added(remarks: list[str]) -> None:
            self._refresh()
            self.say(f"{counted(len(self.project.records) - before, 'record')} added, and marked as new.")
            if remarks:
                self.tell(f"Added {Path(name).name}", Text("\n").join(map(plain, remarks)))

        if name:
            self.run_job(f"Adding {Path(name).name}", add, added, lane=_BUILDING)

    def _restore(self, number: int) -> None:
        self.catalog.restore(number)
        self._refresh()
        self.say(f"Build {number} is the current one.")

    def _refresh(self) -> None:
        self.catalog.refresh()
        if self.wide_documents:
            self.show_members()
        self.reload()

    def _list_changes(self) -> None:
        changes, lines = self.catalog.changes(), []
        for heading, listed in (("New", changes.new), ("Changed", changes.changed), ("Gone", changes.gone)):
            lines.append(styled(f"{heading}: {len(listed):,}", "heading"))
            for change in listed:
                sizes = f"  {change.before:,} → {change.after:,} records{', edited' * change.edited}"
                lines.append(Text.assemble(plain(f"{change.id} {change.name}"), styled(sizes, "quiet")))
            lines.append(Text())
        self.tell(f"Since build {changes.since}", Text("\n").join(lines[:-1]))
