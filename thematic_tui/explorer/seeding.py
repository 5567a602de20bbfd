"""Growing a theme from records, terms or text, while the person keeps moving."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.arrays import Numbers
from engine.errors import ThematicError
from engine.jobs import Job
from engine.services.view import MINE
from engine.settings import MOST_SEEDS
from engine.themes.model import Theme
from thematic_tui.explorer.level_rows import level_rows
from thematic_tui.explorer.panes import Panes
from thematic_tui.explorer.shelf import SELECTIONS
from thematic_tui.explorer.status import counted
from thematic_tui.keys import key_for, with_keys

if TYPE_CHECKING:
    from engine.services.growing import Growth

GROWING = "growing"  # the lane in which seeds and steering steps wait their turn
_HOLDERS_NAMED = 3


class Seeding(Panes):
    newest: tuple[str, str] = (MINE, "")  # the level and id of what the last seed gave

    def action_seed(self) -> None:
        self._seed_here(soft=False)

    def action_seed_from(self) -> None:
        def ask(title: str, hint: str, then: Any) -> Any:
            return lambda: self.ask_for_text(title, then, hint=hint)

        options = [
            (
                "A PMID, DOI or id…",
                ask("Seed from records", "One or more, with spaces between.", self._seed_ids),
            ),
            (
                "Pasted text…",
                ask("Seed from text", "Paste an abstract, or describe a subject.", self._seed_text),
            ),
            (
                "A few terms…",
                ask("Seed from terms", "Words or phrases, with commas between.", self._seed_terms),
            ),
            ("The records that are listed", lambda: self._seed_set(self.chosen_records(), soft=False)),
            (
                "The record under the cursor, by the soft EM, with probabilities",
                lambda: self._seed_here(soft=True),
            ),
        ]
        self.choose("Grow a theme from", options, lambda start: start())

    def action_newest(self) -> None:
        self.jump(*self.newest)

    def action_keep(self) -> None:
        theme = self.chosen_records()
        if theme.id:
            raise ThematicError(
                with_keys(
                    "This theme is stored already. {explorer.keep} keeps an alternative or a selection."
                )
            )
        project, loose_id = self.project, self.theme.id if theme.members is self.theme.members else ""

        def keep(_job: Job) -> Theme:
            described = theme if theme.terms else project.indexing.describe(theme.members, theme.name)
            return project.curating.save(described)

        def kept(saved: Theme) -> None:
            self.shelf.withdraw(loose_id)
            self.jump(MINE, saved.id)
            self.say(f"Kept as {saved.id}. {key_for('explorer.undo')} undoes.")

        self.run_job("Keeping", keep, kept, lane=GROWING)

    def _seed_here(self, soft: bool) -> None:
        is_result = self.theme.kind == "selection" and not self.shelf.is_stored(self.theme.id)
        if self.pane is self.terms and self.terms.picked:
            entries = [entry for entry in self.terms.picked if entry.terms or entry.label]
            self.terms.clear_marks()
            terms = tuple(entry.terms[0] if entry.terms else entry.text for entry in entries)
            self._grow(", ".join(entry.text for entry in entries), terms=terms, soft=soft)
        elif self.documents.marks or (self.pane is self.themes and is_result):
            self._seed_set(self.chosen_records(), soft=soft)
            self.documents.clear_marks()
        else:
            self._seed_records(np.array([self.record]), soft=soft)

    def _seed_set(self, chosen: Theme, soft: bool) -> None:
        self._seed_records(chosen.members[: None if self.documents.marks else MOST_SEEDS], soft=soft)

    def _seed_ids(self, text: str) -> None:
        number_of = self.project.records.number_of
        try:
            numbers = [number_of(text)]
        except ThematicError:
            numbers = [number_of(name.strip(",;")) for name in text.split() if name.strip(",;")]
        self._seed_records(np.array(numbers, np.int32), soft=False)

    def _seed_text(self, text: str) -> None:
        self._grow("your text", text=text)

    def _seed_terms(self, text: str) -> None:
        terms = tuple(filter(None, map(str.strip, re.split("[,;]", text))))
        self._grow(", ".join(terms), terms=terms)

    def _seed_records(self, numbers: Numbers, soft: bool) -> None:
        ids = self.project.records.ids(numbers)
        self._grow(
            ids[0] if len(ids) == 1 else counted(len(ids), "record"),
            numbers,
            documents=tuple(ids),
            soft=soft,
        )

    def _holders_of(self, numbers: Numbers) -> str:
        names = dict.fromkeys(row.name for n in numbers[:20].tolist() for row, _ in self.catalog.themes_of(n))
        more = f" and {len(names) - _HOLDERS_NAMED} more" if len(names) > _HOLDERS_NAMED else ""
        listed = "; ".join([*names][:_HOLDERS_NAMED]) + more
        return f"The seed is already in: {listed}." if names else "The seed is in no theme yet."

    def _grow(self, source: str, numbers: Numbers | None = None, **seeds: Any) -> None:
        project, within = self.project, self.catalog.records if self.catalog.id else None

        def grow(job: Job) -> tuple[Growth, Theme | None]:
            from engine.services.growing import Recipe

            growth = project.growing.grow(Recipe(**seeds), job, within)
            job.report("Saving")
            keep = growth.formed and not project.folder.read_only
            return growth, project.curating.save(growth.themes[0]) if keep else None

        holders: list[str] = []

        def tell(line: str) -> None:
            holders.append(line)
            if not self.app.jobs.is_free(GROWING):
                self.say(line)

        if numbers is not None:
            self.run_job("", lambda _: self._holders_of(numbers), tell, lane="holders", quiet=True)
        self.run_job(
            f"Growing from {source}",
            grow,
            lambda made: self._grown(*made, source, "".join(holders)),
            lane=GROWING,
        )

    def _grown(self, growth: Growth, saved: Theme | None, source: str, holders: str) -> None:
        if not growth.themes or not len(growth.themes[0].members):
            self.say(growth.reason, error=True)
            return
        best, *others = growth.themes
        best = best if growth.formed else replace(best, name=f"{best.name} of {source}")
        self.newest = (MINE, saved.id) if saved else (SELECTIONS, self.shelf.add(best))
        self.shelf.offer(self.newest[1], others)
        self.opened.add(self.newest[1])
        if self.level in (MINE, SELECTIONS):
            self.reload()
        else:
            self.levels.show(level_rows(self.shelf), keep=True)
        if growth.formed:
            besides = f", and {counted(len(others), 'alternative')}" if others else ""
            made = f"Grew {saved.id if saved else '(not saved)'} {best.name}"
            size = counted(len(best.members), "record")
            self.say(
                f"{made}: {size}{besides}. {key_for('explorer.newest')} shows it. {growth.reason or holders}"
            )
        else:
            self.say(f"{growth.reason} {key_for('explorer.newest')} shows the nearest neighbours.")
