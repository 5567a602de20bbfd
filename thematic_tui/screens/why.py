"""Why is this here? A record's terms adding up against the cutoff, under each of its themes."""

from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult

from engine.catalog import searching
from engine.catalog.catalog import Catalog
from engine.records import Record
from engine.themes.explanation import Explanation
from engine.themes.model import Theme
from engine.themes.spellings import in_words
from thematic_tui.colours import styled
from thematic_tui.keys import with_keys
from thematic_tui.screens.base import BaseScreen
from thematic_tui.text import first_words, plain
from thematic_tui.widgets.bars import Bar
from thematic_tui.widgets.charts import bar
from thematic_tui.widgets.rows import Cell, ListColumn, ListRows
from thematic_tui.widgets.table import Table

_BAR = 20
_THEMES_SHOWN = 5


class Membership(NamedTuple):
    theme: Theme
    why: Explanation


def cases(catalog: Catalog, number: int, theme: Theme) -> list[Membership]:
    """The theme or, if it has no terms, the record's first; and then the record's others."""
    theme = theme if theme.terms else searching.first_theme(catalog, number)
    first = searching.why(catalog, number, theme)
    others = [catalog.theme(row.id) for row, _ in first.others]
    return [
        Membership(theme, first),
        *(Membership(other, searching.why(catalog, number, other)) for other in others),
    ]


class WhyScreen(BaseScreen[str]):
    """Dismissed with the id of the theme to go to."""

    HELP = """
    # Why is this here?
    A record's score under a theme is the sum of the weights of the theme's terms that the record has. Above
    the cutoff it is a core member. Below it, it may still be a near member; the last line says why.

    The upper list has the theme that you came from and the record's other themes. The lower one adds up the
    terms, heaviest first, and then lists the theme's terms that the record lacks.
    """

    def __init__(self, record: Record, cases: list[Membership]) -> None:
        super().__init__()
        columns = [
            ListColumn("theme"),
            ListColumn("is", 10),
            ListColumn("score", 6, True),
            ListColumn("cutoff", 6, True),
        ]
        self.cases = Table(
            "Its themes", ListRows(columns, cases, _case_cells), on_move=self._explain, on_choose=self._go
        )
        self.cases.note = with_keys("{table.choose} goes to the theme · {screen.back} goes back")
        self.cases.styles.height = min(len(cases), _THEMES_SHOWN) + 3
        self.sums = Table()
        self._title = Text.assemble(styled(" Why is this here? ", "heading"), plain(first_words(record)))

    def body(self) -> ComposeResult:
        self._explain(self.cases.current)
        yield from (Bar(self._title), self.cases, self.sums)

    def _go(self, case: Membership) -> None:
        self.dismiss(case.theme.id)

    def _explain(self, case: Membership | None) -> None:
        if case:
            self.sums.title = f"Its terms in {case.theme.name}"
            self.sums.show(_sums(case.why))
            self.set_status(case.why.verdict)
            self.say(case.why.verdict)  # a message may take two lines


def _case_cells(case: Membership) -> list[Cell]:
    cutoff = "" if case.why.cutoff is None else f"{case.why.cutoff:.1f}"
    return [case.theme.name, case.why.status, f"{case.why.score:.1f}", cutoff]


def _sums(why: Explanation) -> ListRows[list[Cell]]:
    scale, total = max(why.score, why.cutoff or 0, 1e-9), 0.0
    lines: list[list[Cell]] = []
    for term in why.matching:
        total += term.weight
        above = why.cutoff is None or total > why.cutoff
        drawn = styled(bar(total / scale, _BAR), "good" if above else "accent")
        lines.append([*in_words(term.term), f"+{term.weight:.2f}", f"{total:.1f}", drawn])
    if why.cutoff is not None:
        below = sum(sum(t.weight for t in why.matching[: n + 1]) <= why.cutoff for n in range(len(lines)))
        line = ("── the cutoff ──", "", "", f"{why.cutoff:.1f}", bar(why.cutoff / scale, _BAR))
        lines.insert(below, [styled(cell, "heading") for cell in line])
    for term in why.missing:
        words, where = in_words(term.term)
        lines.append(
            [styled(cell, "quiet") for cell in (f"lacks {words}", where, f"{term.weight:.2f}", "", "")]
        )
    columns = [
        ListColumn("term"),
        ListColumn("in", 5),
        ListColumn("weight", 6, True),
        ListColumn("sum", 6, True),
        ListColumn("", _BAR),
    ]
    return ListRows(columns, lines, lambda line: line)
