"""A box that asks for a line of text."""

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Input, Static

from thematic_tui.colours import style
from thematic_tui.screens.dialogs import Dialog
from thematic_tui.text import clean, one_line, plain


class LineInput(Input):
    DEFAULT_CSS = """
    LineInput, LineInput:focus {
        height: 1; border: none; padding: 0; background: ansi_default; color: ansi_default;
    }
    LineInput > .input--cursor, LineInput:ansi > .input--cursor {
        background: ansi_default; color: ansi_default; text-style: reverse;
    }
    LineInput > .input--selection { background: ansi_default; color: ansi_default; text-style: underline; }
    """

    def on_mount(self) -> None:
        self.cursor_blink = False  # an idle screen sends nothing
        self.select_all()

    def take_key(self, event: events.Key) -> bool:
        """The app offers each key here first."""
        if event.key == "enter" and isinstance(self.screen, Prompt):
            self.screen.close(self.value.strip())
        elif event.is_printable and event.character:
            self.replace(event.character, *self.selection)
        else:
            return False
        return True

    def _on_paste(self, event: events.Paste) -> None:
        """Take all of a pasted text. Textual's own keeps its first line only."""
        event.prevent_default()
        event.stop()
        self.replace(one_line(" ".join(event.text.split())), *self.selection)


class Prompt(Dialog[str]):
    DEFAULT_CSS = """
    Prompt > VerticalGroup {
        border: heavy ansi_cyan; border-title-style: bold; padding: 0 1; background: ansi_default;
    }
    Prompt Static { margin-top: 1; }
    """

    def __init__(self, title: str, value: str = "", hint: str = "") -> None:
        super().__init__()
        self._texts = title, hint
        self.field = LineInput(one_line(value), compact=True, select_on_focus=False)

    def compose(self) -> ComposeResult:
        title, hint = self._texts
        with VerticalGroup() as box:
            box.border_title = plain(title)
            box.border_subtitle = plain("Enter accepts · Esc closes")
            yield self.field
            if hint:
                yield Static(Text(clean(hint), style("quiet")))
