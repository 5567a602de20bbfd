"""The records on which reviewers differ, to be settled together."""

import numpy as np
from rich.text import Text
from textual.app import ComposeResult

from engine.project import Project
from engine.review.decisions import STAGES, TEAM
from engine.services.reviewing_team import Conflict
from thematic_tui.colours import styled
from thematic_tui.keys import bindings
from thematic_tui.screens.base import BaseScreen
from thematic_tui.screens.review_marks import mark, said_text
from thematic_tui.widgets.reader import Reader
from thematic_tui.widgets.rows import Cell, Column, Rows
from thematic_tui.widgets.table import Table


class ConflictsScreen(BaseScreen[bool]):
    BINDINGS = bindings("conflicts")
    DEFAULT_CSS = "ConflictsScreen > Reader { height: 2fr; }"
    HELP = """\
# Conflicts
Reviewers decided these records differently. A settlement is the team's decision, and is what the PRISMA \
counts use. Each reviewer's own decision stays on record.

# Kappa
Cohen's kappa is agreement beyond chance, over the records that both read: 1 is perfect and 0 is chance. \
Settling does not change it."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project, self._reviewing = project, project.reviewing
        self.table = Table("Conflicts", on_move=self._show)
        self.reader = Reader("Record")

    def body(self) -> ComposeResult:
        yield self.table
        yield self.reader

    def on_mount(self) -> None:
        team = self._reviewing.team
        columns = [
            Column("", 1),
            Column("title", share=2),
            Column("reviewers"),
            Column("stage", 18, needs=100),
        ]
        conflicts = team.conflicts(settled=True)
        at = next((at for at, conflict in enumerate(conflicts) if not self._settled(conflict)), None)
        self.table.show(Rows(columns, conflicts, self._cells, empty="The reviewers do not differ."), at=at)
        kappas = (
            f"{a} and {b}, {STAGES[stage].lower()}: {found}" for stage, a, b, found in team.agreements()
        )
        self.set_status(styled(" · ".join(kappas), "quiet"))
        self._changed()

    def action_settle(self, decision: str) -> None:
        if conflict := self.table.current:
            self._reviewing.team.settle([conflict.number], decision, stage=conflict.stage)
            self.table.move_to(self.table.cursor + 1)
            self._changed()

    def action_undo(self) -> None:
        step = self._reviewing.undo()
        self.say(f"Undone: {step.says}" if step else "Nothing to undo.")
        rows = self.table.rows.values
        self.table.rearrange(
            next((at for at, c in enumerate(rows) if step and c.number == step.number), None)
        )
        self._changed()

    def go_back(self) -> None:
        self.dismiss(True)

    def action_leave(self) -> None:
        self.dismiss(True)

    def _changed(self) -> None:
        conflicts = self.table.rows.values
        self.table.retitle(f"Conflicts: {sum(not self._settled(each) for each in conflicts):,} to settle")
        self.table.reload()
        self._show(self.table.current)

    def _settled(self, conflict: Conflict) -> int:
        return int(self._reviewing.ledger.codes(TEAM, conflict.stage)[conflict.number])

    def _cells(self, conflict: Conflict) -> list[Cell]:
        title = self._project.records.headlines(np.array([conflict.number]))[0].title
        sides = (
            Text.assemble(styled(f"{name} ", "quiet"), mark(verdict.code))
            for name, verdict in conflict.verdicts.items()
        )
        return [mark(self._settled(conflict)), title, Text("  ").join(sides), STAGES[conflict.stage]]

    def _show(self, conflict: Conflict | None) -> None:
        if conflict is None:
            self.reader.show(Text())
            return
        ledger = self._reviewing.ledger
        said = {name: ledger.remarks(name, conflict.number) for name in (*conflict.verdicts, TEAM)}
        above = said_text({name: remarks for name, remarks in said.items() if remarks})
        self.reader.show_record(self._project.records.get(conflict.number), above=above)
