"""The clusters at a glance: against every focus, or as a heat map against one focus's labels."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult

from engine.catalog.labelling import Labelling
from engine.catalog.naming import ALL
from engine.jobs import Job
from engine.labels.matrices import MEASURES, HeatMap, Overview
from engine.labels.model import NO_SUPPORT
from thematic_tui.keys import bindings
from thematic_tui.screens.base import BaseScreen
from thematic_tui.screens.matrix.grids import GridPane, HeatGrid, OverviewGrid
from thematic_tui.screens.saving import save_table

_HEAT_COLUMNS = 40


class MatrixScreen(BaseScreen[tuple[str, str, str | None]]):
    """Dismissed with the cell that was opened: a cluster's id, a focus, and a label if it had one."""

    BINDINGS = bindings("matrix")
    HELP = """\
# The overview
Each row is a cluster and each column a focus. A cell holds the labels that best tell the cluster from the \
rest, and a dash where no label stands out. Enter opens the cluster under that focus.
# The heat map
Each column is one of a focus's best labels, with a line down from its name. The darker a cell, the more \
of the cluster's records have that label; a dot stands for a few. \
Enter lists those records, with the passage marked.
A label says that the records mention something. A mention is not a cause."""

    def __init__(self, labelling: Labelling, level: str, focus: str, at: str = "") -> None:
        super().__init__()
        self._labelling, self._level = labelling, level
        self._rows = ""  # the focus whose labels are the heat map's rows, in place of the clusters
        self._start = at  # the id of the row that the cursor starts on
        self.focus_name, self.measure = focus, MEASURES[0]
        self.overview = OverviewGrid(on_move=self._describe, on_choose=self._open)
        self.heat = HeatGrid(on_move=self._describe, on_choose=self._open)
        self.overview.title, self.heat.display = "At a glance: the top labels under each focus", False

    @property
    def grid(self) -> GridPane:
        return self.heat if self.heat.display else self.overview

    def body(self) -> ComposeResult:
        yield self.overview
        yield self.heat

    def on_mount(self) -> None:
        self.set_focus(self.overview)
        self.run_job("Labelling", self._make_overview, self._show_overview, lane="matrix")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("measure", "rows") or self.heat.display

    def commands(self) -> list[tuple[str, Callable[[], object]]]:
        return [
            (f"Heat map of {focus}", partial(self._open_heat_map, focus)) for focus in self.overview.columns
        ]

    def action_left(self) -> None:
        self.grid.move_across(self.grid.column - 1)

    def action_right(self) -> None:
        self.grid.move_across(self.grid.column + 1)

    def action_previous_focus(self) -> None:
        self._turn_focus(-1)

    def action_next_focus(self) -> None:
        self._turn_focus(1)

    def action_view(self) -> None:
        if self.heat.display:
            self._switch_to(self.overview)
        else:
            self._open_heat_map(self.focus_name)

    def action_measure(self) -> None:
        self.measure = MEASURES[(MEASURES.index(self.measure) + 1) % len(MEASURES)]
        if self.heat.map:
            self.heat.set(self.heat.map, self.measure)

    def action_rows(self) -> None:
        def show(rows: str) -> None:
            self._rows = rows
            self._open_heat_map(self.focus_name)

        foci = [(focus.name, focus.name) for focus in self._labelling.foci() if focus.name != self.focus_name]
        self.choose("Rows", [("The clusters", ""), *foci], show)

    def action_export(self) -> None:
        heat_map = self.heat.map if self.heat.display else None
        table = heat_map.table(self.measure) if heat_map else self.overview.overview.table()
        subject = "".join(filter(str.isalnum, heat_map.focus.lower())) if heat_map else "overview"
        save_table(self, table, f"{self._labelling.catalog.corpus.folder.name}-{subject}.csv")

    def go_back(self) -> None:
        if self.heat.display:
            self._switch_to(self.overview)
        else:
            super().go_back()

    def _make_overview(self, job: Job) -> Overview:
        self._labelling.prepare(job)
        return self._labelling.overview(self._level, top=5)

    def _show_overview(self, overview: Overview) -> None:
        column = overview.foci.index(self.focus_name) if self.focus_name in overview.foci else 0
        self.overview.set(overview)
        self.overview.move_to(next((at for at, row in enumerate(overview.rows) if row.id == self._start), 0))
        self.overview.move_across(column)

    def _turn_focus(self, step: int) -> None:
        if foci := self.overview.columns:
            self.overview.move_across((self.overview.column + step) % len(foci))
            if self.heat.display:
                self._open_heat_map(foci[self.overview.column])

    def _open_heat_map(self, focus: str) -> None:
        def show(heat_map: HeatMap) -> None:
            sides = " against ".join(filter(None, (self._rows, heat_map.focus)))
            self.heat.title, self.heat.column = f"Heat map: {sides}", 0
            self.heat.set(heat_map, self.measure)
            self._switch_to(self.heat)

        if focus in self.overview.columns:
            self.overview.move_across(self.overview.columns.index(focus))
        make = partial(self._labelling.heat_map, focus, self._level, _HEAT_COLUMNS, self._rows)
        self.run_job("Labelling", lambda _: make(), show, lane="heat map", replace=True)

    def _switch_to(self, grid: GridPane) -> None:
        at = 0 if self._rows else self.grid.position
        self.overview.display, self.heat.display = grid is self.overview, grid is self.heat
        self.set_focus(grid)
        grid.rearrange(at)
        self.refresh_bindings()

    def _describe(self, _row: int | None = None) -> None:
        if self.overview.columns:
            self.focus_name = self.overview.columns[self.overview.column]
        row, column, heat_map = self.grid.current, self.grid.column, self.heat.map
        if row is None or not self.grid.columns:
            self.set_status("")
        elif self.heat.display and heat_map:
            count, cluster = heat_map.documents[row, column], heat_map.rows[row]
            share, lift, score = (
                values[row, column] for values in (heat_map.share, heat_map.lift, heat_map.score)
            )
            figures = f"{count:,} of {cluster.size:,} ({share:.0%}), lift {lift:.1f}, score {score:.2f}"
            self.set_status(f"{heat_map.labels[column]}: {figures} · {cluster.name}")
        else:
            self.set_status(f"{self.focus_name}: {' · '.join(self.overview.labels) or NO_SUPPORT}")

    def _open(self, row: int) -> None:
        heat_map, column = self.heat.map, self.heat.column
        if self.heat.display and heat_map and not heat_map.rows[row].id:
            self.dismiss((self._labelling.catalog.scope + ALL, self._rows, heat_map.rows[row].name))
        elif self.heat.display and heat_map and heat_map.labels:
            label = heat_map.labels[column] if heat_map.documents[row, column] else None
            self.dismiss((heat_map.rows[row].id, heat_map.focus, label))
        else:
            self.dismiss((self.grid.clusters[row].id, self.focus_name, None))
