"""The records on which reviewers differ, to be settled together."""

from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult

from engine.project import Project
from engine.review import deciding
from engine.review.decisions import EXCLUDE, FULL_TEXT, STAGES
from engine.review.progress import agreements
from engine.review.seen import Seen
from thematic_tui.colours import styled
from thematic_tui.keys import bindings
from thematic_tui.screens.review.base import choose_reason
from thematic_tui.screens.review.marks import mark, said_text
from thematic_tui.screens.review.saving import SavingScreen
from thematic_tui.widgets.reader import RecordView
from thematic_tui.widgets.rows import Cell, ListColumn, ListRows
from thematic_tui.widgets.table import Table


class Conflict(NamedTuple):
    number: int
    stage: str


class ConflictsScreen(SavingScreen[bool]):
    BINDINGS = bindings("conflicts")
    DEFAULT_CSS = "ConflictsScreen > RecordView { height: 2fr; }"
    HELP = """\
# Conflicts
Reviewers decided these records differently, or excluded a full text for different reasons. A settlement is \
the team's decision, made in your name, and is what the PRISMA counts use. Each reviewer's own vote stays.

# Kappa
Cohen's kappa is agreement beyond chance, over the records that both read: 1 is perfect and 0 is chance. \
Settling does not change it."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.table = Table("Conflicts", on_move=self._show)
        self.reader = RecordView("Record")

    @property
    def _seen(self) -> Seen:
        """Whoever opens the conflicts has asked to see them."""
        return self._project.snapshot.review.seen_by(self._project.reviewer, team=True)

    def body(self) -> ComposeResult:
        yield self.table
        yield self.reader

    def on_mount(self) -> None:
        columns = [
            ListColumn("", 1),
            ListColumn("title", share=2),
            ListColumn("reviewers"),
            ListColumn("stage", 18, needs=100),
        ]
        conflicts = [
            Conflict(n, stage) for stage in STAGES for n in self._seen.conflicts(stage, settled=True).tolist()
        ]
        at = next((at for at, conflict in enumerate(conflicts) if not self._settled(conflict)), None)
        self.table.show(
            ListRows(columns, conflicts, self._cells, empty="The reviewers do not differ."), at=at
        )
        kappas = (
            f"{' and '.join(names)}, {STAGES[stage].lower()}: {found}"
            for stage, names, found in agreements(self._seen)
        )
        self.set_status(styled(" · ".join(kappas), "quiet"))
        self._changed()

    def action_settle(self, decision: str) -> None:
        self.require_saved()
        if not (conflict := self.table.current):
            return
        settle = partial(self._settle, conflict, decision)
        if decision == EXCLUDE and conflict.stage == FULL_TEXT:
            given = self._seen.stages[FULL_TEXT].judgements(conflict.number).items()
            choose_reason(
                self, self._seen, settle, given={name: each.reason for name, each in given if each.reason}
            )
        else:
            settle("")

    def action_undo(self) -> None:
        self.require_saved()
        if not (step := deciding.undo(self._project.snapshot.review, self._project.reviewer)):
            self.say("Nothing to undo.")
            return

        def undone(_: object) -> None:
            self.say(f"Undone: {step.says}")
            rows = enumerate(self.table.rows.values)
            self.table.rearrange(next((at for at, each in rows if each.number == step.number), None))
            self._changed()

        self.save(partial(self._project.apply, step.event), undone)

    def go_back(self) -> None:
        self.dismiss(True)

    def action_leave(self) -> None:
        self.dismiss(True)

    def _settle(self, conflict: Conflict, decision: str, reason: str) -> None:
        now, at = self._project.snapshot, self.table.cursor
        event = deciding.settle(now.review, now.reviewer, [conflict.number], decision, reason, conflict.stage)

        def settled(_: object) -> None:
            if self.table.cursor == at:
                self.table.move_to(at + 1)
            self._changed()

        self.save(partial(self._project.apply, event), settled)

    def _changed(self) -> None:
        conflicts = self.table.rows.values
        self.table.retitle(f"Conflicts: {sum(not self._settled(each) for each in conflicts):,} to settle")
        self.table.reload()
        self._show(self.table.current)

    def _settled(self, conflict: Conflict) -> int:
        return int(self._seen.stages[conflict.stage].settlements[conflict.number])

    def _cells(self, conflict: Conflict) -> list[Cell]:
        title = self._seen.corpus.headlines([conflict.number])[0].title
        votes = self._seen.stages[conflict.stage].judgements(conflict.number)
        sides = (styled(f"{name} ", "quiet") + mark(each.verdict.code) for name, each in votes.items())
        return [mark(self._settled(conflict)), title, Text("  ").join(sides), STAGES[conflict.stage]]

    def _show(self, conflict: Conflict | None) -> None:
        if conflict is None:
            self.reader.show(Text())
            return
        # A vote at the other stage may be one that this reviewer has yet to match.
        said = {
            name: remarks._replace(verdicts={conflict.stage: remarks.verdicts[conflict.stage]})
            for name, remarks in self._seen.remarks(conflict.number).items()
            if conflict.stage in remarks.verdicts
        }
        self.reader.show_record(self._seen.corpus.get(conflict.number), above=said_text(said))
