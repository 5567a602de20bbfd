"""A text to take away: to the clipboard by OSC 52, which may fail unseen, or to a file."""

from rich.text import Text
from textual.app import ComposeResult

from thematic_tui.keys import bindings, with_keys
from thematic_tui.screens.base import BaseScreen
from thematic_tui.screens.saving import save_file
from thematic_tui.text import clean, shortened
from thematic_tui.widgets.text_view import TextView

_LONGEST_COPY = 74_000  # bytes: terminals drop an OSC 52 sequence of over 100,000, which is base 64
_SHOWN = 5000  # characters


class CopyScreen(BaseScreen[None]):
    BINDINGS = bindings("copy")
    HELP = """
    # Copying
    The text goes to the clipboard of the terminal in front of you, even over SSH. Not every terminal allows
    that, and tmux needs `set -g set-clipboard on`. If pasting gives nothing, save the text as a file.
    """

    def __init__(self, title: str, text: str, file_name: str) -> None:
        super().__init__()
        self.text, self._file_name = clean(text), file_name
        self.view = TextView(title, Text(shortened(self.text, _SHOWN)))
        self.view.note = with_keys("{screen.back} goes back")

    def body(self) -> ComposeResult:
        yield self.view

    def on_mount(self) -> None:
        if self.text:
            self.action_copy()

    def action_copy(self) -> None:
        if len(self.text.encode()) > _LONGEST_COPY:
            self.say(
                with_keys("This is too long for a terminal's clipboard. {copy.save} saves it as a file."),
                error=True,
            )
        else:
            self.app.copy_to_clipboard(self.text)
            self.say(
                with_keys("Sent to the clipboard. If pasting gives nothing, {copy.save} saves it as a file.")
            )

    def action_save(self) -> None:
        save_file(self, self._file_name, lambda file: file.write(self.text + "\n"))
