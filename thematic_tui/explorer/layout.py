"""The explorer's five panes, and which of them are on show."""

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from thematic_tui.explorer.header import Header
from thematic_tui.keys import with_keys
from thematic_tui.screens.base import BaseScreen
from thematic_tui.widgets.canvas import Pane
from thematic_tui.widgets.reader import Reader
from thematic_tui.widgets.table import Table

_ROOMY = (100, 28)  # the smallest terminal that takes all four lists


class Layout(BaseScreen[None]):
    """A small terminal shows the themes, and below them whichever other list was used last."""

    DEFAULT_CSS = """
    #levels { width: 22; }
    #terms { width: 47%; }
    .alone > #levels, .alone > #terms { width: 1fr; }
    Layout.reading #lower { height: 9; }
    """
    AUTO_FOCUS = "#themes"

    header: Header
    levels: Table
    themes: Table
    terms: Table
    documents: Table

    def __init__(self) -> None:
        super().__init__()
        self.reader = Reader("Reader", id="reader")
        self.reading = False
        self.zoomed = False
        self.wide_documents = False  # the documents need the width of the terms too
        self._partner = "documents"
        self._pane: Pane | None = None

    @property
    def lists(self) -> tuple[Table, ...]:
        return self.levels, self.themes, self.terms, self.documents

    @property
    def pane(self) -> Pane:
        """The one that has the keys, or had them last."""
        if isinstance(self.focused, Pane):
            self._pane = self.focused
        return self._pane or self.themes

    def body(self) -> ComposeResult:
        self._rows = (
            Horizontal(self.levels, self.themes, self.reader, id="upper"),
            Horizontal(self.terms, self.documents, id="lower"),
        )
        self._show_panes(self.themes)
        yield self.header
        yield from self._rows

    def go_to_pane(self, pane: Pane) -> None:
        self.reading = pane is self.reader or (self.reading and pane is self.documents)
        if pane in (self.terms, self.documents):
            self._partner = pane.id or ""
        self._pane = pane
        self._show_panes(pane)
        self.set_focus(pane, scroll_visible=False)
        self.pane_changed()

    def pane_changed(self) -> None:
        """For subclasses: another pane has the keys."""

    def on_resize(self) -> None:
        self._show_panes(self.pane)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.focused:
            with self.app.reporting():
                self.go_to_pane(self.pane)

    def action_pane(self, number: int) -> None:
        self.reading = False
        self.go_to_pane(self.lists[number - 1])

    def action_next_pane(self) -> None:
        self._turn(1)

    def action_previous_pane(self) -> None:
        self._turn(-1)

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self._show_panes(self.pane)

    def _turn(self, step: int) -> None:
        ring: tuple[Pane, ...] = (self.reader, self.documents) if self.reading else self.lists
        self.go_to_pane(ring[(ring.index(self.pane) + step) % len(ring)])

    def _show_panes(self, active: Pane) -> None:
        roomy = all(have >= need for have, need in zip(self.app.size, _ROOMY, strict=True))
        shown: set[Pane]
        if self.zoomed or (active is self.reader and not roomy):
            shown = {active}
        elif self.reading:
            shown = {self.reader, self.documents}
        elif roomy:
            shown = {*self.lists}
            shown -= {self.terms} if self.wide_documents and active is not self.terms else set()
        else:
            shown = {self.themes, self.terms if self._partner == "terms" else self.documents}
            shown |= {active}
        rows = ((self.levels, self.themes, self.reader), (self.terms, self.documents))
        for row, panes in zip(self._rows, rows, strict=True):
            for pane in panes:
                pane.display = pane in shown
            row.display = not shown.isdisjoint(panes)
            row.set_class(len(shown.intersection(panes)) == 1, "alone")
        self.set_class(self.reading and len(shown) > 1, "reading")
        self._name_hidden_panes(shown)

    def _name_hidden_panes(self, shown: set[Pane]) -> None:
        """A frame names the lists that are out of sight, so that a newcomer knows of them."""
        names = {self.levels: "1 Levels", self.terms: "3 Terms", self.documents: "4 Documents"}
        for pane, neighbour in (
            (self.themes, self.levels),
            (self.terms, self.documents),
            (self.documents, self.terms),
        ):
            pane.aside = (
                with_keys("{explorer.zoom} unzooms")
                if self.zoomed
                else ""
                if neighbour in shown or self.reading
                else names[neighbour]
            )
            pane.redraw()
