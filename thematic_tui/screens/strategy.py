"""A search strategy that finds some records, with what it finds and misses in this collection."""

from rich.text import Text
from textual.app import ComposeResult

from engine.arrays import Numbers
from engine.catalog.strategies import RECALL, Strategy, strategy
from engine.corpus.corpus import Corpus
from engine.errors import ThematicError
from thematic_tui.keys import bindings, with_keys
from thematic_tui.screens.copy import CopyScreen
from thematic_tui.text import clean, counted
from thematic_tui.widgets.rows import ListColumn, ListRows
from thematic_tui.widgets.table import Table

_SYNTAXES = {"pubmed": "PubMed", "ovid": "Ovid"}


class StrategyScreen(CopyScreen):
    BINDINGS = bindings("strategy")
    DEFAULT_CSS = "StrategyScreen > Table { height: 35%; }"
    HELP = (
        """
    # A search strategy
    Blocks of synonyms are joined by AND, aiming to find a share of these records and of others like them: the
    recall. Precision is the share of what it finds here that was wanted. The lower list has what it misses.
    """
        + CopyScreen.HELP
    )

    def __init__(self, corpus: Corpus, name: str, numbers: Numbers) -> None:
        super().__init__("Search strategy", "", "strategy.txt")
        self._corpus, self._subject, self._numbers = corpus, name, numbers
        self._syntax, self._recall = "pubmed", RECALL
        self.missed = Table("Missed")

    def body(self) -> ComposeResult:
        yield from (self.view, self.missed)

    def on_mount(self) -> None:
        self._make()

    def _make(self) -> None:
        asked = self._corpus, self._numbers, self._recall, self._syntax
        self.run_job("Making a strategy", lambda job: strategy(*asked, job), self._show, replace=True)

    def action_syntax(self) -> None:
        self._syntax = next(name for name in _SYNTAXES if name != self._syntax)
        self._make()

    def action_recall(self) -> None:
        def aim_at(text: str) -> None:
            percent = text.rstrip("% ")
            if not (percent.isdecimal() and 0 < int(percent) <= 100):
                raise ThematicError(f"'{text}' is not a percentage from 1 to 100.")
            self._recall = int(percent) / 100
            self._make()

        self.ask_for_text("Share of the records to find", aim_at, value=f"{self._recall:.0%}")

    def _show(self, made: Strategy) -> None:
        self.text = clean(made.query)
        self.view.title = (
            f"{_SYNTAXES[self._syntax]} strategy for {self._subject}, aiming at {self._recall:.0%}"
        )
        self.view.note = (
            f"Finds {made.found:,} here: precision {made.precision:.0%}, recall {made.recall:.0%}"
        )
        self.view.show(Text(self.text))
        self.missed.title = f"Missed: {len(made.missed):,} of {counted(made.members, 'record')}"
        self.missed.note = with_keys("{screen.back} goes back")
        columns, lines = [ListColumn("year", 4), ListColumn("title")], self._corpus.headlines(made.missed)
        self.missed.show(
            ListRows(
                columns, lines, lambda line: [str(line.year or ""), line.title or line.id], empty="None."
            )
        )
        self.action_copy()
