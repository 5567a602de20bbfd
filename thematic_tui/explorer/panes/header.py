"""The top line: what is open, and the focus selector."""

from rich.cells import cell_len
from rich.text import Text
from textual import events

from engine.levels.model import THEMES
from thematic_tui.colours import style, styled
from thematic_tui.explorer.messages import FocusChosen, Send
from thematic_tui.explorer.shelf import Shelf
from thematic_tui.explorer.state import State
from thematic_tui.keys import with_keys
from thematic_tui.text import counted, plain, shortened
from thematic_tui.widgets.bars import Bar
from thematic_tui.widgets.canvas import Line

_PROMPT = " Focus: "
_LEAST = 35  # cells for the selector, however long the project's name
_NAME, _NAME_BESIDE_STATES = 44, 26  # characters, so that a narrow screen cuts the counts first


def _heading(shelf: Shelf) -> Text:
    folder, catalog = shelf.snapshot.folder, shelf.catalog
    records = len(catalog.records) if catalog.id else len(shelf.corpus)
    themes = shelf.levels[THEMES].clusters if shelf.has_themes else 0
    name = f"{folder.name} › {catalog.name}" if catalog.id else catalog.name
    possible = {
        "partial ({explorer.builds} resumes)": catalog.partial,
        "read-only": folder.read_only,
        "{screen.back} goes back": catalog.id,
    }
    states = [with_keys(state) for state, holds in possible.items() if holds]
    return Text.assemble(
        styled(f" {shortened(name, _NAME_BESIDE_STATES if states else _NAME)}", "heading"),
        *(styled(f" · {state}", "warning") for state in states),
        f" · {counted(records, 'record')} · {counted(themes, 'theme')}",
    )


class TopLine(Bar):
    def __init__(self, send: Send) -> None:
        super().__init__()
        self.foci: list[str] = []
        self.chosen = ""
        self._send = send
        self._shelf: Shelf | None = None
        self._targets: list[tuple[int, str]] = []  # where each part of the selector ends, and its focus

    def present(self, state: State) -> None:
        if (state.shelf, state.focus) != (self._shelf, self.chosen):
            self._shelf, self.chosen = state.shelf, state.focus
            self.foci = list(dict.fromkeys([*state.shelf.foci, state.focus]))
            self.show(_heading(state.shelf))

    def draw(self, width: int, height: int) -> list[Line]:
        if self.chosen in self.foci:
            self.right = self._selector(max(width - cell_len(str(self.left)) - 1, _LEAST))
        return super().draw(width, height)

    def on_click(self, event: events.Click) -> None:
        x = event.x - (self.size.width - self.right.cell_len)
        name = next((name for end, name in self._targets if x < end), "")
        if name:
            with self.app.reporting():
                self._send(FocusChosen(name))

    def _selector(self, room: int) -> Text:
        """The foci a page at a time, so that the names stand still while the choice moves."""
        pages: list[list[str]] = [[]]
        for name in self.foci:
            if pages[-1] and sum(cell_len(n) + 2 for n in [*pages[-1], name]) > room - len(_PROMPT) - 4:
                pages.append([])
            pages[-1].append(name)
        at = next(index for index, page in enumerate(pages) if self.chosen in page)
        parts = [(styled(_PROMPT, "quiet"), "")]
        parts += [(styled("‹", "key"), pages[at - 1][-1])] if at else []
        for name in pages[at]:
            chosen = name == self.chosen
            parts.append((plain(f"[{name}]" if chosen else f" {name} "), name))
            if chosen:
                parts[-1][0].stylize(style("active_title"))
        parts += [(styled("› ", "key"), pages[at + 1][0])] if at + 1 < len(pages) else []
        line, self._targets = Text(), []
        for text, name in parts:
            self._targets.append((line.append_text(text).cell_len, name))
        return line
