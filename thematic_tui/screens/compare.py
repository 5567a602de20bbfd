"""What differs between two sets of records."""

from rich.text import Text
from textual.app import ComposeResult

from engine.arrays import Numbers
from engine.catalog.comparing import NO_DIFFERENCE, Comparison, Difference, compare, records_behind
from engine.catalog.labelling import Labelling
from thematic_tui.colours import style
from thematic_tui.keys import bindings
from thematic_tui.screens.base import BaseScreen
from thematic_tui.screens.saving import save_table
from thematic_tui.text import one_line, shortened
from thematic_tui.widgets.rows import Cell, ListColumn, ListRows
from thematic_tui.widgets.table import Table

Named = tuple[str, Numbers]
_SIDE = 17  # columns of the screen for each set's count and share


class CompareScreen(BaseScreen[Named]):
    """Dismissed with the records behind the row that was opened."""

    BINDINGS = bindings("compare")
    HELP = """\
# Compare
Each row is a theme, a term or a label that is commoner in one set than in the other, with the number \
and the share of each set's records that have it. The arrow points to the set that has more of it. Enter \
lists those records.
# Chance
p is the chance of so large a difference if there were none. Thousands of things are tested at once, so \
a row is listed only if its p is small enough that no more than one row in a hundred should be a fluke."""

    def __init__(self, labelling: Labelling, first: Named, second: Named) -> None:
        super().__init__()
        self._labelling, self._sets = labelling, (first[1], second[1])
        self._names = one_line(first[0]), one_line(second[0])
        self.comparison: Comparison | None = None
        self.table = Table(" against ".join(self._names), on_move=self._describe, on_choose=self._open)

    def body(self) -> ComposeResult:
        yield self.table

    def on_mount(self) -> None:
        self.set_focus(self.table)
        self.run_job(
            "Comparing",
            lambda job: compare(self._labelling, *self._sets, job=job),
            self._show,
            lane="compare",
        )

    def action_export(self) -> None:
        if self.comparison:
            save_table(
                self, self.comparison.table(), f"{self._labelling.catalog.corpus.folder.name}-comparison.csv"
            )

    def _show(self, comparison: Comparison) -> None:
        def cells(each: Difference) -> list[Cell]:
            side, shares = comparison.side(each), comparison.shares(each)
            first, second = (
                Text(f"{count:,} {shares[at]:>4.0%}", style("heading" if at == side else "quiet"))
                for at, count in enumerate((each.first, each.second))
            )
            return [each.kind, each.name, first, "◀▶"[side], second, f"{each.chance:.0e}"]

        self.comparison, titles = comparison, [shortened(name, _SIDE - 1) for name in self._names]
        columns = [
            ListColumn("kind", 10),
            ListColumn("name", key=lambda each: each.name.casefold()),
            ListColumn(titles[0], _SIDE, right=True, key=lambda each: each.first),
            ListColumn("", 1),
            ListColumn(f"{titles[1]} ", _SIDE, right=True, key=lambda each: each.second),
            ListColumn("p", 6, right=True, key=lambda each: -each.chance, needs=70),
        ]
        self.table.title = comparison.heading(*(shortened(name, 30) for name in self._names))
        self.table.show(ListRows(columns, comparison.differences, cells, empty=NO_DIFFERENCE))
        self._describe(self.table.current)

    def _describe(self, difference: Difference | None) -> None:
        if difference and self.comparison:
            side, shares = self.comparison.side(difference), self.comparison.shares(difference)
            more, less = (f"{shares[at]:.0%} of {self._names[at]}" for at in (side, 1 - side))
            self.set_status(f"{one_line(difference.name)}: {more}, and {less}")

    def _open(self, difference: Difference) -> None:
        if comparison := self.comparison:
            name = f"{difference.name} in {self._names[comparison.side(difference)]}"
            self.dismiss((name, records_behind(self._labelling, comparison, difference)))
