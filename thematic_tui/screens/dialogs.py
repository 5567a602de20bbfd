"""Boxes over a screen: a choice from a list, and a text to read."""

from collections.abc import Mapping
from typing import Any, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.screen import ModalScreen

from thematic_tui.keys import bindings, with_keys
from thematic_tui.widgets.rows import ListRows
from thematic_tui.widgets.table import Table
from thematic_tui.widgets.text_view import TextView

Result = TypeVar("Result")
WIDTH = 100


def _note(hint: str) -> str:
    return with_keys(" · ".join(filter(None, (hint, "{dialog.close} closes"))))


class Dialog(ModalScreen[Result], inherit_bindings=False):
    BINDINGS = bindings("dialog")
    DEFAULT_CSS = f"""
    Dialog {{ align: center middle; overflow: hidden; }}
    Dialog > * {{ width: {WIDTH}; max-width: 100%; max-height: 92%; }}
    """

    def action_close(self) -> None:
        self.close(None)

    def close(self, result: Result | None) -> None:
        if self.is_active:  # a double click or a repeated key may close it twice
            self.dismiss(result)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.close(None)


class _SearchedTable(Table):
    """Always filtering, and Enter chooses at once."""

    def take_key(self, event: events.Key) -> bool:
        self.typing = True
        return event.key != "enter" and super().take_key(event)


class Choice(Dialog[Any]):
    """Dismissed with the chosen row's value. With `search`, typing filters without a `/` first."""

    def __init__(self, title: str, rows: ListRows[Any], *, hint: str = "", search: bool = False) -> None:
        super().__init__()
        self.table = (_SearchedTable if search else Table)(title, rows, on_choose=self.close)
        self.table.typing = search
        self.table.note = _note(hint or "{table.choose} chooses")
        self.table.styles.height = max(len(rows.values), 2) + 2 + any(c.title for c in rows.columns)

    def compose(self) -> ComposeResult:
        yield self.table


class Notice(Dialog[str]):
    """`named` maps the keys that the text names to their actions. Such a key dismisses it with its action."""

    def __init__(self, title: str, text: Text, hint: str = "", named: Mapping[str, str] = {}) -> None:
        super().__init__()
        for key, action in named.items():
            self._bindings.bind(key, f"dismiss({action!r})", priority=True)
        self.view = TextView(title, text)
        self.view.note = _note(hint)

    def compose(self) -> ComposeResult:
        width = min(WIDTH, self.app.size.width) - 4
        self.view.styles.height = len(self.view.text.wrap(self.app.console, max(width, 1))) + 2
        yield self.view
